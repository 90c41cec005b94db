"""What one commit does to the graph. It calls no extractor and reads no clock."""

from collections.abc import Sequence

from ..events.documents import DocumentEvent
from ..events.edits import DreamRecorded, EditMade
from ..events.erasure import Tombstone
from ..events.records import RecordWritten, SchemaChanged
from ..events.sealing import canonical_json
from ..events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
    OptionChanged,
)
from ..graph.rows import OptionRow
from ..graph.snapshot import Snapshot
from ..graph.store import Changes
from . import decisions, derivations, facts, records
from .documents import Documents
from .draft import Draft
from .episodes import Episodes
from .filing import file_claims
from .lapses import end_unsupported
from .schemas import change_schema

_EVENTS_PER_COMMIT_BITS = 20


def position_of(arrival: int) -> int:
    """The position of the commit that made a row."""
    return arrival >> _EVENTS_PER_COMMIT_BITS


def project(before: Snapshot, events: Sequence[Event | Tombstone]) -> Changes:
    draft = Draft(before)
    episodes = Episodes(draft, events)
    documents = Documents(draft, episodes, events)
    reshaped: set[str] = set()
    for index, event in enumerate(events):
        arrival = (before.position + 1) << _EVENTS_PER_COMMIT_BITS | index
        match event:
            case RecordWritten():
                episodes.write_record(event, arrival)
            case EpisodeRecorded():
                episodes.record(event, arrival)
            case ClaimsExtracted() | ExtractionFailed():
                episodes.finish_extraction(event)
            case EpisodeRetracted():
                episodes.retract(event)
            case DocumentEvent():
                documents.apply(event)
            case DreamRecorded():
                decisions.record_dream(draft, event, arrival)
            case EditMade():
                decisions.record_edit(draft, event, arrival)
            case SchemaChanged():
                reshaped |= change_schema(draft, event)
            case OptionChanged():
                draft.remove(draft.having(OptionRow, "name", [event.name]))
                draft.add([OptionRow(event.name, canonical_json(event.value).decode())])
            case Tombstone():
                episodes.pass_over(event)
            case _:
                pass
    changed = decisions.settle(draft)
    file_claims(draft, episodes.new_claims, changed)
    end_unsupported(draft, episodes.ended)
    if facts.rederive(draft) or changed:
        derivations.rederive(draft, changed)
    records.rederive(draft, reshaped)
    return draft.changes()

"""What one commit does to the graph. It calls no extractor and reads no clock."""

from collections.abc import Sequence

from ..events.edits import DreamRecorded, EditMade
from ..events.sealing import canonical_json
from ..events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
    NamespaceFrozen,
    SettingChanged,
)
from ..graph.rows import SettingRow
from ..graph.snapshot import Snapshot
from ..graph.store import Changes
from . import decisions, derivations, facts
from .draft import Draft
from .episodes import Episodes
from .filing import file_claims

EVENTS_PER_COMMIT_BITS = 20


def project(before: Snapshot, events: Sequence[Event]) -> Changes:
    draft = Draft(before)
    episodes = Episodes(draft, events)
    for index, event in enumerate(events):
        arrival = (before.position + 1) << EVENTS_PER_COMMIT_BITS | index
        match event:
            case EpisodeRecorded():
                episodes.record(event, arrival)
            case ClaimsExtracted() | ExtractionFailed():
                episodes.finish_extraction(event)
            case EpisodeRetracted():
                episodes.retract(event)
            case DreamRecorded():
                decisions.record_dream(draft, event, arrival)
            case EditMade():
                decisions.record_edit(draft, event, arrival)
            case SettingChanged():
                draft.remove(draft.having(SettingRow, "name", [event.name]))
                draft.add([SettingRow(event.name, canonical_json(event.value).decode())])
            case NamespaceFrozen():
                pass
    changed = decisions.settle(draft)
    file_claims(draft, episodes.new_claims, changed)
    if facts.rederive(draft) or changed:
        derivations.rederive(draft, changed)
    return draft.changes()

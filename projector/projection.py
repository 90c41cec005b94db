"""What commits do to the graph. It calls no extractor and reads no clock."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..events.commits import canonical_json
from ..events.documents import DocumentEvent
from ..events.edits import DreamRecorded, EditMade
from ..events.erasure import Tombstone
from ..events.journal import OpenedCommit
from ..events.records import RecordWritten, SchemaChanged
from ..events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
    OptionChanged,
)
from ..graph.draft import Batch, Draft
from ..graph.rows import OptionRow
from ..graph.snapshot import Snapshot
from ..graph.store import Changes
from ..runtime.errors import Damaged, HithertoError
from . import doubts, edits, facts, records
from .claims import file_claims
from .documents import DocumentProjection, end_unsupported
from .episodes import EpisodeProjection
from .records import change_schema

_EVENTS_PER_COMMIT_BITS = 20


def position_of(arrival: int) -> int:
    """The position of the commit that made a row."""
    return arrival >> _EVENTS_PER_COMMIT_BITS


def project(before: Snapshot, events: Sequence[Event | Tombstone]) -> Changes:
    draft = Draft(before)
    episodes = EpisodeProjection(draft, events)
    documents = DocumentProjection(draft, episodes, events)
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
                edits.record_dream(draft, event, arrival)
            case EditMade():
                edits.record_edit(draft, event, arrival)
            case SchemaChanged():
                reshaped |= change_schema(draft, event)
            case OptionChanged():
                draft.remove(draft.having(OptionRow, "name", [event.name]))
                draft.add([OptionRow(event.name, canonical_json(event.value).decode())])
            case Tombstone():
                episodes.pass_over(event)
            case _:
                pass
    changed = edits.settle(draft)
    file_claims(draft, episodes.new_claims, changed)
    doubts.rederive_closings(draft, changed)
    end_unsupported(draft, episodes.ended)
    if facts.rederive(draft) or changed:
        facts.rederive_derived(draft, changed)
    doubts.rederive_doubted(draft, changed)
    records.rederive(draft, reshaped)
    return draft.changes()


class Projected(NamedTuple):
    batch: Batch
    hash: str
    """Of the batch's last commit."""
    failure: Damaged | None = None
    """Why the commit after that cannot be applied."""


def project_batch(
    before: Snapshot, entries: Iterator[OpenedCommit], *, max_rows: int, max_commits: int
) -> Projected:
    """Takes commits from `entries` until they end, one fails, or a limit is reached."""
    batch, hash = Batch(before), ""
    try:
        for entry in entries:
            _add(batch, entry)
            hash = entry.commit.head.hash
            if batch.size >= max_rows or len(batch.commits) >= max_commits:
                break
    except Damaged as failure:
        return Projected(batch, hash, failure)
    return Projected(batch, hash)


def _add(batch: Batch, entry: OpenedCommit) -> None:
    try:
        changes = project(batch.after if batch.commits else batch.before, entry.events)
    except HithertoError:
        raise
    except Exception as error:
        namespace = batch.before.namespace
        raise Damaged(
            f"Namespace {namespace} is stopped at position {batch.after.position + 1}, "
            f"which cannot be applied ({error!r}). Try `hitherto rebuild -n {namespace}`."
        ) from error
    batch.add(changes)

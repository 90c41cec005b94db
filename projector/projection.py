"""What one commit does to the graph. It calls no extractor and reads no clock."""

from collections.abc import Sequence
from datetime import timedelta

from ..events.claims import name_key
from ..events.sealing import canonical_json
from ..events.times import to_micros
from ..events.types import (
    AliasAdded,
    AliasRemoved,
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
    claim_id,
)
from ..graph.aliases import paths_to_entities, with_aliases
from ..graph.rows import AliasRow, ClaimRow, EpisodeRow, StatusRow
from ..graph.snapshot import Snapshot
from ..graph.store import Changes
from .draft import Draft
from .facts import rederive
from .routing import claim_row, route

_EVENTS_PER_COMMIT_BITS = 16


def project(before: Snapshot, events: Sequence[Event]) -> Changes:
    draft = Draft(before)
    episodes = _Episodes(draft, events)
    renamed: set[str] = set()
    for index, event in enumerate(events):
        match event:
            case EpisodeRecorded():
                episodes.record(event, (before.position + 1) << _EVENTS_PER_COMMIT_BITS | index)
            case ClaimsExtracted() | ExtractionFailed():
                episodes.finish_extraction(event)
            case EpisodeRetracted():
                episodes.retract(event)
            case AliasAdded() | AliasRemoved():
                renamed.add(_change_alias(draft, event))
    moving = draft.having(ClaimRow, "subject_key", with_aliases(draft, renamed))
    draft.remove(moving)
    draft.add(route(draft, [*moving, *episodes.new_claims()]))
    rederive(draft)
    return draft.changes()


class _Episodes:
    """The episodes that a commit names, fetched together."""

    def __init__(self, draft: Draft, events: Sequence[Event]) -> None:
        ids = {e.episode for e in events if not isinstance(e, AliasAdded | AliasRemoved)}
        ids -= {event.episode for event in events if isinstance(event, EpisodeRecorded)}
        self._draft = draft
        self._rows = {row.id: row for row in draft.having(EpisodeRow, "id", ids)}
        self._statuses = {row.episode: row for row in draft.having(StatusRow, "episode", ids)}
        self._unrouted: dict[str, list[ClaimRow]] = {}

    def record(self, event: EpisodeRecorded, arrival: int) -> None:
        row = self._rows[event.episode] = EpisodeRow(
            id=event.episode,
            arrival=arrival,
            text=event.text,
            at=to_micros(event.at),
            offset_s=int((event.at.utcoffset() or timedelta()).total_seconds()),
            speaker=event.speaker,
            role=event.role,
            session=event.session,
            agent=event.agent,
            metadata=canonical_json(event.metadata).decode(),
        )
        status = self._statuses[row.id] = StatusRow(row.id, event.fingerprint)
        self._draft.add((row, status))

    def finish_extraction(self, event: ClaimsExtracted | ExtractionFailed) -> None:
        episode = self._rows.get(event.episode)
        if episode is None:  # It was retracted while the extractor ran.
            return
        status = self._statuses[episode.id]._replace(attempts=event.attempt)
        if isinstance(event, ExtractionFailed):
            self._set_status(status._replace(status="failed", error=event.error))
            return
        self._drop_claims(episode.id)
        self._unrouted[episode.id] = [
            claim_row(claim_id(episode.id, event.attempt, number), number, claim, episode)
            for number, claim in enumerate(event.claims)
        ]
        rejected = canonical_json([rejection.model_dump() for rejection in event.rejected])
        self._set_status(status._replace(status="done", error=None, rejected=rejected.decode()))

    def retract(self, event: EpisodeRetracted) -> None:
        if (episode := self._rows.pop(event.episode, None)) is not None:
            self._drop_claims(episode.id)
            self._draft.remove([episode])
            self._set_status(self._statuses[episode.id]._replace(status="retracted"))

    def new_claims(self) -> list[ClaimRow]:
        return [claim for claims in self._unrouted.values() for claim in claims]

    def _drop_claims(self, episode: str) -> None:
        self._unrouted.pop(episode, None)
        if self._statuses[episode].status != "pending":
            self._draft.remove(self._draft.having(ClaimRow, "episode", [episode]))

    def _set_status(self, status: StatusRow) -> None:
        self._draft.remove([self._statuses[status.episode]])
        self._draft.add([status])
        self._statuses[status.episode] = status


def _change_alias(draft: Draft, event: AliasAdded | AliasRemoved) -> str:
    """Returns the key of the name whose claims may move."""
    key = name_key(event.alias)
    draft.remove(draft.having(AliasRow, "key", [key]))
    if isinstance(event, AliasAdded):
        entity = name_key(event.entity)
        # A loop would leave its names with no entity.
        if key not in paths_to_entities(draft, [entity])[entity]:
            draft.add([AliasRow(key, event.alias, entity, event.entity)])
    return key

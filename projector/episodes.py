"""The rows that come of recording, extracting and retracting episodes."""

from collections.abc import Collection, Sequence

from ..events.claims import Usage
from ..events.commits import canonical_json
from ..events.documents import Part
from ..events.erasure import Tombstone
from ..events.records import RecordWritten
from ..events.times import offset_of, to_micros
from ..events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    ExtractionFailed,
)
from ..graph.draft import Draft
from ..graph.rows import ClaimRow, DoubtRow, EpisodeRow, LinkRow, StatusRow, WriteRow
from .records import write_row
from .slots import claim_row


def episode_row(event: EpisodeRecorded, arrival: int) -> EpisodeRow:
    return EpisodeRow(
        id=event.episode,
        arrival=arrival,
        text=event.text,
        at=to_micros(event.at),
        offset_s=offset_of(event.at),
        speaker=event.speaker,
        role=event.role,
        session=event.session,
        agent=event.agent,
        metadata=canonical_json(event.metadata).decode(),
        document=event.document,
    )


class EpisodeProjection:
    """The episodes that a commit names, fetched together."""

    def __init__(self, draft: Draft, events: Sequence[Event | Tombstone]) -> None:
        ids = {
            event.episode
            for event in events
            if isinstance(
                event, ClaimsExtracted | ExtractionFailed | EpisodeRetracted | RecordWritten
            )
        }
        ids |= {named[0] for e in events if isinstance(e, Tombstone) and (named := _named_by(e))}
        ids -= {event.episode for event in events if isinstance(event, EpisodeRecorded)}
        self._draft = draft
        self._rows: dict[str, EpisodeRow] = {}
        self._statuses: dict[str, StatusRow] = {}
        self.new_claims: list[ClaimRow] = []
        """Not yet routed."""
        self.ended: dict[str, int] = {}
        """The chunks that leave their document, or get claims after they have, each with when."""
        self.fetch(ids)

    def fetch(self, ids: Collection[str]) -> None:
        self._rows |= {row.id: row for row in self._draft.having(EpisodeRow, "id", ids)}
        self._statuses |= {s.episode: s for s in self._draft.having(StatusRow, "episode", ids)}

    def join_document(self, part: Part, metadata: str) -> bool:
        """A chunk has its document's metadata. False if it was retracted or erased."""
        if (row := self._rows.get(part.episode)) is None:
            return False
        self._set_row(row._replace(metadata=metadata))
        if not part.has_facts:
            self._set_status(self._statuses[row.id]._replace(status="done"))
        return True

    def leave_document(self, episode: str, moment: int) -> None:
        if row := self._rows.get(episode):
            self._set_row(row._replace(valid_to=moment))
            self.ended[episode] = moment

    def record(self, event: EpisodeRecorded, arrival: int) -> None:
        row = self._rows[event.episode] = episode_row(event, arrival)
        status = self._statuses[row.id] = StatusRow(row.id, event.fingerprint)
        self._draft.add((row, status))

    def finish_extraction(self, event: ClaimsExtracted | ExtractionFailed) -> None:
        episode = self._rows.get(event.episode)
        if episode is None:  # It was retracted while the extractor ran.
            return
        status, usage = self._statuses[episode.id], event.usage or Usage()
        status = status._replace(
            attempts=event.attempt,
            input_tokens=status.input_tokens + usage.input_tokens,
            output_tokens=status.output_tokens + usage.output_tokens,
        )
        if isinstance(event, ClaimsExtracted):
            self._add_claims(event, episode)
        if status.status == "done":
            pass  # It is being reprocessed; an edit says whose claims count.
        elif isinstance(event, ExtractionFailed):
            status = status._replace(status="failed", error=event.error, extractor=event.extractor)
        else:
            rejected = canonical_json([each.model_dump() for each in event.rejected]).decode()
            status = status._replace(
                status="done", error=None, rejected=rejected, extractor=event.extractor
            )
        self._set_status(status)

    def write_record(self, event: RecordWritten, arrival: int) -> None:
        if episode := self._rows.get(event.episode):
            self._draft.add((write_row(event, episode, arrival),))

    def retract(self, event: EpisodeRetracted) -> None:
        if (episode := self._rows.pop(event.episode, None)) is None:
            return
        claims = self._draft.having(ClaimRow, "episode", [episode.id])
        links = self._draft.having(LinkRow, "claim", {claim.id for claim in claims})
        writes = self._draft.having(WriteRow, "episode", [episode.id])
        doubts = self._draft.having(DoubtRow, "episode", [episode.id])
        self._draft.remove([episode, *claims, *links, *writes, *doubts])
        self.new_claims = [claim for claim in self.new_claims if claim.episode != episode.id]
        self._set_status(self._statuses[episode.id]._replace(status="retracted"))

    def pass_over(self, tombstone: Tombstone) -> None:
        """An erased retraction still retracts, and an erased extraction keeps its number."""
        if (named := _named_by(tombstone)) and named[0] in self._rows:
            episode, attempt = named
            if attempt is None:
                self.retract(EpisodeRetracted(episode=episode))
            else:
                self._set_status(self._statuses[episode]._replace(attempts=attempt))

    def _add_claims(self, event: ClaimsExtracted, episode: EpisodeRow) -> None:
        if episode.valid_to is not None:
            self.ended[episode.id] = episode.valid_to
        self._draft.add(DoubtRow(episode.id, event.attempt, each) for each in event.doubts or ())
        for number, claim in enumerate(event.claims):
            row = claim_row(claim, episode, event.attempt, number)
            self.new_claims.append(row)
            self._draft.add(LinkRow(row.id, "extends", target) for target in claim.extends)
            self._draft.add(LinkRow(row.id, "contradicts", target) for target in claim.contradicts)

    def _set_row(self, row: EpisodeRow) -> None:
        self._draft.replace([self._rows[row.id]], [row])
        self._rows[row.id] = row

    def _set_status(self, status: StatusRow) -> None:
        self._draft.replace([self._statuses[status.episode]], [status])
        self._statuses[status.episode] = status


def _named_by(tombstone: Tombstone) -> tuple[str, int | None] | None:
    """The episode of a retraction, or the episode and the number of an extraction."""
    kind, _, rest = tombstone.id.partition(":")
    if kind == "extraction":
        attempt, _, episode = rest.partition(":")
        return episode, int(attempt)
    return (rest, None) if kind == "retraction" else None

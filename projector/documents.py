"""The rows that come of documents' events: versions, their chunks, and the ends of the facts
that they no longer state."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..events.commits import canonical_json
from ..events.documents import (
    Described,
    DocumentDeleted,
    DocumentEvent,
    DocumentQueued,
    DocumentRevised,
    DocumentSpelled,
    DocumentUpdated,
    Kept,
    Labelled,
    Part,
    UploadEnded,
)
from ..events.times import offset_of, to_micros
from ..events.types import EpisodeRecorded
from ..graph.draft import Draft
from ..graph.rows import FOREVER, ChunkRow, ClaimRow, ContentRow, DocumentRow, LapseRow, SpellingRow
from ..graph.snapshot import Snapshot
from .episodes import EpisodeProjection
from .kernel import timeline
from .rules import is_closing
from .slots import set_aside
from .stretches import whole_lanes

_END = "-lapsed"


def latest_versions(now: Snapshot, ids: Iterable[str]) -> dict[str, DocumentRow]:
    """A deleted document's too. Only its past is read."""
    if not (wanted := set(ids)):
        return {}
    rows = now.select(DocumentRow, ("id", "in", wanted), ("ends", ">=", FOREVER))
    past = now.having(DocumentRow, "id", wanted - {row.id for row in rows})
    return {row.id: row for row in sorted([*rows, *past], key=lambda row: row.ends)}


def parts_of(rows: Snapshot, versions: Iterable[DocumentRow]) -> dict[str, list[Part]]:
    """By the documents' ids."""
    ids = {row.revision: row.id for row in versions}
    return {
        ids[row.revision]: [Part(*each) for each in json.loads(row.parts)]
        for row in rows.having(ContentRow, "revision", ids)
    }


class DocumentProjection:
    """The documents that a commit names, fetched together."""

    def __init__(self, draft: Draft, episodes: EpisodeProjection, events: Sequence[object]) -> None:
        ids = {event.document for event in events if isinstance(event, DocumentEvent)}
        self._draft, self._episodes = draft, episodes
        self._latest = latest_versions(draft.before, ids)
        self._parts = parts_of(draft.before, (r for r in self._latest.values() if _stands(r)))
        chunks = {part.episode for parts in self._parts.values() for part in parts}
        # An erasure makes versions again, whose chunks came in earlier commits.
        placed = (p for e in events if isinstance(e, DocumentRevised) for p in e.parts)
        new = {event.episode for event in events if isinstance(event, EpisodeRecorded)}
        chunks |= {part.episode for part in placed if isinstance(part, Part)} - new
        self._chunks = {
            row.episode: row for row in draft.before.having(ChunkRow, "episode", chunks)
        }
        episodes.fetch(chunks)

    def apply(self, event: DocumentEvent) -> None:
        latest = self._latest.get(event.document)
        standing = latest if latest and _stands(latest) else None
        match event:
            case DocumentRevised():
                self._revise(event, latest)
            case DocumentSpelled():
                glue = canonical_json(sorted(event.glue.items())).decode()
                self._draft.add([SpellingRow(event.revision, event.usual, glue)])
            case DocumentQueued():
                row = self._relabelled(standing, event) if standing else _row(event, latest)
                waiting = row._replace(upload=event.change, awaited=event.fingerprint, error=None)
                self._put(standing, waiting)
            case DocumentUpdated() if standing:
                self._put(standing, self._relabelled(standing, event))
            case UploadEnded() if standing:
                row = standing if event.can_retry else _not_waiting(standing)
                self._put(standing, row._replace(error=event.error))
            case DocumentDeleted() if standing:
                self._end(standing, to_micros(event.at), kept=())
            case _:
                pass

    def _revise(self, event: DocumentRevised, latest: DocumentRow | None) -> None:
        before = self._parts.get(event.document, [])
        parts = [
            part
            for each in event.parts
            for part in (before[each.start : each.stop] if isinstance(each, Kept) else [each])
        ]
        row = _row(event, latest)
        row = row._replace(
            version=row.version + 1, revision=event.change, type=event.format, chunks=len(parts)
        )
        if latest and _stands(latest):
            self._end(latest, row.at, kept=parts)
        self._put(None, row)
        self._parts[row.id] = parts
        self._draft.add([ContentRow(row.revision, canonical_json(parts).decode())])
        for part in parts:
            if self._episodes.join_document(part, row.metadata):
                self._place(ChunkRow(*part[:-1]))

    def _end(self, row: DocumentRow, moment: int, kept: Sequence[Part]) -> None:
        self._draft.remove([row])
        del self._latest[row.id]
        if row.revision:
            self._put(None, _not_waiting(row)._replace(ends=moment))
        staying = {part.episode for part in kept}
        for part in self._parts.pop(row.id, ()):
            if part.episode not in staying:
                self._episodes.leave_document(part.episode, moment)

    def _relabelled(self, row: DocumentRow, event: Labelled) -> DocumentRow:
        metadata = canonical_json(event.metadata).decode()
        for part in self._parts.get(row.id, ()):
            self._episodes.join_document(part, metadata)
        return row._replace(
            metadata=metadata,
            source=event.source,
            stamp=event.stamp,
            updated_at=to_micros(event.made_at),
        )

    def _put(self, old: DocumentRow | None, new: DocumentRow) -> None:
        self._draft.replace([old] if old else [], [new])
        self._latest[new.id] = new

    def _place(self, chunk: ChunkRow) -> None:
        if old := self._chunks.get(chunk.episode):
            self._draft.remove([old])
        self._draft.add([chunk])
        self._chunks[chunk.episode] = chunk


def _stands(row: DocumentRow) -> bool:
    return row.ends == FOREVER


def _not_waiting(row: DocumentRow) -> DocumentRow:
    return row._replace(upload=None, awaited=None, error=None)


def _row(event: Described, latest: DocumentRow | None) -> DocumentRow:
    """As yet without content, and with the number of the version before."""
    return DocumentRow(
        id=event.document,
        ends=FOREVER,
        version=latest.version if latest else 0,
        revision="",
        at=to_micros(event.at),
        offset_s=offset_of(event.at),
        created_at=latest.created_at if latest else to_micros(event.made_at),
        updated_at=to_micros(event.made_at),
        fingerprint=event.fingerprint,
        type=None,
        title=event.title,
        name=event.name,
        url=event.url,
        size=event.size,
        chunks=0,
        speaker=event.speaker,
        role=event.role,
        session=event.session,
        agent=event.agent,
        metadata=canonical_json(event.metadata).decode(),
        source=event.source,
        stamp=event.stamp,
    )


def end_unsupported(draft: Draft, ended: Mapping[str, int]) -> None:
    """Ends a fact once every chunk that states it has left its document. `ended` has the chunks
    that the commit ends or extracts late, each with when it left.

    The end is a claim of our own making, so the kernel treats it as any other. It is derived again
    whenever its slot changes, since another source may turn up or go.
    """
    removed = draft.removed(ClaimRow)
    stale = draft.having(LapseRow, "claim", {claim.id for claim in removed})
    times = {row.claim: row.at for row in stale}
    lapsed = {claim.id: claim for claim in draft.having(ClaimRow, "id", times)}
    for claim in draft.having(ClaimRow, "episode", ended):
        if not (claim.id.endswith(_END) or is_closing(claim)):
            lapsed[claim.id], times[claim.id] = claim, ended[claim.episode]
    draft.remove(draft.having(LapseRow, "claim", times))
    slots = {claim.slot for claim in (*removed, *draft.added(ClaimRow), *lapsed.values())}
    for claim in lapsed.values():
        if claim.slot and times[claim.id] <= claim.start:  # A plan, withdrawn before it began.
            draft.remove([claim])
            claim = set_aside(claim)
            draft.add([claim])
        draft.add([LapseRow(claim.id, claim.slot, times[claim.id])])

    lapses = draft.having(LapseRow, "slot", slots - {""})
    ends = {f"{each}{_END}" for each in (*times, *(row.claim for row in lapses))}
    draft.remove(draft.having(ClaimRow, "id", ends))
    claims = draft.having(ClaimRow, "slot", {row.slot for row in lapses})
    draft.add(_ends(claims, {row.claim: row.at for row in lapses}))


def _ends(claims: Sequence[ClaimRow], lapses: Mapping[str, int]) -> Iterator[ClaimRow]:
    stated: dict[tuple[str, str, bool], list[tuple[ClaimRow, int]]] = defaultdict(list)
    for lane, inputs in whole_lanes(claims).items():
        for first_hand in (True, False):
            for window in timeline(lane, inputs, first_hand):
                closes = window.end.time if window.end else FOREVER
                value = (window.claim.value_lane, window.claim.polarity, first_hand)
                stated[value] += [(source, closes) for source in window.sources.values()]
    for sources in stated.values():
        sources.sort(key=lambda pair: (pair[0].start, pair[0].id))
        # How far the sources so far support the value, and the one whose lapse ends that.
        reach, last = -FOREVER, None
        for source, closes in sources:
            if last and source.start > reach:
                yield _end_of(last, reach)
                last = None
            lapse = lapses.get(source.id, FOREVER)
            if min(lapse, closes) > reach:
                reach, last = min(lapse, closes), source if lapse < closes else None
            elif lapse == reach < closes:
                last = source
        if last:
            yield _end_of(last, reach)


def _end_of(claim: ClaimRow, moment: int) -> ClaimRow:
    return claim._replace(
        id=f"{claim.id}{_END}",
        mode="end",
        text=f"Its document no longer says: {claim.text}",
        start=moment,
        said=moment,
        # It comes after what the new version says, which may thus supersede the fact instead.
        arrival=FOREVER,
        end=None,
        start_precision=None,
        end_precision=None,
        wording=None,
        pinned=0,
        forgotten=0,
    )

"""The rows that come of documents' events: versions, and which chunks are in them."""

import json
from collections.abc import Iterable, Sequence
from datetime import timedelta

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
from ..events.sealing import canonical_json
from ..events.times import to_micros
from ..graph.records import FOREVER
from ..graph.rows import ChunkRow, ContentRow, DocumentRow, SpellingRow
from ..graph.snapshot import Rows, Snapshot
from .draft import Draft
from .episodes import Episodes


def latest_versions(now: Snapshot, ids: Iterable[str]) -> dict[str, DocumentRow]:
    """A deleted document's too. Only its past is read."""
    if not (wanted := set(ids)):
        return {}
    rows = now.select(DocumentRow, ("id", "in", wanted), ("ends", ">=", FOREVER))
    past = now.having(DocumentRow, "id", wanted - {row.id for row in rows})
    return {row.id: row for row in sorted([*rows, *past], key=lambda row: row.ends)}


def parts_of(rows: Rows, versions: Iterable[DocumentRow]) -> dict[str, list[Part]]:
    """By the documents' ids."""
    ids = {row.revision: row.id for row in versions}
    return {
        ids[row.revision]: [Part(*each) for each in json.loads(row.parts)]
        for row in rows.having(ContentRow, "revision", ids)
    }


class Documents:
    """The documents that a commit names, fetched together."""

    def __init__(self, draft: Draft, episodes: Episodes, events: Sequence[object]) -> None:
        ids = {event.document for event in events if isinstance(event, DocumentEvent)}
        self._draft, self._episodes = draft, episodes
        self._latest = latest_versions(draft.before, ids)
        self._parts = parts_of(draft.before, (r for r in self._latest.values() if _stands(r)))
        chunks = {part.episode for parts in self._parts.values() for part in parts}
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
        self._draft.remove([old] if old else [])
        self._draft.add([new])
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
        offset_s=int((event.at.utcoffset() or timedelta()).total_seconds()),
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

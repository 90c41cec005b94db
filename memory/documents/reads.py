"""Documents as callers see them."""

import base64
import json
from collections.abc import Collection, Iterator, Sequence

from ...events.times import from_micros
from ...graph.rows import (
    FOREVER,
    ChunkRow,
    DocumentRow,
    EpisodeRow,
    FactRow,
    SourceRow,
    SpellingRow,
    StatusRow,
)
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...projector.documents import latest_versions, parts_of
from ...runtime.errors import InvalidInput, NotFound
from ..core.checks import check_page, check_text, shown
from ..views.citations import place_of
from ..views.rows import oldest_first, show_facts
from . import results
from .requests import MAX_ID_CHARS, check_id
from .revisions import spelled

_LAST_CHARACTER = "\U0010ffff"


def missing(namespace: str, id: str, latest: DocumentRow | None) -> NotFound:
    if latest and latest.ends != FOREVER:
        return NotFound(
            f"Document {id!r} was deleted from namespace {namespace} as of "
            f"{from_micros(latest.ends).isoformat()}. An earlier as_of still shows it."
        )
    when = " at that time" if latest else ""
    return NotFound(f"Namespace {namespace} has no document {id!r}{when}.")


def detail(now: Snapshot, id: str, as_of: int, latest: bool) -> results.DocumentDetail:
    rows = now.select(DocumentRow, ("id", "=", check_id(id)), *_holding(as_of, latest))
    if not rows:
        raise missing(now.namespace, id, latest_versions(now, [id]).get(id))
    row = min(rows, key=lambda each: each.ends)
    parts = parts_of(now, [row]).get(id, [])
    episodes = {e.id: e for e in now.having(EpisodeRow, "id", [part.episode for part in parts])}
    chunks = [
        results.Chunk(
            id=part.episode,
            text=episode.text[part.lead :],
            **vars(place_of(ChunkRow(*part[:-1]), episode.text)),
        )
        for part in parts
        if (episode := episodes.get(part.episode))
    ]
    spelling = now.having(SpellingRow, "revision", [row.revision])
    if spelling and len(chunks) == len(parts):
        glue = dict(json.loads(spelling[0].glue))
        text = spelled((chunk.text for chunk in chunks), spelling[0].usual, glue)
    else:
        text = "\n\n".join(_under_headings(chunks))
    stated = {source.fact for source in now.having(SourceRow, "episode", episodes)}
    return results.DocumentDetail(
        position=now.position,
        as_of=from_micros(as_of),
        document=_show(now, [row])[0],
        text=text,
        chunks=chunks,
        facts=show_facts(now, oldest_first(now.having(FactRow, "id", stated)), as_of),
    )


def versions(now: Snapshot, id: str) -> results.DocumentVersions:
    if not (rows := now.select(DocumentRow, ("id", "=", check_id(id)), order=("ends",))):
        raise missing(now.namespace, id, None)
    return results.DocumentVersions(position=now.position, versions=_show(now, rows))


def page(
    now: Snapshot,
    as_of: int,
    latest: bool,
    prefix: str | None,
    source: str | None,
    limit: int,
    cursor: str | None,
) -> results.Documents:
    limit, where = check_page(limit, "limit"), _holding(as_of, latest)
    if prefix:
        where += _starting_with(check_text(prefix, "prefix", MAX_ID_CHARS))
    if source is not None:
        where.append(("source", "=", check_text(source, "source", MAX_ID_CHARS)))
    if cursor:
        where.append(("id", ">", _id_in(cursor)))
    rows = now.select(DocumentRow, *where, order=("id",), limit=limit + 1)
    last = rows[limit - 1].id if len(rows) > limit else None
    return results.Documents(
        position=now.position,
        as_of=from_micros(as_of),
        documents=_show(now, rows[:limit]),
        next=last and base64.urlsafe_b64encode(last.encode()).decode(),
    )


def show_latest(now: Snapshot, ids: Collection[str]) -> dict[str, results.Document]:
    return {each.id: each for each in _show(now, list(latest_versions(now, ids).values()))}


def standing_under(now: Snapshot, prefix: str) -> list[DocumentRow]:
    return now.select(DocumentRow, ("ends", ">=", FOREVER), *_starting_with(prefix))


def _starting_with(prefix: str) -> list[Condition]:
    return [("id", ">=", prefix), ("id", "<", prefix + _LAST_CHARACTER)]


def _holding(as_of: int, latest: bool) -> list[Condition]:
    return [("ends", ">=", FOREVER)] if latest else [("ends", ">", as_of), ("at", "<=", as_of)]


def _id_in(cursor: str) -> str:
    try:
        return base64.b64decode(cursor, b"-_", validate=True).decode()
    except (ValueError, TypeError):
        raise InvalidInput(f"{shown(cursor)} is not a cursor that this list gave.") from None


def _under_headings(chunks: Sequence[results.Chunk]) -> Iterator[str]:
    above: list[str] = []
    for chunk in chunks:
        for depth, heading in enumerate(chunk.headings, 1):
            if chunk.headings[:depth] != above[:depth]:
                yield f"{'#' * depth} {heading}"
        above = chunk.headings
        yield chunk.text


def _show(now: Snapshot, rows: Sequence[DocumentRow]) -> list[results.Document]:
    unfinished = {s.episode: s for s in now.having(StatusRow, "status", ("pending", "failed"))}
    standing = [row for row in rows if row.ends == FOREVER]
    parts = parts_of(now, standing) if unfinished else {}
    last = {row.id: row for row in sorted(rows, key=lambda row: row.ends)}
    ended = [row.id for row in last.values() if row.ends != FOREVER]
    latest = latest_versions(now, ended)
    documents: list[results.Document] = []
    for row in rows:
        own = parts.get(row.id, ()) if row.ends == FOREVER else ()
        statuses = [unfinished[part.episode] for part in own if part.episode in unfinished]
        error = row.error or next((s.error for s in statuses if s.error), None)
        status: results.DocumentStatus = "failed" if error else "done"
        if latest.get(row.id) == row:
            status = "deleted"
        elif row.upload and not row.error:
            status = "queued"
        elif not row.error and any(each.status == "pending" for each in statuses):
            status = "extracting"
        documents.append(_document(row, status, error))
    return documents


def _document(
    row: DocumentRow, status: results.DocumentStatus, error: str | None
) -> results.Document:
    return results.Document(
        id=row.id,
        status=status,
        error=error,
        version=row.version,
        format=row.type,
        title=row.title,
        name=row.name,
        url=row.url,
        at=from_micros(row.at, row.offset_s),
        valid_to=None if row.ends == FOREVER else from_micros(row.ends, row.offset_s),
        created_at=from_micros(row.created_at),
        updated_at=from_micros(row.updated_at),
        size=row.size,
        chunk_count=row.chunks,
        speaker=row.speaker,
        role=row.role,
        session=row.session,
        agent=row.agent,
        metadata=json.loads(row.metadata),
        source=row.source,
        stamp=row.stamp,
    )

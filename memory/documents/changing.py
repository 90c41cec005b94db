"""Committing a change to documents, planned on the graph, and the changes that read nothing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from typing import TypeVar

from ...events.documents import DocumentDeleted, DocumentEvent
from ...events.times import from_micros, to_micros
from ...events.types import Event
from ...graph.rows import DocumentRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ..core.commit import commit_planned
from ..core.moments import Time, moment
from ..engine import Engine
from . import results, uploads
from .planning import Stored, new_change, relabel, stored
from .requests import check_id, checked
from .showing import missing, show_latest

T = TypeVar("T")


def commit(
    engine: Engine,
    namespace: str,
    ids: Collection[str],
    plan: Callable[[Mapping[str, Stored]], tuple[Sequence[Event], T]],
) -> tuple[int, T]:
    """Plans again if another writer changed one of the documents, or erased anything."""

    def decide(now: Snapshot) -> tuple[Sequence[Event], tuple[bool, T]]:
        events, told = plan(old := stored(now, ids))
        had_uploads = any(each.latest and each.latest.upload for each in old.values())
        return events, (bool(events) and had_uploads, told)

    def is_ours(event: object) -> bool:
        return isinstance(event, DocumentEvent) and event.document in ids

    position, (may_free_uploads, told) = commit_planned(engine, namespace, decide, is_ours)
    if may_free_uploads:
        uploads.sweep(engine, namespace)
    return position, told


def update(
    engine: Engine, namespace: str, id: str, fields: Mapping[str, object]
) -> results.DocumentAdded:
    given = checked(fields)

    def plan(old: Mapping[str, Stored]) -> tuple[list[Event], bool]:
        events = relabel(_standing(namespace, id, old), given, engine.now())
        return events, bool(events)

    position, changed = commit(engine, namespace, {check_id(id)}, plan)
    shown = engine.projector.read(namespace, position, lambda now: show_latest(now, [id]))
    if id not in shown:
        raise missing(namespace, id, None)
    return results.DocumentAdded(
        position=position,
        outcome="updated" if changed else "unchanged",
        document=shown[id],
        chunks_added=0,
        chunks_removed=0,
        notices=[],
    )


def delete(engine: Engine, namespace: str, id: str, at: Time | None) -> results.DocumentDeleted:
    wanted = None if at is None else moment(at, "at", engine.zone)

    def plan(old: Mapping[str, Stored]) -> tuple[list[Event], int]:
        row = _standing(namespace, id, old)
        began = from_micros(row.at, row.offset_s)
        if wanted and to_micros(wanted) <= row.at:
            raise InvalidInput(f"at must be after its version's date, {began.isoformat()}.")
        ends = wanted or max(from_micros(engine.now()), began + timedelta(microseconds=1))
        return [DocumentDeleted(change=new_change(), document=id, at=ends)], row.chunks

    position, chunks = commit(engine, namespace, {check_id(id)}, plan)
    return results.DocumentDeleted(position=position, id=id, chunks_removed=chunks)


def _standing(namespace: str, id: str, old: Mapping[str, Stored]) -> DocumentRow:
    if row := old[id].standing:
        return row
    raise missing(namespace, id, old[id].latest)

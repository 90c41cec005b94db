"""Committing a change to documents, planned on the graph, and the changes that read nothing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from typing import TypeVar

from ...events.commits import Head
from ...events.documents import DocumentDeleted, DocumentEvent
from ...events.erasure import Erased
from ...events.errors import InvalidInput, Unavailable
from ...events.times import from_micros, to_micros
from ...events.types import Event
from ...graph.rows import DocumentRow
from ..engine import Engine
from ..times.moments import Time, moment
from . import results, uploads
from .planning import Stored, new_change, relabel, stored
from .requests import check_id, checked
from .showing import missing, show_latest

T = TypeVar("T")

_ATTEMPTS = 20


class _Overtaken(Exception):
    pass


def commit(
    engine: Engine,
    namespace: str,
    ids: Collection[str],
    plan: Callable[[Mapping[str, Stored]], tuple[Sequence[Event], T]],
) -> tuple[int, T]:
    """Plans again if another writer changed one of the documents, or erased anything."""
    journal = engine.journal
    for _ in range(_ATTEMPTS):
        with engine.planning[namespace]:
            position, old = engine.read_head(namespace, lambda n: (n.position, stored(n, ids)))
            events, told = plan(old)

            def check(head: Head, planned_at: int = position) -> None:
                for entry in journal.read(namespace, planned_at, head.position):
                    for event in entry.events:
                        is_ours = isinstance(event, DocumentEvent) and event.document in ids
                        if is_ours or isinstance(event, Erased):
                            raise _Overtaken

            if not events:
                return position, told
            try:
                position = journal.append(namespace, events, check).position
            except _Overtaken:
                continue
        if any(each.latest and each.latest.upload for each in old.values()):
            uploads.sweep(engine, namespace)
        return position, told
    raise Unavailable(f"Other writers kept namespace {namespace} busy. Nothing was written.")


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

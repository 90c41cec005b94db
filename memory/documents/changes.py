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
from ..core.moments import Time, moment
from ..core.namespace import Namespace
from . import results, uploads
from .reads import missing, show_latest
from .requests import check_id, checked
from .revisions import StoredDocument, new_change, relabel, stored

T = TypeVar("T")


def commit(
    namespace: Namespace,
    ids: Collection[str],
    plan: Callable[[Mapping[str, StoredDocument]], tuple[Sequence[Event], T]],
) -> tuple[int, T]:
    """Plans again if another writer changed one of the documents, or erased anything."""

    def decide(now: Snapshot) -> tuple[Sequence[Event], tuple[bool, T]]:
        events, told = plan(old := stored(now, ids))
        had_uploads = any(each.latest and each.latest.upload for each in old.values())
        return events, (bool(events) and had_uploads, told)

    def is_ours(event: object) -> bool:
        return isinstance(event, DocumentEvent) and event.document in ids

    position, (may_free_uploads, told) = namespace.commit(decide, is_ours)
    if may_free_uploads:
        uploads.sweep(namespace)
    return position, told


def update(namespace: Namespace, id: str, fields: Mapping[str, object]) -> results.DocumentAdded:
    given = checked(fields)

    def plan(old: Mapping[str, StoredDocument]) -> tuple[list[Event], bool]:
        events = relabel(_standing(namespace.name, id, old), given, namespace.now())
        return events, bool(events)

    position, changed = commit(namespace, {check_id(id)}, plan)
    shown = namespace.read_at(position, lambda now: show_latest(now, [id]))
    if id not in shown:
        raise missing(namespace.name, id, None)
    return results.DocumentAdded(
        position=position,
        outcome="updated" if changed else "unchanged",
        document=shown[id],
        chunks_added=0,
        chunks_removed=0,
        notices=[],
    )


def delete(
    namespace: Namespace, id: str, at: Time | None = None, if_version: int | None = None
) -> results.DocumentDeleted:
    wanted = None if at is None else moment(at, "at", namespace.zone)
    expected = checked({"if_version": if_version}).if_version

    def plan(old: Mapping[str, StoredDocument]) -> tuple[list[Event], int]:
        row = _standing(namespace.name, id, old)
        old[id].check_version(id, expected)
        began = from_micros(row.at, row.offset_s)
        if wanted and to_micros(wanted) <= row.at:
            raise InvalidInput(f"at must be after its version's date, {began.isoformat()}.")
        ends = wanted or max(from_micros(namespace.now()), began + timedelta(microseconds=1))
        return [DocumentDeleted(change=new_change(), document=id, at=ends)], row.chunks

    position, chunks = commit(namespace, {check_id(id)}, plan)
    return results.DocumentDeleted(position=position, id=id, chunks_removed=chunks)


def _standing(namespace: str, id: str, old: Mapping[str, StoredDocument]) -> DocumentRow:
    if row := old[id].standing:
        return row
    raise missing(namespace, id, old[id].latest)

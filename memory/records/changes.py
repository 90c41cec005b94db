"""What changes records, what a commit changed in them, and what taking a write away would."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from ...events.records import RecordWritten, SchemaChanged
from ...events.times import from_micros
from ...events.types import EpisodeRetracted
from ...graph.draft import Draft
from ...graph.records import id_in, schema_at, values_of
from ...graph.rows import RecordRow, WriteRow
from ...graph.snapshot import Snapshot
from ...projector import records
from ...runtime.errors import Conflict
from ...runtime.priority import give_way
from ..views.records import FieldChange


def bears_on_records(event: object) -> bool:
    return isinstance(event, RecordWritten | SchemaChanged | EpisodeRetracted)


def changes_at(after: Snapshot, at: int) -> list[FieldChange]:
    """What the snapshot's last commit changed in the records that hold at a moment."""
    old, new = (
        {row.record: row for row in rows if row.starts <= at < row.ends}
        for rows in after.difference(RecordRow, after.position - 1)
    )
    schema, changes = schema_at(after), list[FieldChange]()
    for record, row in (new | old).items():
        give_way()
        if kind := schema.by_name.get(row.type):
            was, now = (values_of(rows[record]) if record in rows else {} for rows in (old, new))
            identity = id_in(record)
            changes += [
                FieldChange(type=kind.name, id=identity, field=name, before=before, after=value)
                for name in kind.by_name
                if (before := was.get(name)) != (value := now.get(name))
            ]
    return changes


def check_keys_stay_unique(now: Snapshot, gone: Sequence[WriteRow]) -> None:
    """Raises `Conflict` if, without these writes, two records would newly share a key."""
    if not gone:
        return
    draft, kinds = Draft(now), schema_at(now).by_name
    draft.remove(gone)
    records.rederive(draft, reshaped=())
    keys = {r.key for r in draft.added(RecordRow) if r.key and not kinds[r.type].is_relation}
    known = {_pair(*rows) for rows in overlaps(now.having(RecordRow, "key", keys))}
    for first, second in overlaps(draft.having(RecordRow, "key", keys)):
        if _pair(first, second) not in known:
            raise Conflict(
                f"Without that write, the {first.type} records {id_in(first.record)} and "
                f"{id_in(second.record)} would share a key from "
                f"{from_micros(second.starts).isoformat()}. First rename {id_in(second.record)} "
                "as of that time, or retract the write that gave it the key. Nothing was changed."
            )


def _pair(first: RecordRow, second: RecordRow) -> frozenset[str | None]:
    return frozenset((first.key, first.record, second.record))


def overlaps(
    rows: Sequence[RecordRow], key_of: Callable[[RecordRow], object] = attrgetter("key")
) -> Iterator[tuple[RecordRow, RecordRow]]:
    """Each row that starts while an earlier one has its key, after that one."""
    holders: dict[object, RecordRow] = {}
    for row in sorted(rows, key=attrgetter("starts", "record")):
        holder = holders.setdefault(key := key_of(row), row)
        if holder.record != row.record and row.starts < holder.ends:
            yield holder, row
        holders[key] = max(holder, row, key=attrgetter("ends"))

"""What changes records, and what a commit changed in them."""

from ...events.records import RecordWritten, SchemaChanged
from ...events.types import EpisodeRetracted
from ...graph.records import id_in, schema_at, values_of
from ...graph.rows import RecordRow
from ...graph.snapshot import Snapshot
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

"""Records as they would be if their types had only some of their fields."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from operator import attrgetter

from ...events.records import RecordType, Schema
from ..records import encoded, values_of
from ..rows import RecordRow
from ..snapshot import Snapshot
from .mirror import Changes, Mirror


def narrowed(kind: RecordType, rows: Iterable[RecordRow]) -> list[RecordRow]:
    """Takes all the rows of some records. Neither the order of the result nor its windows tell
    anything of the fields that `kind` lacks."""
    kept: list[RecordRow] = []
    for row in sorted(rows, key=attrgetter("record", "starts")):
        values = encoded({n: value for n, value in values_of(row).items() if n in kind.by_name})
        last = kept[-1] if kept else None
        if last and (last.record, last.ends, last.values) == (row.record, row.starts, values):
            kept[-1] = last._replace(ends=row.ends)
        else:
            kept.append(row._replace(key=None, values=values, links=""))
    return kept


class NarrowMirror(Mirror):
    """A hidden value is never copied in, and there is no table of facts."""

    def __init__(self, schema: Schema) -> None:
        super().__init__(schema, facts=False)
        self._schema = schema

    def _changes(self, snapshot: Snapshot, names: Collection[str], position: int | None) -> Changes:
        kinds = [self._schema.by_name[name] for name in names]
        if position is None:
            return {
                kind.name: ([], narrowed(kind, snapshot.having(RecordRow, "type", [kind.name])))
                for kind in kinds
            }
        changed = [row for rows in snapshot.difference(RecordRow, position) for row in rows]
        found: Changes = {}
        for kind in kinds:
            records = {row.record for row in changed if row.type == kind.name}
            old, new = (
                set(narrowed(kind, graph.having(RecordRow, "record", records)))
                for graph in (replace(snapshot, position=position), snapshot)
            )
            found[kind.name] = sorted(old - new), sorted(new - old)
        return found

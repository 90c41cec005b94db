"""Copies of a namespace's tables. Each table is filled when a query first reads it, and then moved
to the position that a reader asks for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from ...events.records import RecordType, Schema
from ...runtime.caches import CachedView
from ..records import encoded, values_of
from ..rows import RecordRow, Row
from ..snapshot import Snapshot
from . import dialect, tables

_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"

TableChanges = dict[str, tuple[Sequence[Row], Sequence[Row]]]
"""For each table, the rows that go and the rows that come."""


class TableCopy(CachedView):
    """A database in memory that holds nothing of any other namespace."""

    def __init__(self, schema: Schema, facts: bool = True) -> None:
        super().__init__()
        self.connection = dialect.connect()
        self._size = 0
        made = tables.of_schema(schema, facts)
        self._tables = {table.name: table for table in made}
        self.positions: dict[str, int | None] = dict.fromkeys(self._tables)
        """None until a table has been filled."""
        self.names = {name.lower() for table in made for name in (table.name, *table.columns)}
        # Without a first page, a copy with no tables could not be serialized.
        self.connection.execute("PRAGMA user_version = 1")
        for statement in (each for table in made for each in table.definition()):
            self.connection.execute(statement)

    def __del__(self) -> None:
        self.connection.close()

    @property
    def nbytes(self) -> int:
        return self._size

    def bring_to(self, snapshot: Snapshot, names: Collection[str]) -> list[dialect.Step] | None:
        """Gives the steps that would do the same to a duplicate, unless it filled a table."""
        behind: dict[int | None, list[str]] = defaultdict(list)
        for name in names:
            if (position := self.positions[name]) != snapshot.position:
                behind[position].append(name)
        steps: list[dialect.Step] = []
        for position, some in behind.items():
            with self.moving(), self.connection as connection:
                connection.execute("BEGIN")
                for name, (gone, come) in self._changes(snapshot, some, position).items():
                    table = self._tables[name]
                    if position is None:
                        connection.executemany(table.insertion(), map(table.cells, come))
                        for statement in table.indexes():
                            connection.execute(statement)
                    else:
                        ends = [(cells[0], cells[-2]) for cells in map(table.cells, gone)]
                        rows = list(map(table.cells, come))
                        for step in (table.deletion(), ends), (table.insertion(), rows):
                            connection.executemany(*step)
                            steps.append(step)
                    self.positions[name] = snapshot.position
            ((self._size,),) = connection.execute(_SIZE)
        return None if None in behind else steps

    def _changes(
        self, snapshot: Snapshot, names: Collection[str], position: int | None
    ) -> TableChanges:
        found: TableChanges = {}
        types = {name for name in names if self._tables[name].source is RecordRow}
        for name in set(names) - types:
            kind = self._tables[name].source
            if position is None:
                found[name] = [], snapshot.select(kind)
            else:
                found[name] = snapshot.difference(kind, position)
        if position is None:
            found |= {name: ([], snapshot.having(RecordRow, "type", [name])) for name in types}
        elif types:
            gone, come = snapshot.difference(RecordRow, position)
            for name in types:
                found[name] = (
                    [r for r in gone if r.type == name],
                    [r for r in come if r.type == name],
                )
        return found


def narrowed(kind: RecordType, rows: Iterable[RecordRow]) -> list[RecordRow]:
    """Records as they would be if their type had only the fields of `kind`. Takes all the rows of
    some records. Neither the order of the result nor its windows tell anything of other fields."""
    kept: list[RecordRow] = []
    for row in sorted(rows, key=attrgetter("record", "starts")):
        values = encoded({n: value for n, value in values_of(row).items() if n in kind.by_name})
        last = kept[-1] if kept else None
        if last and (last.record, last.ends, last.values) == (row.record, row.starts, values):
            kept[-1] = last._replace(ends=row.ends)
        else:
            kept.append(row._replace(key=None, values=values, links=""))
    return kept


class NarrowedCopy(TableCopy):
    """A hidden value is never copied in, and there is no table of facts or doubts."""

    def __init__(self, schema: Schema) -> None:
        super().__init__(schema, facts=False)
        self._schema = schema

    def _changes(
        self, snapshot: Snapshot, names: Collection[str], position: int | None
    ) -> TableChanges:
        kinds = [self._schema.by_name[name] for name in names]
        if position is None:
            return {
                kind.name: ([], narrowed(kind, snapshot.having(RecordRow, "type", [kind.name])))
                for kind in kinds
            }
        changed = [row for rows in snapshot.difference(RecordRow, position) for row in rows]
        found: TableChanges = {}
        for kind in kinds:
            records = {row.record for row in changed if row.type == kind.name}
            old, new = (
                set(narrowed(kind, graph.having(RecordRow, "record", records)))
                for graph in (replace(snapshot, position=position), snapshot)
            )
            found[kind.name] = sorted(old - new), sorted(new - old)
        return found

"""The tables that SQL sees, and how the graph's rows fill them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...events.records import RecordType, Schema
from ...events.times import from_micros
from ...runtime.sqlite import marks
from ..records import id_in, values_of
from ..rows import FOREVER, DoubtedRow, FactRow, RecordRow, Row
from .dialect import BOOLEAN, BY_TIME

FACTS = "facts"
HISTORY = "_history"

_DECLARED = {
    "int": "INTEGER",
    "float": "REAL",
    "bool": BOOLEAN,
    "datetime": f"TEXT COLLATE {BY_TIME}",
}
_FACT_TEXTS = ("text", "subject", "attribute", "value", "polarity", "category", "role")


class SqlTable(NamedTuple):
    """Rows with their windows lie in `<name>_history`; `name` is a view of those at `as_of`."""

    name: str
    columns: dict[str, str]
    """With their declared types. The id comes first, and the window last."""
    indexed: Sequence[Sequence[str]]
    cells: Callable[[Any], Sequence[object]]
    source: type[Row] = RecordRow

    @property
    def history(self) -> str:
        return quoted(self.name + HISTORY)

    def definition(self) -> list[str]:
        *shown, starts, ends = map(quoted, self.columns)
        declared = ", ".join(f"{quoted(name)} {kind}" for name, kind in self.columns.items())
        return [
            f"CREATE TABLE {self.history} ({declared})",
            f"CREATE VIEW {quoted(self.name)} AS SELECT {', '.join(shown)} FROM {self.history} "
            f"WHERE {starts} <= as_of() AND ({ends} IS NULL OR {ends} > as_of())",
        ]

    def indexes(self) -> list[str]:
        identity, *_, starts, _ = self.columns
        return [
            f"CREATE INDEX {quoted(f'{self.name}/{number}')} ON {self.history} "
            f"({', '.join(map(quoted, names))})"
            for number, names in enumerate([(identity, starts), *self.indexed])
        ]

    def insertion(self) -> str:
        return f"INSERT INTO {self.history} VALUES ({marks(len(self.columns))})"

    def deletion(self) -> str:
        """Takes an id and a start."""
        identity, *_, starts, _ = map(quoted, self.columns)
        return f"DELETE FROM {self.history} WHERE {identity} = ? AND {starts} = ?"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def ours(kind: RecordType, name: str) -> str:
    """A column of ours gives way to a field of the same name."""
    return f"_{name}" if name in map(str.lower, kind.by_name) else name


@lru_cache(maxsize=4_096)
def instant(micros: int) -> str:
    """Of one width, so that the text sorts as the time does."""
    return from_micros(micros).isoformat(timespec="microseconds").replace("+00:00", "Z")


def of_schema(schema: Schema, facts: bool = True) -> list[SqlTable]:
    return [*map(_of_records, schema.types), *([_of_facts(), _of_doubts(schema)] if facts else [])]


def _of_records(kind: RecordType) -> SqlTable:
    names = list(kind.by_name)

    def cells(row: RecordRow) -> Sequence[object]:
        ends = None if row.ends == FOREVER else instant(row.ends)
        return id_in(row.record), *map(values_of(row).get, names), instant(row.starts), ends

    columns = {
        ours(kind, "id"): "TEXT",
        **{field.name: _DECLARED.get(field.type, "TEXT") for field in kind.fields},
        ours(kind, "valid_from"): "TEXT",
        ours(kind, "valid_to"): "TEXT",
    }
    indexed = [(name,) for name in names] if kind.is_relation else kind.keys
    return SqlTable(kind.name, columns, indexed, cells)


def _of_facts() -> SqlTable:
    def cells(row: FactRow) -> Sequence[object]:
        times = (row.happened_from, row.happened_to, row.valid_from, row.valid_to)
        texts = (getattr(row, name) for name in _FACT_TEXTS)
        return row.id, *texts, *(None if time is None else instant(time) for time in times)

    names = ("id", *_FACT_TEXTS, "happened_from", "happened_to", "valid_from", "valid_to")
    return SqlTable(FACTS, dict.fromkeys(names, "TEXT"), (), cells, FactRow)


def _of_doubts(schema: Schema) -> SqlTable:
    """It gives way to a type of the same name."""

    def cells(row: DoubtedRow) -> Sequence[object]:
        return f"{row.fact}/{row.episode}", row.fact, row.episode, instant(row.at), None

    name = "_doubts" if "doubts" in map(str.lower, schema.by_name) else "doubts"
    names = ("id", "fact", "episode", "valid_from", "valid_to")
    return SqlTable(name, dict.fromkeys(names, "TEXT"), [("fact",)], cells, DoubtedRow)

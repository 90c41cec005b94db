"""The graph as it would be after a commit that is not yet made."""

import operator
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from ...events.types import Event
from ...graph.rows import Row
from ...graph.snapshot import Snapshot
from ...graph.store import Condition, R, Scalar
from ...projector.projection import project

_TESTS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt}
_TESTS[">="] = operator.ge


class _Rows:
    """Rows in memory, indexed by each field as it is first asked for."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._by_kind: dict[type[Row], list[Row]] = defaultdict(list)
        self._indexes: dict[tuple[type[Row], str], dict[object, list[Row]]] = {}
        for row in rows:
            self._by_kind[type(row)].append(row)

    def select(self, kind: type[R], *where: Condition) -> list[R]:
        rows = self._by_kind[kind]
        if where and where[0][1] in ("=", "in"):
            first, index = where[0], self._index(kind, where[0][0])
            values = sorted(set(first[2])) if first[1] == "in" else [first[2]]
            rows, where = [row for value in values for row in index.get(value, ())], where[1:]
        return cast(list[R], [row for row in rows if all(_meets(row, each) for each in where)])

    def _index(self, kind: type[Row], field: str) -> dict[object, list[Row]]:
        if (kind, field) not in self._indexes:
            index = self._indexes[kind, field] = defaultdict(list)
            for row in self._by_kind[kind]:
                index[getattr(row, field)].append(row)
        return self._indexes[kind, field]


def _meets(row: Row, condition: Condition) -> bool:
    value = getattr(row, condition[0])
    if condition[1] == "in":
        return value in condition[2]
    return value is not None and bool(_TESTS[condition[1]](value, condition[2]))


@dataclass(frozen=True, slots=True)
class Rehearsal(Snapshot):
    before: Snapshot
    closed: _Rows
    opened: _Rows

    def select(
        self,
        kind: type[R],
        *where: Condition,
        order: Sequence[str] = (),
        descending: bool = False,
        limit: int | None = None,
    ) -> list[R]:
        gone = set(self.closed.select(kind, *where))
        enough = None if limit is None else limit + len(gone)
        rows = self.before.select(kind, *where, order=order, descending=descending, limit=enough)
        rows = [row for row in rows if row not in gone] + self.opened.select(kind, *where)
        if order:
            rows.sort(key=operator.attrgetter(*order), reverse=descending)
        return rows[:limit]

    def count(self, kind: type[Row], *where: Condition) -> int:
        closed, opened = self.closed.select(kind, *where), self.opened.select(kind, *where)
        return self.before.count(kind, *where) - len(closed) + len(opened)

    def count_by(self, kind: type[Row], field: str, *where: Condition) -> dict[Scalar | None, int]:
        counts = Counter(self.before.count_by(kind, field, *where))
        counts.subtract(getattr(row, field) for row in self.closed.select(kind, *where))
        counts.update(getattr(row, field) for row in self.opened.select(kind, *where))
        return +counts


def rehearse(before: Snapshot, events: Sequence[Event]) -> Rehearsal:
    changes = project(before, events)
    closed, opened = _Rows(changes.closed), _Rows(changes.opened)
    return Rehearsal(before.store, before.namespace, before.position + 1, before, closed, opened)

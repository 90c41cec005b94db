"""Which rows a reader wants, and how to find them without SQL: through one of their table's
lookups, and then by hand."""

import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import Any, Generic, Literal, NamedTuple

from .rows import R, Row
from .tables import TABLES

LOWEST, HIGHEST = -(1 << 63), (1 << 63) - 1
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, values: value in values,
}
Scalar = str | int
Condition = (
    tuple[str, Literal["=", "<", "<=", ">", ">="], Scalar]
    | tuple[str, Literal["in"], Collection[str]]
)


class Lookup(NamedTuple):
    """Rows grouped by a text field, in order of a number field. It has one or both."""

    text: str | None
    number: str | None


class Seek(NamedTuple):
    """A part of a lookup that holds every row that a query wants, and perhaps others."""

    lookup: Lookup
    texts: Collection[Scalar | None]
    """None alone, if the lookup has no text field."""
    low: int
    high: int
    """Both inclusive."""
    is_ordered: bool
    """Whether the rows come in order of the query's first `order` field."""


class Selection(NamedTuple, Generic[R]):
    """The rows of a kind that meet every condition."""

    kind: type[R]
    where: Sequence[Condition] = ()
    order: Sequence[str] = ()
    descending: bool = False
    limit: int | None = None

    def seek(self) -> Seek | None:
        """None if only a scan of the whole table will do."""
        named: dict[str | None, Collection[Scalar | None]] = {None: (None,)}
        for condition in self.where:
            if condition[1] == "in":
                named.setdefault(condition[0], set(condition[2]))
            elif condition[1] == "=":
                named[condition[0]] = (condition[2],)
        best, best_merit = None, (False, False, False)
        for lookup in lookups_of(self.kind):
            if lookup.text not in named:
                continue
            texts, (low, high) = named[lookup.text], _bounds(lookup.number, self.where)
            is_ordered = len(texts) == 1 and bool(self.order) and self.order[0] == lookup.number
            merit = (lookup.text is not None, is_ordered, (low, high) != (LOWEST, HIGHEST))
            if merit > best_merit:
                best, best_merit = Seek(lookup, texts, low, high, is_ordered), merit
        return best

    def among(self, rows: Iterable[R]) -> Iterable[R]:
        """Lazy. As in SQL, a field that is None meets no condition."""
        for condition in self.where:
            rows = filter(_test(condition), rows)
        return rows

    def arranged(self, rows: Iterable[R]) -> list[R]:
        if self.order:
            rows = sorted(rows, key=operator.attrgetter(*self.order), reverse=self.descending)
        return list(rows)[: self.limit]


@cache
def lookups_of(kind: type[Row]) -> tuple[Lookup, ...]:
    """The first is by the first field of the key."""
    table, types = TABLES[kind], kind.__annotations__
    found = [Lookup(table.key[0], None)]
    for first, *rest in table.lookups:
        if types[first] in (int, int | None):
            found.append(Lookup(None, first))
        else:
            found.append(Lookup(first, rest[0] if rest and types[rest[0]] is int else None))
    return tuple(dict.fromkeys(found))


def _test(condition: Condition) -> Callable[[Row], bool]:
    field, compare = operator.attrgetter(condition[0]), _COMPARISONS[condition[1]]
    operand = set(condition[2]) if condition[1] == "in" else condition[2]
    return lambda row: (value := field(row)) is not None and compare(value, operand)


def _bounds(field: str | None, where: Sequence[Condition]) -> tuple[int, int]:
    low, high = LOWEST, HIGHEST
    for name, relation, value in where:
        if name == field and isinstance(value, int):
            if relation in ("=", ">", ">="):
                low = max(low, value + (relation == ">"))
            if relation in ("=", "<", "<="):
                high = min(high, value - (relation == "<"))
    return low, high

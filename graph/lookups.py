"""Finding rows without SQL: which of a table's lookups serves a selection, and indexes in memory.

It only saves time: a scan would find the same rows.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, takewhile
from operator import attrgetter
from typing import Any, NamedTuple, cast

from .rows import R, Row
from .store import Condition, Scalar, Selection
from .tables import TABLES

LOWEST, HIGHEST = -(1 << 63), (1 << 63) - 1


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


def seek_for(wanted: Selection[R]) -> Seek | None:
    """None if only a scan of the whole table will do."""
    named: dict[str | None, Collection[Scalar | None]] = {None: (None,)}
    for condition in wanted.where:
        if condition[1] == "in":
            named.setdefault(condition[0], set(condition[2]))
        elif condition[1] == "=":
            named[condition[0]] = (condition[2],)
    best, best_merit = None, (False, False, False)
    for lookup in lookups_of(wanted.kind):
        if lookup.text not in named:
            continue
        texts, (low, high) = named[lookup.text], _bounds(lookup.number, wanted.where)
        is_ordered = len(texts) == 1 and bool(wanted.order) and wanted.order[0] == lookup.number
        merit = (lookup.text is not None, is_ordered, (low, high) != (LOWEST, HIGHEST))
        if merit > best_merit:
            best, best_merit = Seek(lookup, texts, low, high, is_ordered), merit
    return best


def _bounds(field: str | None, where: Sequence[Condition]) -> tuple[int, int]:
    low, high = LOWEST, HIGHEST
    for name, relation, value in where:
        if name == field and isinstance(value, int):
            if relation in ("=", ">", ">="):
                low = max(low, value + (relation == ">"))
            if relation in ("=", "<", "<="):
                high = min(high, value - (relation == "<"))
    return low, high


class _Index:
    def __init__(self, lookup: Lookup, rows: Iterable[Row]) -> None:
        self._text = attrgetter(lookup.text) if lookup.text else None
        self._number = attrgetter(lookup.number) if lookup.number else None
        self._groups: dict[object, list[Row]] = defaultdict(list)
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        group = self._groups[self._text and self._text(row)]
        if self._number is None:
            group.append(row)
        elif self._number(row) is not None:
            insort(group, row, key=self._number)

    def remove(self, row: Row) -> None:
        group = self._groups[self._text and self._text(row)]
        if self._number is None:
            group.remove(row)
        elif (number := self._number(row)) is not None:
            del group[group.index(row, bisect_left(group, number, key=self._number))]

    def find(self, seek: Seek, descending: bool) -> Iterator[Any]:
        # Sorted, so that the order of the rows does not depend on the hash seed.
        texts = sorted((text for text in seek.texts if text in self._groups), key=str)
        return chain.from_iterable(self._within(self._groups[t], seek, descending) for t in texts)

    def _within(self, group: list[Row], seek: Seek, descending: bool) -> Iterable[Row]:
        if self._number is None:
            return group
        start = bisect_left(group, seek.low, key=self._number)
        places = range(start, bisect_right(group, seek.high, key=self._number))
        return map(group.__getitem__, reversed(places) if descending else places)


class RowIndexes:
    """Over rows of one kind in memory. Each index is made when first needed, and must be told of
    every later change to `rows`."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = rows
        self._indexes: dict[Lookup, _Index] = {}

    def add(self, row: Row) -> None:
        for index in self._indexes.values():
            index.add(row)

    def remove(self, row: Row) -> None:
        for index in self._indexes.values():
            index.remove(row)

    def find(self, wanted: Selection[R]) -> Iterable[R]:
        """The wanted rows, and perhaps more than its limit, yet to be arranged."""
        if (seek := seek_for(wanted)) is None:
            return wanted.among(cast(Iterable[R], self._rows))
        if seek.lookup not in self._indexes:
            self._indexes[seek.lookup] = _Index(seek.lookup, self._rows)
        found = iter(wanted.among(self._indexes[seek.lookup].find(seek, wanted.descending)))
        if wanted.order and not seek.is_ordered:
            return found
        rows = list(islice(found, wanted.limit))
        if wanted.order and rows:
            # The later `order` fields may prefer a row that ties with the last.
            number, last = attrgetter(wanted.order[0]), rows[-1]
            rows += takewhile(lambda row: number(row) == number(last), found)
        return rows

"""Changes that are not stored yet, laid over the graph as it stood before them."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from operator import attrgetter
from typing import Any, NamedTuple, cast

from ..runtime.priority import give_way
from .rows import R, Row
from .selection import Condition, Lookup, Seek, Selection
from .snapshot import Snapshot
from .store import Changes, Counts, Version

_MAX_SCANNED = 32
"""More added rows of one kind are found through an index."""


class Draft(Snapshot):
    """Reads as the graph would with its changes. Removing a row and adding it again is no change,
    so only rows that differ are written."""

    def __init__(self, before: Snapshot) -> None:
        super().__init__(before.store, before.namespace, before.position)
        self.before = before
        # Dicts keep the order of writing, which sets would leave to the hash seed.
        self._added: dict[type[Row], dict[Row, None]] = defaultdict(dict)
        self._removed: dict[type[Row], dict[Row, None]] = defaultdict(dict)
        self._indexes: dict[type[Row], dict[Lookup, _Index]] = defaultdict(dict)

    def add(self, rows: Iterable[Row]) -> None:
        give_way()
        for row in rows:
            kind = type(row)
            # Hashing a row is dear, and most commits undo none of its kind.
            if (removed := self._removed[kind]) and row in removed:
                del removed[row]
                continue
            if (indexes := self._indexes[kind]) and row not in self._added[kind]:
                for index in indexes.values():
                    index.add(row)
            self._added[kind][row] = None

    def remove(self, rows: Iterable[Row]) -> None:
        for row in rows:
            kind = type(row)
            if (added := self._added[kind]) and row in added:
                del added[row]
                for index in self._indexes[kind].values():
                    index.remove(row)
            else:
                self._removed[kind][row] = None

    def replace(self, stale: Iterable[Row], fresh: Iterable[Row]) -> None:
        self.remove(stale)
        self.add(fresh)

    def added(self, kind: type[R]) -> list[R]:
        return cast(list[R], list(self._added[kind]))

    def removed(self, kind: type[R]) -> list[R]:
        return cast(list[R], list(self._removed[kind]))

    def changed(self, kind: type[R]) -> list[R]:
        return self.removed(kind) + self.added(kind)

    def changes(self) -> Changes:
        return Changes([*chain(*self._removed.values())], [*chain(*self._added.values())])

    def fetch(self, wanted: Selection[R]) -> list[R]:
        if removed := self._removed[wanted.kind]:
            enough = None if wanted.limit is None else wanted.limit + len(removed)
            stored = self.before.fetch(wanted._replace(limit=enough))
            rows = [row for row in stored if row not in removed]
        else:
            rows = self.before.fetch(wanted)
        return wanted.arranged(rows + self._own(wanted) if self._added[wanted.kind] else rows)

    def count_by(self, kind: type[Row], field: str | None, *where: Condition) -> Counts:
        rows = self.select(kind, *where)
        return dict(Counter(getattr(row, field) if field else None for row in rows))

    def _own(self, wanted: Selection[R]) -> list[R]:
        """Enough of the added rows that are wanted."""
        added, indexes = self._added[wanted.kind], self._indexes[wanted.kind]
        if len(added) <= _MAX_SCANNED or (seek := wanted.seek()) is None:
            return list(wanted.among(cast(Iterable[R], added)))
        if seek.lookup not in indexes:
            indexes[seek.lookup] = _Index(seek.lookup, added)
        found = iter(wanted.among(indexes[seek.lookup].find(seek, wanted.descending)))
        if wanted.order and not seek.is_ordered:
            return list(found)
        rows = list(islice(found, wanted.limit))
        if wanted.order and rows:
            # The later `order` fields may prefer a row that ties with the last.
            number, last = attrgetter(wanted.order[0]), rows[-1]
            rows += takewhile(lambda row: number(row) == number(last), found)
        return rows


class RowVersions(NamedTuple):
    opened: dict[type[Row], list[Version[Row]]]
    """The rows that a batch opens, in order. It may close them again."""
    closed: dict[type[Row], dict[Row, int]]
    """The stored rows that it closes, each with the position."""


class Batch:
    """A run of commits, to be stored together."""

    def __init__(self, before: Snapshot, commits: Iterable[Changes] = ()) -> None:
        self.before = before
        self.after = Draft(before)
        self.commits: list[Changes] = []
        self.size = 0
        """How many rows it opens and closes."""
        for changes in commits:
            self.add(changes)

    def add(self, changes: Changes) -> None:
        self.commits.append(changes)
        self.size += len(changes.closed) + len(changes.opened)
        self.after.replace(changes.closed, changes.opened)
        self.after.position += 1

    def versions(self) -> RowVersions:
        opened, closed = versions = RowVersions(defaultdict(list), defaultdict(dict))
        # Backwards, so that a row's closing is known when its opening is met.
        for position, changes in reversed([*enumerate(self.commits, self.before.position + 1)]):
            for row in reversed(changes.opened):
                opened[type(row)].append(Version(row, position, closed[type(row)].pop(row, None)))
            for row in changes.closed:
                closed[type(row)][row] = position
        for of_kind in opened.values():
            of_kind.reverse()
        return versions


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

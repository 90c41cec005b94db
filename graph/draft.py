"""The changes that one commit is making, laid over the graph as it stood before."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import attrgetter
from typing import Any, cast

from ..runtime.priority import give_way
from .rows import R, Row
from .selection import Condition, Lookup, Scalar, Seek, arranged, meeting, seek_for
from .snapshot import Snapshot
from .store import Changes, Version


class Draft:
    """Removing a row and adding it again is no change, so only rows that differ are written."""

    def __init__(self, before: Snapshot) -> None:
        self.before = before
        # Dicts keep the order of writing, which sets would leave to the hash seed.
        self._added: dict[type[Row], dict[Row, None]] = defaultdict(dict)
        self._removed: dict[type[Row], dict[Row, None]] = defaultdict(dict)

    def having(self, kind: type[R], field: str, values: Collection[str]) -> list[R]:
        wanted, removed = set(values), self._removed[kind]
        kept = [row for row in self.before.having(kind, field, wanted) if row not in removed]
        return kept + [row for row in self.added(kind) if getattr(row, field) in wanted]

    def add(self, rows: Iterable[Row]) -> None:
        _move(rows, undoing=self._removed, into=self._added)

    def remove(self, rows: Iterable[Row]) -> None:
        _move(rows, undoing=self._added, into=self._removed)

    def added(self, kind: type[R]) -> list[R]:
        return cast(list[R], list(self._added[kind]))

    def removed(self, kind: type[R]) -> list[R]:
        return cast(list[R], list(self._removed[kind]))

    def changes(self) -> Changes:
        return Changes(
            closed=[row for rows in self._removed.values() for row in rows],
            opened=[row for rows in self._added.values() for row in rows],
        )


def _move(
    rows: Iterable[Row],
    undoing: dict[type[Row], dict[Row, None]],
    into: dict[type[Row], dict[Row, None]],
) -> None:
    give_way()
    for row in rows:
        # Hashing a row is dear, and most commits undo none of its kind.
        if (undone := undoing[type(row)]) and row in undone:
            del undone[row]
        else:
            into[type(row)][row] = None


class Batch:
    def __init__(self, before: Snapshot, commits: Iterable[Changes] = ()) -> None:
        self.before = before
        self.commits: list[Changes] = []
        self.size = 0
        """How many rows it opens and closes."""
        self.closed: dict[type[Row], dict[Row, int]] = defaultdict(dict)
        """The stored rows that it closes, each with the position."""
        self.opened: dict[type[Row], list[Version[Row]]] = defaultdict(list)
        """The rows that it opens, in order. It may close them again."""
        self._believed: dict[type[Row], dict[Row, int]] = defaultdict(dict)
        """Each row's place in `opened`."""
        self._indexes: dict[type[Row], dict[Lookup, _Index]] = defaultdict(dict)
        for changes in commits:
            self.add(changes)

    @property
    def position(self) -> int:
        return self.before.position + len(self.commits)

    @property
    def after(self) -> Snapshot:
        """Good until the next `add`."""
        return _Ahead(self.before.store, self.before.namespace, self.position, self)

    def add(self, changes: Changes) -> None:
        self.commits.append(changes)
        self.size += len(changes.closed) + len(changes.opened)
        position = self.position
        for row in changes.closed:
            kind = type(row)
            if (place := self._believed[kind].pop(row, None)) is None:
                self.closed[kind][row] = position
                continue
            self.opened[kind][place] = Version(row, self.opened[kind][place].since, position)
            for index in self._indexes[kind].values():
                index.remove(row)
        for row in changes.opened:
            kind = type(row)
            opened = self.opened[kind]
            self._believed[kind][row] = len(opened)
            opened.append(Version(row, position, None))
            for index in self._indexes[kind].values():
                index.add(row)

    def added(self, kind: type[R]) -> list[R]:
        """The rows that it opens and leaves open."""
        return cast(list[R], list(self._believed[kind]))

    def removed(self, kind: type[R]) -> list[R]:
        """The stored rows that it closes. It may open the same again."""
        return cast(list[R], list(self.closed[kind]))

    def select(
        self,
        kind: type[R],
        where: Sequence[Condition],
        order: Sequence[str],
        descending: bool,
        limit: int | None,
    ) -> list[R]:
        rows = self._own(kind, where, order, descending, limit) if self._believed[kind] else []
        if self.before.position:
            closed = self.closed[kind]
            enough = None if limit is None else limit + len(closed)
            stored = self.before.select(
                kind, *where, order=order, descending=descending, limit=enough
            )
            rows = [*(row for row in stored if row not in closed), *rows]
        return arranged(rows, order, descending, limit)

    def _own(
        self,
        kind: type[R],
        where: Sequence[Condition],
        order: Sequence[str],
        descending: bool,
        limit: int | None,
    ) -> list[R]:
        if (seek := seek_for(kind, where, order)) is None:
            return list(meeting(self.added(kind), where))
        indexes = self._indexes[kind]
        if seek.lookup not in indexes:
            indexes[seek.lookup] = _Index(seek.lookup, self._believed[kind])
        found = iter(meeting(indexes[seek.lookup].find(seek, descending), where))
        if order and not seek.is_ordered:
            return list(found)
        rows: list[R] = list(islice(found, limit))
        if order and rows:
            # The later `order` fields may prefer a row that ties with the last.
            number = attrgetter(order[0])
            for row in found:
                if number(row) != number(rows[-1]):
                    break
                rows.append(row)
        return rows


@dataclass(frozen=True, slots=True)
class _Ahead(Snapshot):
    batch: Batch

    def select(
        self,
        kind: type[R],
        *where: Condition,
        order: Sequence[str] = (),
        descending: bool = False,
        limit: int | None = None,
    ) -> list[R]:
        return self.batch.select(kind, where, order, descending, limit)

    def count(self, kind: type[Row], *where: Condition) -> int:
        return len(self.select(kind, *where))

    def count_by(self, kind: type[Row], field: str, *where: Condition) -> dict[Scalar | None, int]:
        return dict(Counter(map(attrgetter(field), self.select(kind, *where))))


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

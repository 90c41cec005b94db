"""Changes that are not stored yet, laid over the graph as it stood before them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, cast

from ..runtime.priority import give_way
from .lookups import RowIndexes
from .rows import R, Row
from .snapshot import Snapshot
from .store import Changes, Condition, Counts, Selection, Version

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
        self._indexes: dict[type[Row], RowIndexes] = {}

    def add(self, rows: Iterable[Row]) -> None:
        give_way()
        for row in rows:
            kind = type(row)
            # Hashing a row is dear, and most commits undo none of its kind.
            if (removed := self._removed[kind]) and row in removed:
                del removed[row]
                continue
            if kind in self._indexes and row not in self._added[kind]:
                self._indexes[kind].add(row)
            self._added[kind][row] = None

    def remove(self, rows: Iterable[Row]) -> None:
        for row in rows:
            kind = type(row)
            if (added := self._added[kind]) and row in added:
                del added[row]
                if kind in self._indexes:
                    self._indexes[kind].remove(row)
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
        if self._added[wanted.kind]:
            rows += self._own(wanted)
        return wanted.arranged(rows)

    def count_by(self, kind: type[Row], field: str | None, *where: Condition) -> Counts:
        rows = self.select(kind, *where)
        return dict(Counter(getattr(row, field) if field else None for row in rows))

    def _own(self, wanted: Selection[R]) -> Iterable[R]:
        added = self._added[wanted.kind]
        if len(added) <= _MAX_SCANNED:
            return wanted.among(cast(Iterable[R], added))
        return self._indexes.setdefault(wanted.kind, RowIndexes(added)).find(wanted)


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

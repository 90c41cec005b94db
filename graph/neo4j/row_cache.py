"""What this process knows of a namespace at its checkpoint, which saves asking Neo4j again.

What is believed at a position of one generation never changes, and a commit that this process
applies says exactly how the next position differs.
"""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import cast

from ..draft import Draft, RowVersions
from ..rows import ClaimRow, EpisodeRow, FactRow, MentionRow, R, Row, SourceRow
from ..store import Checkpoint, Version
from ..tables import TABLES

_MAX_WEIGHT = 5_000
"""In rows of ordinary length: a few megabytes."""
_NAMED_BY: dict[type[Row], tuple[tuple[type[Row], str], ...]] = {
    EpisodeRow: ((ClaimRow, "episode"), (SourceRow, "episode")),
    ClaimRow: ((SourceRow, "claim"), (FactRow, "ended_by")),
    FactRow: ((SourceRow, "fact"), (MentionRow, "fact")),
}
"""Fields that hold a row's id only while that row is believed."""


class RowCache:
    """Safe to share between threads. Every call names the position that it is about."""

    def __init__(self, checkpoint: Checkpoint, tables: Iterable[str]) -> None:
        self.checkpoint = checkpoint
        self.tables = frozenset(tables)
        """Those that have ever had a row."""
        self._lock = threading.Lock()
        self._groups: dict[type[Row], dict[str, dict[object, list[Row]]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        """For a kind, a field and a value: all the rows that have it."""
        self._weight = 0
        self._last: dict[tuple[int, int], RowVersions] = {}
        """Of the last batch that was applied, by the positions before and after it."""

    def having(
        self, position: int, kind: type[R], field: str, values: Collection[object]
    ) -> tuple[list[R], list[str]]:
        """The rows of the values that are known, and the other values."""
        with self._lock:
            groups = self._groups[kind][field] if position == self.checkpoint.position else {}
            rows = [row for value in sorted(values, key=str) for row in groups.get(value, ())]
            return cast(list[R], rows), [str(value) for value in values if value not in groups]

    def learn(
        self, position: int, kind: type[R], field: str, values: Collection[str], rows: list[R]
    ) -> None:
        weight = len(values) + sum(map(_weight, rows))
        with self._lock:
            if position == self.checkpoint.position and self._weight + weight <= _MAX_WEIGHT:
                groups: dict[object, list[Row]] = {value: [] for value in values}
                for row in rows:
                    groups[getattr(row, field)].append(row)
                self._groups[kind][field].update(groups)
                self._weight += weight

    def infer(self, batch: Draft) -> None:
        """Learns what a batch shows of the position before it."""
        with self._lock:
            if batch.before.position != self.checkpoint.position:
                return
            for kind, table in TABLES.items():
                if len(table.key) == 1:
                    (key,) = table.key
                    closed = {getattr(row, key): [row] for row in batch.removed(kind)}
                    new = {getattr(row, key) for row in batch.added(kind)} - closed.keys()
                    self._groups[kind][key].update(closed)
                    self._weight += len(closed)
                    for other, field in ((kind, key), *_NAMED_BY.get(kind, ())):
                        self._groups[other][field].update((value, []) for value in new)
                        self._weight += len(new)

    def advance(
        self, batch: Draft, versions: RowVersions, after: Checkpoint, tables: Iterable[str]
    ) -> None:
        added = sum(_weight(version.row) for rows in versions.opened.values() for version in rows)
        with self._lock:
            if after.position < self.checkpoint.position:
                return
            is_next = batch.before.position == self.checkpoint.position
            self._weight += added
            if not is_next or self._weight > _MAX_WEIGHT:
                self._groups.clear()
                self._weight = 0
            for kind, fields in self._groups.items():
                for field, groups in fields.items():
                    _update(groups, field, batch.removed(kind), batch.added(kind))
            span = (batch.before.position, after.position)
            self._last = {span: versions} if added <= _MAX_WEIGHT else {}
            self.tables, self.checkpoint = frozenset(tables), after

    def versions(self, kind: type[R], after: int, upto: int) -> list[Version[R]] | None:
        """The rows opened in (`after`, `upto`], if that is the last batch that was applied."""
        last = self._last.get((after, upto))
        return cast(list[Version[R]], last.opened[kind]) if last else None


def _update(
    groups: dict[object, list[Row]], field: str, removed: list[Row], added: list[Row]
) -> None:
    gone = set(removed)
    for value in {getattr(row, field) for row in removed} & groups.keys():
        groups[value] = [row for row in groups[value] if row not in gone]
    for row in added:
        if (group := groups.get(getattr(row, field))) is not None:
            group.append(row)


def _weight(row: Row) -> int:
    return 1 + sum(len(field) for field in row if type(field) is str) // 1_000

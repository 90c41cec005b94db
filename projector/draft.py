"""The changes that one commit is making, laid over the graph as it stood before."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import cast

from ..graph.rows import Row
from ..graph.snapshot import Snapshot
from ..graph.store import Changes, R
from ..runtime.priority import give_way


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

"""A namespace as it was believed at one position."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..runtime.priority import give_way
from .rows import R, Row
from .store import Condition, Counts, GraphStore, Selection


@dataclass(slots=True)
class Snapshot:
    store: GraphStore
    namespace: str
    position: int

    @property
    def generation(self) -> int:
        """Of the graph that the store holds now."""
        return self.store.checkpoint(self.namespace).generation

    def having(self, kind: type[R], field: str, values: Collection[str]) -> list[R]:
        """The rows whose `field` is one of `values`."""
        return self.select(kind, (field, "in", values)) if values else []

    def select(
        self,
        kind: type[R],
        *where: Condition,
        order: Sequence[str] = (),
        descending: bool = False,
        limit: int | None = None,
    ) -> list[R]:
        return self.fetch(Selection(kind, where, order, descending, limit))

    def fetch(self, wanted: Selection[R]) -> list[R]:
        give_way()
        return self.store.select(self.namespace, self.position, wanted) if self.position else []

    def count(self, kind: type[Row], *where: Condition) -> int:
        return sum(self.count_by(kind, None, *where).values())

    def count_by(self, kind: type[Row], field: str | None, *where: Condition) -> Counts:
        return self.store.count(self.namespace, self.position, Selection(kind, where), field)

    def difference(self, kind: type[R], position: int) -> tuple[list[R], list[R]]:
        """The rows that go and the rows that come, on the way here from `position`."""
        low, high = sorted((position, self.position))
        closed: list[R] = []
        opened: list[R] = []
        if low < high:
            for row, since, until in self.store.versions(self.namespace, kind, low, high):
                if until is None:
                    opened.append(row)
                elif since <= low:
                    closed.append(row)
        return (closed, opened) if position == low else (opened, closed)

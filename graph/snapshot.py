"""A namespace as it was believed at one position."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from .rows import Row
from .store import Condition, GraphStore, R, Scalar


class Rows(Protocol):
    def having(self, kind: type[R], field: str, values: Collection[str]) -> list[R]:
        """The rows whose `field` is one of `values`."""
        ...


@dataclass(frozen=True, slots=True)
class Snapshot:
    store: GraphStore
    namespace: str
    position: int

    def having(self, kind: type[R], field: str, values: Collection[str]) -> list[R]:
        return self.select(kind, (field, "in", values)) if values else []

    def select(
        self,
        kind: type[R],
        *where: Condition,
        order: Sequence[str] = (),
        descending: bool = False,
        limit: int | None = None,
    ) -> list[R]:
        return self.store.select(
            self.namespace,
            self.position,
            kind,
            *where,
            order=order,
            descending=descending,
            limit=limit,
        )

    def count(self, kind: type[Row], *where: Condition) -> int:
        return sum(self.store.count(self.namespace, self.position, kind, *where).values())

    def count_by(self, kind: type[Row], field: str, *where: Condition) -> dict[Scalar | None, int]:
        return self.store.count(self.namespace, self.position, kind, *where, by=field)

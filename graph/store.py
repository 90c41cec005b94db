"""The port to a graph store, which only applies changes and fetches rows."""

import operator
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from .rows import R, Row

R_co = TypeVar("R_co", bound=Row, covariant=True)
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
Counts = dict[Scalar | None, int]


class Checkpoint(NamedTuple):
    """The last commit applied to a namespace's graph."""

    position: int = 0
    hash: str = ""
    generation: int = 0
    """Changes when the namespace is rebuilt, so that what was derived from it starts afresh."""


def new_generation() -> int:
    return secrets.randbits(62) + 1


class Version(NamedTuple, Generic[R_co]):
    """A row believed at positions from `since` up to, but not including, `until`."""

    row: R_co
    since: int
    until: int | None


@dataclass(slots=True)
class Changes:
    """What one commit does to the graph. Rows are closed before others are opened."""

    closed: list[Row] = field(default_factory=list[Row])
    opened: list[Row] = field(default_factory=list[Row])


class Selection(NamedTuple, Generic[R]):
    """The rows of a kind that meet every condition."""

    kind: type[R]
    where: Sequence[Condition] = ()
    order: Sequence[str] = ()
    descending: bool = False
    limit: int | None = None

    def among(self, rows: Iterable[R]) -> Iterable[R]:
        """Lazy. As in SQL, a field that is None meets no condition."""
        for condition in self.where:
            rows = filter(_test(condition), rows)
        return rows

    def arranged(self, rows: Iterable[R]) -> list[R]:
        if self.order:
            rows = sorted(rows, key=operator.attrgetter(*self.order), reverse=self.descending)
        return list(rows)[: self.limit]


def _test(condition: Condition) -> Callable[[Row], bool]:
    field, compare = operator.attrgetter(condition[0]), _COMPARISONS[condition[1]]
    operand = set(condition[2]) if condition[1] == "in" else condition[2]
    return lambda row: (value := field(row)) is not None and compare(value, operand)


class GraphStore(Protocol):
    """Safe to share between threads. What is believed at a position never changes, so reads
    that name one position agree with each other without a transaction."""

    @property
    def edition(self) -> int:
        """From 1. Rises when the store throws away all that it holds, to be filled again."""
        ...

    def checkpoint(self, namespace: str) -> Checkpoint: ...

    def select(self, namespace: str, position: int, wanted: Selection[R]) -> list[R]:
        """Of the rows believed at `position`."""
        ...

    def count(self, namespace: str, position: int, wanted: Selection[R], by: str | None) -> Counts:
        """How many such rows there are for each value of the field `by`, or under None."""
        ...

    def versions(
        self, namespace: str, kind: type[R], after: int, upto: int
    ) -> Iterator[Version[R]]:
        """Every row opened or closed at a position in (`after`, `upto`], once, in order of
        `since`, as it stood at `upto`: a later closing does not show."""
        ...

    def apply(
        self, namespace: str, before: Checkpoint, hash: str, *commits: Changes
    ) -> Checkpoint | None:
        """Applies the next commits, of which the last has `hash`, and moves the checkpoint,
        atomically. Does nothing and returns None if the checkpoint is no longer `before`."""
        ...

    def replace(
        self, namespace: str, position: int, hash: str, versions: Iterable[Version[Row]]
    ) -> None:
        """Swaps in a whole graph as a new generation. Readers see the old one or the new."""
        ...

    def scrub(self, namespace: str) -> list[str]:
        """Returns once its replaced generations are gone, with notices of what outlasts that."""
        ...

    def close(self) -> None: ...

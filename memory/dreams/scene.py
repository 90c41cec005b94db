"""What a proposer is shown."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ...graph.rows import FactRow, is_derived
from ...graph.snapshot import Snapshot
from ...language.dates.sentence import Order

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

DOUBTFUL = 0.6
"""The confidence of an edit that has something against it. By default it waits for review."""

_PAGE = 2_000


@dataclass(frozen=True, slots=True)
class Scene:
    graph: Snapshot
    """With the run's earlier edits in force."""
    changed: Sequence[FactRow]
    """The facts to look at. Some may have changed again since."""
    now: int
    last_now: int | None
    """Plans that were due by then have been looked at."""
    date_order: Order


def is_editable(fact: FactRow) -> bool:
    return not fact.pinned and not is_derived(fact)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def pages(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _PAGE] for start in range(0, len(items), _PAGE))

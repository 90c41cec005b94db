"""Items in pieces of one size, or in groups."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Generic, TypeVar

K = TypeVar("K")
T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items, and a shorter one at the end. Python has this only from 3.12."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """In the order in which they come. Any other key gives an empty list."""
    groups: dict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def batched_by_weight(
    items: Iterable[T], size: int, weigh: Callable[[T], int], max_weight: int
) -> Iterator[list[T]]:
    """A list also ends with the item that brings it to `max_weight`."""
    batch: list[T] = []
    weight = 0
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if len(batch) == size or weight >= max_weight:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


class Spool(Generic[T]):
    """A list that is too long for memory, in a file with no name. Fill it first, then read it."""

    def __init__(self, folder: Path) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._count = 0

    def append(self, item: T) -> None:
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()

"""Append-only arrays, and what is done with them throughout search."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Mask = NDArray[np.bool_]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]

ENTRY_BYTES = 160
"""Roughly what a short string costs as a key of a dict."""

_SAMPLE_STEP = 31

T = TypeVar("T", bound=np.generic)


class Column(Generic[T]):
    __slots__ = ("_buffer", "values")

    def __init__(self, dtype: type[T], *row_shape: int) -> None:
        self._buffer: NDArray[T] = np.zeros((0, *row_shape), dtype)
        self.values: NDArray[T] = self._buffer

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, values: ArrayLike) -> None:
        added = np.asarray(values, self._buffer.dtype)
        start = len(self)
        self.grow(len(added))
        self.values[start:] = added

    def grow(self, rows: int) -> None:
        """The new rows are zero."""
        start, end = len(self), len(self) + rows
        if end > len(self._buffer):
            self._buffer = np.zeros((end + end // 4, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[:start] = self.values
        else:
            self._buffer[start:end] = 0
        self.values = self._buffer[:end]

    def adopt(self, buffer: NDArray[T], length: int | None = None) -> None:
        """Takes an array as its own. Rows past `length` are room to grow."""
        self._buffer, self.values = buffer, buffer[:length]

    @property
    def nbytes(self) -> int:
        return self.values.nbytes


Parts = dict[str, Column[Any]]
"""The columns that hold all of something's state, by name."""


def prefixed(prefix: str, parts: Parts) -> Parts:
    return {f"{prefix}.{name}": column for name, column in parts.items()}


def mask_of(rows: NDArray[Any] | Sequence[int], size: int) -> Mask:
    mask = np.zeros(size, np.bool_)
    mask[np.asarray(rows, np.intp)] = True
    return mask


def among(values: Ints, wanted: Sequence[int]) -> Mask:
    """`np.isin`, quicker for the usual one or two."""
    return values == wanted[0] if len(wanted) == 1 else np.isin(values, wanted)


def distinct(values: Ints) -> Ints:
    """Sorted. For a few thousand, `np.unique` takes several times as long."""
    values = np.sort(values)
    return values[np.append(True, values[1:] != values[:-1])] if len(values) else values


def places(rows: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """The places in `wanted` of those that are among the sorted `rows`, and their places there."""
    if not len(rows):
        return rows, rows
    found = rows.searchsorted(wanted)
    held = np.flatnonzero(rows.take(found, mode="clip") == wanted)
    return held, found[held]


def greatest(scores: Floats, count: int, times: Ints) -> Ints:
    """The places of up to `count` positive scores, the greatest; of equals, the latest in time."""
    floor = 0
    if len(scores) > _SAMPLE_STEP * count:
        # A sample gives a floor that spares sorting most of them.
        kept = 2 * count // _SAMPLE_STEP + 4
        floor = np.partition(scores[::_SAMPLE_STEP], -kept)[-kept]
    rows = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    if floor > 0 and len(rows) < count:
        rows = np.flatnonzero(scores > 0)
    if len(rows) <= count:
        return rows
    values = scores.take(rows)
    last = np.partition(values, -count)[-count]
    above, level = rows[values > last], rows[values == last]
    latest = times.take(level).argsort(kind="stable")[len(above) - count :]
    return np.concatenate((above, level[latest]))


def leaders(first: Floats, second: Floats | Ints, count: int) -> Ints:
    """The places of the `count` least by two keys, and of those that tie with the last of them."""
    rows = np.arange(len(first))
    if len(rows) <= count:
        return rows
    rows = rows[first <= np.partition(first, count - 1)[count - 1]]
    last = rows[np.lexsort((second[rows], first[rows]))[count - 1]]
    return rows[(first[rows] < first[last]) | (second[rows] <= second[last])]


def group_max(groups: Ints, values: Floats, size: int) -> Floats:
    """The greatest of each group's values, and at least 0."""
    best = np.zeros(size)
    np.maximum.at(best, groups, values)
    return best

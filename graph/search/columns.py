"""Append-only arrays, and the numbering that lets them hold strings."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..store import R, Version

Mask = NDArray[np.bool_]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

FOREVER = 2**62
"""Stands for an open end, on either clock."""
ENTRY_BYTES = 160
"""Roughly what a short string costs as a key of a dict."""

T = TypeVar("T", bound=np.generic)
K = TypeVar("K", bound=Hashable)


class Column(Generic[T]):
    def __init__(self, dtype: type[T], *row_shape: int) -> None:
        self._buffer: NDArray[T] = np.zeros((0, *row_shape), dtype)
        self.values: NDArray[T] = self._buffer

    def extend(self, values: ArrayLike) -> None:
        added = np.asarray(values, self._buffer.dtype)
        start, end = len(self.values), len(self.values) + len(added)
        if end > len(self._buffer):
            self._buffer = np.zeros((end + end // 4, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[:start] = self.values
        self._buffer[start:end] = added
        self.values = self._buffer[:end]

    @property
    def nbytes(self) -> int:
        return self._buffer.nbytes


class Numbering(dict[K, int]):
    """Gives each key the next number when it is first subscripted. `get` gives none out."""

    def __missing__(self, key: K) -> int:
        self[key] = number = len(self)
        return number


class Ledger(Generic[R]):
    """Every version of one kind of row, as integer columns, with the positions that bound it."""

    def __init__(self, key: Callable[[R], Hashable], **fields: Callable[[R], int]) -> None:
        self._key = key
        self._fields = fields
        self._open: dict[Hashable, int] = {}
        self._columns = {name: Column(np.int64) for name in ("since", "until", *fields)}

    def __len__(self) -> int:
        return len(self["since"])

    def __getitem__(self, field: str) -> Ints:
        return self._columns[field].values

    def apply(self, versions: Iterable[Version[R]], after: int) -> list[R]:
        """Takes in what changed after a position. Returns the rows that it appended."""
        opened: list[Version[R]] = []
        for version in versions:
            if version.since > after:
                opened.append(version)
            else:
                self["until"][self._open.pop(self._key(version.row))] = version.until or FOREVER
        rows = [version.row for version in opened]
        for number, version in enumerate(opened, len(self)):
            if version.until is None:
                self._open[self._key(version.row)] = number
        if opened:
            self._columns["since"].extend([version.since for version in opened])
            self._columns["until"].extend([version.until or FOREVER for version in opened])
            for name, read in self._fields.items():
                self._columns[name].extend(list(map(read, rows)))
        return rows

    def believed(self, position: int) -> Mask:
        return (self["since"] <= position) & (position < self["until"])

    @property
    def nbytes(self) -> int:
        return sum(c.nbytes for c in self._columns.values()) + len(self._open) * ENTRY_BYTES


def mask_of(rows: NDArray[Any] | Sequence[int], size: int) -> Mask:
    mask = np.zeros(size, np.bool_)
    mask[rows] = True
    return mask


def group_max(groups: Ints, values: Floats, size: int) -> Floats:
    """The greatest of each group's values, and at least 0."""
    best = np.zeros(size)
    np.maximum.at(best, groups, values)
    return best

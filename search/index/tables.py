"""Every version of one kind of row, as integer columns, with the positions that bound it."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple

import numpy as np

from ...graph.rows import R
from ...graph.store import Version
from .columns import Column, Ints, Mask, Parts, among, prefixed
from .corpus import Corpus
from .strings import NONE, StringIds

_OPEN = 2**31 - 1


class Field(NamedTuple, Generic[R]):
    dtype: type[np.signedinteger[Any]]
    read: Callable[[R], int]


def flag(read: Callable[[R], int]) -> Field[R]:
    """Up to 127."""
    return Field(np.int8, read)


def number(read: Callable[[R], int]) -> Field[R]:
    return Field(np.int32, read)


def moment(read: Callable[[R], int]) -> Field[R]:
    return Field(np.int64, read)


class VersionTable(Generic[R]):
    """Rows stand in the order in which they were opened."""

    def __init__(self, kind: type[R], key: Sequence[str], **fields: Field[R]) -> None:
        """The fields of the `key` tell the rows that are believed at one position apart."""
        self.kind = kind
        self._key = key
        self._fields = fields
        self._columns: Parts = {"since": Column(np.int32), "until": Column(np.int32)}
        self._columns |= {name: Column(field.dtype) for name, field in fields.items()}
        self._notes: list[tuple[Sequence[str], Callable[[R], Sequence[int]]]] = []

    def note(self, names: Sequence[str], read: Callable[[R], Sequence[int]]) -> None:
        """Adds flags that come of one reading of a row. It must still be empty."""
        self._notes.append((names, read))
        self._columns |= {name: Column(np.int8) for name in names}

    def __len__(self) -> int:
        return len(self["since"])

    def __getitem__(self, field: str) -> Ints:
        return self._columns[field].values

    def apply(self, versions: Sequence[Version[R]], after: int) -> None:
        """Takes in what changed after a position."""
        if closed := [version for version in versions if version.since <= after]:
            self._close(closed, after)
        if opened := [version for version in versions if version.since > after]:
            self._columns["since"].extend([version.since for version in opened])
            self._columns["until"].extend([version.until or _OPEN for version in opened])
            self._extend([version.row for version in opened])

    def opened_by(self, position: int) -> int:
        """How many rows there were then."""
        return int(self["since"].searchsorted(np.int32(position), "right"))

    def believed(self, position: int) -> Mask:
        believed = self["until"] > position
        believed[self.opened_by(position) :] = False
        return believed

    def parts(self) -> Parts:
        return self._columns

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self._columns.values())

    def _extend(self, rows: Sequence[R]) -> None:
        for name, field in self._fields.items():
            self._columns[name].extend(list(map(field.read, rows)))
        for names, read in self._notes:
            for name, values in zip(names, zip(*map(read, rows), strict=True), strict=True):
                self._columns[name].extend(values)

    def _close(self, versions: Sequence[Version[R]], after: int) -> None:
        readers = [self._fields[name].read for name in self._key]
        untils = {tuple(read(v.row) for read in readers): v.until or _OPEN for v in versions}
        candidates = among(self[self._key[0]], [key[0] for key in untils]) & self.believed(after)
        rows = np.flatnonzero(candidates)
        keys = zip(*(self[name][rows].tolist() for name in self._key), strict=True)
        # A row may have been closed by an earlier batch of the same advance.
        stored: list[int] = self["until"][rows].tolist()
        self["until"][rows] = [untils.get(key, old) for key, old in zip(keys, stored, strict=True)]


class IdTable(VersionTable[R]):
    """Of rows that are found by their `texts`, and known by their field `id`, which `ids`
    numbers."""

    def __init__(
        self, kind: type[R], key: Sequence[str], ids: StringIds, texts: Corpus, **fields: Field[R]
    ) -> None:
        super().__init__(kind, key, **fields)
        self.ids = ids
        self.texts = texts
        self._latest = self._columns["latest"] = Column(np.int32)
        """For each id, its last row."""
        self._earlier = self._columns["earlier"] = Column(np.int32)
        """For each row, the one before it with the same id."""

    def id_of(self, row: int) -> str:
        return self.ids.key(self["id"].item(row))

    def link(self) -> None:
        """Must follow new rows and new ids, before `rows_of` can find them."""
        self._latest.extend(np.full(self.ids.size - len(self._latest), NONE))
        first = len(self._earlier)
        if first == len(self):
            return
        order = self["id"][first:].argsort(kind="stable")
        ids, rows = self["id"][first:][order], first + order
        again = ids[1:] == ids[:-1]
        self._earlier.grow(len(rows))
        self._earlier.values[rows] = self._latest.values[ids]
        self._earlier.values[rows[1:][again]] = rows[:-1][again]
        is_last = np.append(~again, True)
        self._latest.values[ids[is_last]] = rows[is_last]

    def rows_of(self, ids: Ints, position: int) -> Ints:
        """Each id's last row at a position, believed or not, or NONE."""
        rows, known = self._latest.values.take(ids), self.opened_by(position)
        if known < len(self):
            late = np.flatnonzero(rows >= known)
            while len(late):
                rows[late] = self._earlier.values[rows[late]]
                late = late[rows[late] >= known]
        return rows

    def parts(self) -> Parts:
        return super().parts() | prefixed("texts", self.texts.parts())

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.texts.nbytes

    def _extend(self, rows: Sequence[R]) -> None:
        super()._extend(rows)
        self.texts.extend(rows)

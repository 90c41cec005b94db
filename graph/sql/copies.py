"""Copies of a namespace's rows in memory, each moved to the position that a reader asks for."""

import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable
from contextlib import contextmanager
from typing import TypeVar, cast

from ..snapshot import Snapshot
from ..store import R
from . import dialect

C = TypeVar("C", bound="Copy")
Key = tuple[str, int, Hashable]

_MAX_COPIES = 256
_MAX_BYTES = 256 << 20


class Copy:
    """A database in memory that holds nothing of any other namespace."""

    def __init__(self) -> None:
        self.connection = dialect.connect()
        self.lock = threading.Lock()
        self.size = 0
        self.is_torn = False
        """Whether a change to it failed halfway."""

    @contextmanager
    def changing(self) -> Generator[sqlite3.Connection]:
        self.is_torn = True
        with self.connection:
            self.connection.execute("BEGIN")
            yield self.connection
        sizes = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ((self.size,),) = self.connection.execute(sizes)
        self.is_torn = False

    def __del__(self) -> None:
        self.connection.close()


class Copies:
    """Keeps those that were used last."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: OrderedDict[Key, Copy] = OrderedDict()

    @contextmanager
    def lent(self, snapshot: Snapshot, shape: Hashable, make: Callable[[], C]) -> Generator[C]:
        """To one thread at a time. `shape` tells the copies of one namespace apart."""
        key = key_of(snapshot, shape)
        while True:
            with self._lock:
                copy = self._held.pop(key, None)
                copy = self._held[key] = make() if copy is None or copy.is_torn else copy
                total = sum(each.size for each in self._held.values())
                while len(self._held) > (1 if total > _MAX_BYTES else _MAX_COPIES):
                    total -= self._held.popitem(last=False)[1].size
            with copy.lock:
                if not copy.is_torn:
                    yield cast(C, copy)
                    return

    def drop(self, namespace: str) -> None:
        with self._lock:
            for key in [key for key in self._held if key[0] == namespace]:
                del self._held[key]


def key_of(snapshot: Snapshot, shape: Hashable) -> Key:
    return snapshot.namespace, snapshot.store.checkpoint(snapshot.namespace).generation, shape


def difference(snapshot: Snapshot, kind: type[R], position: int) -> tuple[list[R], list[R]]:
    """The rows that go and the rows that come, on the way from `position` to the snapshot's."""
    low, high = sorted((position, snapshot.position))
    closed: list[R] = []
    opened: list[R] = []
    if low < high:
        for row, since, until in snapshot.store.versions(snapshot.namespace, kind, low, high):
            if until is None:
                opened.append(row)
            elif since <= low:
                closed.append(row)
    return (closed, opened) if position == low else (opened, closed)

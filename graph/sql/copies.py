"""Copies of a namespace's rows in memory, each moved to the position that a reader asks for."""

import sqlite3
from collections.abc import Callable, Generator, Hashable
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from ...runtime.caches import CachedView, ViewCache
from ..snapshot import Snapshot
from . import dialect

C = TypeVar("C", bound="Copy")


class Copy(CachedView):
    """A database in memory that holds nothing of any other namespace."""

    def __init__(self) -> None:
        super().__init__()
        self.connection = dialect.connect()
        self._size = 0

    @property
    def nbytes(self) -> int:
        return self._size

    @contextmanager
    def changing(self) -> Generator[sqlite3.Connection]:
        with self.moving(), self.connection:
            self.connection.execute("BEGIN")
            yield self.connection
        sizes = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ((self._size,),) = self.connection.execute(sizes)

    def __del__(self) -> None:
        self.connection.close()


class Copies(ViewCache[Copy]):
    def lent(
        self, snapshot: Snapshot, shape: Hashable, make: Callable[[], C]
    ) -> AbstractContextManager[C]:
        return self.lend(snapshot.namespace, snapshot.generation, make, shape)

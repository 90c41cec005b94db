"""Opening a SQLite file: a durable one, which has no other copy, or one that is derived."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from .batches import batched
from .errors import Damaged, Unavailable
from .files import create_private, identity, locked
from .sqlite_healing import DerivedDatabase
from .sqlite_pool import Connection, Database, pragma

T = TypeVar("T")

_MAX_PARAMETERS = 900


class Unreadable(Damaged):
    """SQLite cannot read a file that has no other copy."""


def connect(path: Path, schema: Sequence[str], *, version: int = 0, durable: bool) -> Database:
    """Opens `path`, creating it with the `schema` statements. `durable` syncs every commit.

    A file that is not durable can be made again, so one that is damaged or has another schema is
    replaced by an empty one. The call that meets the damage raises `Replaced`: see `healing`.
    """
    version = version or crc32("\n".join(schema).encode()) >> 1 | 1
    return (_DurableDatabase if durable else DerivedDatabase)(path, schema, version)


def chunks(values: Iterable[T]) -> Iterator[list[T]]:
    """`values` in pieces small enough to be the parameters of one statement."""
    return batched(values, _MAX_PARAMETERS)


def marks(count: int) -> str:
    return ",".join("?" * count)


class _DurableDatabase(Database):
    def _borrow(self) -> Connection:
        if self.edition and identity(self._path) != self._file:
            # SQLite would go on committing to the old file, which no one will open again.
            raise Unavailable(
                f"{self._path} was removed or replaced while in use. Put it back or restore a "
                "backup, then restart."
            )
        with suppress(IndexError):
            return self._idle.pop()
        with locked(self._path.parent):
            connection = self._open()
            self._file, self.edition = connection.file, 1
            return connection

    def _damaged(self, cause: str, connection: Connection | None) -> Damaged:
        return Unreadable(f"{self._path} is damaged ({cause}). Restore a backup.")

    def _open(self) -> Connection:
        if not self.edition:
            create_private(self._path)
            if self._beside("-wal").exists():
                # Closing a connection that may write would move the WAL into the file.
                with closing(self._connect("ro")) as reader:
                    self._refuse_newer(pragma(reader, "user_version"), self._version)
        with ExitStack() as unless_done:
            connection = unless_done.enter_context(closing(self._connect("rw")))
            found = pragma(connection, "user_version")
            self._refuse_newer(found, self._version)
            connection.execute("PRAGMA synchronous = FULL")
            if found != self._version:
                if connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                    raise Unreadable(f"{self._path} is not Hitherto's. It was left untouched.")
                self._make_schema(connection)
            unless_done.pop_all()
        return connection

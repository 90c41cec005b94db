"""A SQLite file that threads and processes share: a durable one, which has no other copy, or a
derived one.

A derived file is never repaired: an empty one takes its place, and the work that met the damage
runs again.
"""

import logging
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar
from zlib import crc32

from .batches import batched
from .errors import Damaged, Unavailable
from .files import FORMAT, create_private, identity, locked

MAX_IDLE = 8
"""Each connection keeps up to 2 MB of pages."""
MIN_SQLITE = (3, 35)
"""The first with `RETURNING`."""
_BUSY_TIMEOUT_S = 30
_UNREADABLE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
ALTERED = "its tables are not as they were made"
# SQLite's complaint about a damaged schema quotes it, and so may fail to decode.
FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError)
P = ParamSpec("P")
T = TypeVar("T")
_HEALING_ATTEMPTS = 3
_APPLICATION = int.from_bytes(b"HIT\0")
"""With the log's format added, it marks a derived file."""
_logger = logging.getLogger("hitherto")
_used: ContextVar[dict["Database", int] | None] = ContextVar("files_used", default=None)
_MAX_PARAMETERS = 900


class PooledConnection(sqlite3.Connection):
    file: int | None
    edition: int


class Database(ABC):
    """Lends each call a connection of its own. SQLite's failures come out as ours.

    SQLite finds a file's `-wal` and `-shm` by name. So connections open and close, and files are
    replaced, only under the folder's lock: no connection pairs one file with another's WAL.
    """

    def __init__(self, path: Path, schema: Sequence[str], version: int) -> None:
        if sqlite3.sqlite_version_info < MIN_SQLITE:
            raise Unavailable(
                "Hitherto needs SQLite {}.{} or later, ".format(*MIN_SQLITE)
                + f"and this Python has {sqlite3.sqlite_version}. Use a Python with a newer "
                "SQLite, such as one from python.org, uv or conda-forge, or the Docker image."
            )
        self._path = path
        self._schema = schema
        self._version = version
        self._idle: list[PooledConnection] = []
        # SQLite's own lock makes a waiting writer poll; this one hands over at once.
        self._writer = threading.Lock()
        self._file: int | None = None
        self.edition = 0
        """Starts at 1, and rises when this process finds that the file was replaced."""
        with self.read():
            pass

    @contextmanager
    def read(self) -> Generator[sqlite3.Connection]:
        """Each statement sees the latest commit."""
        connection = None
        try:
            connection = self._borrow()
            yield connection
        except FAILURES as error:
            cause = self._damage(error, connection)
            if cause and (damaged := self._damaged(cause, connection)):
                raise damaged from error
            if isinstance(error, sqlite3.OperationalError):
                raise Unavailable(f"Cannot use {self._path}: {error}.") from error
            raise
        finally:
            if connection:
                self._give_back(connection)

    @contextmanager
    def write(self) -> Generator[sqlite3.Connection]:
        """One transaction, committed if the block ends well."""
        with self._writer, self.read() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self.read() as connection:
            return connection.execute(query, parameters).fetchall()

    def pairs(self, query: str, values: Iterable[object], *before: object) -> dict[Any, Any]:
        """For a query of two columns that ends in `IN`, however many the values are."""
        found: dict[Any, Any] = {}
        with self.read() as connection:
            for chunk in chunks(values):
                text = f"{query} ({marks(len(chunk))})"
                found.update(connection.execute(text, (*before, *chunk)))
        return found

    def scrub(self) -> None:
        """Leaves no byte of a deleted row in the file or its WAL. Writers wait meanwhile."""
        with self._writer, self.read() as connection:
            # `secure_delete` would miss the copies that rows leave behind when pages split.
            connection.execute("VACUUM")
            deadline = time.monotonic() + _BUSY_TIMEOUT_S
            # SQLite waits for readers and writers, but not for another process's checkpoint.
            while pragma(connection, "wal_checkpoint(TRUNCATE)"):
                if time.monotonic() > deadline:
                    raise Unavailable(
                        f"Cannot empty the WAL of {self._path}: a reader holds it open."
                    )
                time.sleep(0.01)

    def close(self) -> None:
        with ExitStack() as stack:
            with suppress(Unavailable):  # The folder may be gone.
                stack.enter_context(locked(self._path.parent))
            self._close_idle()

    @abstractmethod
    def _borrow(self) -> PooledConnection:
        """An idle connection, or a new one."""

    @abstractmethod
    def _damaged(self, cause: str, connection: PooledConnection | None) -> Damaged | None:
        """Deals with damage to the file. Gives the error to raise in place of SQLite's, if any."""

    def _give_back(self, connection: PooledConnection) -> None:
        if len(self._idle) >= MAX_IDLE:
            with suppress(Unavailable), locked(self._path.parent):
                return connection.close()
        return self._idle.append(connection)

    def _close_idle(self, but_for: int | None = None) -> None:
        kept: list[PooledConnection] = []
        with suppress(IndexError):
            while connection := self._idle.pop():
                if connection.file == but_for:
                    kept.append(connection)
                else:
                    connection.close()
        self._idle += kept

    def _connect(self, mode: str) -> PooledConnection:
        connection = sqlite3.connect(
            f"{self._path.absolute().as_uri()}?mode={mode}",
            timeout=_BUSY_TIMEOUT_S,
            isolation_level=None,
            check_same_thread=False,
            factory=PooledConnection,
            uri=True,
        )
        connection.file = identity(self._path)
        return connection

    def _make_schema(self, connection: sqlite3.Connection, *more: str) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for statement in (*self._schema, *more, f"PRAGMA user_version = {self._version}"):
                connection.execute(statement)

    def _refuse_newer(self, found: int, known: int) -> None:
        if found > known:
            raise Damaged(
                f"{self._path} has format {found}, and this version of Hitherto reads format "
                f"{known}. The file was left untouched; upgrade Hitherto to open it."
            )

    def _damage(self, error: Exception, connection: sqlite3.Connection | None) -> str | None:
        """What is wrong with the file, if it is at fault. SQLite's own words may quote it."""
        code = getattr(error, "sqlite_errorcode", 0)
        if isinstance(error, UnicodeDecodeError) or str(error).startswith("Could not decode"):
            return "it holds text that is not UTF-8"
        if code & 0xFF in _UNREADABLE or code == sqlite3.SQLITE_IOERR_SHORT_READ:
            return getattr(error, "sqlite_errorname", None)
        if code == sqlite3.SQLITE_ERROR:
            with suppress(*FAILURES):
                if connection and self._has_schema(connection):
                    return None
            return ALTERED
        return None

    def _has_schema(self, connection: sqlite3.Connection) -> bool:
        """SQLite keeps the text of each plain CREATE statement."""
        stored = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master")}
        return stored.issuperset(self._schema)

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(self._path.name + suffix)


def pragma(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"PRAGMA {name}").fetchall()[0][0]


class Replaced(Damaged):
    """A derived file was swapped for an empty one while it was in use."""


def healing(work: Callable[[], T]) -> T:
    """Runs `work` again if a file that it uses is replaced meanwhile, by any process."""
    attempts_left = _HEALING_ATTEMPTS
    while True:
        token = _used.set({})
        try:
            return work()
        except Replaced:
            if not (attempts_left := attempts_left - 1):
                raise
        finally:
            _used.reset(token)


def healed(method: Callable[P, T]) -> Callable[P, T]:
    """For what is safe to repeat, if the file is replaced under it."""

    @wraps(method)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        return healing(lambda: method(*arguments, **options))

    return call


class DerivedDatabase(Database):
    def scrub(self) -> None:
        healing(super().scrub)

    def _borrow(self) -> PooledConnection:
        connection, used = self._current(), _used.get()
        if used is not None and used.setdefault(self, connection.edition) != connection.edition:
            self._idle.append(connection)
            raise self._replaced()
        return connection

    def _damaged(self, cause: str, connection: PooledConnection | None) -> Damaged | None:
        if connection is None:  # Making a new file failed, and would again.
            return None
        with locked(self._path.parent):
            if identity(self._path) == connection.file:
                self._discard(cause)
        return self._replaced()

    def _current(self) -> PooledConnection:
        """To the file that has the name now."""
        is_stale = False
        with suppress(IndexError):
            connection = self._idle.pop()
            if connection.file == identity(self._path):
                return connection
            is_stale = True
            self._idle.append(connection)
        with locked(self._path.parent):
            connection = self._open()
            if connection.file != self._file:
                self._file, self.edition = connection.file, self.edition + 1
            connection.edition = self.edition
            if is_stale:
                self._close_idle(but_for=connection.file)
            return connection

    def _open(self) -> PooledConnection:
        cause = None
        if identity(self._path) is not None:
            with ExitStack() as unless_sound:
                try:
                    connection = unless_sound.enter_context(closing(self._connect("rw")))
                    mark = pragma(connection, "application_id")
                    if mark & ~0xFF == _APPLICATION:
                        self._refuse_newer(mark & 0xFF, FORMAT)
                    if pragma(connection, "user_version") == self._version:
                        if self._has_schema(connection):
                            connection.execute("PRAGMA synchronous = NORMAL")
                            unless_sound.pop_all()
                            return connection
                        cause = ALTERED
                except FAILURES as error:
                    if not (cause := self._damage(error, None)):
                        raise
        self._discard(cause)
        create_private(self._path)
        with ExitStack() as unless_done:
            connection = unless_done.enter_context(closing(self._connect("rw")))
            connection.execute("PRAGMA synchronous = NORMAL")
            self._make_schema(connection, f"PRAGMA application_id = {_APPLICATION + FORMAT}")
            unless_done.pop_all()
        return connection

    def _discard(self, damage: str | None) -> None:
        if damage:
            _logger.warning("%s is damaged (%s), and is made again.", self._path, damage)
        # The file goes first, so that a crash here never leaves it without its WAL.
        for suffix in ("", "-wal", "-shm", "-journal"):
            self._beside(suffix).unlink(missing_ok=True)
        self._file = None

    def _replaced(self) -> Replaced:
        return Replaced(f"{self._path} was damaged, and is being made again. Try again.")


class UnreadableDatabase(Damaged):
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
    def _borrow(self) -> PooledConnection:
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

    def _damaged(self, cause: str, connection: PooledConnection | None) -> Damaged:
        return UnreadableDatabase(f"{self._path} is damaged ({cause}). Restore a backup.")

    def _open(self) -> PooledConnection:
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
                    raise UnreadableDatabase(
                        f"{self._path} is not Hitherto's. It was left untouched."
                    )
                self._make_schema(connection)
            unless_done.pop_all()
        return connection

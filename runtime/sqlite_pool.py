"""The connections to a SQLite file that threads and processes share."""

import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import Damaged, Unavailable
from .files import identity, locked

MAX_IDLE = 8
"""Each connection keeps up to 2 MB of pages."""
MIN_SQLITE = (3, 35)
"""The first with `RETURNING`."""
_BUSY_TIMEOUT_S = 30
_UNREADABLE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
ALTERED = "its tables are not as they were made"
# SQLite's complaint about a damaged schema quotes it, and so may fail to decode.
FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError)


class Connection(sqlite3.Connection):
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
        self._idle: list[Connection] = []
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
    def _borrow(self) -> Connection:
        """An idle connection, or a new one."""

    @abstractmethod
    def _damaged(self, cause: str, connection: Connection | None) -> Damaged | None:
        """Deals with damage to the file. Gives the error to raise in place of SQLite's, if any."""

    def _give_back(self, connection: Connection) -> None:
        if len(self._idle) >= MAX_IDLE:
            with suppress(Unavailable), locked(self._path.parent):
                return connection.close()
        return self._idle.append(connection)

    def _close_idle(self, but_for: int | None = None) -> None:
        kept: list[Connection] = []
        with suppress(IndexError):
            while connection := self._idle.pop():
                if connection.file == but_for:
                    kept.append(connection)
                else:
                    connection.close()
        self._idle += kept

    def _connect(self, mode: str) -> Connection:
        connection = sqlite3.connect(
            f"{self._path.absolute().as_uri()}?mode={mode}",
            timeout=_BUSY_TIMEOUT_S,
            isolation_level=None,
            check_same_thread=False,
            factory=Connection,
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

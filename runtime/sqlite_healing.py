"""A SQLite file that is derived from the log is never repaired: an empty one takes its place, and
the work that met the damage runs again."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from .errors import Damaged
from .files import FORMAT, create_private, identity, locked
from .sqlite_pool import ALTERED, FAILURES, Connection, Database, pragma

P = ParamSpec("P")
T = TypeVar("T")

_HEALING_ATTEMPTS = 3
_APPLICATION = int.from_bytes(b"HIT\0")
"""With the log's format added, it marks a derived file."""

_logger = logging.getLogger("hitherto")
_used: ContextVar[dict[Database, int] | None] = ContextVar("files_used", default=None)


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

    def _borrow(self) -> Connection:
        connection, used = self._current(), _used.get()
        if used is not None and used.setdefault(self, connection.edition) != connection.edition:
            self._idle.append(connection)
            raise self._replaced()
        return connection

    def _damaged(self, cause: str, connection: Connection | None) -> Damaged | None:
        if connection is None:  # Making a new file failed, and would again.
            return None
        with locked(self._path.parent):
            if identity(self._path) == connection.file:
                self._discard(cause)
        return self._replaced()

    def _current(self) -> Connection:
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

    def _open(self) -> Connection:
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

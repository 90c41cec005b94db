"""Another program's SQLite file, with the rows that are still in the `-wal` file beside it."""

import os
import shutil
import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ...runtime.errors import InvalidInput, Unavailable
from .textfiles import first_bytes

_MAGIC = b"SQLite format 3\0"
_WAL_MAGIC = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")
_MODE_AT, _WAL_MODE = 18, b"\2"
_COPY_ATTEMPTS = 5


def is_database(name: str, stream: BinaryIO) -> bool:
    if (start := first_bytes(stream, len(_MAGIC))).startswith(_WAL_MAGIC):
        raise InvalidInput(f"{name} is a -wal file. Import the database that lies beside it.")
    return start == _MAGIC


def may_lack_rows(stream: BinaryIO) -> bool:
    """Whether it keeps a `-wal` file, and came without the path by which to find that."""
    return first_bytes(stream, _MODE_AT + 1)[_MODE_AT:] == _WAL_MODE and not path_of(stream)


def path_of(stream: BinaryIO) -> Path | None:
    with suppress(AttributeError, OSError, TypeError, ValueError):
        path = Path(stream.name).resolve()
        if path.is_file() and os.path.samestat(path.stat(), os.fstat(stream.fileno())):
            return path
    return None


@contextmanager
def whole_copy(name: str, stream: BinaryIO, folder: Path | None) -> Generator[Path]:
    """All of it in one file. SQLite would fold the `-wal` into the original, or leave files there.

    SQLite's errors, those of the block too, are raised as `InvalidInput`.
    """
    with TemporaryDirectory(dir=folder, prefix="import-") as scratch:
        copy = Path(scratch, "memory.db")
        _copy(name, stream, copy)
        try:
            with closing(sqlite3.connect(copy)) as database:
                database.execute("PRAGMA journal_mode = DELETE")
            yield copy
        except (sqlite3.Error, UnicodeError) as error:
            raise InvalidInput(f"{name} cannot be read as a database: {error}.") from error


def _copy(name: str, stream: BinaryIO, copy: Path) -> None:
    path = path_of(stream)
    wal = path and Path(f"{path}-wal")
    files = [each for each in (path, wal) if each]

    def state() -> list[tuple[int, int]]:
        return [(each.stat().st_size, each.stat().st_mtime_ns) for each in files if each.exists()]

    for _ in range(_COPY_ATTEMPTS):
        before = state()
        stream.seek(0)
        try:
            with copy.open("wb") as written:
                shutil.copyfileobj(stream, written)
            Path(f"{copy}-wal").unlink(missing_ok=True)
            if wal and wal.exists():
                shutil.copyfile(wal, f"{copy}-wal")
        except OSError as error:
            raise Unavailable(f"Cannot copy {name} to read it: {error}.") from error
        if state() == before:
            return
    raise Unavailable(f"{name} keeps changing. Stop its server, and import it again.")

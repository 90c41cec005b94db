"""Data files: private to their owner, and replaced by one process at a time."""

import hashlib
import os
import stat
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import Unavailable

FORMAT = 1
"""Of what is stored for good: the log, its exports and its backups."""


def create_private(path: Path) -> None:
    """Leaves a file that exists unopened: closing it would drop this process's SQLite locks."""
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        path.chmod(0o600)
    except FileExistsError:
        pass
    except OSError as error:
        raise Unavailable(f"Cannot create {path}: {error.strerror}.") from error


def for_owner(path: str, flags: int) -> int:
    """An `opener` under which a new file is private from the start."""
    return os.open(path, flags, 0o600)


def make_private(path: Path) -> None:
    """What is missing, another user's or on a read-only mount stays as it is."""
    with suppress(OSError):
        found = path.lstat()
        is_ours = sys.platform != "win32" and found.st_uid == os.geteuid()
        if is_ours and found.st_mode & 0o077 and not stat.S_ISLNK(found.st_mode):
            path.chmod(found.st_mode & 0o700)


def identity(path: Path) -> int | None:
    """Tells a file that is held open from any other that has since taken its name."""
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unavailable(f"Cannot use {path}: {error.strerror}.") from error


def sync_folder(folder: Path) -> None:
    """Puts a rename on the disk, where the system has a way to."""
    with suppress(OSError), _opened(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def locked(folder: Path) -> Generator[None]:
    """Keeps other threads and processes out. It is not reentrant."""
    if sys.platform == "win32":  # There, a file that is open cannot be deleted anyway.
        yield
        return
    import fcntl

    try:
        with _opened(folder) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            try:
                yield
            finally:
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # A forked child may hold a copy.
    except OSError as error:
        raise Unavailable(f"Cannot use {error.filename or folder}: {error.strerror}.") from error


@contextmanager
def _opened(folder: Path) -> Generator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def file_name(namespace: str) -> str:
    """Stands for the namespace in a file's name, where case or a colon could not be kept."""
    return hashlib.sha256(namespace.encode()).hexdigest()[:24]

"""The temporary folders of backups, restores and imports, which hold the log or users' words.

They lie outside the home, whose disk may be full. The home links to each, so that an erasure finds
what a killed process left.
"""

import shutil
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ....runtime.caches import Cache, Caches
from ....runtime.errors import Unavailable

_PREFIX = "hitherto-backup-"


@contextmanager
def scratch(home: Path) -> Generator[Path]:
    _remove_abandoned(home)
    try:
        with TemporaryDirectory(prefix=_PREFIX) as name, Path(name, "lock").open("wb") as lock:
            if _take(lock):
                with suppress(OSError):
                    (home / Path(name).name).symlink_to(name)
            yield Path(name)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or "the temporary folder (TMPDIR)"
        raise Unavailable(f"Cannot use {where}: {error.strerror or error}.") from error
    finally:
        _remove_abandoned(home)


class BackupRemains(Cache):
    def __init__(self, caches: Caches) -> None:
        super().__init__(caches)
        self._home = caches.home

    def purge(self, namespace: str) -> None:
        _remove_abandoned(self._home)


def _remove_abandoned(home: Path) -> None:
    for link in home.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if (folder := link.readlink()).name != link.name:
                continue
            if folder.exists():
                with (folder / "lock").open("ab") as lock:
                    if not _take(lock):
                        continue
                    shutil.rmtree(folder)
            link.unlink()


def _take(lock: BinaryIO) -> bool:
    """False if a process that still lives has it, or if the system cannot tell."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False

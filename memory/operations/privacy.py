"""Keeping a home to its owner, whatever the umask was and whoever copied its files in."""

import re
from contextlib import suppress
from pathlib import Path

from ...runtime.errors import Unavailable
from ...runtime.files import for_owner, make_private

_OURS = re.compile(
    r"(log|graph|vectors|kafka-.+)\.db(-wal|-shm)?|config(\.restored)?\.yaml|cypher"
    r"|erasures|extraction|uploads|sync|index|replay-.+|hitherto-backup-.+|\.export-.+|.*download-failed.*"
)


def make_home(home: Path) -> None:
    try:
        if not home.is_dir():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            home.chmod(0o700)
    except OSError as error:
        raise Unavailable(f"Cannot use {home} as the home: {error.strerror}.") from error


def write_new(path: Path, text: str) -> None:
    """Leaves a file that exists as it is."""
    try:
        with open(path, "x", encoding="utf-8", opener=for_owner) as file:
            file.write(text)
    except FileExistsError:
        pass
    except OSError as error:
        raise Unavailable(f"Cannot write {path}: {error.strerror}.") from error


def keep_private(home: Path) -> None:
    """A folder that holds other things too, a project's say, keeps its own permissions."""
    with suppress(OSError):
        entries = list(home.iterdir())
        ours = [path for path in entries if _OURS.fullmatch(path.name)]
        for path in ours:
            _close_to_others(path)
        if len(ours) == len(entries):
            make_private(home.resolve())


def _close_to_others(path: Path) -> None:
    """Looks inside only a folder that was open, as one may hold a file for each namespace."""
    with suppress(OSError):
        if not path.is_symlink() and path.is_dir() and path.stat().st_mode & 0o077:
            for inner in path.iterdir():
                _close_to_others(inner)
    make_private(path)

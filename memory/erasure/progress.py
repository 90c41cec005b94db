"""Which erasures this home has begun, and which it has scrubbed its own files of.

Homes may share a log, and each has files of its own. Lost marks only cost another scrubbing.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...runtime.files import file_name
from ..files.delivery import keep

_ABANDONED_S = 3_600


class ScrubProgress:
    """An empty or tiny file for each entry, so that start-up needs only to list a folder."""

    def __init__(self, home: Path) -> None:
        self._home, self._folder = home, home / "erasures"

    def begin(self, namespace: str, number: int) -> None:
        keep(self._home, self._path(namespace, number, "begun"), namespace.encode())

    def begun(self) -> Iterator[str]:
        for path in self._folder.glob("*.begun"):
            with suppress(FileNotFoundError):
                if namespace := path.read_text("ascii", "replace"):
                    yield namespace

    def scrubbed(self, namespace: str) -> int:
        """The number of the last that is done."""
        return max(map(_number, self._folder.glob(f"{file_name(namespace)}.*.done")), default=0)

    def is_scrubbed(self, namespace: str, number: int) -> bool:
        return self._path(namespace, number, "done").exists()

    def finish(self, namespace: str, number: int) -> None:
        """An erasure with a later number may be on its way to the log, and is left standing."""
        done = self._path(namespace, number, "done")
        if number and not done.exists():
            keep(self._home, done, b"")
        for path in self._folder.glob(f"{file_name(namespace)}.*"):
            with suppress(FileNotFoundError):
                is_later = _number(path) > number
                if path != done and (
                    not is_later or time.time() - path.stat().st_mtime > _ABANDONED_S
                ):
                    path.unlink()

    def reset(self, namespace: str) -> None:
        """After a restore, the same numbers may stand for other erasures."""
        for path in self._folder.glob(f"{file_name(namespace)}.*.done"):
            path.unlink(missing_ok=True)

    def _path(self, namespace: str, number: int, state: str) -> Path:
        return self._folder / f"{file_name(namespace)}.{number}.{state}"


def _number(path: Path) -> int:
    return int(path.name.split(".")[1])

"""Who is working on what, so that no two do the same work."""

import hashlib
import secrets
import threading
from collections.abc import Collection, Generator, Iterable
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from .errors import Unavailable
from .files import file_name, for_owner, locked


class Leases(Protocol):
    """On ids within a namespace. A lease ends with its holder, even one that is killed."""

    def held(self, namespace: str, ids: Collection[str]) -> set[str]:
        """Those that someone holds."""
        ...

    def take(self, namespace: str, ids: Collection[str]) -> AbstractContextManager[set[str]]:
        """Holds those that are free, and gives them. It does not wait for the others."""
        ...


def digest(id: str) -> str:
    """Stands for an id where a lease is stored, which is out of an erasure's reach."""
    return hashlib.blake2b(id.encode(), digest_size=8).hexdigest()


def among(ids: Iterable[str], digests: Collection[str]) -> set[str]:
    return {each for each in ids if digest(each) in digests} if digests else set()


class ThreadLeases:
    """Among the threads of this process."""

    def __init__(self) -> None:
        self._guard = threading.RLock()
        self._held: set[tuple[str, str]] = set()

    def held(self, namespace: str, ids: Collection[str]) -> set[str]:
        with self._guard:
            return {each for each in ids if (namespace, each) in self._held}

    @contextmanager
    def take(self, namespace: str, ids: Collection[str]) -> Generator[set[str]]:
        with self._guard:
            free = set(ids) - self.held(namespace, ids)
            keys = {(namespace, each) for each in free}
            self._held |= keys
        try:
            yield free
        finally:
            with self._guard:
                self._held -= keys


class FileLeases:
    """Among the threads and processes that share a folder. Each lease is a file that lists its
    ids, and counts while it is locked, so the system ends it when its holder dies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def held(self, namespace: str, ids: Collection[str]) -> set[str]:
        with self._alone():
            return among(ids, self._digests(namespace))

    @contextmanager
    def take(self, namespace: str, ids: Collection[str]) -> Generator[set[str]]:
        import fcntl

        path = self._folder / f"{file_name(namespace)}.{secrets.token_hex(8)}.lease"
        with ExitStack() as lease:
            with self._alone():
                free = set(ids) - among(ids, self._digests(namespace))
                file = lease.enter_context(open(path, "xb", buffering=0, opener=for_owner))
                lease.callback(path.unlink, missing_ok=True)
                fcntl.flock(file, fcntl.LOCK_EX)
                file.write(" ".join(map(digest, free)).encode())
            yield free

    @contextmanager
    def _alone(self) -> Generator[None]:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Unavailable(f"Cannot create {self._folder}: {error.strerror}.") from error
        with locked(self._folder):
            yield

    def _digests(self, namespace: str) -> set[str]:
        """Of the leases that are alive. It removes the dead."""
        import fcntl

        found: set[str] = set()
        for path in self._folder.glob(f"{file_name(namespace)}.*.lease"):
            with suppress(FileNotFoundError), path.open(encoding="ascii") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    path.unlink()
                except BlockingIOError:
                    found.update(file.read().split())
        return found

"""Which episodes the threads of this process have undertaken to extract."""

import threading
from collections.abc import Generator, Iterable
from contextlib import contextmanager

_MAX_WAITING = 8
"""Each holds one of a server's few threads, which a stalled model must not use up."""


class Underway:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._undertaken: dict[threading.Event, tuple[str, frozenset[str]]] = {}
        self._waiting = threading.Semaphore(_MAX_WAITING)

    @contextmanager
    def undertaking(self, namespace: str, ids: Iterable[str]) -> Generator[None]:
        ended = threading.Event()
        with self._guard:
            self._undertaken[ended] = (namespace, frozenset(ids))
        try:
            yield
        finally:
            with self._guard:
                del self._undertaken[ended]
            ended.set()

    def untaken(self, namespace: str, ids: Iterable[str]) -> list[str]:
        taken = self._in(namespace).values()
        return [each for each in ids if not any(each in some for some in taken)]

    def wait_for(self, namespace: str, ids: Iterable[str]) -> None:
        """Until what is undertaken of them now has ended, unless too many wait already."""
        wanted = set(ids)
        endings = [ended for ended, some in self._in(namespace).items() if some & wanted]
        if endings and self._waiting.acquire(blocking=False):
            try:
                for ended in endings:
                    ended.wait()
            finally:
                self._waiting.release()

    def _in(self, namespace: str) -> dict[threading.Event, frozenset[str]]:
        with self._guard:
            return {ended: ids for ended, (of, ids) in self._undertaken.items() if of == namespace}

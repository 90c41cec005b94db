"""Which episodes the threads of this process are extracting, or have undertaken to."""

import threading
from collections.abc import Generator, Iterable
from contextlib import contextmanager

Key = tuple[str, str]


class Underway:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._undertaken: dict[object, frozenset[Key]] = {}
        self._held: set[Key] = set()

    @contextmanager
    def undertaking(self, namespace: str, ids: Iterable[str]) -> Generator[None]:
        """Meanwhile they are not `abandoned`. Others may still extract them."""
        token, keys = object(), _keys(namespace, ids)
        with self._changed:
            self._undertaken[token] = keys
        try:
            yield
        finally:
            with self._changed:
                del self._undertaken[token]

    def abandoned(self, namespace: str, ids: Iterable[str]) -> list[str]:
        with self._changed:
            undertaken = list(self._undertaken.values())
        return [each for each in ids if not any((namespace, each) in keys for keys in undertaken)]

    @contextmanager
    def alone_with(self, namespace: str, ids: Iterable[str]) -> Generator[None]:
        """Waits until no other thread holds any of them, so that a model is not paid twice."""
        keys = _keys(namespace, ids)
        with self._changed:
            self._changed.wait_for(lambda: self._held.isdisjoint(keys))
            self._held |= keys
        try:
            yield
        finally:
            with self._changed:
                self._held -= keys
                self._changed.notify_all()


def _keys(namespace: str, ids: Iterable[str]) -> frozenset[Key]:
    return frozenset((namespace, each) for each in ids)

"""What threads share: a value that is made once, and a lock for each namespace."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


class Lazy(Generic[T]):
    """Made on first use, and only once however many threads ask."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._value: T | None = None

    def get(self) -> T:
        """If making the value fails, the next call tries again."""
        with self._lock:
            if self._value is None:
                self._value = self._make()
            return self._value


class NamespaceLocks:
    """One lock for each namespace in use."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    def __getitem__(self, namespace: str) -> "threading.RLock":
        with self._guard:
            return self._locks.setdefault(namespace, threading.RLock())

"""A value made on first use, and only once however many threads ask."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Lazy(Generic[T]):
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

"""What a home derives from a namespace and keeps, in memory or on disk.

A cache cannot be made without joining its home's `Caches`, and an erasure purges them all. So no
cache can be forgotten.
"""

import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Hashable
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from .errors import Unavailable
from .files import file_name
from .threads import Lazy

T = TypeVar("T")
V = TypeVar("V", bound="CachedView")

OF_THE_PROCESS: list[Callable[[], None]] = []
"""Each empties a cache that all homes share, such as one of words."""


class Caches:
    """All the caches of one home."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._members: list[Cache] = []
        self._openers: list[Callable[[], object]] = []

    def add(self, cache: "Cache") -> None:
        self._members.append(cache)

    def lazy(self, make: Callable[[], T]) -> Lazy[T]:
        """For a part that has caches on disk. A purge opens it, since another process may have
        filled them."""
        part = Lazy(make)
        self._openers.append(part.get)
        return part

    def purge(self, namespace: str) -> list[str]:
        """The graph's generation must have changed first: that keeps any process from putting
        erased content back. Returns notices of what outlasts the purge."""
        for open_part in self._openers:
            open_part()
        for empty in OF_THE_PROCESS:
            empty()
        return [notice for cache in self._members for notice in cache.purge(namespace) or ()]

    def drop_views(self, namespace: str) -> None:
        """For a process that finds that another has purged the disk."""
        for cache in self._members:
            if isinstance(cache, ViewCache):
                cache.purge(namespace)


class Cache(ABC):
    def __init__(self, caches: Caches) -> None:
        caches.add(self)

    @abstractmethod
    def purge(self, namespace: str) -> list[str] | None:
        """Destroys whatever may hold erased content of the namespace. It may return notices."""


class FileCache(Cache):
    """A folder of the home, whose files are named after their namespaces."""

    def __init__(self, caches: Caches, folder: str) -> None:
        super().__init__(caches)
        self.folder = caches.home / folder

    def path(self, namespace: str, suffix: str) -> Path:
        """Drafts and scratch folders need such a name too."""
        return self.folder / (file_name(namespace) + suffix)

    def purge(self, namespace: str) -> None:
        try:
            for _ in range(2):  # A draft may take its final name during the first pass.
                for path in self.folder.glob(f"{file_name(namespace)}*"):
                    with suppress(FileNotFoundError):
                        shutil.rmtree(path) if path.is_dir() else path.unlink()
        except OSError as error:
            raise Unavailable(
                f"Cannot remove a file from {self.folder}: {error.strerror}."
            ) from error


class CachedView:
    """Something made of one generation of a namespace's graph, which moves itself to the position
    that a reader asks for. `lock` guards it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.is_dropped = False
        """Once anyone sets it, the view is never lent again."""

    @property
    def nbytes(self) -> int:
        """Read without the lock, and often. A view that gives 0 is only counted."""
        return 0

    @contextmanager
    def moving(self) -> Generator[None]:
        """A move that fails halfway drops the view."""
        try:
            yield
        except BaseException:
            self.is_dropped = True
            raise


class ViewCache(Cache, Generic[V]):
    """Views in memory. Past its limits, those used longest ago go; never the latest."""

    def __init__(self, caches: Caches, *, max_views: int = 256, max_bytes: int = 256 << 20) -> None:
        super().__init__(caches)
        self._max_views = max_views
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._held: dict[tuple[str, Hashable], tuple[int, V]] = {}
        """Each with its generation, in order of use. They grow, so each eviction weighs them."""

    @contextmanager
    def lend(
        self, namespace: str, generation: int, make: Callable[[], V], shape: Hashable = None
    ) -> Generator[V]:
        """To one thread at a time. `shape` tells the views of one namespace apart.

        Read `generation` before any row. Then a view that a rebuild overtakes is filed under a
        spent generation, and is never lent again.
        """
        while True:
            view = self._hold((namespace, shape), generation, make)
            with view.lock:
                if not view.is_dropped:
                    yield view
                    break
        self._evict()

    def peek(self, namespace: str, shape: Hashable = None) -> V | None:
        """The view, if there is one, of whatever generation. The caller takes its lock."""
        held = self._held.get((namespace, shape))
        return held[1] if held else None

    def purge(self, namespace: str) -> None:
        with self._lock:
            for key in [key for key in self._held if key[0] == namespace]:
                self._drop(key)

    def close(self) -> None:
        with self._lock:
            for key in list(self._held):
                self._drop(key)

    def _hold(self, key: tuple[str, Hashable], generation: int, make: Callable[[], V]) -> V:
        with self._lock:
            made_of, view = self._held.pop(key, (generation, None))
            if view is not None and made_of != generation:
                view.is_dropped = True
            if view is None or view.is_dropped:
                view = make()
            self._held[key] = generation, view
            return view

    def _evict(self) -> None:
        with self._lock:
            self._held = {key: held for key, held in self._held.items() if not held[1].is_dropped}
            sizes = {key: view.nbytes for key, (_, view) in self._held.items()}
            total = sum(sizes.values())
            while len(self._held) > (1 if total > self._max_bytes else self._max_views):
                self._drop(oldest := next(iter(self._held)))
                total -= sizes[oldest]

    def _drop(self, key: tuple[str, Hashable]) -> None:
        self._held.pop(key)[1].is_dropped = True

"""An open home: the log, the graph and the clock that all of its namespaces share."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from ...events.journal import Journal
from ...events.log import Log
from ...events.types import Event
from ...graph.store import GraphStore
from ...projector.replay import ReplayRemains
from ...projector.runner import Projector
from ...runtime.caches import Caches
from ...runtime.threads import NamespaceLocks
from .background import Background
from .settings import TimeSettings

Refill = Callable[[str, int], None]
"""Replays a namespace up to a position, for a store that has replaced a damaged file."""


class Home:
    def __init__(
        self,
        caches: Caches,
        times: TimeSettings,
        log: Log,
        open_graph: Callable[[Log, Refill], GraphStore],
    ) -> None:
        self.folder = caches.home
        self.caches = caches
        self.times = times
        self.zone = times.zone
        self.log = log
        self.journal = Journal(log, self.now)
        self.background = Background()
        self.listeners: list[Callable[[Sequence[Event]], None]] = []
        """Told of each commit that this process makes."""
        self.planners = NamespaceLocks()
        """So that this process's planned writes do not overtake each other."""
        self.opened = ExitStack()
        """What is to be closed with the home."""
        self.opened.callback(log.close)
        self.is_closed = False
        self._open_graph = open_graph
        self._projector = caches.lazy(self._open_projector)

    @property
    def projector(self) -> Projector:
        """The graph opens on first use, since the log works without it."""
        return self._projector.get()

    @property
    def graph(self) -> GraphStore:
        return self.projector.graph

    def now(self) -> int:
        return time.time_ns() // 1000

    def close(self) -> None:
        """Waits for background work."""
        self.background.close()
        self.is_closed = True
        self.opened.close()

    def _open_projector(self) -> Projector:
        graph = self._open_graph(self.log, self._refill)
        self.opened.callback(graph.close)
        ReplayRemains(self.caches, self.journal, graph)
        return Projector(self.journal, graph, self.folder)

    def _refill(self, namespace: str, position: int) -> None:
        self.projector.catch_up(namespace, position)

"""The parts behind a `Memory`, wired together here and nowhere else."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ..events.journal import Journal, NamespaceLocks
from ..events.log import RESERVED
from ..events.types import Event
from ..graph.snapshot import Snapshot
from ..graph.sql.pool import Pool
from ..graph.store import GraphStore
from ..language.extraction import Extractor
from ..projector.catch_up import Projector
from ..projector.replay import ReplayRemains
from ..runtime.extras import needing_extra
from ..runtime.lazy import Lazy
from .core.background import Background
from .core.moments import KnownAt, Time, Viewpoint, viewpoint
from .extraction.underway import Underway
from .settings import Settings
from .storage import Storage
from .upkeep.journal import WatchedJournal
from .upkeep.privacy import keep_private, make_home
from .upkeep.readiness import Probe
from .upkeep.tallies import Tallies

if TYPE_CHECKING:
    from ..search.searcher import Searcher

T = TypeVar("T")


class Engine:
    """Shared by the handles on all namespaces of a home. Each part opens when first used."""

    def __init__(self, home: Path, settings: Settings) -> None:
        make_home(home)
        self.home = home
        self.settings = settings
        self.storage = Storage(home, settings)
        self.zone = settings.zone
        self.resumed_at: dict[str, float] = {}
        """When this process last looked for a namespace's unfinished extractions."""
        self.underway = Underway()
        self.planning = NamespaceLocks()
        """By namespace, so that this process's planned writes do not overtake each other."""
        self.caches = self.storage.caches
        self.copies = Pool(self.caches)
        self.is_closed = False
        self.parts_are_closed = False
        """Later than `is_closed`, by the time that background work takes to end."""
        self._opened = ExitStack()
        self._opened.callback(self.copies.close)
        self._background = Background()
        self.tallies = Tallies()
        self.probe = Probe(self._touch_storage)
        self.journal: Journal = WatchedJournal(self.storage.open_log(), self.now, self._appended)
        keep_private(home)
        self._opened.callback(keep_private, home)
        self._opened.callback(self.journal.log.close)
        self._graph = self.caches.lazy(self._open_graph)
        self._projector = Lazy(lambda: Projector(self.journal, self.graph, home))
        self._extractor = Lazy(self._open_extractor)
        self._recall = self.caches.lazy(self._open_recall)

    @property
    def graph(self) -> GraphStore:
        return self._graph.get()

    @property
    def projector(self) -> Projector:
        return self._projector.get()

    @property
    def recall(self) -> "Searcher":
        return self._recall.get()

    @property
    def extractor(self) -> Extractor:
        return self._extractor.get()

    @property
    def uses_claude(self) -> bool:
        choice = self.settings.extractor
        return choice == "claude" or (choice == "auto" and bool(os.getenv("ANTHROPIC_API_KEY")))

    def now(self) -> int:
        return time.time_ns() // 1000

    def viewpoint(self, namespace: str, as_of: Time | None, known_at: KnownAt | None) -> Viewpoint:
        return viewpoint(self.journal.log, namespace, as_of, known_at, self.zone, self.now())

    def read_head(self, namespace: str, look: Callable[[Snapshot], T]) -> T:
        return self.projector.read(namespace, self.journal.log.head(namespace).position, look)

    def catch_up(self, namespace: str) -> int:
        """Brings the graph to the log's head, and returns that position."""
        position = self.journal.log.head(namespace).position
        self.projector.catch_up(namespace, position)
        return position

    def in_background(self, work: Callable[[], object]) -> None:
        self._background.submit(work)

    def wind_down(self) -> None:
        self.probe.is_stopping = True
        self._background.wind_down()

    def close(self) -> None:
        """Waits for background work."""
        self.is_closed = True
        self._background.close()
        self.parts_are_closed = True
        self._opened.close()

    def _appended(self, events: Sequence[Event]) -> None:
        self.tallies.add(events)
        self._background.after_commit()

    def _touch_storage(self) -> None:
        self.journal.log.head(RESERVED)
        self.graph.checkpoint("default")

    def _refill(self, namespace: str, position: int) -> None:
        self.projector.catch_up(namespace, position)

    def _open_graph(self) -> GraphStore:
        graph = self.storage.open_graph(self.journal.log, self._refill)
        self._opened.callback(graph.close)
        ReplayRemains(self.caches, self.journal, graph)
        return graph

    def _open_recall(self) -> "Searcher":
        from ..search.searcher import Searcher
        from .search.cues import CUES

        recall = Searcher(self.journal.log, self.graph, self.home, self.settings, CUES)
        self._opened.callback(recall.close)
        return recall

    def _open_extractor(self) -> Extractor:
        if self.uses_claude:
            with needing_extra("claude"):
                from ..language.llm.extractor import ClaudeExtractor

            claude = ClaudeExtractor(self.settings, self.settings.date_order)
            self._opened.callback(claude.close)
            return claude
        from ..language.local import LocalExtractor

        return LocalExtractor(self.settings.date_order)

"""Whether the service is well, whether it should be sent requests, and what it has done."""

import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Literal

from pydantic import Field

from ...events.claims import Frozen, Usage
from ...events.edits import DreamRecorded
from ...events.log import RESERVED
from ...events.times import to_micros
from ...events.types import ClaimsExtracted, Event, ExtractionFailed
from ...graph.rows import EpisodeRow, StatusRow
from ...graph.snapshot import Snapshot
from ...graph.store import Checkpoint
from ...projector.runner import Projector
from ...runtime.errors import Damaged, HithertoError
from ..core.home import Home
from ..core.namespace import Namespace
from ..extraction.pauses import Pause, Pauses
from ..reads.census import Census
from ..reads.stats import SHOWN_FAILURES, current_facts, failure_causes

_OVERDUE_MICROS = 2_000_000
_TRYING_BUDGET_S = 2
_HOLDS_S = 1
"""Anyone may ask, so asking must not load the storage."""

_logger = logging.getLogger("hitherto")


class StoppedNamespace(Frozen):
    namespace: str
    position: int = Field(description="The first commit that is not in the graph.")
    cause: str


class Health(Frozen):
    status: Literal["ok", "paused", "degraded"]
    memories: int = Field(description="Current facts, over all namespaces.")
    source_chunks: int = Field(description="Episodes, over all namespaces.")
    version: str
    pending: int
    failed: int
    failures: dict[str, int] = Field(description="Why extractions failed, and how many each.")
    lag: int | None = Field(
        description="Commits that are in the log and not yet in the graph; null if either is down."
    )
    stopped: list[StoppedNamespace] = Field(
        description="Namespaces whose next commit cannot be applied."
    )
    problems: list[str]
    pause: Pause | None = Field(None, description="Why the model is not called, and until when.")


class Metrics(Frozen):
    """All but `health` count what this process has committed since it opened the home."""

    health: Health
    extractions_done: int
    extractions_failed: int
    dreams: int
    tokens: Usage


def health(home: Home, census: Census, pauses: Pauses) -> Health:
    """Reports the graph as it stands, without waiting for it to catch up."""
    totals, failures = Counter[object](), Counter[str]()
    behind: dict[str, int] = {}
    stopped: list[StoppedNamespace] = []
    outages: list[str] = []
    try:
        heads = home.log.heads()
        heads.pop(RESERVED, None)
        # Even an empty log should show a graph that is down.
        for namespace, head in (heads or {"default": 0}).items():
            checkpoint = home.graph.checkpoint(namespace)
            projected = checkpoint.position
            snapshot = Snapshot(home.graph, namespace, projected)
            totals["memories"] += current_facts(census, snapshot, home.now())
            totals["episodes"] += sum(census.count(snapshot, EpisodeRow).values())
            unfinished = ("status", "in", ("pending", "failed"))
            statuses = snapshot.count_by(StatusRow, "status", unfinished)
            if statuses and Namespace(home, namespace).is_frozen():
                statuses.clear()  # A read-only copy can never finish them.
            totals.update(statuses)
            failures.update(failure_causes(snapshot) if "failed" in statuses else {})
            totals["lag"] += max(head - projected, 0)
            if projected < head or not _is_in_the_log(Namespace(home, namespace), checkpoint):
                behind[namespace] = projected + 1
        stopped = _stopped(home, behind)
    except HithertoError as error:
        outages.append(str(error))
    pause = pauses.latest()
    if pause and not totals["pending"] and to_micros(pause.until) <= home.now():
        pause = None
    return Health(
        status="degraded" if outages or stopped else "paused" if pause else "ok",
        memories=totals["memories"],
        source_chunks=totals["episodes"],
        version=_version(),
        pending=totals["pending"],
        failed=totals["failed"],
        failures=dict(failures.most_common(SHOWN_FAILURES)),
        lag=None if outages else totals["lag"],
        stopped=stopped,
        problems=[*outages, *(each.cause for each in stopped), *([str(pause)] if pause else [])],
        pause=pause,
    )


@cache
def _version() -> str:
    from importlib.metadata import version

    return version("hitherto")


def _is_in_the_log(namespace: Namespace, checkpoint: Checkpoint) -> bool:
    if not checkpoint.position:
        return True
    commit = namespace.head_at(checkpoint.position)
    return commit is not None and commit.hash == checkpoint.hash


def _stopped(home: Home, next_positions: dict[str, int]) -> list[StoppedNamespace]:
    """The projector may run elsewhere, so this tries each overdue commit for itself."""
    # The home's own projector would make us wait behind a long catch-up.
    projector = Projector(home.journal, home.graph, home.folder)
    deadline = time.monotonic() + _TRYING_BUDGET_S
    stopped: list[StoppedNamespace] = []
    for namespace, position in sorted(next_positions.items()):
        if time.monotonic() > deadline:
            break
        commit = home.log.head_at(namespace, position)
        if commit is None or abs(home.now() - commit.recorded_at) > _OVERDUE_MICROS:
            try:
                projector.catch_up(namespace, position)
            except Damaged as error:
                stopped.append(
                    StoppedNamespace(namespace=namespace, position=position, cause=str(error))
                )
    return stopped


class ReadinessProbe:
    def __init__(self, home: Home) -> None:
        self.is_stopping = False
        self._home = home
        self._looking = threading.Lock()
        self._looked_at = -math.inf
        self._is_up: bool | None = None

    def is_ready(self) -> bool:
        # While one caller waits for a silent server, the others get the last answer.
        if not self.is_stopping and self._looking.acquire(blocking=self._is_up is None):
            try:
                if time.monotonic() > self._looked_at + _HOLDS_S:
                    self._look()
            finally:
                self._looking.release()
        return bool(self._is_up) and not self.is_stopping

    def _look(self) -> None:
        try:
            self._home.log.head(RESERVED)
            self._home.graph.checkpoint("default")
            self._is_up = True
        except HithertoError as error:
            if self._is_up is not False:
                _logger.warning("Not ready: %s", error)
            self._is_up = False
        self._looked_at = time.monotonic()


class Tallies:
    """What this process's extractions and dreams have done since it started."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()

    def add(self, events: Iterable[Event]) -> None:
        with self._lock:
            for event in events:
                if isinstance(event, ClaimsExtracted | ExtractionFailed | DreamRecorded):
                    self._counts[event.type] += 1
                    self._counts.update(dict(event.usage or ()))

    def read(self) -> Counter[str]:
        """By the type of event, and by the kind of token."""
        with self._lock:
            return self._counts.copy()

"""The projector as a process: it keeps its share of the namespaces in step with the log."""

import hashlib
import logging
import math
import time
from contextlib import closing
from threading import Event

from ...events.log import RESERVED, Follower
from ...runtime.errors import Damaged, HithertoError, Unavailable
from ..core.home import Home

_IDLE_S = 0.2
_OUTAGE_PAUSE_S = 1
_RETRY_STOPPED_S = 30
_SWEEP_EVERY_S = 300
"""How often quiet namespaces are looked at too, in case the graph was emptied or restored."""
_COMMITS_PER_TURN = 2_000

_logger = logging.getLogger("hitherto")


def keep_projecting(home: Home, graph_identity: str, until: Event) -> None:
    # Only projectors that write to the same graph may split the work.
    team = hashlib.sha256(graph_identity.encode(errors="replace")).hexdigest()[:12]
    with closing(home.log.follow(team)) as follower:
        _ProjectorLoop(home, follower, until).keep_up()


def project_once(home: Home) -> None:
    """Catches up every namespace that can be, then raises if one could not."""
    causes: list[str] = []
    for namespace, position in home.log.heads().items():
        if namespace != RESERVED:
            try:
                home.projector.catch_up(namespace, position)
            except Damaged as error:
                causes.append(str(error))
    if causes:
        raise Damaged(" ".join(causes))


class _ProjectorLoop:
    def __init__(self, home: Home, follower: Follower, until: Event) -> None:
        self._home = home
        self._follower = follower
        self._until = until
        self._due: dict[str, int] = {}
        self._stopped: dict[str, tuple[str, float]] = {}
        """Why, and when to try again: a rebuild or a restore may have mended it."""
        self._swept_at = time.monotonic()
        self._edition = 1

    def keep_up(self) -> None:
        waiting_on: type[HithertoError] | None = None
        while not self._until.is_set():
            try:
                is_busy = self._round()
            except HithertoError as error:
                if type(error) is not waiting_on:
                    _logger.warning("The projector is waiting, and will keep trying: %s", error)
                waiting_on = type(error)
                self._until.wait(_OUTAGE_PAUSE_S)
                continue
            if waiting_on:
                _logger.warning("The projector is running again.")
                waiting_on = None
                self._swept_at = -math.inf  # What came back may be an empty graph.
            if not is_busy:
                self._until.wait(_IDLE_S)

    def _round(self) -> bool:
        """Gives a turn to each namespace that is behind. True if one needs another."""
        graph = self._home.graph
        if graph.edition != self._edition:
            self._edition, self._swept_at = graph.edition, -math.inf  # It is empty again.
        is_sweep = time.monotonic() > self._swept_at + _SWEEP_EVERY_S
        self._due |= self._follower.grown(everything=is_sweep)
        self._due.pop(RESERVED, None)
        if is_sweep:
            self._swept_at = time.monotonic()
        for namespace in list(self._due):
            if self._until.is_set():
                break
            if time.monotonic() >= self._stopped.get(namespace, ("", 0))[1]:
                self._turn(namespace)
        return not self._due.keys() <= self._stopped.keys()

    def _turn(self, namespace: str) -> None:
        # It goes to the back, so that an outage met on its account does not starve the rest.
        head = self._due[namespace] = self._due.pop(namespace)
        try:
            goal = self._home.graph.checkpoint(namespace).position + _COMMITS_PER_TURN
            reached = self._home.projector.catch_up(namespace, min(head, goal)).position
        except Unavailable:
            raise
        except Exception as error:
            cause = str(error)
            if self._stopped.get(namespace, (None, 0))[0] != cause:
                trace = None if isinstance(error, HithertoError) else error
                _logger.error("Projecting %s has stopped. %s", namespace, error, exc_info=trace)
            self._stopped[namespace] = (cause, time.monotonic() + _RETRY_STOPPED_S)
            return
        if self._stopped.pop(namespace, None):
            _logger.warning("Projecting %s goes on.", namespace)
        if reached >= head:
            del self._due[namespace]

"""The extractions that this process has in hand: now, in the background, or after a crash."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ...graph.rows import StatusRow
from ...runtime.errors import Unavailable
from ..core.namespace import Namespace
from .attempts import EpisodeReader
from .underway import Underway

_RESUME_EVERY_S = 30


class Indexed(NamedTuple):
    """All is searchable up to the position."""

    position: int
    notices: list[str]


def unfinished(namespace: Namespace, statuses: Collection[str]) -> list[str]:
    rows = namespace.read(lambda now: now.having(StatusRow, "status", statuses))
    return [row.episode for row in rows]


class Extractions:
    def __init__(self, reader: EpisodeReader, other_backlog: Callable[[Namespace], None]) -> None:
        """`other_backlog` finishes whatever else a crash may have cut short."""
        self.reader = reader
        self.underway = Underway()
        self.other_backlog = other_backlog
        self._resumed_at: dict[str, float] = {}

    def extract(self, namespace: Namespace, ids: Sequence[str]) -> None:
        """Extracts those of the episodes that are pending or failed."""
        with self.underway.undertaking(namespace.name, ids):
            for made in self.reader.attempts(namespace, ids, ("pending", "failed")):
                if namespace.home.is_closed:  # The extractor too, so its failure means nothing.
                    raise Unavailable(
                        "Hitherto was closed meanwhile. The next start extracts the rest."
                    )
                self.reader.commit(namespace, made)

    def index(self, namespace: Namespace, after: int, upto: int | None = None) -> Indexed:
        """Makes what was committed after a position searchable, by default up to the head."""
        upto = namespace.catch_up() if upto is None else upto
        return Indexed(upto, self.reader.searcher.get().index(namespace.name, after, upto))

    def finish(self, namespace: Namespace, ids: Sequence[str], indexed_upto: int) -> Indexed:
        self.extract(namespace, ids)
        return self.index(namespace, indexed_upto)

    def follow(self, namespace: Namespace, ids: Sequence[str], saved_at: int) -> Indexed:
        """Finishes the episodes of one commit, and now and then looks for abandoned ones."""
        try:
            indexed = self.finish(namespace, ids, max(saved_at - 1, 0))
            # Asked now: in the background it could find this caller's next episode instead.
            if self._is_time_to_resume(namespace) and self.abandoned(namespace):
                self.resume(namespace)
        except Unavailable:
            self._resumed_at.pop(namespace.name, None)
            raise
        return indexed

    def follow_later(self, namespace: Namespace, ids: Sequence[str], saved_at: int) -> None:
        def finish() -> None:
            # A retry may have got to some of them first.
            self.finish(namespace, self.underway.untaken(namespace.name, ids), max(saved_at - 1, 0))

        namespace.later(finish)
        if self._is_time_to_resume(namespace):
            self.resume(namespace)

    def abandoned(self, namespace: Namespace) -> list[str]:
        """The pending episodes that this process is not working on."""
        return self.underway.untaken(namespace.name, unfinished(namespace, ("pending",)))

    def retry(self, namespace: Namespace) -> tuple[list[str], Indexed]:
        """Finishes the pending and failed episodes, or waits for who has them, and names them."""
        self.other_backlog(namespace)
        before = namespace.head().position
        ids = unfinished(namespace, ("pending", "failed"))
        self.extract(namespace, self.underway.untaken(namespace.name, ids))
        self.underway.wait_for(namespace.name, ids)
        return ids, self.index(namespace, before)

    def resume(self, namespace: Namespace) -> None:
        """Finishes, in the background, what a crash cut short."""

        def finish_abandoned() -> None:
            if namespace.is_frozen():
                return
            before = namespace.head().position
            if ids := self.abandoned(namespace):
                self.finish(namespace, ids, before)
            self.other_backlog(namespace)

        self._resumed_at[namespace.name] = time.monotonic()
        namespace.later(finish_abandoned)

    def _is_time_to_resume(self, namespace: Namespace) -> bool:
        now = time.monotonic()
        if is_due := now > self._resumed_at.get(namespace.name, -math.inf) + _RESUME_EVERY_S:
            self._resumed_at[namespace.name] = now
        return is_due

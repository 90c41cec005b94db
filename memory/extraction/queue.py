"""Who extracts which episode, and when: now, in the background, or after a pause or a crash."""

import math
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import NamedTuple

from ...graph.rows import StatusRow
from ...runtime.batches import batched
from ...runtime.errors import Unavailable
from ...runtime.leases import Leases
from ..core.home import Home
from ..core.namespace import Namespace
from .attempts import EpisodeReader
from .backlog import Reminders, in_order, unfinished
from .pauses import Paused

_PENDING, _UNFINISHED = ("pending",), ("pending", "failed")
_EPISODES_PER_LEASE = 10_000
_RESUME_EVERY_S = 30
_POLL_S = 0.1
_MAX_WAITING = 8
"""Each holds one of a server's few threads, which a stalled model must not use up."""

Chore = Callable[[Namespace], None]


class Indexed(NamedTuple):
    """All is searchable up to the position."""

    position: int
    notices: list[str]


class Steps(NamedTuple):
    """For a caller that has something to do after every so many episodes."""

    size: int = _EPISODES_PER_LEASE
    after_each: Callable[[], None] = lambda: None


_ONE_STEP = Steps()


class Extractions:
    def __init__(
        self,
        reader: EpisodeReader,
        leases: Leases,
        reminders: Reminders | None,
        other_backlog: Chore,
    ) -> None:
        """Only a model has `reminders`. `other_backlog` finishes whatever else a crash may have
        cut short."""
        self.reader = reader
        self.other_backlog = other_backlog
        self.sequels: list[Chore] = []
        """What must follow when episodes were extracted late."""
        self._leases = leases
        self._reminders = reminders
        self._waiting = threading.Semaphore(_MAX_WAITING)
        self._resumed_at: dict[str, float] = {}
        self._resuming: set[str] = set()

    def extract(
        self, namespace: Namespace, ids: Sequence[str], steps: Steps = _ONE_STEP
    ) -> list[str]:
        """Extracts those that are pending or failed, or waits for who has them. In a pause it
        returns at once, with a notice."""
        return self._extract(namespace, ids, self.reader, steps)

    def index(self, namespace: Namespace, after: int, upto: int | None = None) -> Indexed:
        """Makes what was committed after a position searchable, by default up to the head."""
        upto = namespace.catch_up() if upto is None else upto
        return Indexed(upto, self.reader.searcher.get().index(namespace.name, after, upto))

    def finish(self, namespace: Namespace, ids: Sequence[str], indexed_upto: int) -> Indexed:
        paused = self.extract(namespace, ids)
        position, notices = self.index(namespace, indexed_upto)
        return Indexed(position, paused + notices)

    def follow(self, namespace: Namespace, ids: Sequence[str], saved_at: int) -> Indexed:
        """Finishes the episodes of one commit, and now and then looks for abandoned ones."""
        try:
            indexed = self.finish(namespace, ids, max(saved_at - 1, 0))
            if self._is_time_to_resume(namespace) and not self.reader.pause():
                # Asked now: in the background it could find this caller's next episode instead.
                if self.abandoned(namespace):
                    self.resume(namespace)
                self._resume_others(namespace)
        except Unavailable:
            self._resumed_at.pop(namespace.name, None)
            raise
        return indexed

    def follow_later(self, namespace: Namespace, ids: Sequence[str], saved_at: int) -> None:
        def finish() -> None:
            with suppress(Paused):
                self._extract_free(namespace, ids, _UNFINISHED, self.reader)
            self.index(namespace, max(saved_at - 1, 0))

        with suppress(Unavailable):  # The episodes are saved, and `finish` will report it.
            self._remind(namespace, ids)
        namespace.later(finish)
        if self._is_time_to_resume(namespace):
            self.resume(namespace)
            self._resume_others(namespace)

    def abandoned(self, namespace: Namespace) -> list[str]:
        """The pending episodes of the conversations that nobody is working on, in order."""
        if not (ids := unfinished(namespace, _PENDING)):
            return []
        if self._reminders is None:
            # Rules must not take what only waits for a model.
            held = set(ids) if self.reader.pauses.latest() else self._held(namespace, ids)
            return [each for each in ids if each not in held]
        if len(held := self._held(namespace, ids)) == len(ids):
            return []
        places = in_order(namespace, ids)
        busy = {place.conversation for place in places if place.episode in held}
        return [place.episode for place in places if place.conversation not in busy]

    def retry(self, namespace: Namespace) -> tuple[list[str], Indexed]:
        """Finishes the pending and failed episodes, or waits for who has them, and names them."""
        self.reader.pauses.cut_short()
        self.other_backlog(namespace)
        before = namespace.head().position
        ids = [place.episode for place in in_order(namespace, unfinished(namespace, _UNFINISHED))]
        paused = self._extract(namespace, ids, self.reader.for_backlog(), _ONE_STEP)
        self._run_sequels(namespace)
        self._resume_others(namespace)
        position, notices = self.index(namespace, before)
        return ids, Indexed(position, paused + notices)

    def resume(self, namespace: Namespace) -> None:
        """Finishes, in the background, what a pause or a crash cut short."""

        def finish() -> None:
            if not namespace.is_frozen():
                self._finish_abandoned(namespace)
                self.other_backlog(namespace)

        self._resumed_at[namespace.name] = time.monotonic()
        namespace.later(finish)

    def resume_reminded(self, home: Home, but: str | None = None) -> None:
        """Finishes, in the background, every namespace whose episodes wait for the model."""

        def finish(namespace: Namespace) -> None:
            self._resuming.discard(namespace.name)
            self._finish_abandoned(namespace)

        names = self._reminders.namespaces() if self._reminders and not self.reader.pause() else []
        for name in names:
            if name != but and name not in self._resuming:
                self._resuming.add(name)
                home.background.submit(name, partial(finish, Namespace(home, name)))

    def _resume_others(self, namespace: Namespace) -> None:
        """So that a home which only short commands use is caught up too. The caller's API key has
        nothing to do with their commits, hence the empty context."""
        Context().run(self.resume_reminded, namespace.home, but=namespace.name)

    def _finish_abandoned(self, namespace: Namespace) -> None:
        before, is_frozen = namespace.head().position, namespace.is_frozen()
        if not is_frozen and (ids := self.abandoned(namespace)):
            with suppress(Paused):
                self._extract_free(namespace, ids, _PENDING, self.reader.for_backlog())
            self.index(namespace, before)
        self._run_sequels(namespace)
        if self._reminders and (is_frozen or not unfinished(namespace, _PENDING)):
            self._reminders.remove(namespace.name)
            # A write may have come between the two.
            self._remind(namespace, () if is_frozen else unfinished(namespace, _PENDING))

    def _extract(
        self, namespace: Namespace, ids: Sequence[str], reader: EpisodeReader, steps: Steps
    ) -> list[str]:
        try:
            theirs = self._extract_free(namespace, ids, _UNFINISHED, reader, steps)
            while theirs and self._wait_for(namespace, theirs):
                # Their holder may have died. What failed under it is not paid for again.
                theirs = self._extract_free(namespace, theirs, _PENDING, reader)
        except Paused as pause:
            return [str(pause)]
        return []

    def _extract_free(
        self,
        namespace: Namespace,
        ids: Sequence[str],
        statuses: Collection[str],
        reader: EpisodeReader,
        steps: Steps = _ONE_STEP,
    ) -> list[str]:
        """Returns those that others hold. The states are read under the lease, so after the last
        holder's commits."""
        self._remind(namespace, ids)
        theirs: list[str] = []
        for leased in batched(ids, _EPISODES_PER_LEASE):
            with self._leases.take(namespace.name, leased) as mine:
                theirs += [each for each in leased if each not in mine]
                for some in batched(leased, steps.size):
                    reader.extract(namespace, [each for each in some if each in mine], statuses)
                    steps.after_each()
        return theirs

    def _wait_for(self, namespace: Namespace, ids: Sequence[str]) -> bool:
        """Until none that is unfinished is held. Returns whether some may be free for taking: not
        if too many wait already, or the home is closing."""
        if not self._waiting.acquire(blocking=False):
            return False
        try:
            while not namespace.home.background.is_stopping:
                if not (held := self._held(namespace, ids)):
                    return True
                rows = namespace.read(lambda now, of=held: now.having(StatusRow, "episode", of))
                if not any(row.status in _UNFINISHED for row in rows):
                    return len(held) < len(set(ids))
                time.sleep(_POLL_S)
            return False
        finally:
            self._waiting.release()

    def _held(self, namespace: Namespace, ids: Collection[str]) -> set[str]:
        return self._leases.held(namespace.name, ids)

    def _remind(self, namespace: Namespace, ids: Sequence[str]) -> None:
        if ids and self._reminders:
            self._reminders.add(namespace.name)

    def _run_sequels(self, namespace: Namespace) -> None:
        for sequel in self.sequels:
            sequel(namespace)

    def _is_time_to_resume(self, namespace: Namespace) -> bool:
        """Writes must look too: rules, uploads and another home on the log leave no reminder."""
        now = time.monotonic()
        if is_due := now > self._resumed_at.get(namespace.name, -math.inf) + _RESUME_EVERY_S:
            self._resumed_at[namespace.name] = now
        return is_due

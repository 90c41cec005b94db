"""The handle that features work through: read a namespace, commit to it, and tell the time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from typing import TypeVar

from ...events.commits import Head
from ...events.erasure import FROZEN, Erased, ErasedSoFar, Tombstone
from ...events.journal import OpenedCommit
from ...events.types import Event
from ...graph.snapshot import Snapshot
from ...runtime.errors import Unavailable
from .home import Home
from .moments import KnownAt, Time, Viewpoint, viewpoint

T = TypeVar("T")
Check = Callable[[Head], None]
"""Raises if a write must not follow the given head."""

_ATTEMPTS = 50


class Overtaken(Unavailable):
    """Other writers outdated each plan."""


@dataclass(frozen=True)
class Namespace:
    home: Home
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> tzinfo:
        return self.home.zone

    def now(self) -> int:
        return self.home.now()

    def viewpoint(self, as_of: Time | None = None, known_at: KnownAt | None = None) -> Viewpoint:
        return viewpoint(self.home.log, self.name, as_of, known_at, self.zone, self.now())

    def read(self, look: Callable[[Snapshot], T]) -> T:
        """What `look` finds at the head of the log."""
        return self.read_at(self.head().position, look)

    def read_at(self, position: int, look: Callable[[Snapshot], T]) -> T:
        return self.home.projector.read(self.name, position, look)

    def catch_up(self) -> int:
        """Brings the graph to the log's head, and returns that position."""
        position = self.head().position
        self.home.projector.catch_up(self.name, position)
        return position

    def later(self, work: Callable[[], object]) -> None:
        self.home.background.submit(self.name, work)

    def head(self) -> Head:
        return self.home.log.head(self.name)

    def head_at(self, position: int) -> Head | None:
        return self.home.log.head_at(self.name, position)

    def entries(self, after: int, upto: int) -> Iterator[OpenedCommit]:
        return self.home.journal.read(self.name, after, upto)

    def entry(self, position: int) -> OpenedCommit:
        return next(self.entries(position - 1, position))

    def find(self, event_ids: Sequence[str]) -> dict[str, Event | Tombstone]:
        return self.home.journal.find(self.name, event_ids)

    def positions(self, event_ids: Collection[str]) -> dict[str, int]:
        return self.home.log.positions(self.name, list(event_ids))

    def api_keys(self, positions: Collection[int]) -> dict[int, str | None]:
        """The name of the key that made each of the commits."""
        return self.home.journal.api_keys(self.name, positions)

    def erasures(self) -> ErasedSoFar:
        return self.home.journal.erasures(self.name)

    def is_frozen(self) -> bool:
        """Whether it is a read-only copy of another."""
        return bool(self.positions([FROZEN]))

    def append(self, events: Sequence[Event], check: Check = lambda head: None) -> Head:
        """For events that hold whatever else is in memory. All others go through `commit`."""
        head = self.home.journal.append(self.name, events, check)
        for listener in self.home.listeners:
            listener(events)
        self.home.background.after_commit()
        return head

    def commit(
        self,
        decide: Callable[[Snapshot], tuple[Sequence[Event], T]],
        outdates: Callable[[object], bool],
        check: Check = lambda head: None,
        *,
        dry_run: bool = False,
        attempts: int = _ATTEMPTS,
    ) -> tuple[int, T]:
        """Commits the events that `decide` makes of the graph, as `commit_to_log` does. Returns a
        position that the graph has reached, and what the last decision gave."""
        if dry_run:
            return self.read(lambda now: (now.position, decide(now)[1]))
        plan = partial(self.read_at, look=decide)
        position, outcome = self.commit_to_log(plan, outdates, check, attempts)
        self.home.projector.catch_up(self.name, position)
        return position, outcome

    def commit_to_log(
        self,
        plan: Callable[[int], tuple[Sequence[Event], T]],
        outdates: Callable[[object], bool],
        check: Check = lambda head: None,
        attempts: int = _ATTEMPTS,
    ) -> tuple[int, T]:
        """Plans at the head's position, and again if an erasure, or an event that `outdates` the
        plan, has landed meanwhile. It needs no graph."""
        busy = f"Other writers kept namespace {self} busy. Nothing was written."

        def still_holds(planned_at: int, head: Head) -> None:
            check(head)
            if head.position > planned_at and any(
                isinstance(event, Erased) or outdates(event)
                for entry in self.entries(planned_at, head.position)
                for event in entry.events
            ):
                raise Overtaken(busy)

        # A plan that is made only once is a slow one, and must not keep the others waiting.
        with self.home.planners[self.name] if attempts > 1 else nullcontext():
            for _ in range(attempts):
                planned_at = self.head().position
                events, outcome = plan(planned_at)
                if not events:
                    check(Head(planned_at))
                    return planned_at, outcome
                try:
                    return self.append(events, partial(still_holds, planned_at)).position, outcome
                except Overtaken:
                    continue
        raise Overtaken(busy)

"""The one way to commit a write that was planned on what memory holds."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

from ...events.commits import Head
from ...events.edits import EditMade
from ...events.erasure import Erased
from ...events.types import EpisodeRetracted, Event
from ...graph.snapshot import Snapshot
from ...runtime.errors import Unavailable
from ..engine import Engine

T = TypeVar("T")

_ATTEMPTS = 50


class Overtaken(Unavailable):
    """Other writers outdated each plan."""


def bears_on_edits(event: object) -> bool:
    """New claims do not: an edit does the same whether they land before it or after."""
    return isinstance(event, EditMade | EpisodeRetracted)


def commit_planned(
    engine: Engine,
    namespace: str,
    decide: Callable[[Snapshot], tuple[Sequence[Event], T]],
    outdates: Callable[[object], bool],
    check: Callable[[Head], object] = lambda head: None,
    *,
    dry_run: bool = False,
    attempts: int = _ATTEMPTS,
) -> tuple[int, T]:
    """Commits the events that `decide` makes of the graph, as `append_planned` does. Returns a
    position that the graph has reached, and what the last plan gave."""
    if dry_run:
        return engine.read_head(namespace, lambda now: (now.position, decide(now)[1]))
    plan = partial(engine.projector.read, namespace, look=decide)
    position, outcome = append_planned(engine, namespace, plan, outdates, check, attempts)
    engine.projector.catch_up(namespace, position)
    return position, outcome


def append_planned(
    engine: Engine,
    namespace: str,
    plan: Callable[[int], tuple[Sequence[Event], T]],
    outdates: Callable[[object], bool],
    check: Callable[[Head], object] = lambda head: None,
    attempts: int = _ATTEMPTS,
) -> tuple[int, T]:
    """Plans at the head's position, and again if an erasure, or an event that `outdates` the plan,
    has landed meanwhile. `check` raises if the write must not follow the given head."""
    journal = engine.journal
    busy = f"Other writers kept namespace {namespace} busy. Nothing was written."
    # A plan that is made only once is a slow one, and must not keep the others waiting.
    with engine.planning[namespace] if attempts > 1 else nullcontext():
        for _ in range(attempts):
            planned_at = journal.log.head(namespace).position
            events, outcome = plan(planned_at)
            if not events:
                check(Head(planned_at))
                return planned_at, outcome

            def still_holds(head: Head, planned_at: int = planned_at) -> None:
                check(head)
                if head.position > planned_at and any(
                    isinstance(event, Erased) or outdates(event)
                    for entry in journal.read(namespace, planned_at, head.position)
                    for event in entry.events
                ):
                    raise Overtaken(busy)

            try:
                return journal.append(namespace, events, still_holds).position, outcome
            except Overtaken:
                continue
    raise Overtaken(busy)

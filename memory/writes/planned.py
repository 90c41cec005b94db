"""Commits that were planned on the graph, and hold only while what they rest on stands."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...events.commits import Head
from ...events.erasure import Erased
from ...events.errors import Unavailable
from ...events.types import Event
from ...graph.snapshot import Snapshot
from ..engine import Engine

T = TypeVar("T")

_ATTEMPTS = 50


class _Overtaken(Exception):
    pass


def commit_planned(
    engine: Engine,
    namespace: str,
    plan: Callable[[Snapshot], tuple[Sequence[Event], T]],
    outdates: Callable[[object], bool],
    check: Callable[[Head], object] = lambda head: None,
) -> tuple[int, T]:
    """Plans again if an erasure, or an event that `outdates` the plan, has landed meanwhile.
    Returns the position, which the graph may not have reached yet, and what the last plan gave."""
    journal = engine.journal
    with engine.planning[namespace]:
        for _ in range(_ATTEMPTS):
            planned_at = journal.log.head(namespace).position
            events, outcome = engine.projector.read(namespace, planned_at, plan)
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
                    raise _Overtaken

            try:
                return journal.append(namespace, events, still_holds).position, outcome
            except _Overtaken:
                continue
    raise Unavailable(f"Other writers kept namespace {namespace} busy. Nothing was written.")

"""Erasure in the log: the event that orders it, and what stands in for an event afterwards."""

from dataclasses import dataclass
from typing import Literal

from pydantic import AwareDatetime

from .claims import Frozen, Versioned

Scope = Literal["episodes", "document", "entity", "namespace"]

FROZEN = "frozen"
"""The id of the event after which a namespace takes no more, except erasures."""

VOID = b""
"""The key, in a copy of a log, of an event that was erased before the copy was made."""


class Mark(Frozen):
    """A pin, a forget or a closing, to be put back once its episode has been extracted again."""

    kind: Literal["pin", "forget", "close"]
    episode: str
    span: tuple[int, int] | None = None
    doubted_by: tuple[str, ...] | None = None
    at: AwareDatetime | None = None


class Erased(Versioned):
    """It holds only ids that envelopes show anyway, and so never needs erasing itself."""

    type: Literal["erased"] = "erased"
    number: int
    """From 1, without gaps, so that one lookup tells whether there is a new one."""
    scope: Scope
    events: tuple[str, ...] = ()
    """Empty for a namespace: then it takes all that came before it."""
    marks: tuple[Mark, ...] = ()


class Tombstone(Frozen):
    """How an erased event reads. It is never stored."""

    type: Literal["tombstone"] = "tombstone"
    id: str


def erasure_event_id(number: int) -> str:
    return f"erasure:{number}"


@dataclass(frozen=True, slots=True)
class ErasedSoFar:
    """What a namespace's erasures add up to."""

    count: int = 0
    position: int = 0
    """Of the last."""
    events: frozenset[str] = frozenset()
    everything_before: int = 0

    def and_then(self, erased: Erased, position: int) -> "ErasedSoFar":
        if erased.scope == "namespace":
            return ErasedSoFar(erased.number, position, frozenset(), position)
        events = self.events.union(erased.events)
        return ErasedSoFar(erased.number, position, events, self.everything_before)

    def cover(self, event: str, position: int) -> bool:
        if position >= self.everything_before:
            return event in self.events
        return event != FROZEN and not event.startswith("erasure:")

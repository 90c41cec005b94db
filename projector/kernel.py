"""The timeline kernel: the claims that bear on one lane in, its facts out. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..events.claims import Precision
from ..graph.rows import ClaimRow
from .rules import (
    closes,
    ends_plans,
    in_order,
    is_first_hand,
    is_scheduled,
    lane_of,
    overrides,
    prevents,
    repeats,
    when_said,
)


class Boundary(NamedTuple):
    time: int
    precision: Precision | None
    cause: ClaimRow | None
    """None where a stated end runs out."""


@dataclass(slots=True)
class Window:
    """A fact: one value over one stretch of time."""

    id: str
    claim: ClaimRow
    sources: dict[str, ClaimRow]
    start: Boundary
    end: Boundary | None = None


def timeline(lane: str, claims: Iterable[ClaimRow], first_hand: bool) -> list[Window]:
    """The facts that users stated, or else those that assistants and tools did.

    Users' facts come from users' claims alone, so an assistant or a tool never closes one.
    """
    heard = [claim for claim in claims if is_first_hand(claim) or not first_hand]
    if not heard or (not first_hand and all(map(is_first_hand, heard))):
        return []
    if len(heard) == 1 and (only := heard[0]).end is None:  # Most lanes are so.
        is_fact = lane_of(only) == lane
        return [Window(only.id, only, {only.id: only}, _start(only))] if is_fact else []
    heard.sort(key=in_order)
    prevented = _prevented(heard)
    windows = _Sweep(lane).run(claim for claim in heard if claim.id not in prevented)
    windows += [window for window in prevented.values() if lane_of(window.claim) == lane]
    return [window for window in windows if is_first_hand(window.claim) == first_hand]


def _prevented(ordered: Sequence[ClaimRow]) -> dict[str, Window]:
    """The scheduled values that never start. Each keeps an empty window where it was called off."""
    ends = list(filter(ends_plans, ordered))
    return {
        claim.id: Window(claim.id, claim, {claim.id: claim}, _start(end), _start(end))
        for claim in filter(is_scheduled, ordered if ends else ())
        if (end := next((each for each in ends if prevents(each, claim)), None))
    }


@dataclass(slots=True, eq=False)
class _Standing:
    """A value that nothing has closed, though something may be interrupting it."""

    latest: ClaimRow
    claims: list[ClaimRow]


class _Sweep:
    def __init__(self, lane: str) -> None:
        self._lane = lane
        self._standing: list[_Standing] = []
        self._holder: _Standing | None = None
        self._backdated: list[ClaimRow] = []
        self._open: Window | None = None
        self._closed: list[Window] = []
        self._windows_of = Counter[str]()
        self._beaten: list[tuple[ClaimRow, ClaimRow]] = []

    def run(self, ordered: Iterable[ClaimRow]) -> list[Window]:
        for claim in ordered:
            self._expire(claim.start)
            self._meet(claim)
        self._expire(None)
        self._close(None)
        never_held = [
            Window(claim.id, claim, {claim.id: claim}, _start(claim), _start(claim, winner))
            for claim, winner in self._beaten
            if not self._windows_of[claim.id]
        ]
        return self._closed + never_held

    def _expire(self, upto: int | None) -> None:
        while ends := [
            Boundary(claim.end, claim.end_precision, None)
            for claim in (standing.latest for standing in self._standing)
            if claim.end is not None and (upto is None or claim.end <= upto)
        ]:
            end = min(ends, key=lambda boundary: boundary.time)
            self._standing = [s for s in self._standing if s.latest.end != end.time]
            self._settle(end)

    def _meet(self, claim: ClaimRow) -> None:
        self._backdated = [other for other in self._backdated if other.said >= claim.start]
        overruling = [c for c in self._backdated if overrides(c, claim) and closes(c, claim)]
        closed = [
            standing
            for standing in self._standing
            if closes(claim, standing.latest) and not overrides(standing.latest, claim)
        ]
        self._standing = [standing for standing in self._standing if standing not in closed]
        states_a_fact = lane_of(claim) == self._lane
        if not (states_a_fact and overruling):
            self._note_backdating(claim, supplants=states_a_fact and claim.end is None)
        if states_a_fact and not overruling:
            repeated = next((s.claims for s in closed if repeats(s.latest, claim)), None) or []
            repeated.append(claim)
            self._standing.append(_Standing(claim, repeated))
        self._settle(_start(claim))
        if not states_a_fact:
            return
        if self._open is not None and repeats(self._open.claim, claim):
            self._open.sources[claim.id] = claim
        elif overruling:
            self._beaten.append((claim, overruling[-1]))
        else:
            winners = [s.latest for s in self._standing if overrides(s.latest, claim)]
            self._beaten.append((claim, winners[-1]))

    def _note_backdating(self, claim: ClaimRow, supplants: bool) -> None:
        if supplants:
            # It overrides whatever the earlier-said ones would, so the list stays short.
            self._backdated = [c for c in self._backdated if when_said(c) > when_said(claim)]
        if claim.start < claim.said:
            self._backdated.append(claim)

    def _settle(self, boundary: Boundary) -> None:
        """Moves the open window to the value that holds from `boundary` on."""
        before, holder = self._holder, self._last_word()
        self._holder = holder
        if self._open is not None and not (holder and repeats(self._open.claim, holder.latest)):
            self._close(boundary)
        if holder is None:
            return
        if self._open is None:
            first = holder.claims[0]
            resumed = self._windows_of[first.id]
            identity = f"{first.id}.{resumed}" if resumed else first.id
            self._open = Window(identity, first, {}, boundary)
        elif before is not None and before.claims is holder.claims:
            return
        self._open.sources.update((claim.id, claim) for claim in holder.claims)

    def _last_word(self) -> _Standing | None:
        for standing in reversed(self._standing):
            if not any(overrides(other.latest, standing.latest) for other in self._standing):
                return standing
        return None

    def _close(self, boundary: Boundary | None) -> None:
        window, self._open = self._open, None
        if window is None:
            return
        window.end = boundary
        is_empty = boundary is not None and boundary.time == window.start.time
        # A value that resumes for no time at all has not resumed.
        if not (is_empty and all(self._windows_of[claim] for claim in window.sources)):
            self._closed.append(window)
            self._windows_of.update(window.sources.keys())


def _start(claim: ClaimRow, cause: ClaimRow | None = None) -> Boundary:
    return Boundary(claim.start, claim.start_precision, cause or claim)

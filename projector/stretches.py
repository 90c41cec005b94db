"""Finds the stretches of timelines that changed claims can affect, so that a write stays cheap."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..graph.rows import ClaimRow, FactRow
from ..graph.snapshot import Snapshot
from ..graph.store import Condition
from ..runtime.batches import grouped
from .rules import (
    FIRST_HAND,
    ORDER,
    ends_all,
    ends_plans,
    in_order,
    is_ahead,
    is_first_hand,
    is_scheduled,
    is_set,
    lane_of,
    prevents,
    when_said,
)
from .slots import end_all_lane, undated_lane

SHORT_LANE = 16
"""A lane of up to this many claims is rerun whole."""


class LaneStretch(NamedTuple):
    lane: str
    claims: list[ClaimRow]
    """The kernel's input."""
    stale: list[FactRow]
    """What its output replaces."""
    tiers: tuple[bool, ...] = (True, False)
    """Whose facts: first-hand ones, the others, or both."""
    stop: ClaimRow | None = None
    """The last claim, if it only closes the stretch: its own fact is not affected."""


def affected(
    before: Snapshot, added: Sequence[ClaimRow], removed: Sequence[ClaimRow]
) -> Iterator[LaneStretch]:
    yield from _set_lanes(before, added, removed)
    yield from _value_lanes(before, added, removed)


def whole_lanes(claims: Sequence[ClaimRow]) -> dict[str, list[ClaimRow]]:
    """The kernel's input for every lane, given every claim of their slots."""
    by_lane: dict[str, list[ClaimRow]] = defaultdict(list)
    slots: dict[str, str] = {}
    for claim in claims:
        by_lane[claim.value_lane].append(claim)
        if claim.set_lane:
            by_lane[claim.set_lane].append(claim)
        if lane := lane_of(claim):
            slots[lane] = claim.slot
    ends = grouped(filter(ends_plans, claims), lambda claim: claim.own_lane)
    return {
        lane: by_lane[lane] if lane == slot else _with_ends(lane, slot, by_lane, ends)
        for lane, slot in slots.items()
    }


def _with_ends(
    lane: str, slot: str, by_lane: Mapping[str, list[ClaimRow]], ends: Mapping[str, list[ClaimRow]]
) -> list[ClaimRow]:
    """A value lane's claims, and the ends that reach it from other lanes."""
    plans = {undated_lane(claim): claim.value for claim in by_lane[lane] if _is_plan(claim)}
    # Merged facts have several values, and to end one of them is to end each.
    reaching = [
        end._replace(value=value)
        for undated in plans
        for end in ends[undated]
        for value in plans.values()
        if end.value_lane != lane
    ]
    return by_lane[lane] + by_lane[end_all_lane(slot)] + reaching


def _is_plan(claim: ClaimRow) -> bool:
    return is_ahead(claim, claim.said)


def _value_lanes(
    before: Snapshot, added: Sequence[ClaimRow], removed: Sequence[ClaimRow]
) -> Iterator[LaneStretch]:
    changed = [*added, *removed]
    swept = before.having(ClaimRow, "slot", {claim.slot for claim in changed if ends_all(claim)})
    lanes = {claim.value_lane for claim in (*changed, *swept, *_plans_ended_by(before, changed))}
    stale = grouped(before.having(FactRow, "lane", lanes), lambda fact: fact.lane)
    # A lane that has no facts and gains none is skipped: a `set` value's claims can be many.
    slots = {lane: facts[0].slot for lane, facts in stale.items()}
    slots |= {claim.value_lane: claim.slot for claim in added if lane_of(claim) == claim.value_lane}
    stored = before.having(ClaimRow, "value_lane", {*slots, *map(end_all_lane, slots.values())})
    claims = grouped(_updated(stored, added, removed), lambda claim: claim.value_lane)
    undated = {undated_lane(claim) for lane in slots for claim in claims[lane] if _is_plan(claim)}
    others = _updated(before.having(ClaimRow, "own_lane", undated), added, removed)
    ends = grouped(filter(ends_plans, others), lambda claim: claim.own_lane)
    for lane, slot in sorted(slots.items()):
        yield LaneStretch(lane, _with_ends(lane, slot, claims, ends), stale[lane])


def _plans_ended_by(before: Snapshot, changed: Sequence[ClaimRow]) -> list[ClaimRow]:
    ends = grouped(filter(ends_plans, changed), lambda claim: claim.own_lane)
    if not (every := [end for group in ends.values() for end in group]):
        return []
    slots, since = {end.slot for end in every}, min(end.start for end in every)
    ahead = before.select(ClaimRow, ("slot", "in", slots), ("happened_to", ">", since))
    return [claim for claim in ahead if _is_plan(claim) and undated_lane(claim) in ends]


def _set_lanes(
    before: Snapshot, added: Sequence[ClaimRow], removed: Sequence[ClaimRow]
) -> Iterator[LaneStretch]:
    new, gone = (grouped(claims, lambda claim: claim.set_lane) for claims in (added, removed))
    lanes = sorted(lane for lane in {*new, *gone} if lane)
    stored, long = _fetch_short(before, lanes)
    short = [lane for lane in lanes if lane not in long]
    claims = grouped(stored, lambda claim: claim.set_lane)
    stale = grouped(before.having(FactRow, "lane", short), lambda fact: fact.lane)
    for lane in short:
        yield LaneStretch(lane, _updated(claims[lane], new[lane], gone[lane]), stale[lane])
    for lane in sorted(long):
        for first_hand in (True, False):
            heard = [c for c in (*new[lane], *gone[lane]) if is_first_hand(c) or not first_hand]
            if heard:
                yield _between_cuts(before, lane, first_hand, heard, gone[lane])


def _fetch_short(before: Snapshot, lanes: Sequence[str]) -> tuple[list[ClaimRow], set[str]]:
    """The claims of the short lanes, in few queries, and the names of the long ones."""
    if not lanes:
        return [], set()
    most = SHORT_LANE * len(lanes)
    claims = before.select(ClaimRow, ("set_lane", "in", lanes), limit=most + 1)
    if len(claims) <= most:
        return claims, set()
    if len(lanes) == 1:
        return [], set(lanes)
    middle = len(lanes) // 2
    first, second = _fetch_short(before, lanes[:middle]), _fetch_short(before, lanes[middle:])
    return first[0] + second[0], first[1] | second[1]


def _between_cuts(
    before: Snapshot,
    lane: str,
    first_hand: bool,
    changed: Sequence[ClaimRow],
    removed: Sequence[ClaimRow],
) -> LaneStretch:
    """Looks ever further to both sides of the changes until it finds a cut or the lane's end."""
    heard: list[Condition] = [("set_lane", "=", lane)]
    if first_hand:
        heard.append(("role", "in", FIRST_HAND))

    def fetch(
        *where: Condition,
        order: Sequence[str] = ORDER,
        descending: bool = False,
        limit: int | None = None,
    ) -> list[ClaimRow]:
        return before.select(
            ClaimRow, *heard, *where, order=order, descending=descending, limit=limit
        )

    # An end reaches past any cut to the scheduled values that it prevents.
    if ends := list(filter(ends_plans, changed)):
        times = [end.said for end in ends]
        waiting = fetch(("start", ">", min(times)), ("said", "<=", max(times)))
        changed = [*changed, *(c for c in waiting if any(prevents(end, c) for end in ends))]
    first, last = min(changed, key=in_order), max(changed, key=in_order)
    among = fetch(("start", ">", first.start), ("start", "<=", last.start))
    reach = 4
    while True:
        earlier = fetch(("start", "<=", first.start), descending=True, limit=reach)
        later = fetch(("start", ">", last.start), limit=reach)
        near = sorted({*earlier, *among, *later, *changed}, key=in_order)
        latest_word = fetch(
            ("start", "<", near[0].start), order=("said", "arrival"), descending=True, limit=1
        )
        cuts = _cuts(near, latest_word, changed)
        begin = next((cut for cut in reversed(cuts) if in_order(cut) < in_order(first)), None)
        stop = next((cut for cut in cuts if in_order(cut) > in_order(last)), None)
        if (begin or len(earlier) < reach) and (stop or len(later) < reach):
            break
        reach *= 4
    inside = near[near.index(begin) if begin else 0 : near.index(stop) if stop else None]
    where: list[Condition] = [("lane", "=", lane), ("valid_from", ">=", inside[0].start)]
    if stop:
        where.append(("valid_from", "<=", stop.start))
    ids = {claim.id for claim in inside if is_first_hand(claim) == first_hand}
    found = before.select(FactRow, *where) if ids else []
    if begin and (scheduled := list(filter(is_scheduled, inside))):
        since = min(claim.said for claim in scheduled)
        earlier = fetch(("said", ">=", since), ("start", "<=", begin.start), ("mode", "=", "end"))
        inside += [e for e in earlier if e not in inside and any(prevents(e, c) for c in scheduled)]
        found += before.having(FactRow, "id", {claim.id for claim in scheduled})
    stale = [fact for fact in dict.fromkeys(found) if fact.claim in ids and fact.lane == lane]
    claims = _updated([*inside, stop] if stop else inside, (), removed)
    return LaneStretch(lane, claims, stale, (first_hand,), stop)


def _cuts(
    near: Sequence[ClaimRow], preceding: Sequence[ClaimRow], changed: Collection[ClaimRow]
) -> list[ClaimRow]:
    """The claims at which the timeline starts afresh, whatever came before.

    A firm claim is an open-ended `set` that nothing can override or prevent, so it closes all
    before it. Right after a firm claim of another value, it is also sure to open a new fact.
    """
    firm: set[ClaimRow] = set()
    latest = max(map(when_said, preceding), default=None)
    for claim in near:
        is_last_word = latest is None or latest <= when_said(claim) or latest[0] < claim.start
        if is_last_word and is_set(claim) and claim.end is None and not is_scheduled(claim):
            firm.add(claim)
        latest = max(latest or when_said(claim), when_said(claim))
    firm.difference_update(changed)
    return [
        claim
        for previous, claim in pairwise(near)
        if previous in firm and claim in firm and previous.value_lane != claim.value_lane
    ]


def _updated(
    stored: Iterable[ClaimRow], added: Iterable[ClaimRow], removed: Iterable[ClaimRow]
) -> list[ClaimRow]:
    gone = set(removed)
    return [*(claim for claim in stored if claim not in gone), *added]

"""A value that is both `set` and `add`ed is one fact, although its claims lie in two lanes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..graph.draft import Draft
from ..graph.rows import FOREVER, ClaimRow, FactRow, RedirectRow
from .kernel import Window, timeline
from .rules import in_order, is_set
from .stretches import whole_lanes


def joined_values(claims: Sequence[ClaimRow]) -> dict[str, str]:
    """The slot of each such value, by its value lane."""
    added = {claim.value_lane for claim in claims if claim.mode == "join" and not claim.forgotten}
    return {c.value_lane: c.slot for c in claims if is_set(c) and c.value_lane in added}


def joined_slots(draft: Draft, added: Sequence[ClaimRow], removed: Sequence[ClaimRow]) -> set[str]:
    """Those of the changed claims' slots that had such a value, or have one now."""
    marks = draft.having(RedirectRow, "key", {mark(c.slot).key for c in (*added, *removed)})
    # A `set` value's claims can be many, so they are read only if it has been added too.
    beside = draft.before.having(FactRow, "lane", {c.value_lane for c in added if is_set(c)})
    lanes = {fact.lane for fact in beside} | {c.value_lane for c in added if c.mode == "join"}
    joined = joined_values(draft.having(ClaimRow, "value_lane", lanes))
    return {row.slot for row in marks} | set(joined.values())


def mark(slot: str) -> RedirectRow:
    """Stored while the slot has such a value, so that a write to it is quick to find that out."""
    return RedirectRow(f"joined:{slot}", slot, slot)


def windows(claims: Sequence[ClaimRow]) -> Iterator[tuple[str, Window]]:
    """Every fact of whole slots, with its lane."""
    lanes, joined = whole_lanes(claims), joined_values(claims)
    for first_hand in (True, False):
        held: dict[str, list[Window]] = defaultdict(list)
        for lane in (lane for lane in lanes if lane not in joined):
            for window in timeline(lane, lanes[lane], first_hand):
                if window.claim.value_lane in joined and _holds(window):
                    held[window.claim.value_lane].append(window)
                else:
                    yield lane, window
        for lane, slot in joined.items():
            found = timeline(lane, [*lanes[lane], *_replacements(held[lane])], first_hand)
            yield from ((lane, window) for window in found if not _holds(window))
            for window in _united([*held[lane], *filter(_holds, found)]):
                yield slot if any(map(is_set, window.sources.values())) else lane, window


def _holds(window: Window) -> bool:
    return window.claim.polarity == "positive" and window.start.time < _ends(window)


def _ends(window: Window) -> int:
    return window.end.time if window.end else FOREVER


def _replacements(held: Iterable[Window]) -> Iterator[ClaimRow]:
    """The `set` that replaces a value also ends what was added of it."""
    for window in held:
        if window.end and (cause := window.end.cause) and is_set(cause):
            yield cause._replace(
                mode="end",
                value=window.claim.value,
                value_lane=window.claim.value_lane,
                start=window.end.time,
                end=None,
                happened_to=None,
            )


def _united(held: Iterable[Window]) -> list[Window]:
    """Windows that overlap become the earliest of them."""
    united: list[Window] = []
    for window in sorted(held, key=lambda each: (each.start.time, in_order(each.claim))):
        if united and window.start.time < _ends(last := united[-1]):
            last.sources |= window.sources
            last.end = max(last, window, key=_ends).end
        else:
            united.append(window)
    return united

"""What changed between two points."""

from collections.abc import Iterable
from typing import NamedTuple

from ...events.times import from_micros
from ...graph.rows import FactRow
from ...graph.snapshot import Snapshot
from .results import Diff, FactChange
from .rows import holds, oldest_first, show_facts


class Side(NamedTuple):
    snapshot: Snapshot
    as_of: int
    facts: Iterable[FactRow]
    """At least those that differ on the other side."""


def compare(start: Side, end: Side, limit: int) -> Diff:
    old, new = {fact.id: fact for fact in start.facts}, {fact.id: fact for fact in end.facts}
    added = oldest_first(new[each] for each in new.keys() - old.keys())
    removed = oldest_first(old[each] for each in old.keys() - new.keys())
    changed = oldest_first(fact for each, fact in new.items() if _differ(old.get(each, fact), fact))
    earlier = show_facts(start.snapshot, [old[fact.id] for fact in changed[:limit]], start.as_of)
    later = show_facts(end.snapshot, changed[:limit], end.as_of)
    # A fact that stopped holding is shown as it now stands, with what closed it.
    same_knowledge = start.snapshot.position == end.snapshot.position
    removed_as_of = end.as_of if same_knowledge else start.as_of
    return Diff(
        from_position=start.snapshot.position,
        from_as_of=from_micros(start.as_of),
        position=end.snapshot.position,
        as_of=from_micros(end.as_of),
        added=show_facts(end.snapshot, added[:limit], end.as_of),
        removed=show_facts(start.snapshot, removed[:limit], removed_as_of),
        changed=[FactChange(before=a, after=b) for a, b in zip(earlier, later, strict=True)],
        truncated=max(len(added), len(removed), len(changed)) > limit,
    )


def _differ(old: FactRow, new: FactRow) -> bool:
    """In what a caller can see: an alias may move a fact to another slot and change nothing."""
    return old._replace(slot=new.slot, lane=new.lane) != new


def diff(
    start: Snapshot, start_as_of: int, end: Snapshot, end_as_of: int, only_holding: bool, limit: int
) -> Diff:
    """Compares all that is believed at two points, or only the facts that hold at them."""

    def side(snapshot: Snapshot, as_of: int) -> Side:
        facts = [f for f in snapshot.select(FactRow) if not only_holding or holds(f, as_of)]
        return Side(snapshot, as_of, facts)

    return compare(side(start, start_as_of), side(end, end_as_of), limit)

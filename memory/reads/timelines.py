"""Slots with the values that they held, and how far the two clocks reach."""

from collections.abc import Collection

from ...events.times import from_micros
from ...graph.lookups import LOWEST
from ...graph.rows import ClaimRow, FactRow, R
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ..core.moments import Viewpoint
from ..core.namespace import Namespace
from ..views.rows import oldest_first, resolve_facts, show_facts
from .results import Clocks, Slot, Timeline

_FACTS_A_SLOT = 10
"""How many facts are looked at for each slot that is wanted."""
_VALUES_A_SIDE = 20
_INDEXED: Condition = ("valid_from", ">=", LOWEST)
"""True of every fact. Without a condition on it, a store would not take the index."""


def clocks(namespace: Namespace, point: Viewpoint) -> Clocks:
    log = namespace.home.log
    head = log.head(namespace.name).position
    commit = log.head_at(namespace.name, point.position) if point.position else None

    def look(graph: Snapshot) -> Clocks:
        first, last = (
            graph.select(
                FactRow, _INDEXED, order=("valid_from", "id"), descending=descending, limit=1
            )
            for descending in (False, True)
        )
        return Clocks(
            position=point.position,
            as_of=from_micros(point.as_of),
            recorded_at=from_micros(commit.recorded_at) if commit else None,
            head=head,
            earliest=from_micros(first[0].valid_from) if first else None,
            latest=from_micros(last[0].valid_from) if last else None,
        )

    return namespace.read_at(head, look)


def timeline(snapshot: Snapshot, as_of: int, facts: Collection[str] | None, limit: int) -> Timeline:
    if facts is None:
        seeds, has_more = _around(snapshot, FactRow, "valid_from", as_of, limit * _FACTS_A_SLOT)
    else:
        found = resolve_facts(snapshot, facts)
        seeds, has_more = [found[each] for each in facts], False
    slots = list(dict.fromkeys(seed.slot for seed in seeds))
    named = seeds if facts is not None else list({s.slot: s for s in reversed(seeds)}.values())
    values = [
        _values(snapshot, as_of, [seed for seed in named if seed.slot == slot])
        for slot in slots[:limit]
    ]
    rows = [row for own, _ in values for row in own]
    shown = {fact.id: fact for fact in show_facts(snapshot, rows, as_of)}
    listed = [
        Slot(
            subject=own[-1].subject,
            attribute=own[-1].attribute,
            facts=[shown[row.id] for row in own],
            truncated=is_cut,
        )
        for own, is_cut in values
    ]
    return Timeline(
        position=snapshot.position,
        as_of=from_micros(as_of),
        slots=sorted(listed, key=lambda s: (s.subject.casefold(), s.attribute.casefold())),
        truncated=has_more or len(slots) > limit,
    )


def _values(snapshot: Snapshot, as_of: int, seeds: list[FactRow]) -> tuple[list[FactRow], bool]:
    """The facts in the seeds' slot, and whether there are more."""
    slot = seeds[0].slot
    # Facts are looked up by lane: one for the slot's `set` values, and one for each other value.
    rows, is_cut = _around(
        snapshot, FactRow, "valid_from", as_of, _VALUES_A_SIDE, ("lane", "=", slot)
    )
    claims, has_more = _around(
        snapshot, ClaimRow, "start", as_of, _VALUES_A_SIDE, ("slot", "=", slot)
    )
    rows += snapshot.having(FactRow, "lane", {claim.value_lane for claim in claims})
    return oldest_first([*seeds, *rows]), is_cut or has_more


def _around(
    snapshot: Snapshot, kind: type[R], start: str, as_of: int, most: int, *where: Condition
) -> tuple[list[R], bool]:
    """The rows that started last before `as_of`, then the next ones, and whether there are more."""
    # Ordered by id too, SQLite would walk every fact in place of the one lane.
    order = (start,) if where else (start, "id")
    before = snapshot.select(
        kind, *where, (start, "<=", as_of), order=order, descending=True, limit=most + 1
    )
    after = snapshot.select(kind, *where, (start, ">", as_of), order=order, limit=most + 1)
    return before[:most] + after[:most], max(len(before), len(after)) > most

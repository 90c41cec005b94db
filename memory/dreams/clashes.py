"""Which facts would meet in one slot if two names were merged."""

from collections.abc import Callable, Iterable, Iterator

from ...events.claims import name_key
from ...graph.rows import ClaimRow, FactRow
from ...graph.snapshot import Snapshot
from ...projector.rules import lane_of
from .proposer_input import grouped


def standing_values(graph: Snapshot, claims: Iterable[ClaimRow]) -> list[FactRow]:
    """The facts in the claims' lanes that nothing has closed."""
    lanes = {lane for claim in claims if (lane := lane_of(claim))}
    facts = graph.having(FactRow, "lane", lanes)
    return sorted((fact for fact in facts if fact.ended_by is None), key=lambda fact: fact.id)


def clashes(
    mine: Iterable[FactRow], theirs: Iterable[FactRow], place: Callable[[FactRow], str]
) -> Iterator[tuple[FactRow, FactRow]]:
    """Pairs in the same place of which one would close the other, or become one with it."""
    placed = grouped(theirs, place)
    for fact in mine:
        for other in placed.get(place(fact), ()):
            both_set = fact.lane == fact.slot and other.lane == other.slot
            if both_set or name_key(fact.value) == name_key(other.value):
                yield fact, other


def disagree(fact: FactRow, other: FactRow) -> bool:
    return (name_key(fact.value), fact.polarity) != (name_key(other.value), other.polarity)

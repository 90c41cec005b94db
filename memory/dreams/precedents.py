"""Edits that were declined, reverted or are still waiting. A dream does not make their changes,
by any route."""

from collections.abc import Collection, Hashable, Iterable
from typing import Generic, TypeVar

from ...events.claims import name_key
from ...events.edits import EditKind, EditMade
from ...graph.relations import edit_of
from ...graph.rows import ClaimRow, EditRow
from ...graph.snapshot import Snapshot
from ...projector.projection import position_of
from ...runtime.batches import grouped

K = TypeVar("K", bound=Hashable)

Statement = tuple[str, str, str, int | None]


def statement(claim: ClaimRow) -> Statement:
    """The same for a claim and for any that repeats it."""
    return claim.subject_key, claim.attribute_key, name_key(claim.value), claim.happened_from


def refused(graph: Snapshot, kind: EditKind) -> list[EditMade]:
    return [edit_of(row) for row in _rows(graph, kind)]


def refused_statements(graph: Snapshot, kind: EditKind) -> list[set[Statement]]:
    """What each such edit named. Its claims are read as they were then, as they may be gone."""
    named: list[set[Statement]] = []
    made = grouped(_rows(graph, kind), lambda row: position_of(row.arrival))
    for position, rows in made.items():
        edits = [edit_of(row) for row in rows]
        then = Snapshot(graph.store, graph.namespace, position)
        claims = then.having(ClaimRow, "id", {each for edit in edits for each in edit.claims})
        said = {claim.id: statement(claim) for claim in claims}
        named += [{said[each] for each in edit.claims if each in said} for edit in edits]
    return named


def _rows(graph: Snapshot, kind: EditKind) -> list[EditRow]:
    statuses = ("proposed", "declined", "reverted")
    return graph.select(EditRow, ("kind", "=", kind), ("status", "in", statuses))


class Groups(Generic[K]):
    """Joins things, but never two that a refused merge named, not even by way of a third."""

    def __init__(self, refusals: Iterable[Collection[K]]) -> None:
        self._parents: dict[K, K] = {}
        self._refusals: dict[K, set[int]] = {}
        for number, members in enumerate(refusals):
            for member in members:
                self._refusals.setdefault(member, set()).add(number)

    def unite(self, one: K, other: K) -> None:
        if (one := self._root(one)) != (other := self._root(other)):
            self._parents[one] = other
            self._refusals.setdefault(other, set()).update(self._refusals.pop(one, ()))

    def may_join(self, one: K, other: K) -> bool:
        """False if they are one already, or must stay apart."""
        one, other = self._root(one), self._root(other)
        mine, theirs = (self._refusals.get(each, set()) for each in (one, other))
        return one != other and mine.isdisjoint(theirs)

    def _root(self, member: K) -> K:
        while member in self._parents:
            member = self._parents[member]
        return member

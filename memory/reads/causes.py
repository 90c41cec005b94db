"""The edits that bear on one fact."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter

from ...events.claims import name_key
from ...graph.relations import edit_of, edits_naming
from ...graph.rows import ClaimRow, EditRow, FactRow, SourceRow
from ...graph.snapshot import Snapshot
from ...projector.edits import root_of
from ...projector.slots import attribute_key


def edits_behind(snapshot: Snapshot, fact: FactRow) -> list[EditRow]:
    """Those that made it or name it, and the merges of names without which its claims, the one
    that closed it and those that it closed would not have met. Oldest first."""
    own = {source.claim for source in snapshot.having(SourceRow, "fact", [fact.id])}
    closed = {other.claim for other in snapshot.having(FactRow, "ended_by", own)}
    met = snapshot.having(ClaimRow, "id", {*own, *closed, *filter(None, [fact.ended_by])})
    edits = [
        *snapshot.having(EditRow, "id", [fact.id]),
        *edits_naming(snapshot, own),
        *_joining(snapshot, "merge_entities", name_key, {c.subject_key for c in met}),
        *_joining(snapshot, "merge_attributes", attribute_key, {c.attribute_key for c in met}),
    ]
    return sorted(set(edits), key=attrgetter("arrival"))


def _joining(
    snapshot: Snapshot, kind: str, key_of: Callable[[str], str], keys: set[str]
) -> list[EditRow]:
    """The merges in force on the ways between these keys."""
    if len(keys) < 2:
        return []
    parents: dict[str, str] = {}
    links: dict[EditRow, tuple[str, str]] = {}
    for row in snapshot.select(
        EditRow, ("kind", "=", kind), ("status", "=", "applied"), order=("arrival",)
    ):
        name, into = map(key_of, edit_of(row).names)
        if (root := root_of(parents, name)) != (target := root_of(parents, into)):
            parents[root], links[row] = target, (name, into)
    # The links form trees. Once every twig that leads to no key is cut, the ways are left.
    while True:
        ends = Counter(key for pair in links.values() for key in pair)
        twigs = {key for key, count in ends.items() if count == 1} - keys
        if not twigs:
            return list(links)
        links = {row: pair for row, pair in links.items() if twigs.isdisjoint(pair)}

"""The entities within two steps of one, and the facts that connect them."""

from collections import defaultdict
from collections.abc import Collection

from ...events.claims import name_key
from ...events.times import from_micros
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import FactRow, MentionRow
from ...graph.snapshot import Snapshot
from ..views.rows import holds, oldest_first
from .listings import spellings
from .overviews import Connection, Neighbourhood

_STEPS = 2
_MENTIONS_A_STEP = 2_000

Edge = tuple[str, str, FactRow]


def neighbourhood(snapshot: Snapshot, as_of: int, name: str, limit: int) -> Neighbourhood:
    centre = entity_keys(snapshot, [name_key(name)])[name_key(name)]
    distances, edges, is_cut = {centre: 0}, dict[Edge, None](), False
    for step in range(_STEPS):
        frontier = {key for key, distance in distances.items() if distance == step}
        found, has_more = _edges(snapshot, as_of, frontier) if frontier else ([], False)
        is_cut |= has_more
        for edge in found:
            if edge not in edges and len(edges) == limit:
                is_cut = True
                break
            edges[edge] = None
            for key in edge[:2]:
                distances.setdefault(key, step + 1)
    names = {centre: name} | spellings(snapshot, distances)
    return Neighbourhood(
        position=snapshot.position,
        as_of=from_micros(as_of),
        name=names[centre],
        entities={names[key]: distance for key, distance in distances.items()},
        connections=[
            Connection(
                source=names[source],
                target=names[target],
                fact=fact.id,
                attribute=fact.attribute,
                polarity=fact.polarity,
                text=fact.text,
            )
            for source, target, fact in edges
        ],
        truncated=is_cut,
    )


def _edges(snapshot: Snapshot, as_of: int, keys: Collection[str]) -> tuple[list[Edge], bool]:
    """Those that touch the entities, newest first, and whether some went unread."""
    mentions = snapshot.select(
        MentionRow,
        ("entity", "in", with_aliases(snapshot, keys)),
        order=("fact",),
        limit=_MENTIONS_A_STEP + 1,
    )
    about = snapshot.having(FactRow, "id", {each.fact for each in mentions[:_MENTIONS_A_STEP]})
    facts = oldest_first(fact for fact in about if holds(fact, as_of))[::-1]
    named: dict[str, set[str]] = defaultdict(set)
    for mention in snapshot.having(MentionRow, "fact", {fact.id for fact in facts}):
        named[mention.fact].add(mention.entity)
    subjects = {name_key(fact.subject) for fact in facts}
    roots = entity_keys(snapshot, subjects.union(*named.values()))
    edges = [
        (source, target, fact)
        for fact in facts
        for source in [roots[name_key(fact.subject)]]
        for target in sorted({roots[key] for key in named[fact.id]} - {source})
        if source in keys or target in keys
    ]
    return edges, len(mentions) > _MENTIONS_A_STEP

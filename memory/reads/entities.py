"""Entities with their aliases and their neighbours."""

from collections import defaultdict
from collections.abc import Collection
from heapq import nsmallest
from typing import cast

from ...events.claims import name_key
from ...events.times import from_micros
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import AliasRow, FactRow, MentionRow
from ...graph.snapshot import Snapshot
from ..views.results import Alias, Aliases, Entities, Entity
from ..views.rows import holds, oldest_first
from .census import Census
from .results import Connection, Neighbourhood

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


def entities(census: Census, snapshot: Snapshot, as_of: int, limit: int) -> Entities:
    aliases = aliases_by_entity(snapshot)
    counts = facts_by_entity(census, snapshot, aliases)
    first = [key for _, key in nsmallest(limit, ((-count, key) for key, count in counts.items()))]
    about = _facts_about(snapshot, first, aliases)
    rows = snapshot.having(FactRow, "id", set[str]().union(*about.values()))
    current = {fact.id for fact in rows if holds(fact, as_of)}
    names = spellings(snapshot, first)
    listed = [
        Entity(
            name=names[key],
            aliases=sorted(alias.name for alias in aliases.get(key, ())),
            facts=counts[key],
            current_facts=len(about[key] & current),
        )
        for key in first
    ]
    return Entities(
        position=snapshot.position,
        as_of=from_micros(as_of),
        entities=listed,
        truncated=len(counts) > limit,
    )


def spellings(snapshot: Snapshot, keys: Collection[str]) -> dict[str, str]:
    """The name under which each entity is shown."""
    spoken = snapshot.count_by(MentionRow, "name", ("entity", "in", keys)) if keys else {}
    given = [alias.entity for alias in snapshot.having(AliasRow, "entity_key", keys)]
    return {name_key(name): name for name in sorted([*map(str, spoken), *given], reverse=True)}


def aliases_by_entity(snapshot: Snapshot) -> dict[str, list[AliasRow]]:
    rows = snapshot.select(AliasRow)
    roots = entity_keys(snapshot, {row.key for row in rows})
    grouped: dict[str, list[AliasRow]] = {}
    for row in rows:
        grouped.setdefault(roots[row.key], []).append(row)
    return grouped


def facts_by_entity(
    census: Census, snapshot: Snapshot, aliases: dict[str, list[AliasRow]]
) -> dict[str, int]:
    counts = cast(dict[str, int], dict(census.count(snapshot, MentionRow, "entity")))
    for each in aliases.values():
        for alias in each:
            counts.pop(alias.key, None)
    # One fact may mention an entity under two of its names, so those counts cannot be added up.
    about = _facts_about(snapshot, aliases, aliases)
    counts.update((key, len(facts)) for key, facts in about.items())
    return counts


def _facts_about(
    snapshot: Snapshot, keys: Collection[str], aliases: dict[str, list[AliasRow]]
) -> dict[str, set[str]]:
    roots = {key: key for key in keys} | {a.key: key for key in keys for a in aliases.get(key, ())}
    about: dict[str, set[str]] = defaultdict(set)
    for mention in snapshot.having(MentionRow, "entity", roots):
        about[roots[mention.entity]].add(mention.fact)
    return about


def aliases(snapshot: Snapshot, as_of: int) -> Aliases:
    rows = snapshot.select(AliasRow, order=("key",))
    listed = [Alias(alias=row.name, entity=row.entity) for row in rows]
    return Aliases(position=snapshot.position, as_of=from_micros(as_of), aliases=listed)

"""Proposes that two attribute names are one. Such a merge holds for the whole namespace."""

from collections.abc import Iterator
from itertools import combinations

from ...events.edits import Edit
from ...graph.relations import entity_keys
from ...graph.rows import ClaimRow, FactRow, RedirectRow
from ...graph.snapshot import Snapshot
from ...language.similarity.names import (
    DOUBTFUL,
    Likeness,
    attribute_spelling,
    attribute_stem,
    has_synonyms,
    suits,
)
from ...projector.slots import attribute_key, attribute_redirect
from ..edits.builders import on_names
from .clashes import clashes, disagree, standing_values
from .precedents import Groups, refused
from .proposer_input import Scene


def merge_attributes(scene: Scene) -> Iterator[Edit]:
    graph = scene.graph
    fresh = {attribute_key(name) for name in {fact.attribute for fact in scene.changed}}
    stems = sorted(set(map(attribute_stem, fresh)))
    pairs = [pair for stem in stems for pair in combinations(scene.catalogue.attributes[stem], 2)]
    if not pairs:
        return
    groups = Groups([set(map(attribute_key, e.names)) for e in refused(graph, "merge_attributes")])
    for row in graph.select(RedirectRow, ("slot", "=", "")):
        groups.unite(row.key.removeprefix(attribute_redirect("")), row.target)
    for into, key in pairs:
        if groups.may_join(key, into) and (likeness := _likeness(graph, key, into)):
            groups.unite(key, into)
            yield on_names("merge_attributes", key, into, likeness.reason, likeness.confidence)


def _likeness(graph: Snapshot, key: str, into: str) -> Likeness | None:
    claims = [graph.having(ClaimRow, "attribute_key", [each]) for each in (key, into)]
    entities = entity_keys(graph, {claim.subject_key for side in claims for claim in side})
    owners = {claim.slot: entities[claim.subject_key] for side in claims for claim in side}

    def owner(fact: FactRow) -> str:
        return owners[fact.slot]

    respelled = attribute_spelling(key) == attribute_spelling(into)
    if respelled:
        likeness = Likeness(0.95, "The names differ only in spelling.")
    elif has_synonyms(key):
        if not all(suits(key, claim.value) for side in claims for claim in side if claim.value):
            return None
        likeness = Likeness(0.85, "The names are synonyms, and hold values of one kind.")
    elif {entities[c.subject_key] for c in claims[0]} & {
        entities[c.subject_key] for c in claims[1]
    }:
        likeness = Likeness(0.85, "One subject has both the singular and the plural.")
    else:
        return None
    mine, theirs = (standing_values(graph, side) for side in claims)
    for fact, other in clashes(mine, theirs, owner):
        if fact.pinned or other.pinned or (disagree(fact, other) and not respelled):
            reason = f"{likeness.reason} But these would meet: {fact.text} | {other.text}"
            return Likeness(DOUBTFUL, reason)
    return likeness

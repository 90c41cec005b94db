"""Proposes that two names are one entity."""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations

from ...events.claims import name_key
from ...events.edits import Edit
from ...graph.aliases import entity_keys, with_aliases
from ...graph.rows import ClaimRow, FactRow, MentionRow
from ...graph.snapshot import Snapshot
from ...language.likeness import unaccented
from ...language.local.attributes import ATTRIBUTES
from ...language.names import Likeness, Name, first_name, name_likeness, parse_name
from ...projector.routing import attribute_key
from .clashes import clashes, disagree, standing_values
from .making import on_names
from .precedents import Groups, refused
from .scene import DOUBTFUL, Scene, grouped

_SPELLING = 0.9
"""Above this, two names are one even if their facts disagree: the later fact is news."""
_ENOUGH_MENTIONS = 200

Pair = tuple[str, str, Likeness]


def merge_entities(scene: Scene) -> Iterator[Edit]:
    graph = scene.graph
    fresh = {name_key(name) for fact in scene.changed for name in fact.entities.splitlines()}
    if not fresh:
        return
    uses = {str(key): count for key, count in graph.count_by(MentionRow, "entity").items()}
    names = {key: parse_name(key) for key in sorted(uses)}
    pairs = [*_variants(names, uses, fresh), *_first_names(graph, names, fresh)]
    if not pairs:
        return
    refusals = [list(map(name_key, edit.names)) for edit in refused(graph, "merge_entities")]
    keys = {key for each in (*refusals, *(pair[:2] for pair in pairs)) for key in each}
    roots = entity_keys(graph, keys)
    groups = Groups([{roots[key] for key in refusal} for refusal in refusals])
    for key, into, likeness in sorted(pairs, key=lambda pair: -pair[2].confidence):
        if groups.may_join(roots[key], roots[into]):
            groups.unite(roots[key], roots[into])
            confidence, reason = _weighed(graph, roots[key], roots[into], likeness)
            name, target = (_mentions(graph, each, 1)[0].name for each in (key, into))
            yield on_names("merge_entities", name, target, reason, confidence)


def _variants(
    names: Mapping[str, Name], uses: Mapping[str, int], fresh: Collection[str]
) -> Iterator[Pair]:
    for keys in grouped(names, lambda key: names[key].stem).values():
        if len(keys) > 1 and any(key in fresh for key in keys):
            namesakes = [names[key] for key in keys]
            keys.sort(key=lambda key: (-uses[key], -len(key.encode())))
            for into, key in combinations(keys, 2):
                if likeness := name_likeness(names[key], names[into], namesakes):
                    yield key, into, likeness


def _first_names(
    graph: Snapshot, names: Mapping[str, Name], fresh: Collection[str]
) -> Iterator[Pair]:
    full_names = grouped(names, lambda key: first_name(names[key]))
    for key in names:
        fuller = full_names.get(unaccented(key), [])
        if not any(each in fresh for each in (key, *fuller)):
            continue
        people = [each for each in fuller if _is_person(graph, each)]
        if len({names[each].stem for each in people}) == 1 and _is_person(graph, key):
            yield key, people[0], Likeness(DOUBTFUL, "Only one full name has this first name.")


def _is_person(graph: Snapshot, key: str) -> bool:
    """As far as can be told: a capitalised subject, or somebody's friend, doctor or the like."""
    mentions = _mentions(graph, key, _ENOUGH_MENTIONS)
    if not any(mention.name.istitle() for mention in mentions):
        return False
    for fact in graph.having(FactRow, "id", [mention.fact for mention in mentions]):
        known = ATTRIBUTES.get(attribute_key(fact.attribute))
        if name_key(fact.subject) == key or (
            known and known.holds == "person" and name_key(fact.value) == key
        ):
            return True
    return False


def _mentions(graph: Snapshot, key: str, limit: int) -> list[MentionRow]:
    return graph.select(MentionRow, ("entity", "=", key), order=("fact",), limit=limit)


def _weighed(graph: Snapshot, entity: str, other: str, likeness: Likeness) -> Likeness:
    sides = [
        standing_values(graph, graph.having(ClaimRow, "subject_key", with_aliases(graph, [each])))
        for each in (entity, other)
    ]
    for mine, theirs in clashes(*sides, lambda fact: attribute_key(fact.attribute)):
        differ = disagree(mine, theirs)
        if mine.pinned or theirs.pinned or (differ and likeness.confidence < _SPELLING):
            reason = f"{likeness.reason} But these would meet: {mine.text} | {theirs.text}"
            return Likeness(min(likeness.confidence, DOUBTFUL), reason)
    return likeness

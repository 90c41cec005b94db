"""Proposes that two names are one entity, or one attribute in all of the namespace."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from ...events.claims import attribute_key, name_key
from ...events.edits import Edit
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import ClaimRow, FactRow, MentionRow, RedirectRow
from ...graph.snapshot import Snapshot
from ...language.english.attributes import ATTRIBUTES
from ...language.similarity.names import (
    DOUBTFUL,
    Likeness,
    attribute_spelling,
    attribute_stem,
    first_name,
    has_synonyms,
    name_likeness,
    parse_name,
    suits,
)
from ...projector.rules import lane_of
from ...projector.slots import attribute_redirect
from ...runtime.batches import grouped
from ..edits.builders import on_names
from .precedents import Groups, refused
from .proposer_input import Catalogue, ProposerInput

_SPELLING = 0.9
"""Above this, two names are one even if their facts disagree: the later fact is news."""
_ENOUGH_MENTIONS = 200

Pair = tuple[str, str, Likeness]


def merge_entities(given: ProposerInput) -> Iterator[Edit]:
    graph = given.graph
    fresh = {name_key(name) for fact in given.changed for name in fact.entities.splitlines()}
    if not fresh:
        return
    catalogue = given.catalogue
    stems = sorted({parse_name(key).stem for key in fresh} & catalogue.names.keys())
    pairs = [pair for stem in stems for pair in _variants(catalogue.names[stem])]
    firsts = sorted({first_name(stem) or stem for stem in stems})
    guesses = [pair for stem in firsts for pair in _first_name(catalogue, stem)]
    if not pairs and not guesses:
        return
    refusals = [list(map(name_key, edit.names)) for edit in refused(graph, "merge_entities")]
    # A guess is made once, under whichever spelling.
    guessed = set(map(_stems, refusals))
    pairs += [pair for pair in guesses if _stems(pair[:2]) not in guessed]
    keys = {key for each in (*refusals, *(pair[:2] for pair in pairs)) for key in each}
    roots = entity_keys(graph, keys)
    groups = Groups([{roots[key] for key in refusal} for refusal in refusals])
    for key, into, likeness in sorted(pairs, key=lambda pair: -pair[2].confidence):
        if groups.may_join(roots[key], roots[into]):
            groups.unite(roots[key], roots[into])
            names = (with_aliases(graph, [roots[each]]) for each in (key, into))
            claims = [graph.having(ClaimRow, "subject_key", each) for each in names]
            confidence, reason = _weighed(
                graph, likeness, claims, lambda fact: attribute_key(fact.attribute)
            )
            name, target = (_mentions(catalogue.stored, each, 1)[0].name for each in (key, into))
            yield on_names("merge_entities", name, target, reason, confidence)


def _stems(keys: Iterable[str]) -> frozenset[str]:
    return frozenset(parse_name(key).stem for key in keys)


def _variants(keys: list[str]) -> Iterator[Pair]:
    for into, key in combinations(keys, 2):
        if likeness := name_likeness(parse_name(key), parse_name(into), map(parse_name, keys)):
            yield key, into, likeness


def _first_name(catalogue: Catalogue, stem: str) -> Iterator[Pair]:
    fuller = catalogue.full_names.get(stem, [])
    alone = [key for key in catalogue.names.get(stem, ()) if fuller and key.isalpha()]
    if alone and _is_person(catalogue.stored, alone[0]):
        keys = (catalogue.names[each][0] for each in fuller)
        people = [key for key in keys if _is_person(catalogue.stored, key)]
        if len(people) == 1:
            yield alone[0], people[0], Likeness(DOUBTFUL, "Only one full name begins with it.")


def _is_person(graph: Snapshot, key: str) -> bool:
    """As far as can be told: a capitalised subject, or somebody's friend, doctor or the like."""
    mentions = _mentions(graph, key, _ENOUGH_MENTIONS)
    if parse_name(key).legal_form or not any(mention.name.istitle() for mention in mentions):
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


def merge_attributes(given: ProposerInput) -> Iterator[Edit]:
    graph = given.graph
    fresh = {attribute_key(name) for name in {fact.attribute for fact in given.changed}}
    stems = sorted(set(map(attribute_stem, fresh)))
    pairs = [pair for stem in stems for pair in combinations(given.catalogue.attributes[stem], 2)]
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
    mine, theirs = ({entities[claim.subject_key] for claim in side} for side in claims)
    if attribute_spelling(key) == attribute_spelling(into):
        likeness = Likeness(0.95, "The names differ only in spelling.")
    elif has_synonyms(key):
        if not all(suits(key, claim.value) for side in claims for claim in side if claim.value):
            return None
        likeness = Likeness(0.85, "The names are synonyms, and hold values of one kind.")
    elif mine & theirs:
        likeness = Likeness(0.85, "One subject has both the singular and the plural.")
    else:
        return None
    return _weighed(graph, likeness, claims, lambda fact: owners[fact.slot])


def _standing(graph: Snapshot, claims: Iterable[ClaimRow]) -> list[FactRow]:
    """The facts in the claims' lanes that nothing has closed."""
    lanes = {lane for claim in claims if (lane := lane_of(claim))}
    facts = graph.having(FactRow, "lane", lanes)
    return sorted((fact for fact in facts if fact.ended_by is None), key=lambda fact: fact.id)


def _weighed(
    graph: Snapshot,
    likeness: Likeness,
    claims: Sequence[Iterable[ClaimRow]],
    place: Callable[[FactRow], str],
) -> Likeness:
    """A merge is doubtful if, of two facts that it brings to one place, one would close the other
    or become one with it, and they disagree or one is pinned."""
    mine, theirs = (_standing(graph, side) for side in claims)
    placed = grouped(theirs, place)
    pairs = [(fact, other) for fact in mine for other in placed.get(place(fact), ())]
    for fact, other in pairs:
        both_set = fact.lane == fact.slot and other.lane == other.slot
        same_value = name_key(fact.value) == name_key(other.value)
        disagree = not same_value or fact.polarity != other.polarity
        is_risky = fact.pinned or other.pinned or (disagree and likeness.confidence < _SPELLING)
        if (both_set or same_value) and is_risky:
            reason = f"{likeness.reason} But these would meet: {fact.text} | {other.text}"
            return Likeness(min(likeness.confidence, DOUBTFUL), reason)
    return likeness

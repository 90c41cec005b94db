"""Proposes facts that follow from two others, by rules that hold whoever they are about."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from ...events.claims import Claim, attribute_key, name_key
from ...events.edits import Edit
from ...graph.relations import all_names, entity_keys
from ...graph.rows import ClaimRow, FactRow, MentionRow
from ...graph.snapshot import Snapshot
from ...language.english.inflection import singular
from ...language.similarity.phrases import content, is_country
from ...projector.rules import FIRST_HAND, ends_all, is_first_hand
from ...runtime.batches import grouped
from ..edits.builders import on_facts
from .precedents import refused
from .proposer_input import ProposerInput, is_editable

_CONFIDENCE = 0.9
_PARENTS = ("mother", "father", "parent")
_CHILDREN = ("daughter", "son", "child")
_SIBLINGS = ("sister", "brother", "sibling")
_COUNTRY = "country"
_DENYING = {"not", "no", "never", "longer", "anymore", "doesn't", "isn't", "actually"}
_NEGATION = re.compile(r"\b(?:not|no longer)\b|n['’]t\b")
_LACKS = re.compile(r"(?:not|n['’]t) (?:have|got) |\bhas no ")
_FAMILIAR = {
    **dict.fromkeys(("grandma", "granny", "gran", "nan", "nana"), "grandmother"),
    **dict.fromkeys(("grandpa", "grandad", "granddad"), "grandfather"),
    "auntie": "aunt",
}
# If X's first is Y, and Y's second is Z, then X has Z as the third.
_RULES = {
    **{(first, second): f"grand{second}" for first in _PARENTS for second in _PARENTS},
    **{(first, second): f"grand{second}" for first in _CHILDREN for second in _CHILDREN},
    **{(first, "sister"): "aunt" for first in _PARENTS},
    **{(first, "brother"): "uncle" for first in _PARENTS},
    **{(first, "daughter"): "niece" for first in _SIBLINGS},
    **{(first, "son"): "nephew" for first in _SIBLINGS},
    ("manager", "manager"): "skip-level manager",
    **{
        (first, second): _COUNTRY
        for first in ("home", "city", "lives in")
        for second in ("be", "country", "location", "located in")
    },
}
_FIRSTS, _SECONDS = {first for first, _ in _RULES}, {second for _, second in _RULES}


def derive(given: ProposerInput) -> Iterator[Edit]:
    graph = given.graph
    attributes = {name: attribute_key(name) for name in {f.attribute for f in given.changed}}
    ids = [fact.id for fact in given.changed if attributes[fact.attribute] in _FIRSTS | _SECONDS]
    changed = _premises(graph.having(FactRow, "id", ids))
    links = {name_key(f.value) for f in changed if _relation(f) in _FIRSTS}
    links |= {name_key(f.subject) for f in changed if _relation(f) in _SECONDS}
    entities = entity_keys(graph, all_names(graph, links))
    facts = _premises(_about(graph, entities))
    onward = grouped(facts, lambda fact: entities.get(name_key(fact.subject)))
    edits = [
        edit
        for first in facts
        if _relation(first) in _FIRSTS and (link := entities.get(name_key(first.value)))
        for second in onward.get(link, ())
        if (edit := _conclusion(first, second))
    ]
    yield from unheard_of(graph, edits)


def is_premise(fact: FactRow) -> bool:
    standing = fact.valid_to is None and fact.polarity == "positive"
    return standing and fact.role in FIRST_HAND and is_editable(fact)


def _premises(facts: Iterable[FactRow]) -> list[FactRow]:
    return sorted(filter(is_premise, facts), key=lambda fact: (fact.valid_from, fact.id))


def _relation(fact: FactRow) -> str:
    return attribute_key(fact.attribute)


def _conclusion(first: FactRow, second: FactRow) -> Edit | None:
    attribute = _RULES.get((_relation(first), _relation(second)))
    who, value = first.subject, second.value
    if attribute is None or not value[:1].isupper() or name_key(who) == name_key(value):
        return None
    if attribute == _COUNTRY:
        placed = _relation(second) != "be" or f" is in {value}" in second.text
        if not (placed and is_country(value)):
            return None
    text = (
        f"{who} lives in {value}." if attribute == _COUNTRY else f"{value} is {who}'s {attribute}."
    )
    claim = Claim(
        subject=who,
        attribute=attribute,
        value=value,
        mode="add",
        category=first.category,
        text=text,
        entities=(value,),
    )
    reason = f"It follows from these two, by way of {second.subject}."
    return on_facts("derive", [first, second], reason, _CONFIDENCE, derived=claim)


def unheard_of(graph: Snapshot, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Those whose conclusion was not stated, denied or refused, and is not derived already."""
    wanted = [(edit, edit.derived) for edit in edits if edit.derived]
    if not wanted:
        return
    subjects = all_names(graph, {name_key(claim.subject) for _, claim in wanted})
    known: list[Claim | ClaimRow | FactRow] = [
        *(edit.derived for edit in refused(graph, "derive") if edit.derived),
        *graph.having(ClaimRow, "subject_key", subjects),
        *(fact for fact in _about(graph, subjects) if fact.inferred and fact.valid_to is None),
    ]
    claims = [*known, *(claim for _, claim in wanted)]
    entities = entity_keys(graph, {name_key(n) for c in claims for n in (c.subject, c.value)})

    def key(claim: Claim | ClaimRow | FactRow) -> tuple[str, ...]:
        subject, value = entities[name_key(claim.subject)], entities[name_key(claim.value)]
        return subject, attribute_key(claim.attribute), value

    seen = {each for claim in known for each in (key(claim), name_key(claim.text))}
    denied = denials(graph, [claim for _, claim in wanted])
    for edit, claim in wanted:
        if claim not in denied and seen.isdisjoint(keys := (key(claim), name_key(claim.text))):
            seen.update(keys)
            yield edit


def denies(claim: ClaimRow) -> bool:
    return _is_a_denial(claim) or _NEGATION.search(claim.value) is not None


def _is_a_denial(claim: ClaimRow) -> bool:
    return claim.mode == "end" or claim.polarity == "negative"


def denials(
    graph: Snapshot, conclusions: Sequence[Claim], claims: Sequence[ClaimRow] | None = None
) -> dict[Claim, ClaimRow]:
    """What denies each conclusion, among `claims` or else among all on its subject."""
    if claims is None:
        subjects = all_names(graph, {name_key(each.subject) for each in conclusions})
        claims = graph.having(ClaimRow, "subject_key", subjects)
    denying = [claim for claim in claims if claim.slot and denies(claim) and is_first_hand(claim)]
    names = {name_key(n) for c in (*denying, *conclusions) for n in (c.subject, c.value)}
    entities = entity_keys(graph, names)
    by_subject = grouped(denying, lambda claim: entities[claim.subject_key])

    def contradicts(claim: ClaimRow, conclusion: Claim) -> bool:
        same_attribute = claim.attribute_key == attribute_key(conclusion.attribute)
        if not _is_a_denial(claim):  # Its words were kept as they were said, in no slot.
            return _meaning(claim.text) == _meaning(conclusion.text)
        if claim.mode == "end" and claim.polarity == "negative":
            return False
        if ends_all(claim):
            return same_attribute
        if singular(name_key(claim.value)) == conclusion.attribute and _LACKS.search(claim.text):
            return True
        same_value = entities[name_key(claim.value)] == entities[name_key(conclusion.value)]
        # "Does not live in France" is filed under the home, and the conclusion under the country.
        return same_value and (same_attribute or _words(conclusion) == _words(claim))

    return {
        conclusion: claim
        for conclusion in conclusions
        for claim in by_subject.get(entities[name_key(conclusion.subject)], ())
        if contradicts(claim, conclusion)
    }


def _words(claim: Claim | ClaimRow) -> set[str]:
    return _meaning(claim.text) - _meaning(f"{claim.subject} {claim.value}")


def _meaning(text: str) -> set[str]:
    return {_FAMILIAR.get(word) or singular(word) for word in content(text) - _DENYING}


def _about(graph: Snapshot, names: Collection[str]) -> list[FactRow]:
    return graph.having(FactRow, "id", {m.fact for m in graph.having(MentionRow, "entity", names)})

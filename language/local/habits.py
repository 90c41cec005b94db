"""What someone has, uses or does, filed so that any wording of its ending finds it."""

from ...events.claims import Category
from ..english.classes import PREPOSITIONS
from ..english.words import word_set
from .attributes import ATTRIBUTES, CLUBS, WEEKDAYS
from .nouns import entity_of, name_value, slot_of, value_of
from .products import product_kind
from .reading import Discourse, Finding
from .syntax import Clause
from .tokens import Tokens, implied, words
from .vocabulary import phrase_at

HIRING = word_set("rent lease subscribe")
_HOLDING = word_set("have own rent lease")
# These verbs are filed under their object alone: who quits chess neither plays nor studies it.
_PURSUING = word_set(
    "use take do go attend play learn study practise practice read subscribe volunteer join belong"
)
_PLAINEST = word_set("have own use take do go attend be join belong")
_MEMBERSHIP = word_set(
    """be_on be_with be_a_member_of be_a_member_at be_part_of be_subscribed_to be_enrolled_in
    sit_on serve_on sing_in play_in play_for"""
)
_ARRANGEMENTS = word_set("subscription membership account class classes lesson lessons")


def habit_name(thing: Tokens) -> str:
    """ "My pottery class" is pottery."""
    nouns = thing[:-1] if thing[1:] and thing[-1].word in _ARRANGEMENTS else thing
    name = name_value(nouns).lower()
    return name_value(thing).lower() if name in ("a", "an", "the", "my", "our") else name


def habit_slot(verb: str, rest: Tokens) -> tuple[str, Tokens]:
    """The attribute, and the words of `rest` that it stands for."""
    joined = phrase_at([implied(verb, rest[0]), *rest], 0, _MEMBERSHIP, 5) if rest else 0
    if verb == "be" and words(rest[:1]) == ["in"] and value_of(rest)[-1:]:
        joined = 2 if value_of(rest)[-1].word in CLUBS else joined
    skipped = max(joined - 1, 0)
    thing = value_of(rest[skipped:])
    if not thing or thing[0].date:
        return verb, ()
    name, covered = habit_name(thing), rest[: rest.index(thing[-1]) + 1]
    arranged = verb == "have" and thing[-1].word in _ARRANGEMENTS
    if joined or arranged or verb in _PURSUING:
        return _pursuit(name), covered
    if thing[0].word in PREPOSITIONS:
        return verb, ()
    return f"{'have' if verb in _HOLDING else verb} {name}", covered


def _pursuit(name: str) -> str:
    """Going to the gym is not the slot of "my gym is Elm Fitness"."""
    return f"use {name}" if name in ATTRIBUTES else name


def measure_of(attribute: str, measure: str) -> str:
    """Without the verb that "I quit coffee" leaves out."""
    verb, _, thing = attribute.partition(" ")
    return f"{thing if thing and verb in ('have', 'eat', 'drink') else attribute} {measure}"


def ends_of(who: str, attribute: str) -> list[Finding]:
    """With a habit go its frequency and its duration."""
    names = (attribute, measure_of(attribute, "frequency"), measure_of(attribute, "duration"))
    return [Finding(who, name, "", "end", "person") for name in names]


def given_up(who: str, thing: Tokens, verbs: str = "") -> list[Finding]:
    """Ends every pursuit of the thing, and what the `verbs` say of it."""
    name = habit_name(thing)
    ends = ends_of(who, _pursuit(name))
    slots = [f"{name} dose" if verb == "take" else f"{verb} {name}" for verb in verbs.split()]
    if kind := product_kind(name):
        ends.append(Finding(who, kind, name, "end", "person"))
        slots = [f"{name} version"]
    return ends + [Finding(who, slot, "", "end", "person") for slot in slots]


def read_habit(
    clause: Clause, verb: str, rest: Tokens, category: Category, context: Discourse
) -> list[Finding]:
    """The slot holds the object, so "I stopped playing chess" finds "…chess with Bo"."""
    who, (attribute, covered) = entity_of(clause.subject, context), habit_slot(verb, rest)
    whole = value_of(rest, whole=True)
    entire = all(token.date for token in rest) or (covered and len(whole) <= len(covered))
    if clause.has_ceased and entire:
        gone = _gone(who, covered, context) if verb in _HOLDING | HIRING else []
        taken = verb == "take" or words(covered[:1]) == ["on"]
        dose = [Finding(who, f"{attribute} dose", "", "end", category)] if taken else []
        return [*ends_of(who, attribute), *gone, *dose]
    said = whole if clause.verb.negated or clause.has_ceased else rest
    value = name_value([t for t in said if not t.date or t.date.relation == "at"]) or verb
    if verb in (_PURSUING | _HOLDING) - _PLAINEST and value != verb:
        value = f"{verb} {value}"
    if verb == "have" and words(rest[len(covered) :][:1]) in (["called"], ["named"]):
        value = name_value(value_of(rest[len(covered) + 1 :])) or value
    habit = Finding(who, attribute, value, "add", category)
    if entire and _denies_outright(clause, attribute.startswith(f"{verb} ")):
        return [Finding(who, attribute, "", "end", category, denies=True), habit]
    rescheduled = any(token.word.removesuffix("s") in WEEKDAYS for token in rest)
    if rest and rescheduled and clause.replaces and verb != "be" and not clause.verb.negated:
        return [Finding(who, attribute, "", "end", category), habit]
    return [habit]


def _denies_outright(clause: Clause, same_verb: bool) -> bool:
    """ "I don't drink coffee" also denies "coffee every morning"."""
    verb = clause.verb
    simple = verb.tense == "present" and not (verb.modal or verb.progressive or verb.perfect)
    bare = len(value_of(clause.rest)) == len(clause.rest) and not any(t.date for t in clause.tokens)
    plain = simple and bare and not clause.qualified and verb.lemma != "be"
    lasting = not clause.marks.isdisjoint(("these days", "nowadays"))
    return verb.negated and plain and clause.is_first_person and (same_verb or lasting)


def _gone(who: str, thing: Tokens, context: Discourse) -> list[Finding]:
    """Who no longer has a desk no longer has "my desk is 4B" either."""
    nouns = [token for token in thing if token.word not in ("a", "an", "any", "to")]
    slot = slot_of([implied("my", nouns[0]), *nouns], context) if nouns else None
    return [Finding(who, slot.attribute, "", "end", "person")] if slot and slot.single else []

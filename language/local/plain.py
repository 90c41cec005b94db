"""Any clause at all, as a fact that replaces nothing but a figure or a weekday of its own."""

from ...events.claims import Category
from .assignments import is_person
from .habits import ends_of, read_habit
from .nouns import entity_of, is_identified, name_value, value_of
from .reading import Discourse, Finding
from .syntax import Clause
from .tallies import read_tally
from .tokens import Tokens, words


def read_plain(clause: Clause, context: Discourse) -> list[Finding]:
    who, verb = entity_of(clause.subject, context), clause.verb
    personal = who.startswith(context.speaker) or is_person(clause.subject, context)
    category: Category = "person" if personal else "insight"
    settled = is_identified(clause.subject) and not verb.modal
    if settled and (tally := read_tally(clause, who, "person" if personal else "project")):
        return [tally]
    if goal := name_value(_destination(clause)):
        aspect = "event" if verb.lemma == "book" else "state"
        trip = Finding(who, "trip", goal, "add", "event", aspect)
        # A bare denial with a date closes only the trip of that date.
        is_off = verb.negated and (clause.marks or not any(token.date for token in clause.rest))
        ends = [Finding(who, "trip", goal, "end", "event", denies=True)] if is_off else []
        return [*ends, *ends_of(who, goal.lower())] if clause.has_ceased else [*ends, trip]
    if clause.is_occurrence and not clause.has_ceased:
        value = name_value([token for token in clause.rest if not token.date]).strip(", ")
        return [Finding(who, verb.lemma, value or verb.lemma, "add", "event", "event")]
    return read_habit(clause, verb.lemma, clause.rest, category, context)


def _destination(clause: Clause) -> Tokens:
    """ "I'm going to Porto" is a trip; "I go to Elm Gym" and "I'm going there now" are habits."""
    verb, rest = clause.verb, clause.rest
    going = verb.lemma in ("go", "fly", "travel", "head") and verb.progressive
    once = verb.tense != "past" and not (verb.perfect or verb.began or clause.replaces)
    booked = verb.lemma == "book" or (verb.lemma in ("plan", "have") and once)
    if booked and words(rest[:2]) in (["a", "trip"], ["a", "holiday"]):
        going, once, rest = True, not verb.negated, rest[2:]
    goal, once = value_of(rest), once and (clause.is_called_off or not verb.negated)
    return goal if going and once and words(goal[:1]) == ["to"] and goal[-1].proper else ()

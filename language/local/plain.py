"""Any clause at all, as a fact that replaces nothing but a figure or a weekday of its own."""

from ...events.claims import Category
from .assignments import is_person
from .habits import read_habit
from .nouns import entity_of, is_identified, name_value, value_of
from .reading import Context, Reading
from .syntax import Clause
from .tallies import read_tally
from .tokens import words


def read_plain(clause: Clause, context: Context) -> list[Reading]:
    who, verb = entity_of(clause.subject, context), clause.verb
    personal = who.startswith(context.speaker) or is_person(clause.subject, context)
    category: Category = "person" if personal else "insight"
    settled = is_identified(clause.subject) and not verb.modal
    if settled and (tally := read_tally(clause, who, "person" if personal else "project")):
        return [tally]
    if _is_a_trip(clause):
        return [Reading(who, "trip", name_value(value_of(clause.rest)), "add", "event")]
    if clause.is_occurrence and not clause.has_ceased:
        value = name_value([token for token in clause.rest if not token.date]).strip(", ")
        return [Reading(who, verb.lemma, value or verb.lemma, "add", "event", "event")]
    return read_habit(clause, verb.lemma, clause.rest, category, context)


def _is_a_trip(clause: Clause) -> bool:
    """ "I'm going to Porto" is one; "I go to Elm Gym" and "I'm going to Elm Gym now" are habits."""
    verb, goal = clause.verb, value_of(clause.rest)
    going = verb.lemma in ("go", "fly", "travel", "head") and verb.progressive
    once = verb.tense == "present" and not (verb.perfect or verb.began or clause.replaces)
    named = words(goal[:1]) == ["to"] and goal[-1].proper
    return going and once and named and not clause.has_ceased

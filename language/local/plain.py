"""Any clause at all, as a fact that replaces nothing but a figure or a weekday of its own."""

from ...events.claims import Category
from .copula import WEEKDAYS, is_person
from .nouns import entity_of, is_identified, name_value, slot_of, value_of
from .quantities import HIRING, read_setting
from .reading import Context, Reading
from .syntax import Clause
from .tokens import Tokens, implied
from .vocabulary import PREPOSITIONS


def read_plain(clause: Clause, context: Context) -> list[Reading]:
    who, verb = entity_of(clause.subject, context), clause.verb
    personal = who.startswith(context.speaker) or is_person(clause.subject, context)
    category: Category = "person" if personal else "insight"
    settled = is_identified(clause.subject) and not verb.modal
    if settled and (setting := read_setting(clause, who, "person" if personal else "project")):
        return [setting]
    if clause.is_occurrence and not clause.has_ceased:
        value = name_value([token for token in clause.rest if not token.date]) or verb.lemma
        return [Reading(who, verb.lemma, value, "add", "event", "event")]
    return read_habit(clause, verb.lemma, clause.rest, category, context)


def read_habit(
    clause: Clause, verb: str, rest: Tokens, category: Category, context: Context
) -> list[Reading]:
    """The slot is the verb with its object, so "I stopped playing chess" finds "…chess with Bo"."""
    who, thing = entity_of(clause.subject, context), value_of(rest)
    direct = bool(thing) and thing[0].word not in PREPOSITIONS and not thing[0].date
    attribute = f"{verb} {name_value(thing).lower()}" if direct or verb == "go" else verb
    bare = len(value_of(rest, whole=True)) == len(thing)
    if clause.has_ceased:
        value = "" if bare and (direct or verb == "go") else name_value(value_of(rest, whole=True))
        ends = [Reading(who, attribute.strip(), value, "end", category)]
        return ends + (_gone(who, thing, context) if verb == "have" or verb in HIRING else [])
    said = value_of(rest, whole=True) if clause.verb.negated else rest
    value = name_value([t for t in said if not t.date or t.date.relation == "at"]) or verb
    habit = Reading(who, attribute.strip(), value, "add", category)
    rescheduled = any(token.word.removesuffix("s") in WEEKDAYS for token in rest)
    if thing and rescheduled and clause.replaces and verb != "be":
        return [Reading(who, habit.attribute, "", "end", category), habit]
    return [habit]


def _gone(who: str, thing: Tokens, context: Context) -> list[Reading]:
    """Who no longer has a desk no longer has "my desk is 4B" either."""
    nouns = [token for token in thing if token.word not in ("a", "an", "any", "to")]
    slot = slot_of([implied("my", nouns[0]), *nouns], context) if nouns else None
    return [Reading(who, slot.attribute, "", "end", "person")] if slot and slot.single else []

"""Any clause at all, as a fact that replaces nothing but a figure or a weekday of its own."""

from ...events.claims import Category
from .assignments import is_person
from .habits import read_habit
from .nouns import entity_of, is_identified, name_value
from .reading import Context, Reading
from .syntax import Clause
from .tallies import read_tally


def read_plain(clause: Clause, context: Context) -> list[Reading]:
    who, verb = entity_of(clause.subject, context), clause.verb
    personal = who.startswith(context.speaker) or is_person(clause.subject, context)
    category: Category = "person" if personal else "insight"
    settled = is_identified(clause.subject) and not verb.modal
    if settled and (tally := read_tally(clause, who, "person" if personal else "project")):
        return [tally]
    if clause.is_occurrence and not clause.has_ceased:
        value = name_value([token for token in clause.rest if not token.date]) or verb.lemma
        return [Reading(who, verb.lemma, value, "add", "event", "event")]
    return read_habit(clause, verb.lemma, clause.rest, category, context)

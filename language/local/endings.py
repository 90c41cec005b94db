"""Verbs that end something: quit, sold, cancelled, broke up."""

from .attributes import product_kind
from .copula import role_phrase
from .nouns import entity_of, is_identified, is_name, name_value, slot_of, value_of
from .reading import Context, Reading
from .stance import substance
from .syntax import Clause
from .tokens import Tokens, implied, spell, words
from .vocabulary import PRONOUNS, phrase_at, word_set

_LEAVING = word_set("leave quit resign_from retire_from")
_DISMISSED = word_set("fired laid_off let_go made_redundant sacked")
_PARTING = word_set("break_up split_up divorce get_divorced")
_RESIGNING = word_set("step_down_as resign_as")
_CALLED_OFF = word_set("cancelled canceled called_off scrapped")
_MOVING_OUT = word_set("move_out_of move_away_from")
# Each verb, and the verbs of the habits that it ends.
_UNDOES = {
    phrase: verbs.split()
    for phrases, verbs in {
        "sell give_away get_rid_of return hand_back": "have",
        "cancel unsubscribe_from terminate": "have use",
        "give_up quit cut_out": "have play drink eat rent",
        "ditch": "have use",
        "come_off stop finish": "take",
    }.items()
    for phrase in word_set(phrases)
}
_UNDOING = frozenset(_UNDOES)


def read_ending(clause: Clause, phrase: Tokens, context: Context) -> list[Reading]:
    """`phrase` is the verb's lemma followed by its complement."""
    verb = clause.verb
    if verb.lemma in ("be", "get") and phrase_at(phrase, 1, _CALLED_OFF):
        return _called_off(clause, context)
    done = verb.tense != "present" or verb.perfect or verb.progressive
    if not done or not is_identified(clause.subject):
        return []
    who = entity_of(clause.subject, context)
    event = Reading(who, verb.lemma, spell(clause.rest) or verb.lemma, "add", "event", "event")
    if phrase_at(phrase, 0, _PARTING) and clause.is_first_person:
        alone = words(clause.subject) == ["i"] or "and" in words(clause.subject)
        return [_end(who, "partner"), event] if alone and "the" not in words(phrase) else []
    if size := phrase_at(phrase, 0, _RESIGNING):
        slot = slot_of(role_phrase(phrase[size:]), context)
        return [_end(slot.subject, slot.attribute, who)] if slot else []
    if size := phrase_at(phrase, 0, _MOVING_OUT):
        home = name_value(value_of(phrase[size:]))
        return [_end(who, "home", home)] if home else []
    if _lost_job(phrase):
        return [_end(who, "employer"), _end(who, "job"), event]
    size = phrase_at(phrase, 0, _LEAVING | _UNDOING)
    thing = value_of(phrase[size:]) if size else []
    if not thing or thing[0].word in PRONOUNS | {"a", "an", "some"} or thing[0].date:
        return []
    ends = _ended_by(" ".join(words(phrase[:size])), who, thing, context)
    details = [token for token in phrase[size + len(thing) :] if not token.date]
    uncertain = phrase[0].word in ("stop", "finish", "return")
    return [*ends, event] if ends and (substance(details) or uncertain) else ends


def _end(subject: str, attribute: str, value: str = "") -> Reading:
    return Reading(subject, attribute, value, "end", "person")


def _called_off(clause: Clause, context: Context) -> list[Reading]:
    """A meeting that is off has no date; one that is off "this week" still has."""
    slots = [slot_of(clause.subject, context, aspect) for aspect in ("date", "time")]
    if len(clause.rest) > phrase_at(clause.rest, 0, _CALLED_OFF) or not is_identified(
        clause.subject
    ):
        return []
    event = Reading(entity_of(clause.subject, context), "be", "cancelled", "add", "event", "event")
    return [*(_end(slot.subject, slot.attribute) for slot in slots if slot), event]


def _lost_job(phrase: Tokens) -> bool:
    said = words(phrase)
    if said[0] in ("be", "get"):
        return phrase_at(phrase, 1, _DISMISSED) > 0
    if said[0] in ("retire", "resign"):
        return all(token.date for token in phrase[1:])
    return said[0] in ("quit", "leave", "lose") and said[1:3] in (
        ["my", "job"],
        ["her", "job"],
        ["his", "job"],
    )


def _ended_by(verb: str, who: str, thing: Tokens, context: Context) -> list[Reading]:
    name = name_value(thing)
    ends: list[Reading] = []
    if verb in _LEAVING and is_name(thing, context):
        ends.append(_end(who, "employer", name))
    habits = _UNDOES.get(verb, [])
    ends += [_end(who, f"{habit} {name.lower()}") for habit in habits]
    if habits == ["take"]:
        return [*ends, _end(who, f"{name.lower()} dose")] if len(thing) <= 2 else []
    if habits and (kind := product_kind(name)):
        ends.append(_end(who, kind, name))
    if verb == "sell":
        ends.append(_end(who, "car", name))
    if habits and (slot := slot_of([implied("my", thing[0]), *thing], context)):
        billed = slot.attribute.removesuffix(" subscription").removesuffix(" membership")
        ends += [_end(who, attribute) for attribute in dict.fromkeys((slot.attribute, billed))]
    return ends

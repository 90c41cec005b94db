"""Giving a slot a value of its kind: "X's Y is Z", however it was worded."""

import re

from ..english.classes import FUNCTION_WORDS, LIGHT_WORDS, PREPOSITIONS, PRONOUNS
from ..english.inflection import FORMS
from ..english.words import word_set
from .attributes import (
    ATTRIBUTES,
    COLOURS,
    DOSE_UNITS,
    NOT_PLACES,
    OCCUPATION_ENDINGS,
    OCCUPATIONS,
    PEOPLES,
    WEEKDAYS,
    Attribute,
)
from .nouns import (
    NamedSlot,
    apposed_name,
    entity_of,
    is_identified,
    is_name,
    name_value,
    slot_of,
    value_of,
    with_all_figures,
)
from .places import with_region
from .products import car_model
from .reading import Discourse, Finding
from .tokens import Token, Tokens, words
from .verbs import has_form
from .vocabulary import describes, is_number, phrase_at

_SCHEDULED = word_set(
    "scheduled_for scheduled set_for planned_for booked_for set_to held happening"
)
_CLOCK = re.compile(r"\d\d?(?::\d\d|(?:[:.]\d\d)?[ap]m)")
_IP_ADDRESS = re.compile(r"\d+(?:\.\d+){3}(?::\d+)?")
_HOURS = word_set("am pm a.m. p.m. noon midday midnight o'clock")
_SERVICES = word_set("insurance broadband internet plan contract account")
_OF_A_PEOPLE = ("nationality", "language", "major", "religion", "food", "locale", "subject")
_COMPARING = word_set(
    """late early old over under short away behind ahead overdue higher lower more less cheaper
    bigger smaller longer shorter"""
)
_DWELLINGS = word_set("house flat apartment place home")


def read_assignment(
    phrase: Tokens, rest: Tokens, context: Discourse, aspect: str = ""
) -> list[Finding]:
    """Gives the slot that `phrase` names the value that opens `rest`, if that is of its kind."""
    role = ATTRIBUTES.get(phrase[-3].word) if words(phrase[1:][-2:]) == ["'s", "name"] else None
    if role and role.holds == "person" and not role.many:
        phrase = phrase[:-2]
    if rest and rest[0].word == "due":
        rest, aspect = rest[1:], "deadline"
    elif rest and rest[0].word in ("called", "named"):
        rest, aspect = rest[1:], "name"
    rest = rest[phrase_at(rest, 0, _SCHEDULED) :]
    rest = rest[_lead_in(phrase, rest) :]
    value = _with_its_hour(value_of(rest), rest)
    slot = slot_of(phrase, context)
    if not value or not slot:
        return []
    value = apposed_name(value) or value
    aspect = aspect or _aspect(slot.known, value)
    priced = value[0].word[0] in "$€£" and phrase[0].word not in ("my", "our")
    if priced and not (slot.known and slot.known.holds == "amount") and not aspect:
        aspect = "price"
    if aspect == "location":
        return _whereabouts(phrase, value, context)
    if aspect and not (aspect == "name" and _is_named_by_its_value(slot.known)):
        slot = slot_of(phrase, context, aspect)
    if not slot or not _fits(slot, value, rest, context):
        return []
    if is_name(phrase, context) and not slot.known and not is_number(value[0]):
        return []
    favourite = slot.attribute.startswith("favourite")
    personal = "person" if slot.subject.startswith(context.speaker) else "project"
    category = "preference" if favourite else slot.known.category if slot.known else personal
    aimed = slot.attribute.endswith(" goal") and is_number(value[0])
    mode = "set" if aimed or (slot.single and not _names_one_of_many(slot, phrase)) else "add"
    if favourite:
        joined = words(rest[len(value) :][:1]) == ["and"]
        value = rest if joined else value_of(rest, whole=value[0].proper)
    value = with_all_figures(value, rest)
    finding = Finding(
        slot.subject, slot.attribute, name_value(value), mode, category, "state", value
    )
    if slot.attribute == "car":
        finding.value = car_model(finding.value)
    elif slot.known and slot.known.holds == "place":
        finding.value = with_region(finding.value, rest[rest.index(value[-1]) + 1 :])
    return [finding]


def _is_named_by_its_value(known: Attribute | None) -> bool:
    """ "My boss is called Bo" and "the branch is called main" give the value itself."""
    return known is not None and (known.holds == "person" or known.name in ("branch", "repo"))


def _lead_in(phrase: Tokens, rest: Tokens) -> int:
    """How many words stand before the value: "up to 9", "for 4", "with Elm", "at 200 points"."""
    said = words(rest[:3])
    if len(said) > 2 and said[:2] in (["up", "to"], ["down", "to"]):
        return 2
    if len(said) < 2:
        return 0
    if said[0] == "for":
        return is_number(rest[1]) and not rest[1].date
    if said[0] in ("at", "on") and _IP_ADDRESS.fullmatch(said[1]):
        return 1
    if said[0] == "with":
        return phrase[-1].word in _SERVICES
    return said[0] == "at" and len(said) > 2 and _is_measure(rest[1:3])


def _is_measure(pair: Tokens) -> bool:
    """ "At 200 points" is an amount, "at 5 pm" a time and "at 9 Elm Road" a place."""
    figure, unit = pair
    return figure.has_digit and not figure.date and not unit.proper and unit.word.endswith("s")


def _with_its_hour(value: list[Token], rest: Tokens) -> Tokens:
    """ "Mondays at 10" is one value, though it is no date."""
    if not value or not is_time(value):
        return value
    after = rest[rest.index(value[-1]) + 1 :]
    timed = words(after[:1]) == ["at"] and any(map(is_number, after[1:2]))
    return [*value, *value_of(after)] if timed else value


def _names_one_of_many(slot: NamedSlot, phrase: Tokens) -> bool:
    """ "My dog's name is Rex" leaves room for another dog."""
    known = (ATTRIBUTES.get(token.word) for token in phrase)
    return slot.attribute.endswith("name") and any(
        noun and noun.many and noun.category == "person" for noun in known
    )


def is_time(value: Tokens) -> bool:
    first = next((t for t in value if t.word not in ("on", "at", "every", "to")), value[0])
    clock = _CLOCK.fullmatch(first.word) is not None
    clock = clock or (is_number(first) and value[-1].word in _HOURS)
    return first.date is not None or clock or first.word.removesuffix("s") in WEEKDAYS


def _aspect(known: Attribute | None, value: Tokens) -> str:
    """Which side of a thing the value speaks of: a meeting has a date, a time and a place."""
    holds, first = known.holds if known else "", value[0].word
    if known and known.name == "phone" and is_number(value[0]):
        return "number"
    if is_number(value[0]) and value[-1].word == "old":
        return "age"
    measured = [*value[:2], value[-1]] if is_number(value[0]) else value[-1:]
    if not known and any(token.word.lstrip("0123456789.") in DOSE_UNITS for token in measured):
        return "dose"
    if len(value) == 1 and first in COLOURS and not (known and known.name in ("colour", "status")):
        return "" if known and known.category == "preference" else "colour"
    if holds in ("amount", "date", "state") or (value[0].word.isdigit() and len(value) == 1):
        return ""
    if is_time(value) or (first == "at" and is_number(value[-1]) and len(value) == 2):
        clock = any(_CLOCK.fullmatch(word) or word in _HOURS for word in words(value))
        clock = clock or (words(value[-2:-1]) == ["at"] and is_number(value[-1]))
        day = any(
            t.word not in _HOURS and t.word.isalpha() and t.word not in LIGHT_WORDS for t in value
        )
        return "schedule" if clock and day else "time" if clock else "date"
    return "location" if first in ("in", "at", "on", "under", "behind") and holds != "place" else ""


def _whereabouts(phrase: Tokens, value: Tokens, context: Discourse) -> list[Finding]:
    noun = ATTRIBUTES.get(phrase[-1].word)
    animate = (noun and noun.holds == "person") or is_name(phrase, context)
    animate = animate and not phrase[-1].has_digit
    figurative = not NOT_PLACES.isdisjoint(words(value)) or value[-1].word in LIGHT_WORDS - {"safe"}
    if animate or figurative or len(value) < 2 or value[1].word in ("a", "an"):
        return []
    if phrase[0].word in ("my", "our") and phrase[-1].word in _DWELLINGS:
        return [Finding(context.speaker, "home", name_value(value), "set", "person")]
    mode = "set" if is_identified(phrase) else "add"
    return [Finding(entity_of(phrase, context), "location", name_value(value), mode, "project")]


def _fits(slot: NamedSlot, value: Tokens, rest: Tokens, context: Discourse) -> bool:
    """ "My dentist is great" and "the budget is tight" give no new dentist and no new budget."""
    holds = slot.known.holds if slot.known else ""
    named = [t for t in value if t.word not in ("a", "an", "the", "on", "at", "in")] or value
    first = named[0]
    if first.word in ("one", "once") and words(named[1:2]) in ([], ["of"], ["thing"]):
        return False
    if _only_describes(slot, value, rest):
        return False
    if slot.attribute.startswith("favourite") and slot.attribute != "favourite":
        return first.proper or first.word not in FUNCTION_WORDS | {
            "hard",
            "great",
            "good",
            "secret",
        }
    if holds == "date":
        return is_time(value) or first.has_digit
    if holds == "amount":
        return first.has_digit or is_number(first) or (first.proper and named[-1].has_digit)
    if holds == "person":
        if words(value[:1]) == ["my"] and is_person(value, context):
            return slot.attribute == "emergency contact"
        # Family is described far more often than it is replaced: "my wife is deaf".
        family = slot.attribute in ("partner", "mother", "father") and not first.proper
        described = any(map(describes, value)) or is_number(first)
        return is_name(value, context) and not family and not described
    if holds == "place" and is_name(value, context):
        return True
    if holds == "state":
        return len(value) <= 3
    branded = holds == "thing" and named[-1].proper and value[0].word in ("a", "an")
    if branded or first.proper or first.has_digit or is_number(first):
        return value[0].word not in PREPOSITIONS or holds == "place"
    indefinite = value[0].word in ("a", "an")
    if indefinite and slot.known and slot.known.category == "preference" and len(named) <= 3:
        return not any(token.word in LIGHT_WORDS | NOT_PLACES for token in named)
    if indefinite and (slot.attribute not in ("car", "job", "phone", "laptop") or context.cased):
        return slot.attribute == "job" and is_occupation(value)
    verbal = first.word in FORMS and has_form(first, "participle", "gerund")
    if verbal or first.word in LIGHT_WORDS or describes(named[-1]) or len(named) > 3:
        return False
    complete = len(rest) == len(value) or rest[len(value)].word not in PREPOSITIONS
    plural = slot.attribute.endswith("s")
    plain_word = len(named) <= 2 and value[0].word not in FUNCTION_WORDS
    specific = " " in slot.attribute or slot.subject not in (slot.attribute, context.speaker)
    return complete and (holds != "" or (specific and plain_word and not plural))


def _only_describes(slot: NamedSlot, value: Tokens, rest: Tokens) -> bool:
    """A capital or a figure need not give the value: "is Irish", "is 3 days late"."""
    if len(value) == 1 and value[0].word in PEOPLES:
        return not slot.attribute.endswith(_OF_A_PEOPLE) and "favourite" not in slot.attribute
    said = [token.word for token in rest[:5] if not token.date]
    compared = any(
        word in _COMPARING and said[index + 1 : index + 2] in ([], ["than"], [","])
        for index, word in enumerate(said)
    )
    return compared and is_number(value[0]) and slot.attribute.split()[-1] != "age"


def read_role(holder: Tokens, role: Tokens, context: Discourse) -> list[Finding]:
    slot = slot_of(role, context)
    if not slot or not (words(holder) == ["i"] or is_name(holder, context)):
        return []
    if slot.known and slot.known.holds != "person":
        return []
    mode = "set" if slot.single else "add"
    category = slot.known.category if slot.known else "project"
    return [Finding(slot.subject, slot.attribute, entity_of(holder, context), mode, category)]


def role_phrase(tokens: Tokens) -> Tokens:
    """A noun phrase with its owner: "the lead on Elm"."""
    phrase = value_of(tokens)
    after = tokens[len(phrase) :]
    if len(after) > 1 and after[0].word in ("for", "on", "at") and not after[0].date:
        return [*phrase, after[0], *value_of(after[1:])]
    return phrase


def is_person(phrase: Tokens, context: Discourse) -> bool:
    known = ATTRIBUTES.get(phrase[-1].word)
    if known:
        return known.holds == "person"
    if phrase[-1].has_digit or phrase[-1].word in PRONOUNS:
        return words(phrase) == ["you"]
    return is_name(phrase, context) or bool(apposed_name(phrase))


def is_occupation(title: Tokens) -> bool:
    head = title[-1].word
    return head in OCCUPATIONS or head.endswith(OCCUPATION_ENDINGS)

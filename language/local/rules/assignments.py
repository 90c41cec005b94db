"""Giving a slot a value of its kind: "X's Y is Z", however it was worded, doses and bills too."""

import re

from ...english.classes import FUNCTION_WORDS, LIGHT_WORDS, PREPOSITIONS
from ...english.inflection import FORMS
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, COLOURS, DOSE_UNITS, NOT_PLACES, PEOPLES, Attribute
from ..lexicon.names import car_model, with_region
from ..syntax.clauses import Clause
from ..syntax.verbs import has_form
from ..tokens import Token, Tokens, describes, is_number, phrase_at, spell, words
from .findings import Discourse, Finding
from .habits import HIRING
from .nouns import (
    CLOCK_TIME,
    HOUR_WORDS,
    NamedSlot,
    apposed_name,
    entity_of,
    is_identified,
    is_name,
    is_occupation,
    is_person,
    is_time,
    name_value,
    slot_of,
    value_of,
    with_all_figures,
)

_SCHEDULED = word_set(
    "scheduled_for scheduled set_for planned_for booked_for set_to held happening"
)
_IP_ADDRESS = re.compile(r"\d+(?:\.\d+){3}(?::\d+)?")
_SERVICES = word_set("insurance broadband internet plan contract account")
_OF_A_PEOPLE = ("nationality", "language", "major", "religion", "food", "locale", "subject")
_COMPARING = word_set(
    """late early old over under short away behind ahead overdue higher lower more less cheaper
    bigger smaller longer shorter"""
)
_DWELLINGS = word_set("house flat apartment place home")
_NO_DRUG = word_set("of at my the on a dose")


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
        clock = any(CLOCK_TIME.fullmatch(word) or word in HOUR_WORDS for word in words(value))
        clock = clock or (words(value[-2:-1]) == ["at"] and is_number(value[-1]))
        day = any(
            t.word not in HOUR_WORDS and t.word.isalpha() and t.word not in LIGHT_WORDS
            for t in value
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


def read_quantity(clause: Clause, context: Discourse) -> list[Finding]:
    if clause.is_occurrence:
        return []
    return _dose(clause, context) or _payment(clause, context) or _pay(clause, context)


def _pay(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I make 60k" and "I'm on £900 a month" where "my salary is 60k" goes."""
    rest = clause.rest[1:] if clause.verb.lemma == "be" else clause.rest
    is_paid = clause.verb.lemma == "be" and words(clause.rest[:1]) in (["on"], ["paid"])
    earning = is_paid or clause.verb.lemma == "make"
    amount = value_of(rest)
    if not earning or not clause.is_first_person or not amount or not amount[0].has_digit:
        return []
    money = amount[0].word[0] in "$€£" or amount[0].word.endswith("k")
    regular = words(amount[1:]) in ([], ["a", "year"], ["a", "month"], ["annually"])
    is_windfall = words(rest[len(amount) :][:1]) in (["from"], ["on"], ["in"], ["off"])
    if not money or not regular or is_windfall:
        return []
    return [
        Finding(context.speaker, "salary", name_value(amount), "set", "person", "state", amount)
    ]


def _dose(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I take 10 mg of X" and "I'm on X 10mg" where "my X dose is 10 mg" goes."""
    rest = clause.rest
    if clause.verb.lemma == "be" and words(rest[:1]) == ["on"]:
        rest = rest[1:]
    elif clause.verb.lemma != "take":
        return []
    for index in range(min(5, len(rest))):
        if amount := _dose_at(rest, index):
            sides = rest[:index], rest[index + len(amount) :]
            before, after = ([t for t in s if t.is_word and t.word not in _NO_DRUG] for s in sides)
            named = before or after
            drug = named[: 2 if words(named[:1]) == ["vitamin"] else 1]
            if not drug or drug[0].word in FUNCTION_WORDS or drug[0].date:
                return []
            who, attribute = entity_of(clause.subject, context), f"{spell(drug).lower()} dose"
            often = [t for t in rest[index + len(amount) :] if is_number(t) and not t.date]
            value = " x ".join(name_value(part) for part in (amount, *([t] for t in often)))
            return [Finding(who, attribute, value, "set", "person", "state", amount)]
    return []


def _dose_at(tokens: Tokens, index: int) -> Tokens:
    if not is_number(tokens[index]):
        return ()
    if tokens[index].word.lstrip("0123456789.") in DOSE_UNITS:
        return tokens[index : index + 1]
    pair = tokens[index : index + 2]
    return pair if pair[-1].word in DOSE_UNITS else ()


def _payment(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I pay 90 for parking" and "my parking costs 90" where "my parking is 90" goes."""
    lemma, rest = clause.verb.lemma, clause.rest
    if lemma == "cost":
        aspect = "" if clause.subject[0].word in ("my", "our") else "price"
        return read_assignment(clause.subject, _without(rest, "me", "us"), context, aspect)
    first = value_of(rest)
    if not first or not (lemma == "pay" or lemma in HIRING):
        return []
    second = value_of(rest[rest.index(first[-1]) + 1 :])
    amount, bill = (first, second) if is_number(first[0]) else (second[1:], first)
    if words(amount[-1:]) == ["rent"]:
        amount, bill = amount[:-1], amount[-1:]
    who, attribute = entity_of(clause.subject, context), name_value(bill).lower()
    if bill and amount and is_number(amount[0]) and not amount[0].date:
        return [Finding(who, attribute, name_value(amount), "set", "person", "state", amount)]
    if bill and lemma == "pay" and clause.has_ceased:
        return [Finding(who, attribute, "", "end", "person")]
    return []


def _without(tokens: Tokens, *unwanted: str) -> list[Token]:
    return [token for token in tokens if token.word not in unwanted]

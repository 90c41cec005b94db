"""Clauses with any other verb: by its frame if it has one, by its quantities, or as it stands."""

from ...events.claims import Category
from .changes import product_kind
from .copula import is_person, is_time, read_assignment, read_job, read_role
from .frames import Frame, match_frame
from .nouns import entity_of, is_identified, is_name, listed_values, name_value, value_of
from .reading import Context, Reading
from .syntax import Clause
from .tokens import Token, Tokens, implied, spell, words
from .vocabulary import (
    ARTICLES,
    DETERMINERS,
    FUNCTION_WORDS,
    LIGHT_WORDS,
    NOW,
    PRONOUNS,
    is_number,
    mentions,
    word_set,
)

_DOSE_UNITS = word_set("mg mcg µg g ml iu units milligrams micrograms")
_RATES = word_set("day week month year night hour daily weekly monthly yearly annually")
_PART_TIME = word_set("weekends part-time sometimes occasionally evenings summers half")
_LEADING = {"lead": "lead", "head": "lead", "manage": "manager", "maintain": "maintainer"}
_STREETS = word_set("street st road rd avenue ave lane drive way boulevard close crescent")
_MEASURES = word_set("weight salary age")
_SCHEDULING = {"start": "start", "begin": "start", "end": "end", "expire": "expiry"}


def read_action(clause: Clause, context: Context) -> list[Reading]:
    rest = clause.rest
    omit: Tokens = ()
    if clause.verb.lemma in ("move", "relocate") and "to" in words(rest):
        at = words(rest).index("to")
        if rest[0].word == "from" or rest[0].date:
            omit, rest = [t for t in rest[:at] if not t.date], rest[at:]
        elif (rest[at + 1 :] and "from" in words(rest[at:])) and not rest[
            words(rest).index("from")
        ].date:
            start = words(rest).index("from")
            omit = [rest[start], *value_of(rest[start + 1 :])]
    matched = match_frame(clause.verb.lemma, rest)
    readings = _dose(clause, context) or _payment(clause, context) or _leadership(clause, context)
    if not readings and matched and not _is_count(*matched):
        readings = _framed(clause, *matched, context)
    for reading in readings:
        reading.omit = [*reading.omit, *omit]
    return readings


def _is_count(frame: Frame, rest: Tokens) -> bool:
    counted = frame.attribute in ("have", "take", "drink", "eat", "play")
    return counted and any(is_number(t) and not t.date for t in value_of(rest)[:1])


def _framed(clause: Clause, frame: Frame, rest: Tokens, context: Context) -> list[Reading]:
    value = value_of(rest)
    verb = clause.verb
    if not value or (value[0].word in PRONOUNS and len(value) == 1 and frame.aspect == "state"):
        return []
    who = entity_of(clause.subject, context)
    if frame.category in ("decision", "insight"):
        if verb.lemma == "go" and not (verb.progressive or verb.tense == "future"):
            return []
        return [Reading(who, frame.attribute, spell(rest), "add", frame.category, "event")]
    if frame.single:
        return _single(clause, frame, rest, context)
    one_off = frame.attribute not in ("like", "allergy", "prefer") and not verb.used_to
    if value[0].date or (one_off and not verb.began and not verb.stopped and _happened(clause)):
        return []
    verb.negated ^= frame.denies
    items = listed_values(rest)
    if len(items) == 1 and value[0].word == "to":
        items = [value_of(rest, whole=True)]
    readings: list[Reading] = []
    for item in items:
        others = [
            *rest[: rest.index(item[0])],
            *rest[rest.index(item[-1]) + 1 : rest.index(items[-1][-1]) + 1],
        ]
        name = name_value(item)
        kind = product_kind(name) if frame.attribute in ("use", "prefer") else ""
        replaces = frame.attribute == "prefer" or clause.marks & (NOW - {"still"})
        if kind and replaces and len(items) == 1 and not (verb.negated or clause.is_additional):
            readings.append(Reading(who, kind, "", "end", frame.category))
        if frame.attribute == "take" and clause.has_ceased:
            readings.append(Reading(who, f"{name.lower()} dose", "", "end", "person"))
        readings.append(
            Reading(who, kind or frame.attribute, name, "add", frame.category, omit=others)
        )
    return readings + _rejected(who, frame, rest, readings)


def _rejected(who: str, frame: Frame, rest: Tokens, readings: list[Reading]) -> list[Reading]:
    """ "Tea over coffee" and "tea instead of coffee" end the coffee."""
    for index, token in enumerate(rest):
        size = 2 if words(rest[index : index + 2]) in (["instead", "of"], ["rather", "than"]) else 0
        if size or (index and frame.attribute == "prefer" and token.word in ("over", "to")):
            if name := name_value(value_of(rest[index + (size or 1) :])):
                if size:
                    readings[-1].omit = rest[index:]
                return [Reading(who, readings[-1].attribute, name, "end", frame.category)]
    return []


def _single(clause: Clause, frame: Frame, rest: Tokens, context: Context) -> list[Reading]:
    attribute, value = frame.attribute, value_of(rest)
    who = entity_of(clause.subject, context)
    human = clause.is_first_person or is_person(clause.subject, context)
    named = value[1:] if value[0].word == "the" and value[1:] and value[1].proper else value
    if attribute == "job":
        readings = read_job(clause, rest, context, sure=True)
    elif value[0].date and not is_number(value[0]):
        return []
    else:
        if attribute == "home" and not human:
            attribute = "location"
        elif attribute == "home" and (is_number(value[0]) or value[-1].word in _STREETS):
            attribute = "address"
        elif attribute == "location" and human and clause.is_first_person:
            attribute = "home"
        elif attribute == "name" and not clause.is_first_person:
            return []
        if not _suits(attribute, clause, named, context):
            return _placed(clause, frame, rest, context)
        readings = [
            Reading(who, attribute, name_value(value), "set", frame.category, value_tokens=value)
        ]
        after = rest[len(value) :]
        if attribute == "employer" and words(after[:1]) == ["as"] and after[1:]:
            title = value_of(after[1:])
            at = clause.rest.index(value[0])
            readings[0].omit = [after[0], *title]
            job = Reading(who, "job", name_value(title), "set", "person")
            job.omit = clause.rest[max(at - 1, 0) : at + len(value)]
            readings += [job] if title else []
    for reading in readings:
        reading.aspect = frame.aspect
        if mentions(clause.tokens, _PART_TIME) or not is_identified(clause.subject):
            reading.mode = "add"
    return readings


def _suits(attribute: str, clause: Clause, value: Tokens, context: Context) -> bool:
    """ "I live in fear" and "I drive to work" fill no slot."""
    if attribute in _MEASURES:
        paid = attribute != "salary" or not _happened(clause)
        return is_number(value[0]) and paid and (attribute != "age" or len(value) == 1)
    if attribute == "car":
        return value[0].word in ("a", "an") and len(value) > 1 and not _happened(clause)
    if attribute in ("location", "address", "major"):
        return value[0].word not in PRONOUNS
    if clause.verb.lemma == "join":
        company = value[0].proper and value[0] is clause.rest[0]
        return company and words(clause.rest[len(value) :][:1]) in (
            [],
            ["as"],
            ["last"],
            ["this"],
            ["in"],
            ["on"],
            ["today"],
            ["yesterday"],
        )
    return is_name(value, context) and not product_kind(spell(value))


def _placed(clause: Clause, frame: Frame, rest: Tokens, context: Context) -> list[Reading]:
    """ "A small flat in Oslo": the place is the name further on."""
    value = value_of(rest)
    after = rest[len(value) :]
    if frame.attribute == "home" and words(after[:1]) == ["in"] and value[0].word in DETERMINERS:
        return _single(clause, frame, after[1:], context) if value_of(after[1:]) else []
    workplace = frame.attribute == "employer" and clause.verb.lemma != "join"
    if workplace and value[0].word in ARTICLES and value[-1].word not in LIGHT_WORDS:
        who = entity_of(clause.subject, context)
        return [Reading(who, "employer", name_value(value), "set", "person", frame.aspect)]
    return []


def _happened(clause: Clause) -> bool:
    verb = clause.verb
    if verb.used_to or verb.stopped or verb.began:
        return False
    return verb.tense != "present" or (verb.perfect and not verb.progressive)


def _dose(clause: Clause, context: Context) -> list[Reading]:
    """ "I take 10 mg of X", "I'm on X 10mg" and "my X dose is 10 mg" are one slot."""
    rest = clause.rest
    if clause.verb.lemma == "be" and words(rest[:1]) == ["on"]:
        rest = rest[1:]
    elif clause.verb.lemma != "take" or _happened(clause):
        return []
    for index, token in enumerate(rest[:4]):
        spaced = words(rest[index + 1 : index + 2])
        size = 2 if spaced and spaced[0] in _DOSE_UNITS else 1
        if is_number(token) and (size == 2 or token.word.lstrip("0123456789.") in _DOSE_UNITS):
            named = [t for t in rest[:index] or rest[index + size :] if t.word not in ("of", "at")]
            drug = named[: 2 if named and named[0].word == "vitamin" else 1]
            if not drug or drug[0].word in FUNCTION_WORDS:
                return []
            amount = rest[index : index + size]
            number = token.word.rstrip("abcdefghijklmnopqrstuvwxyzµ")
            unit = amount[-1].word.removeprefix(number)
            who, attribute = entity_of(clause.subject, context), f"{spell(drug).lower()} dose"
            return [
                Reading(who, attribute, f"{number} {unit}", "set", "person", value_tokens=amount)
            ]
    return []


def _payment(clause: Clause, context: Context) -> list[Reading]:
    """ "I pay 90 for parking" fills the slot of "my parking is 90"."""
    rest = clause.rest
    if clause.verb.lemma == "cost" and not _happened(clause):
        return read_assignment(
            clause.subject, [t for t in rest if t.word not in ("me", "us")], context
        )
    if clause.verb.lemma != "pay" or _happened(clause) or not rest:
        return []
    amount = value_of(rest) if is_number(value_of(rest)[0] if value_of(rest) else rest[0]) else []
    after = rest[rest.index(amount[-1]) + 1 :] if amount else rest
    if amount and amount[-1].word == "rent":
        amount, after = amount[:-1], amount[-1:]
    bill = name_value(value_of(after))
    if not bill or not (amount or clause.has_ceased):
        return []
    who, value = entity_of(clause.subject, context), spell(amount)
    return [
        Reading(who, bill.lower(), value, "set" if amount else "end", "person", "state", amount)
    ]


def _leadership(clause: Clause, context: Context) -> list[Reading]:
    role, rest = _LEADING.get(clause.verb.lemma), clause.rest
    if clause.verb.lemma == "be" and words(rest[:3]) == ["in", "charge", "of"]:
        role, rest = "lead", rest[3:]
    led = value_of(rest[1:] if words(rest[:1]) == ["up"] else rest)
    if (
        not role
        or not led
        or _happened(clause)
        or not (
            led[0].word in ("the", "our")
            or led[0].proper
            or (not context.cased and is_name(led, context))
        )
    ):
        return []
    return read_role(clause.subject, [*led, implied(role, led[-1])], context)


def read_plain(clause: Clause, context: Context) -> list[Reading]:
    """Any clause at all. Only a habit or a setting that differs in its figures replaces another."""
    who, verb = entity_of(clause.subject, context), clause.verb
    body = value_of(clause.rest, whole=True)
    event = _happened(clause) or (verb.progressive and any(_is_moment(t) for t in clause.rest))
    personal = (
        clause.is_first_person
        or is_person(clause.subject, context)
        or who.startswith(context.speaker)
    )
    category: Category = "event" if event else "person" if personal else "insight"
    if not event and not verb.modal and is_identified(clause.subject) and verb.lemma != "be":
        if setting := _setting(clause, who, category if personal else "project"):
            return [setting]
    if clause.has_ceased and not body:
        return [Reading(who, verb.lemma, "", "end", category)]
    ends = verb.negated or clause.has_ceased or verb.used_to
    said = body if ends else [t for t in clause.rest if not t.date]
    value = name_value(said) or verb.lemma
    return [Reading(who, verb.lemma, value, "add", category, "event" if event else "state")]


def _is_moment(token: Token) -> bool:
    return token.date is not None and token.date.relation == "at"


def _setting(clause: Clause, who: str, category: Category) -> Reading | None:
    """The slot is the clause with its figures left out: "wake up at #", "have # cats"."""
    figures: list[Token] = []
    frame = [clause.verb.lemma]
    scheduled = clause.verb.lemma in _SCHEDULING or not clause.is_first_person
    for token in clause.rest:
        if token.word in (",", "and", "but", "because", "which", "that", "(", "when"):
            break
        if token.date and token.date.relation in ("since", "until"):
            continue
        clock = token.date is not None and token.date.period.precision in ("minute", "hour")
        if (is_number(token) and not token.date) or clock or (scheduled and is_time([token])):
            figures.append(token)
            frame += [] if frame[-1] == "#" else ["#"]
        elif token.date:
            return None
        elif token.word not in FUNCTION_WORDS | {"roughly", "approximately"}:
            frame.append(token.word.removesuffix("s"))
    if not figures or len(frame) > 7 or words(figures) == ["one"] and frame[0] != "have":
        return None
    return Reading(who, " ".join(frame), spell(figures), "set", category, value_tokens=figures)

"""Clauses whose verb names an attribute: "live in", "work at", "be allergic to"."""

from ...english.calendar import WEEKDAY_NAMES
from ...english.classes import ARTICLES, DETERMINERS, FUNCTION_WORDS, LIGHT_WORDS, PRONOUNS
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, NOT_PLACES, NOT_TOWNS, STREETS, WEEKDAYS, WORKPLACES
from ..lexicon.frames import Frame, match_frame
from ..lexicon.names import DEVICES, FIRMS, NETWORKS, car_model, product_kind, with_region
from ..syntax.clauses import Clause
from ..tokens import Tokens, implied, is_number, mentions, spell, words
from .assignments import read_assignment, read_role
from .changes import old_value, renewed
from .copula import read_job
from .findings import Discourse, Finding
from .habits import given_up, is_tallied, read_habit
from .nouns import (
    entity_of,
    is_identified,
    is_name,
    is_occupation,
    is_person,
    is_time,
    listed_values,
    name_value,
    value_of,
    with_all_figures,
)

_PART_TIME = word_set(
    "weekends part-time sometimes occasionally evenings summers half second_job side_job "
    "volunteer freelance basically practically"
)
_LIMITS = word_set("during at_work for_work on_this on_that when whenever while")
_DAYS = {f"{day}s" for day in WEEKDAY_NAMES}
_LEADING = {"lead": "lead", "head": "lead", "manage": "manager", "maintain": "maintainer"}
_GLOSSES = {"home": "live there", "address": "live there", "employer": "work there"}
_SCHEDULED = word_set("meet start begin happen leave depart launch ship take kick")
# An offer from one of these is more likely a place to study than a job.
_SCHOOLS = word_set(
    """university uni college school academy institute polytechnic state tech oxford cambridge
    harvard yale princeton stanford berkeley columbia cornell caltech imperial mit ucl ucla nyu lse
    eth insead"""
)
_TASTES = word_set("like allergy prefer")


def read_action(clause: Clause, context: Discourse) -> list[Finding]:
    rest, old = clause.rest, []
    if clause.verb.lemma in ("move", "relocate", "change", "switch") and "to" in words(rest):
        old = old_value(rest)
        rest = [token for token in rest if token not in old]
    findings = _leadership(clause, context) or _storage(clause, context)
    findings = findings or _timetable(clause, context) or _amount_held(clause, context)
    findings = findings or _newcomer(clause, context) or _successor(clause, context)
    findings = findings or _accepted_offer(clause, context)
    findings = findings or (_change_of_firm(clause, old, rest, context) if old else [])
    if not findings and (matched := match_frame(clause.verb.lemma, rest)):
        findings = _framed(clause, *matched, context)
    for finding in findings:
        finding.omit = [*finding.omit, *old]
    if findings and findings[0].attribute == "home" and (left := name_value(value_of(old[1:]))):
        # If memory knows that name as an employer, it has the words read again.
        findings.insert(
            0, Finding(findings[0].subject, "employer", left, "end", "person", "change")
        )
    return findings


def _change_of_firm(clause: Clause, old: Tokens, rest: Tokens, context: Discourse) -> list[Finding]:
    """ "I moved from Elm Ltd to Oak" is no move of house, nor is a firm a job title."""
    at = words(rest).index("to") if "to" in words(rest) else len(rest)
    left, new = value_of(old[1:]), value_of(rest[at + 1 :])
    names = {name_value(left).lower(), name_value(new).lower(), *words(left[1:]), *words(new[1:])}
    moved = clause.verb.lemma == "move" and not at and names & (FIRMS | context.employers)
    titled = new and is_occupation(new)
    if titled or not is_name(new, context) or not (moved or {"job", "jobs"} & {*words(rest[:at])}):
        return []
    return _single(clause, Frame("employer", True, "person", "change"), new, context)


def _framed(clause: Clause, frame: Frame, rest: Tokens, context: Discourse) -> list[Finding]:
    value, verb = value_of(rest), clause.verb
    if not value:
        return []
    if frame.category in ("decision", "insight"):
        if verb.lemma == "go" and verb.tense == "present" and not verb.progressive:
            return []
        if verb.lemma == "pick" and "up" in words(rest[:4]):
            return []
        who = entity_of(clause.subject, context)
        return [Finding(who, frame.attribute, spell(rest), "add", frame.category, "event")]
    if value[0].word in PRONOUNS - {"this", "that"} or value[-1].word in PRONOUNS:
        return []
    if frame.attribute == "use" and value[0].word.removesuffix("s") in WEEKDAYS:
        return []
    if frame.single:
        return _single(clause, frame, rest, context)
    device = product_kind(name_value(value)) in DEVICES
    counted = not device and any(is_number(token) for token in value_of(rest, whole=True))
    counted = counted or (not product_kind(name_value(value)) and is_tallied(clause))
    if frame.attribute not in _TASTES and (clause.is_occurrence or counted or value[0].date):
        return []
    return _many(clause, frame, rest, context)


def _many(clause: Clause, frame: Frame, rest: Tokens, context: Discourse) -> list[Finding]:
    """Each member of a list is a fact of its own, so that it can end alone."""
    who = entity_of(clause.subject, context)
    items = listed_values(rest)
    first, last = rest.index(items[0][0]), rest.index(items[-1][-1]) + 1
    findings: list[Finding] = []
    for item in items:
        said = [*item, *rest[last:]]
        kind = _rivals(frame, item)
        if kind or frame.attribute in _TASTES:
            narrowed = frame.attribute == "like" and not kind
            name = name_value(value_of(said, whole=True) if narrowed else item)
            found = [Finding(who, kind or frame.attribute, name, "add", frame.category)]
            found[0].denies = frame.denies
        else:
            found = read_habit(clause, frame.attribute, said, frame.category, context)
        chosen = (frame.attribute == "prefer" or clause.replaces) and not clause.verb.negated
        if kind.startswith("prefer") or (kind and "for" in words(said)):
            chosen = chosen and clause.replaces and kind not in ("database", "editor")
        if kind and chosen and len(items) == 1:
            findings.append(Finding(who, kind, "", "end", frame.category))
        found[-1].omit = [token for token in rest[first:last] if token not in item]
        findings += found
    return _displaced(who, frame, rest) + findings


def _rivals(frame: Frame, item: Tokens) -> str:
    """The slot that an item shares with others of its kind: aisle seats with window seats."""
    kind = product_kind(name_value(item))
    if frame.attribute == "have":
        return kind if kind in DEVICES else ""
    if frame.attribute == "prefer" and not kind:
        if len(item) == 1 and item[0].word in ("tea", "coffee"):
            return "preferred hot drink"
        plain = len(item) == 2 and item[0].word not in FUNCTION_WORDS
        return f"preferred {item[-1].word.removesuffix('s')}" if plain else ""
    return kind if frame.attribute in ("use", "prefer") else ""


def _displaced(who: str, frame: Frame, rest: Tokens) -> list[Finding]:
    """Who takes tea over coffee, or instead of it, is done with the coffee."""
    for index in range(1, len(rest)):
        said = words(rest[index : index + 2])
        size = 2 if said in (["instead", "of"], ["rather", "than"]) else 0
        size = size or int(frame.attribute == "prefer" and said[0] in ("over", "to"))
        if size and (old := value_of(rest[index + size :])):
            if frame.attribute not in _TASTES:
                return given_up(who, old, "have eat drink take")
            kind = _rivals(frame, old) or frame.attribute
            return [Finding(who, kind, name_value(old), "end", "person")]
    return []


def _single(clause: Clause, frame: Frame, rest: Tokens, context: Discourse) -> list[Finding]:
    value = value_of(rest)
    after = rest[rest.index(value[-1]) + 1 :]
    attribute = _attribute_for(clause, frame, value, context)
    if attribute == "job":
        findings = read_job(clause, rest, context, sure=True)
    elif attribute and _suits(attribute, clause, value, after, context):
        who = entity_of(clause.subject, context)
        findings = [Finding(who, attribute, name_value(value), "set", frame.category)]
        if attribute == "address":
            findings[0].value = name_value(with_all_figures(value, rest))
        elif attribute in ("home", "hometown", "location"):
            findings[0].value = with_region(findings[0].value, after)
        elif attribute == "car":
            findings[0].value = car_model(findings[0].value)
        elif attribute == "partner" and "engaged" in words(clause.rest[:1]):
            findings[0].value += " (engaged)"
        findings[0].value_tokens = value
        if frame.aspect == "change":
            findings[0].gloss = _GLOSSES.get(attribute, "")
        if attribute == "employer" and words(after[:1]) == ["as"] and (job := value_of(after[1:])):
            findings[0].omit = [after[0], *job]
            at = clause.rest.index(value[0])
            firm = clause.rest[max(at - 1, 0) : at + len(value)]
            findings.append(Finding(who, "job", name_value(job), "set", "person", omit=firm))
            findings[1].related = (findings[0].value,)
    elif attribute == "home" and words(after[:1]) == ["in"] and value_of(after[1:]):
        # "A small flat in Oslo": the place is the name further on.
        return _single(clause, frame, after[1:], context) if value[0].word in DETERMINERS else []
    else:
        return []
    for finding in findings:
        finding.aspect = frame.aspect
        on_some_days = frame.category == "person" and _DAYS & {*words(clause.tokens)}
        part_time = on_some_days or mentions(clause.tokens, _PART_TIME)
        limited = frame.aspect == "state" and mentions(after, _LIMITS)
        if part_time or limited or not is_identified(clause.subject):
            finding.mode = "add"
    return findings


def _attribute_for(clause: Clause, frame: Frame, value: Tokens, context: Discourse) -> str:
    """People have homes and things have locations; nothing else of a person's suits a thing."""
    human = clause.is_first_person or is_person(clause.subject, context)
    if is_time(value) and not (value[0].word.isdigit() and len(value) > 1):
        return ""
    if frame.attribute == "home" and human:
        return "address" if is_number(value[0]) or value[-1].word in STREETS else "home"
    if frame.attribute == "home":
        return "location" if clause.verb.lemma in ("live", "be", "reside") else ""
    if frame.attribute == "location" and clause.is_first_person:
        return "home" if words(clause.rest[:1]) == ["located"] else ""
    if frame.attribute.endswith("name"):
        return frame.attribute if clause.is_first_person else ""
    return frame.attribute if human or frame.category == "project" else ""


def _suits(
    attribute: str, clause: Clause, value: Tokens, after: Tokens, context: Discourse
) -> bool:
    """Living in fear and driving to work fill no slot."""
    first, lemma = value[0], clause.verb.lemma
    if attribute in ("weight", "salary", "age"):
        windfall = attribute == "salary" and clause.is_occurrence
        return is_number(first) and not windfall and (attribute != "age" or len(value) == 1)
    if attribute in ("car", "bike"):
        return (
            first.word in ("a", "an")
            and len(value) > 1
            and not clause.is_occurrence
            and (attribute == "car" or value[1].proper)
        )
    if attribute in ("location", "address", "major"):
        return NOT_PLACES.isdisjoint(words(value))
    if is_number(first) and not value[-1].proper and attribute != "home":
        return False
    if attribute in ("home", "hometown") and first.word in NOT_TOWNS:
        return False
    if lemma == "join" and value[1:] and value[-1].word in LIGHT_WORDS and not value[-1].proper:
        return False
    if lemma == "join":
        alone = not after or after[0].date is not None or after[0].word in ("as", ",")
        alone = alone and (first.word not in NETWORKS or words(after[:1]) == ["as"])
        return alone and is_name(value, context) and NOT_PLACES.isdisjoint(words(value))
    if first.word in ARTICLES and len(value) > 1:
        named = first.word == "the" and value[1].proper and value[-1].proper
        return named or (attribute == "employer" and value[-1].word in WORKPLACES)
    if product_kind(spell(value)) and attribute != "employer":
        return False
    if lemma in ("live", "work") and not first.proper:
        # People write "I live in lisbon", and Nice and Reading are places.
        common = value[-1].word in LIGHT_WORDS - {"nice"} or first.word in DETERMINERS
        return len(value) <= 3 and not common and NOT_PLACES.isdisjoint(words(value))
    return is_name(value, context) and (first.proper or NOT_PLACES.isdisjoint(words(value)))


def _leadership(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "Ana leads the Elm project" where "the Elm lead is Ana" goes."""
    role, rest = _LEADING.get(clause.verb.lemma), clause.rest
    if clause.verb.lemma == "be" and words(rest[:3]) == ["in", "charge", "of"]:
        role, rest = "lead", rest[3:]
    elif clause.verb.lemma == "own" and not clause.is_first_person:
        role = "owner"
    led = value_of(rest[1:] if words(rest[:1]) == ["up"] else rest)
    if not role or not led or clause.is_occurrence:
        return []
    if led[0].word not in ("the", "our") and not (is_name(led, context) or led[-1].proper):
        return []
    return read_role(clause.subject, [*led, implied(role, led[-1])], context)


def _storage(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I keep my passport in the safe" where "my passport is in the safe" goes."""
    if clause.verb.lemma not in ("keep", "store", "park", "host") or clause.is_occurrence:
        return []
    thing = value_of(clause.rest)
    where = clause.rest[len(thing) :]
    if words(thing[:1]) not in (["my"], ["our"], ["the"]) or not where:
        return []
    placed = where[0].word in ("in", "on", "at", "under", "behind")
    return read_assignment(thing, where, context) if placed else []


def _timetable(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "the club meets on Mondays" where "the club moved to Fridays" goes."""
    lemma, rest = clause.verb.lemma, clause.rest
    rest = rest[1:] if words(rest[:1]) in (["place"], ["off"], ["out"]) else rest
    thing = not clause.is_first_person and not is_person(clause.subject, context)
    if not thing or not rest or clause.verb.tense == "past" or not is_time(rest):
        return []
    if any(token.date and token.date.relation != "at" for token in rest[:2]):
        return []
    if lemma in ("end", "expire") and rest[0].date:
        return read_assignment(clause.subject, rest, context, "end date")
    return read_assignment(clause.subject, rest, context) if lemma in _SCHEDULED else []


def _amount_held(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I have a budget of 900" where "my budget is 900" goes."""
    said = words(clause.rest[:5])
    if clause.verb.lemma != "have" or not clause.is_first_person or "of" not in said[2:-1]:
        return []
    cut = said.index("of")
    if said[0] not in ("a", "an") or not clause.rest[cut + 1].has_digit or said[cut - 1] == "total":
        return []
    if not (said[cut - 1] in ATTRIBUTES or said[cut - 1] == "loan") or clause.is_occurrence:
        return []
    owned = [implied("my", clause.rest[0]), *clause.rest[1:cut]]
    return read_assignment(owned, clause.rest[cut + 1 :], context)


def _newcomer(clause: Clause, context: Discourse) -> list[Finding]:
    """Files "I have a new dentist, Dr Elm" where "my dentist is Dr Elm" goes."""
    thing = value_of(clause.rest)
    after = clause.rest[len(thing) :]
    after = [token for token in after if not token.date]
    if not (changed := renewed(clause)) or len(after) < 2:
        return []
    if after[0].word not in (",", ":", "-", "—", "named", "called"):
        return []
    return _as_change(read_assignment(changed, after[1:], context))


def _successor(clause: Clause, context: Discourse) -> list[Finding]:
    """After "I switched dentists", "I'm with Dr Elm now" names the new one."""
    if not context.vacancy or not clause.is_first_person or clause.verb.negated:
        return []
    rest = clause.rest[1:] if words(clause.rest[:1]) in (["with"], ["at"], ["to"]) else clause.rest
    if clause.verb.lemma not in ("be", "see", "go", "use") or not is_name(value_of(rest), context):
        return []
    return _as_change(read_assignment(context.vacancy, rest, context))


def _accepted_offer(clause: Clause, context: Discourse) -> list[Finding]:
    """An offer with a start date is a job: "I accepted an offer from Elm, starting in May"."""
    offer = value_of(clause.rest) if clause.verb.lemma in ("accept", "sign", "take") else []
    if words(offer[1:]) not in (["offer"], ["job", "offer"]) or not clause.is_occurrence:
        return []
    after = clause.rest[len(offer) :]
    firm = value_of(after[1:]) if words(after[:1]) in (["from"], ["at"], ["with"]) else []
    starts = any(token.date and token.date.relation == "since" for token in after)
    if not starts or not is_name(firm, context) or clause.verb.negated:
        return []
    # "An offer from Elm for broadband" is no job either.
    other = not _SCHOOLS.isdisjoint(words(firm)) or any(
        token.word in ("for", "on", "to") and not token.date for token in after
    )
    if (other and len(offer) == 2) or not is_identified(clause.subject):
        return []
    who, gloss = entity_of(clause.subject, context), _GLOSSES["employer"]
    return [Finding(who, "employer", name_value(firm), "set", "person", "change", gloss=gloss)]


def _as_change(findings: list[Finding]) -> list[Finding]:
    for finding in findings:
        finding.aspect = "change"
    return [finding for finding in findings if finding.mode == "set"]

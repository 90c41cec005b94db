"""Clauses with "be": "Z is X's Y", "I am a nurse", "I am 40"."""

from ..english.classes import FUNCTION_WORDS, LIGHT_WORDS
from ..english.words import word_set
from .assignments import is_occupation, is_person, is_time, read_assignment, read_role, role_phrase
from .attributes import ATTRIBUTES, COMMON_NOUNS, CONDITIONS, NOT_PLACES
from .habits import given_up
from .nouns import entity_of, is_name, name_value, slot_of, value_of
from .products import product_kind
from .reading import Discourse, Finding
from .syntax import Clause
from .tokens import Tokens, implied, words
from .vocabulary import is_number

_SIDELINES = word_set("volunteer part-time amateur aspiring former retired ex future hobby weekend")
_ALSO_PASTIMES = word_set(
    "owner cook painter potter dancer singer sailor dj brewer author partner beekeeper head"
)
_VISITORS = word_set(
    """member volunteer customer visitor beginner senior junior speaker donor mentor user player
    subscriber runner swimmer climber shopper newcomer tourist finalist winner major sponsor
    believer"""
)
_NO_DRUGS = LIGHT_WORDS | NOT_PLACES | COMMON_NOUNS | frozenset(ATTRIBUTES)


def read_copula(clause: Clause, context: Discourse) -> list[Finding]:
    converted = clause.verb.lemma in ("go", "get", "turn") and any(
        t.word in CONDITIONS for t in value_of(clause.rest)[-1:] if t in clause.rest[:2]
    )
    if not clause.rest or not (clause.verb.lemma in ("be", "become", "remain") or converted):
        return []
    findings = (
        _role_holder(clause, context)
        or _personal(clause, context)
        or read_assignment(clause.subject, clause.rest, context)
    )
    renamed = [r for r in findings if r.mode == "add" and r.attribute.endswith("name")]
    if renamed and clause.replaces and not clause.verb.negated:
        return [Finding(renamed[0].subject, renamed[0].attribute, "", "end", "person"), *findings]
    return findings


def _role_holder(clause: Clause, context: Discourse) -> list[Finding]:
    """ "Ana is the project lead" and "tea is my favourite drink" put the value first."""
    role = role_phrase(clause.rest)
    if not role or not (role[0].word in ("the", "my", "our") or "'s" in words(role)):
        return []
    slot = slot_of(role, context)
    if not slot:
        return []
    if slot.attribute.startswith("favourite "):
        if clause.subject[0].word in FUNCTION_WORDS - {"the"}:
            return []
        value = name_value(clause.subject)
        return [Finding(slot.subject, slot.attribute, value, "set", "preference")]
    if slot.known and slot.known.holds == "date" and is_time(clause.subject):
        value = name_value(clause.subject)
        return [
            Finding(slot.subject, slot.attribute, value, "set", "project", "state", clause.subject)
        ]
    if slot.known and slot.known.holds in ("thing", "place") and role[0].word in ("my", "our"):
        named = is_name(clause.subject, context)
        return read_assignment(role, clause.subject, context) if named else []
    return read_role(clause.subject, role, context) if slot.known else []


def _personal(clause: Clause, context: Discourse) -> list[Finding]:
    if not (clause.is_first_person or is_person(clause.subject, context)):
        return []
    who, value = entity_of(clause.subject, context), value_of(clause.rest)
    said, weight = words(value), clause.rest[-2:]
    weighs = is_number(weight[0]) and weight[-1].word in ("kg", "lbs", "kilos")
    if weighs and words(clause.rest[:-2]) in ([], ["down", "to"], ["up", "to"]):
        return [Finding(who, "weight", name_value(weight), "set", "person")]
    if not said:
        return []
    is_whole = is_number(value[0]) and (said[0].isdigit() or said[0].isalpha())
    if is_whole and said[0] != "one" and said[1:] in ([], ["years", "old"]):
        return [Finding(who, "age", value[0].text, "set", "person", "state", value)]
    if said == ["together"] and clause.has_ceased and "and" in words(clause.subject):
        return [Finding(who, "partner", "", "end", "person")]
    if said[-2:-1] == ["size"] and is_number(value[-1]) and len(said) <= 3:
        return [Finding(who, "clothing size", value[-1].text, "set", "person", "state", value)]
    if said[-1] in CONDITIONS and len(said) <= 2 and not clause.rest[len(value) + 3 :]:
        aspect = "state" if clause.verb.lemma in ("be", "remain") else "change"
        return [Finding(who, CONDITIONS[said[-1]], said[-1], "set", "person", aspect)]
    titled = said[0] not in FUNCTION_WORDS and words(clause.rest[len(value) :][:1]) == ["at"]
    if titled or (said[0] in ("a", "an") and len(said) > 1):
        return read_job(clause, clause.rest, context)
    return _circumstance(clause, who, value, context)


def _circumstance(clause: Clause, who: str, value: Tokens, context: Discourse) -> list[Finding]:
    """Being "at Elm" names an employer only in talk of jobs, and "in Oslo" a home likewise."""
    value = value_of(clause.rest[1:]) or value if words(value[:1]) == ["over"] else value
    said = words(value)
    if said[0] == "on" and (kind := product_kind(name_value(value))):
        ends = [Finding(who, kind, "", "end", "preference")] if clause.replaces else []
        return [*ends, Finding(who, kind, name_value(value), "add", "preference")]
    attribute = "home" if said[0] == "in" else "employer"
    lasting = clause.has_ceased or not clause.marks.isdisjoint(("these days", "nowadays"))
    lasting = lasting or (clause.replaces and attribute in context.topics)
    since = (t.date.period for t in clause.rest if t.date and t.date.relation == "since")
    tenure = said[0] == "at" and any(period.precision in ("month", "year") for period in since)
    lasting = lasting or tenure
    if said[0] in ("at", "with", "in") and lasting and is_name(value[1:], context):
        return [Finding(who, attribute, name_value(value[1:]), "set", "person")]
    thing = [token for token in value[1:] if token.word not in ("the", "my")]
    if said[0] == "off" and len(thing) == 1 and not clause.verb.negated:
        idle = thing[0].word in _NO_DRUGS or thing[0].date or clause.rest[4:]
        return [] if idle else given_up(who, thing, "take")
    return []


def _is_post(title: Tokens, after: Tokens) -> bool:
    """An unknown word for a doer is a job when a firm follows: "a fitter at Elm"."""
    head = title[-1].word
    doer = head.endswith(("er", "or", "ist", "ian")) and head not in _VISITORS
    return doer and len(after) > 1 and after[0].word == "at" and after[1].proper


def _subject_as_said(clause: Clause) -> Tokens:
    """With the ", Ana," of "my wife, Ana, is a vet"."""
    after = clause.tokens[clause.tokens.index(clause.subject[-1]) + 1 :]
    commas = [index for index, token in enumerate(after) if token.word == ","]
    named = len(commas) > 1 and commas[0] == 0 and all(t.proper for t in after[1 : commas[1]])
    return [*clause.subject, *after[: commas[1] + 1]] if named else clause.subject


def read_job(
    clause: Clause, rest: Tokens, context: Discourse, *, sure: bool = False
) -> list[Finding]:
    """ "A nurse at Elm" is two facts, each with its own sentence, since either may change alone."""
    title = value_of(rest)
    if not title or not (sure or is_occupation(title) or _is_post(title, rest[len(title) :])):
        return []
    who = entity_of(clause.subject, context)
    judged = len(title) > 2 and title[1].word in LIGHT_WORDS - {"high", "team"}
    judged = judged or (
        title[-1].word in _ALSO_PASTIMES
        and rest[-1] is title[-1]
        and not sure
        and title[-2:][0].word not in ("line", "head")
    )
    judged = judged and not (clause.replaces and title[-1].word != "owner")
    favour = words(rest[len(title) :][:2]) == ["for", "my"] and not sure
    mode = "add" if judged or favour or not _SIDELINES.isdisjoint(words(title)) else "set"
    ageless = [token for token in title if not token.word.endswith("-year-old")] or title
    job = Finding(who, "job", name_value(ageless), mode, "person")
    after, verb = rest[len(title) :], clause.verb
    stated = verb.lemma == "be" and verb.tense == "present" and not verb.perfect and not sure
    works = implied("work" if clause.is_first_person else "works", title[0])
    plain = title[0].word in ("a", "an") and len(ageless) == len(title)
    if stated and mode == "set" and not verb.negated and plain:
        job.wording = [*_subject_as_said(clause), works, implied("as", title[0]), *clause.rest]
    firm = value_of(after[1:]) if words(after[:1]) in (["at"], ["for"], ["with"]) else []
    if not is_name(firm, context) or firm[0].date or clause.verb.negated:
        return [job]
    job.omit, job.related = [after[0], *firm], (name_value(firm),)
    employer = Finding(who, "employer", name_value(firm), mode, "person")
    employer.omit = [*title, *(t for t in clause.rest if t.word == "as")]
    if stated:
        employer.wording = [*_subject_as_said(clause), works, after[0], *firm]
    return [job, employer]

"""Clauses with "be": "Z is X's Y", "I am a nurse", "I am 40", and "Hi, I'm Ana"."""

from collections.abc import Iterator

from ...english.classes import FUNCTION_WORDS, LIGHT_WORDS, TITLES
from ...english.words import word_set
from ..lexicon.attributes import (
    ATTRIBUTES,
    COMMON_NOUNS,
    CONDITIONS,
    NOT_PLACES,
    OCCUPATIONS,
    PEOPLES,
)
from ..lexicon.names import product_kind
from ..syntax.clauses import Clause, parse
from ..syntax.statements import Statement
from ..tokens import Token, Tokens, implied, is_number, words
from .assignments import read_assignment, read_role, role_phrase
from .findings import Discourse, Finding
from .habits import given_up
from .nouns import (
    entity_of,
    is_name,
    is_occupation,
    is_person,
    is_time,
    name_value,
    slot_of,
    value_of,
)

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
_GREETINGS = word_set("hi hello hey hiya heya howdy greetings morning afternoon evening")
_WITH_A_GREETING = _GREETINGS | word_set("good there all everyone again oh")
_NOT_NAMES = (
    PEOPLES
    | OCCUPATIONS
    | LIGHT_WORDS
    | frozenset(CONDITIONS)
    | word_set(
        """black white latino latina hispanic native gen type level christian atheist agnostic
        democrat republican aries taurus gemini virgo libra scorpio sagittarius capricorn aquarius
        pisces"""
    )
)
_DEMONYM_ENDINGS = ("ian", "ese", "ish", "can")
_POINTERS = (["this"], ["it"], ["the", "name"])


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


def introduced(
    statement: Statement, sentence: Tokens, previous: Tokens, context: Discourse
) -> Iterator[Statement]:
    """The statement itself, or the name that a speaker gives and lacks, and what else they tell."""
    clause = statement.clause
    name = _name_in(clause, context) if clause else ()
    if not clause or not name:
        yield statement
        return
    first, known = clause.subject[0], context.speaker.lower().split()
    is_own = all(token.word in known for token in name)
    greeted = _greets([t for t in sentence if t.end <= first.start] or previous)
    # A speaker with a name who gives quite another may be showing a pet, or joking.
    fits = _is_nameless(context.speaker) or any(token.word in known for token in name)
    sure = fits and greeted
    plain = first.word == "i" and not (name[-1].word[3:].endswith(_DEMONYM_ENDINGS))
    if not (is_own or sure or plain):
        yield statement
        return
    tail = [token for token in clause.rest[len(name) :] if token.word not in ("here", "speaking")]
    tail = tail[1:] if tail and not tail[0].is_word else tail
    described = bool(tail) and (tail[0].word in ("a", "an", "the") or is_number(tail[0]))
    aside = [Token(",", ",", first.start, first.start, glued=True), *tail] if tail else []
    if not is_own:
        opening = [implied(word, first) for word in ("my", "name", "is")]
        yield from _stated([*opening, *name, *([] if described else aside)], qualified=not sure)
    elif tail and not described:
        yield Statement(statement.tokens, None)
    if described and not context.addressee:
        yield from _stated([implied("I", first), implied("am", first), *tail], qualified=False)


def _name_in(clause: Clause, context: Discourse) -> Tokens:
    verb, rest = clause.verb, clause.rest
    simple = verb.tense == "present" and not (verb.negated or verb.modal or verb.perfect)
    if verb.lemma != "be" or not simple or words(clause.subject) not in (["i"], *_POINTERS):
        return ()
    known = context.speaker.lower().split()
    size = next((i for i, t in enumerate(rest) if not (t.proper or t.word in known)), len(rest))
    name, then = rest[:size], words(rest[size : size + 1])
    if not 0 < size <= 4 or then not in ([], [","], ["from"], ["here"], ["speaking"]):
        return ()
    fit = all(_may_be_a_name(token) or token.word in known for token in name)
    return name if fit else ()


def _may_be_a_name(token: Token) -> bool:
    """Not "I'm Irish", "I'm OK" or "I'm INTJ"."""
    written_so = token.text[0].isupper() and not (token.text.isupper() and token.text[2:])
    common = token.word in _NOT_NAMES and token.word not in TITLES
    return written_so and not (common or token.date or token.has_digit)


def _greets(tokens: Tokens) -> bool:
    said = {token.word for token in tokens if token.is_word}
    return said <= _WITH_A_GREETING and not said.isdisjoint(_GREETINGS)


def _is_nameless(speaker: str) -> bool:
    """`User`, or an id such as u_123."""
    return speaker in ("User", "Assistant") or any(c.isdigit() or c in "_@|:" for c in speaker)


def _stated(tokens: list[Token], *, qualified: bool) -> Iterator[Statement]:
    if clause := parse(tokens):
        clause.qualified = qualified
        yield Statement(clause.tokens, clause)

"""Figures that are told again as they change: counts, settings, frequencies and durations."""

import re

from ...events.claims import Category
from ..english.classes import FUNCTION_WORDS, SUBJECT_PRONOUNS, SUBORDINATORS
from ..english.words import word_set
from .assignments import is_time
from .habits import habit_slot, measure_of
from .nouns import name_value
from .reading import Finding
from .syntax import Clause
from .tokens import Token, Tokens, spell, words
from .verbs import has_form
from .vocabulary import is_number, mentions, phrase_at

_ATTITUDES = word_set(
    """be want try know say tell think remember look hope feel like love hate plan add mean see
    expect understand notice include show watch read"""
)
_ONGOING = word_set("get pay charge run use sleep wake earn save make allow lead manage")
_TALLYING = word_set("so_far already to_date in_total altogether since in_all")
_STANDING_AT = word_set("be_at be_up_to be_down_to reach hit")
_SAME_COUNT = {"finish": "complete", "get": "buy", "purchase": "buy", "own": "have"}
_PROGRESS = word_set("page chapter level episode season week day")
_AUDIENCE = word_set("follower subscriber user customer member employee star download")
_PADDING = FUNCTION_WORDS - {"after", "before", "from", "until"} | word_set(
    "roughly approximately far total different new time times altogether 's"
)
_ENDS = SUBORDINATORS | word_set(", and but ( - – — : since including")
_LABELLED = word_set("spot space bay room desk seat gate locker unit")
_LATELY = word_set("in_the_last in_the_past this_year")
_SCHEDULING = word_set("start begin end expire open close launch renew ship arrive leave depart")
_TOO_LONG_FOR_A_SETTING = 8
_ORDINAL_WORDS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_ORDINALS = {word: str(number) for number, word in enumerate(_ORDINAL_WORDS.split(), 1)}
_FREQUENCY = re.compile(
    r"(?:(?:once|twice|\S+ (?:times|days|nights|mornings)) (?:a|per|each|every)"
    r"|every(?: other| two| three| \d+)?) (?:day|week|fortnight|month|year)s?\b"
    r"|(?:daily|weekly|fortnightly|monthly)$"
)


def read_tally(clause: Clause, who: str, category: Category) -> Finding | None:
    rest = _first_part(clause.rest)
    if not {"it", "them", "this", "that", "these", "those", "ones"}.isdisjoint(
        token.word for token in rest if not token.date
    ):
        return None  # The same words may be about something else next time.
    found = _how_often(clause, rest) or _how_long(clause, rest) or _standing(clause, rest)
    attribute, figures = found or _setting(clause, rest) or ("", ())
    if not figures:
        return None
    return Finding(who, attribute, _figure(figures), "set", category, "state", figures, tally=True)


def is_tallied(clause: Clause) -> bool:
    """Whether it says how often or for how long."""
    rest = _first_part(clause.rest)
    return bool(_how_often(clause, rest) or _how_long(clause, rest))


def _first_part(rest: Tokens) -> Tokens:
    ends = (i for i, t in enumerate(rest) if t.word in _ENDS and not (t.proper or t.date))
    return rest[: next(ends, len(rest))]


def _figure(figures: Tokens) -> str:
    """A fifth one makes five."""
    value = name_value(figures)
    return _ORDINALS.get(value.lower()) or re.sub(r"^(\d+)(?:st|nd|rd|th)$", r"\1", value)


def _content(tokens: Tokens) -> list[str]:
    return [t.word.removesuffix("s") for t in tokens if t.word not in _PADDING and t.is_word]


def _measured(
    clause: Clause, rest: Tokens, measure: str, figures: Tokens
) -> tuple[str, Tokens] | None:
    """A habit with further details stays in its own slot, where an ending finds it."""
    attribute, covered = habit_slot(clause.verb.lemma, rest)
    details = _content(rest[len(covered) :])
    if covered and details:
        return None
    return measure_of(" ".join([attribute, *details]), measure), figures


def _how_often(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    if clause.is_occurrence or clause.verb.lemma in ("want", "try", "plan", "hope", "need", "be"):
        return None
    for index, token in enumerate(rest):
        if found := _FREQUENCY.match(" ".join(words(rest[index : index + 5]))):
            end = index + len(found[0].split())
            others = [t for t in (*rest[:index], *rest[end:]) if not t.date]
            if any(map(is_number, others)) or words(rest[index - 1 : index]) == ["for"]:
                return None
            return _measured(clause, others, "frequency", rest[index:end])
        if token.word in SUBJECT_PRONOUNS:
            break
    return None


def _how_long(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    lasted = [t for t in rest if t.date and t.date.relation == "since"]
    if not clause.verb.perfect or words(lasted[:1]) != ["for"] or clause.verb.negated:
        return None
    others = [token for token in rest if not token.date]
    return _measured(clause, others, "duration", lasted) if others else None


def _standing(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    """ "I'm on page 80"; and "I'm up to 600 followers" is "I have 600 followers"."""
    said = [clause.verb.lemma, *words(rest)]
    if said[:2] == ["be", "on"] and len(rest) > 2 and said[2] in _PROGRESS and is_number(rest[2]):
        return " ".join([said[2], "#", *_content(rest[3:])]), rest[2:3]
    size = next((n for n in (3, 2, 1) if " ".join(said[:n]) in _STANDING_AT), 0)
    counted = [token for token in rest[size - 1 :] if not token.date] if size else []
    if len(counted) < 2 or not is_number(counted[0]):
        return None
    nouns = _content(counted[1:])
    if nouns and (nouns[0] in _AUDIENCE or (said[0] == "be" and size == 3)):
        return " ".join(["have #", *nouns]), counted[:1]
    return None


def _is_running_total(clause: Clause) -> bool:
    verb = clause.verb
    if verb.negated or not (verb.perfect or verb.tense == "past"):
        return False
    if any(_is_ordinal(token) for token in clause.rest[1:2]) and clause.rest[0].word == "my":
        return verb.lemma in ("finish", "complete")
    recent = any(phrase_at(clause.rest, i, _LATELY) for i in range(len(clause.rest)))
    counting = "now" in clause.marks or recent or mentions(clause.tokens, _TALLYING)
    return counting if verb.perfect else mentions(clause.rest, _TALLYING - {"already", "since"})


def _is_ordinal(token: Token) -> bool:
    return not token.date and _figure([token]) != name_value([token])


def _setting(clause: Clause, rest: Tokens) -> tuple[str, Tokens] | None:
    """The slot is the clause with its figures left out: "wake #", "have # cat"."""
    verb, total = clause.verb, _is_running_total(clause)
    passing = verb.progressive and not verb.perfect and verb.lemma not in _ONGOING
    if not total and (verb.lemma in _ATTITUDES or passing or clause.is_occurrence):
        return None
    figures: list[Token] = []
    frame = [
        _SAME_COUNT.get(verb.lemma, verb.lemma) if total or verb.lemma == "own" else verb.lemma
    ]
    for token, then in zip(rest, [*rest[1:], None], strict=False):
        purpose = token.word == "to" and _is_verb(then) and not figures
        if token.word in SUBJECT_PRONOUNS or purpose:
            return None
        if token.date and token.date.relation in ("since", "until"):
            continue
        labelled = token.has_digit and frame[-1] in _LABELLED
        an_hour = token.word == "an" and then is not None and then.word == "hour" and not figures
        is_rank = total and not figures and _is_ordinal(token)
        if labelled or an_hour or is_rank or _is_figure(token, clause):
            figures.append(token)
            frame += [] if frame[-1] == "#" else ["#"]
        elif token.date and not total:
            return None
        else:
            frame += _content([token])
    if not figures or "old" in frame or len(frame) > _TOO_LONG_FOR_A_SETTING:
        return None
    if words(figures) == ["an"] and {"day", "week", "night"}.isdisjoint(frame):
        return None
    if spell(figures).lower() == "one" and (verb.lemma != "have" or "of" in words(rest)):
        return None
    if len(frame) == 2 and (total or verb.lemma in ("have", "get", "reach", "use", "need")):
        return None  # It does not say what is counted.
    return " ".join(frame), figures


def _is_verb(token: Token | None) -> bool:
    return token is not None and has_form(token, "base") and token.word not in ("work", "sleep")


def _is_figure(token: Token, clause: Clause) -> bool:
    """A date is a figure in "the lease ends on May 3", but not in "I have 2 exams on May 3"."""
    if not token.date:
        return is_number(token)
    scheduled = clause.verb.lemma in _SCHEDULING
    clock = token.date.period.precision in ("minute", "hour") and len(token.date.text) < 18
    return clock or (scheduled and not clause.is_first_person and is_time([token]))

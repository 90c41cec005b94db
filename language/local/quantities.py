"""Doses, bills, counts and settings: statements in which a new figure replaces the old one."""

from ...events.claims import Category
from .attributes import DOSE_UNITS
from .copula import is_time, read_assignment
from .nouns import entity_of, name_value, value_of
from .reading import Context, Reading
from .syntax import Clause
from .tokens import Token, Tokens, spell, words
from .verbs import has_form
from .vocabulary import (
    FUNCTION_WORDS,
    SUBJECT_PRONOUNS,
    SUBORDINATORS,
    is_number,
    mentions,
    word_set,
)

HIRING = word_set("rent lease subscribe")
_ATTITUDES = word_set(
    """be want try know say tell think remember look hope feel like love hate plan add mean see
    expect understand notice include show watch read"""
)
_ONGOING = word_set("get pay charge run use sleep wake earn save make allow")
_TALLYING = word_set("so_far already to_date in_total altogether")
_TOO_LONG_FOR_A_SETTING = 7


def read_quantity(clause: Clause, context: Context) -> list[Reading]:
    if clause.is_occurrence:
        return []
    return _dose(clause, context) or _payment(clause, context)


def _dose(clause: Clause, context: Context) -> list[Reading]:
    """Files "I take 10 mg of X" and "I'm on X 10mg" where "my X dose is 10 mg" goes."""
    rest = clause.rest
    if clause.verb.lemma == "be" and words(rest[:1]) == ["on"]:
        rest = rest[1:]
    elif clause.verb.lemma != "take":
        return []
    for index in range(min(5, len(rest))):
        if amount := _dose_at(rest, index):
            around = rest[:index] or rest[index + len(amount) :]
            named = [t for t in around if t.is_word and t.word not in ("of", "at", "my")]
            drug = named[: 2 if words(named[:1]) == ["vitamin"] else 1]
            if not drug or drug[0].word in FUNCTION_WORDS:
                return []
            who, attribute = entity_of(clause.subject, context), f"{spell(drug).lower()} dose"
            often = [t for t in rest[index + len(amount) :] if is_number(t) and not t.date]
            value = " x ".join(name_value(part) for part in (amount, *([t] for t in often)))
            return [Reading(who, attribute, value, "set", "person", "state", amount)]
    return []


def _dose_at(tokens: Tokens, index: int) -> Tokens:
    if not is_number(tokens[index]):
        return ()
    if tokens[index].word.lstrip("0123456789.") in DOSE_UNITS:
        return tokens[index : index + 1]
    pair = tokens[index : index + 2]
    return pair if pair[-1].word in DOSE_UNITS else ()


def _payment(clause: Clause, context: Context) -> list[Reading]:
    """Files "I pay 90 for parking" and "my parking costs 90" where "my parking is 90" goes."""
    lemma, rest = clause.verb.lemma, clause.rest
    if lemma == "cost":
        return read_assignment(clause.subject, _without(rest, "me", "us"), context)
    first = value_of(rest)
    if not first or not (lemma == "pay" or lemma in HIRING):
        return []
    second = value_of(rest[rest.index(first[-1]) + 1 :])
    amount, bill = (first, second) if is_number(first[0]) else (second[1:], first)
    if words(amount[-1:]) == ["rent"]:
        amount, bill = amount[:-1], amount[-1:]
    who, attribute = entity_of(clause.subject, context), name_value(bill).lower()
    if bill and amount and is_number(amount[0]) and not amount[0].date:
        return [Reading(who, attribute, name_value(amount), "set", "person", "state", amount)]
    if bill and lemma == "pay" and clause.has_ceased:
        return [Reading(who, attribute, "", "end", "person")]
    return []


def _without(tokens: Tokens, *unwanted: str) -> list[Token]:
    return [token for token in tokens if token.word not in unwanted]


def read_setting(clause: Clause, who: str, category: Category) -> Reading | None:
    """The slot is the clause with its figures left out: "wake #", "have # cat"."""
    verb = clause.verb
    tally = verb.perfect and ("now" in clause.marks or mentions(clause.tokens, _TALLYING))
    passing = verb.progressive and not verb.perfect and verb.lemma not in _ONGOING
    if verb.lemma in _ATTITUDES or passing or (clause.is_occurrence and not tally):
        return None
    figures: list[Token] = []
    frame = [verb.lemma]
    for token, then in zip(clause.rest, [*clause.rest[1:], None], strict=False):
        if token.word in (",", "and", "but", "(", "-", "since") or token.word in SUBORDINATORS:
            break
        if token.word in SUBJECT_PRONOUNS or (
            token.word == "to" and _is_verb(then) and not figures
        ):
            return None
        if token.date and token.date.relation in ("since", "until"):
            continue
        if _is_figure(token, clause):
            figures.append(token)
            frame += [] if frame[-1] == "#" else ["#"]
        elif token.date:
            return None
        elif token.word not in _PADDING and token.is_word:
            frame.append(token.word.removesuffix("s"))
    if not figures or len(frame) > _TOO_LONG_FOR_A_SETTING:
        return None
    if "them" in words(clause.rest[:4]):
        return None
    if words(figures) == ["one"] and (verb.lemma != "have" or "of" in words(clause.rest)):
        return None
    return Reading(who, " ".join(frame), name_value(figures), "set", category, "state", figures)


_PADDING = FUNCTION_WORDS - {"after", "before", "from", "until"} | word_set(
    "roughly approximately far total different time times"
)


def _is_verb(token: Token | None) -> bool:
    return token is not None and has_form(token, "base") and token.word not in ("work", "sleep")


def _is_figure(token: Token, clause: Clause) -> bool:
    """A date is a figure in "the lease ends on May 3", but not in "I have 2 exams on May 3"."""
    if not token.date:
        return is_number(token)
    scheduled = clause.verb.lemma in ("start", "begin", "end", "expire", "open", "close", "launch")
    clock = token.date.period.precision in ("minute", "hour") and len(token.date.text) < 18
    return clock or (scheduled and not clause.is_first_person and is_time([token]))

"""Reads a question that asks for a sum, a count, an average or how a goal stands."""

import re
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from ...language.acts import sentences_of
from ...language.dates import find_dates
from .amounts import SOME_CURRENCY, amounts_in, measures_of, without_amounts
from .kinds import kind_words

Operation = Literal["sum", "count", "average", "most", "least", "goal"]

_MAX_CHARS = 400
_GATE = (
    *("how m", "how far", "how long", "how often", "total", "averag", "budget", "goal", "target"),
    *("spen", "expens", "most", "least", "fewest", "highest", "lowest", "number of", "add up"),
)
_ASKS = re.compile(
    r"(?:^|[,:;] |\b(?:so|and|but|ok|hey|please|me|know|wondering) )(?:how|what|whats|which|am|are"
    r"|is|was|did|have|has|on (?:which|what)|in (?:which|what)|total|add up|sum|tell|show|give"
    r"|number of|average|count)\b|\?"
)
_ADVICE = re.compile(
    r"\b(?:should|would|could (?!you)|will|can (?!you)|need to|going to|if|why|how (?:do|to))\b"
)
_GOAL = re.compile(r"\b(?:budgets?|goals?|targets?|limit|allowance)\b")
_AGAINST = re.compile(
    r"\b(?:meet\w*|met|hit\w*|reach\w*|within|under|over|on (?:track|budget|target)|stick\w*|stuck"
    r"|stay\w*|ke(?:ep\w*|pt)|exceed\w*|blow\w*|blew|left|remain\w*|doing|achiev\w*|miss\w*"
    r"|against)\b"
)
_EXTREME = re.compile(
    r"\b(?:which|what) (day|week|month)\b.*\b(?:(most|highest|furthest|farthest)|least|fewest"
    r"|lowest)\b"
)
_PER = re.compile(r"\b(?:per|a|each|every|many) (day|week|month)s?\b|\b(dai|week|month)ly\b")
_SPENDS = re.compile(r"\b(?:spen[dt]|spending|pay|paid|expenses?|expenditure|costs?)\b")
_EARNS = re.compile(r"\b(?:earn(?:ed)?|earnings|income)\b")
_TOTAL = re.compile(r"\b(?:total|altogether|in all|overall|add up|sum of|so far|combined)\b")
_SUBJECT = re.compile(
    r"\b(?:(?P<my>my \w+)(?= (?:spen[dt]|pay|paid|walk\w*|run|go|take|have|earn\w*)\b)"
    r"|(?P<me>I|ive|me|my|the user)|(?P<we>we|us|our))\b(?! \w+['’]s)"
    r"|\b(?P<owner>(?:my )?(?!what|that|it)\w+)['’]s "
    r"|\b(?:did|has|have) (?!I\b|we\b|my\b|the\b|\w+ cost)(?P<name>\w+(?-i:(?: [A-Z]\w+)?))",
    re.I,
)
_DONE = re.compile(
    r"\b(?:did|have|has|had|was|were|am|are|ive|spent|paid|walked|ran|went)\b|['’]ve"
)
_STATED = re.compile(
    r"\b(?:do|does) (?!you)|\b(?:have|has) \w+ (?:got|left)\b|\b(?:are|am) \w+ having\b"
    r"|how long ago|\b(?:quoted?|owe)\b|many (?:day|week|month|year)s\b.*\b(?:spen|ago|since|ta)"
)
_SUMS = re.compile(r"\bhow (?:m|far|long)|\bwhat\b.*\b(?:spen[dt]|spending|expenses)")
_COUNTS = re.compile(r"\bhow (?:many|often)\b|\bnumber of\b")
_MEASURE = re.compile(
    r"\b(?:(?P<distance>how far|distance|mileage)|(?P<time>how long|much time|total time|sleep)"
    r"|(?P<steps>steps?)|(?P<money>spen[dt]|spending|pay|paid|expenses?|expenditure|costs?|budgets?"
    r"|earn(?:ed|ings)?|income|much on))\b"
)
_NO_THINGS = """
    many much often far long time times total altogether overall different distinct money number
    count sum add average averaging most least fewest highest lowest furthest farthest day days
    week weeks month months daily weekly monthly per go going went gone take took taken taking make
    made attend attended get got visit visits visited eat eaten ate drink drank drunk see seen saw
    watch watched log logged cover covered able tell show give know please hey ok remind wondering
    whats ive user still currently already roughly exactly yet amount distance mileage combined
    lately recently manage managed track spend spent end ended actually everything
"""
_NO_THING = re.compile(rf"\b(?:{'|'.join(_NO_THINGS.split())})\b|['’]\w+")


class Days(NamedTuple):
    first: date
    last: date


class Question(NamedTuple):
    operation: Operation
    measure: str | None
    """Such as money, steps, distance or time. None for a count of events, or an unknown goal."""
    things: list[str]
    """What is summed or counted, as written. Several for "coffee and lunch"."""
    is_income: bool
    person: str | None
    """Empty for "I", and None for "we" or nobody."""
    days: Days | None
    is_this_week: bool
    per: str | None
    """The day, week or month to which an average, a comparison or a goal applies."""
    counts_periods: bool
    """Whether it asks in how many days, weeks or months a goal was met."""
    may_be_stated: bool
    """Whether it more likely asks for a value that was said: "How much do I pay in rent?"."""
    is_explicit: bool
    """Whether its words ask for adding up, so that no one stated value can be meant."""


def may_ask_total(text: str) -> bool:
    lower = text[-_MAX_CHARS:].lower()
    return any(word in lower for word in _GATE)


def read_question(text: str, now: datetime) -> Question | None:
    """The last such question in the text. Its dates resolve against `now`."""
    text = text[-_MAX_CHARS:]
    sentences = (text[start:end] for start, end in reversed(sentences_of(text)))
    return next(filter(None, (_read(each, now) for each in sentences if may_ask_total(each))), None)


def _read(sentence: str, now: datetime) -> Question | None:
    if not (asks := _ASKS.search(sentence.lower())):
        return None
    sentence = sentence if asks[0] == "?" else sentence[asks.start() :]
    if _ADVICE.search(sentence.lower()):
        return None
    days, is_this_week, written = _without_dates(sentence, now)
    text, subject = written.lower(), _SUBJECT.search(written)
    measure, unit = _measure(text)
    if (operation := _operation(text, measure)) is None:
        return None
    is_of_past = days or _TOTAL.search(text) or _DONE.search(text)
    is_stated = operation in ("sum", "count") and (_STATED.search(text) or not is_of_past)
    person = None
    if subject and not subject["we"]:
        person = "" if subject["me"] else subject[subject.lastgroup or 0]
    rest = text
    for word in filter(None, (person, unit)):
        rest = re.sub(rf"\b{re.escape(word.lower())}\b", " ", rest)
    if operation == "goal":
        rest = _GOAL.sub(" ", _AGAINST.sub(" ", rest))
    if operation != "count":
        rest = _EARNS.sub(" ", _SPENDS.sub(" ", rest))
    per = _EXTREME.search(text) or _PER.search(text)
    return Question(
        operation=operation,
        measure=None if operation == "count" else measure,
        things=[] if measure == "steps" else _things(rest),
        is_income=_EARNS.search(text) is not None,
        person=person and re.sub("(?i)^my ", "", person),
        days=days,
        is_this_week=is_this_week,
        per=per and (per[1] or per[2]).replace("dai", "day"),
        counts_periods=bool(re.search(r"\bhow (?:often|many (?:day|week|month|time)s)\b", text)),
        # "The average price of a coffee" is nobody's.
        may_be_stated=bool(is_stated) or not (subject or days),
        is_explicit=bool(_TOTAL.search(text) or re.search(r"\btimes\b|\bhow often\b", text)),
    )


def _operation(text: str, measure: str | None) -> Operation | None:
    if _GOAL.search(text):
        return "goal" if _AGAINST.search(text) else None
    if extreme := _EXTREME.search(text):
        return "most" if extreme[2] else "least"
    if "averag" in text and measure:
        return "average"
    is_total = _TOTAL.search(text) is not None
    is_count = re.search(r"\bhow (?:many (?:times|days|weeks)|often)\b", text)
    if measure and not is_count and (is_total or _SUMS.search(text)):
        return "sum"
    return "count" if _COUNTS.search(text) else None


def _measure(text: str) -> tuple[str | None, str]:
    """What is measured, and the unit's word if the question has one."""
    for word in re.findall(r"\b(?:many|total|most|least|fewest|average|of)(?= (\w+))", text):
        if units := amounts_in(f"1 {word}").keys() - {"days", "weeks"}:
            return measures_of(units).pop(), word
    if found := _MEASURE.search(text):
        return found.lastgroup, ""
    return (SOME_CURRENCY if re.search(r"\btotal\b", text) and "many" not in text else None), ""


def _things(words: str) -> list[str]:
    parts = re.split(r",| and | or ", _NO_THING.sub(" ", without_amounts(words)))
    things = (" ".join(filter(kind_words, re.findall(r"[\w-]+", part))) for part in parts)
    return list(filter(None, things))


def _without_dates(sentence: str, now: datetime) -> tuple[Days | None, bool, str]:
    """The days that it names, whether those are "this week", and its other words."""
    phrases, today, day = find_dates(sentence, now, tense="past"), now.date(), timedelta(days=1)
    spans: list[Days] = []
    for phrase in reversed(phrases):
        sentence = f"{sentence[: phrase.span[0]]} {sentence[phrase.span[1] :]}"
        first, last = phrase.period.start.date(), (phrase.period.end - timedelta.resolution).date()
        # The last seven days are seven with today.
        if last == today > first and re.search(r"(?i)\b(?:last|past) ", phrase.text):
            first += day
        spans.append(
            Days(
                date.min if phrase.relation == "until" else first,
                today if phrase.relation == "since" else min(last, max(today, first)),
            )
        )
    if not spans:
        return None, False, sentence
    is_this_week = len(phrases) == 1 and phrases[0].text.lower().endswith("this week")
    return Days(min(s.first for s in spans), max(s.last for s in spans)), is_this_week, sentence

"""Reads a question that asks for a sum, a count, an average or how a goal stands."""

import re
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from ..dates import find_dates
from ..english.sentences import sentences_of
from .amounts import SOME_CURRENCY, figures_in, measure_of, without_amounts
from .kinds import kind_words
from .markers import GOAL

Operation = Literal["sum", "count", "average", "most", "least", "goal"]
DAY = timedelta(days=1)

_MAX_CHARS = 400
_GATE = re.compile(
    r"how (?:m|far|long|often)|total|averag|budget|goal|target|spen|expens|st\b|number of|add up"
)
_ASKS = re.compile(
    r"(?:^|[,:;] |\b(?:so|and|but|ok|hey|please|me|know|wondering) )(?:how|what|whats|which|am|are"
    r"|is|was|did|have|has|(?:on|in) (?:which|what)|total|add up|sum|tell|show|give|average)\b|\?"
)
_ADVICE = re.compile(
    r"\b(?:should|would|could (?!you)|will|can (?!you)|need to|going to|if|why|how (?:do|to))\b"
)
_AGAINST = re.compile(
    r"\b(?:(?:meet|hit|reach|stick|stay|keep|exceed|blow|remain|achiev|miss)\w*|met|within|under"
    r"|over|on track|stuck|kept|blew|left|doing|against)\b|\bon (?=budget|target)"
)
_EXTREME = re.compile(
    r"\b(?:which|what) (day|week|month)\b.*\b(?:(most|highest|f[au]rthest)|least|fewest|lowest)\b"
)
_PER = re.compile(r"\b(?:per|a|each|every|many) (day|week|month)s?\b|\b(dai|week|month)ly\b")
_SPENDS = r"spen[dt]|spending|pay|paid|expenses?|expenditure|costs?"
_EARNS = r"earn(?:ed|ings)?|income"
_TOTAL = re.compile(r"\b(?:total|altogether|in all|overall|add up|sum of|so far|combined)\b")
_SUBJECT = re.compile(
    r"\b(?:my (?P<kin>\w+)(?= (?:spen[dt]|pay|paid|walk\w*|run|go|take|have|earn\w*)\b|['’]s)"
    r"|(?P<me>I|ive|me|my|the user)|(?P<we>we|us|our))\b|\b(?P<owner>(?!what|that|it)\w+)['’]s "
    r"|\b(?:did|has|have) (?!I\b|we\b|my\b|the\b|\w+ cost)(?P<name>\w+(?-i:(?: [A-Z]\w+)?))",
    re.I,
)
_DONE = re.compile(r"\b(?:did|have|has|had|was|were|am|are|ive|spent|paid|ran|went)\b|['’]ve")
_STATED = re.compile(
    r"\b(?:do|does) (?!you)|\b(?:have|has) \w+ (?:got|left)\b|\b(?:are|am) \w+ having\b"
    r"|how long ago|\b(?:quoted?|owe)\b|many (?:day|week|month|year)s\b.*\b(?:spen|ago|since|ta)"
)
_SUMS = re.compile(
    r"\bhow (?:m|far|long)|\bwhat\b.*\b(?:spen[dt](?! (?:most|all|the|my))|expenses)"
)
_MEASURE = re.compile(
    r"\b(?:(?P<distance>how far|distance|mileage)|(?P<time>how long|much time|total time|sleep)"
    rf"|(?P<steps>steps?)|(?P<money>{_SPENDS}|{_EARNS}|budgets?|much on))\b"
)
_NO_THINGS = r"""
    many much often far long times? total altogether overall different distinct money number count
    sum add averag\w+ most least fewest highest lowest f[au]rthest days? weeks? months? daily weekly
    monthly per go going went gone take took taken taking make made attend\w* get got visit\w* eat
    eaten ate drink drank drunk see seen saw watch\w* log logged cover\w* able tell show give know
    please hey ok remind wondering whats ive user still currently already roughly exactly yet
    amount distance mileage combined lately recently manage\w* track spen[dt] end ended actually
    everything (?:work|bill)(?:ed)?(?=\s(?:on|for|to)\b)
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


def read_question(text: str, now: datetime) -> Question | None:
    """The last such question in the text. Its dates resolve against `now`."""
    text = text[-_MAX_CHARS:]
    sentences = (text[start:end] for start, end in reversed(sentences_of(text)))
    return next(filter(None, (_read(s, now) for s in sentences if _GATE.search(s.lower()))), None)


def _read(sentence: str, now: datetime) -> Question | None:
    if not (asks := _ASKS.search(sentence.lower())):
        return None
    sentence = sentence if asks[0] == "?" else sentence[asks.start() :]
    days, written = _without_dates(sentence, now)
    text, subject = written.lower(), _SUBJECT.search(written)
    measure, unit = _measure(text)
    if _ADVICE.search(text) or (operation := _operation(text, measure)) is None:
        return None
    person = None
    if subject and not subject["we"]:
        person = "" if subject["me"] else subject[subject.lastgroup or 0]
    spent = [re.escape((person or "").lower()), unit]
    spent += [GOAL.pattern, _AGAINST.pattern] * (operation == "goal")
    spent += [_SPENDS, _EARNS] * (operation != "count")
    rest = re.sub(rf"\b(?:{'|'.join(filter(None, spent)) or '$'})\b", " ", text)
    is_of_past = days or _TOTAL.search(text) or _DONE.search(text)
    is_stated = operation in ("sum", "count") and (_STATED.search(text) or not is_of_past)
    per = _EXTREME.search(text) or _PER.search(text)
    return Question(
        operation=operation,
        measure=None if operation == "count" else measure,
        things=[] if measure == "steps" else _things(rest),
        is_income=re.search(_EARNS, text) is not None,
        person=person,
        days=days,
        is_this_week="this week" in sentence.lower(),
        per=per and (per[1] or per[2]).replace("dai", "day"),
        counts_periods=bool(re.search(r"\bhow (?:often|many (?:day|week|month|time)s)\b", text)),
        # "The average price of a coffee" is nobody's.
        may_be_stated=bool(is_stated) or not (subject or days),
        is_explicit=bool(_TOTAL.search(text) or re.search(r"times\b|often", text)),
    )


def _operation(text: str, measure: str | None) -> Operation | None:
    if GOAL.search(text):
        return "goal" if _AGAINST.search(text) else None
    if extreme := _EXTREME.search(text):
        return "most" if extreme[2] else "least"
    if measure and not re.search(r"\bhow (?:many (?:times|days|weeks)|often)\b", text):
        if "averag" in text:
            return "average"
        if _TOTAL.search(text) or _SUMS.search(text):
            return "sum"
    return "count" if re.search(r"\bhow (?:many|often)\b|\bnumber of\b", text) else None


def _measure(text: str) -> tuple[str | None, str]:
    """What is measured, and the unit's word if the question has one."""
    for word in re.findall(r"\b(?:many|total|most|least|fewest|average|of)(?= (\w+))", text):
        if word not in ("days", "weeks") and (figures := figures_in(f"1 {word}")):
            return measure_of(figures[0].unit), word
    if found := _MEASURE.search(text):
        return found.lastgroup, ""
    return (SOME_CURRENCY if re.search(r"\btotal\b", text) and "many" not in text else None), ""


def _things(words: str) -> list[str]:
    parts = re.split(r",| and | or ", _NO_THING.sub(" ", without_amounts(words)))
    things = (" ".join(filter(kind_words, re.findall(r"[\w-]+", part))) for part in parts)
    return list(filter(None, things))


def _without_dates(sentence: str, now: datetime) -> tuple[Days | None, str]:
    """The days that it names, and its other words."""
    today, days = now.date(), list[date]()
    for phrase in reversed(find_dates(sentence, now, tense="past")):
        sentence = f"{sentence[: phrase.span[0]]} {sentence[phrase.span[1] :]}"
        first, last = phrase.period.start.date(), (phrase.period.end - timedelta.resolution).date()
        # The last seven days are seven with today.
        if last == today > first and re.search(r"(?i)\b(?:last|past) ", phrase.text):
            first += DAY
        days.append(date.min if phrase.relation == "until" else first)
        days.append(today if phrase.relation == "since" else min(last, max(today, first)))
    return Days(min(days), max(days)) if days else None, sentence

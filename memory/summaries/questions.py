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
_WHO = r"(?P<who>my \w+|the user|\w+(?-i:(?: [A-Z]\w+)?))"
_PAST = re.compile(
    rf"\b(?:did|have|has|had|was|were|am|are) {_WHO}|\b(?P<me>I|we)(?:['’]?ve| have| spent| paid"
    r"| walked| ran| went)\b",
    re.I,
)
_OWNER = re.compile(r"\b(?:(?P<who>(?:my )?(?!what|that|it)\w+)['’]s|(?P<me>my|our)) ", re.I)
_STATED = re.compile(
    r"\b(?:do|does) (?!you)|\b(?:have|has) \w+ (?:got|left)\b|\b(?:are|am) \w+ having\b"
    r"|\bago\b.*\bhow|how long ago|\b(?:quoted?|owe)\b"
)
_MEASURE = re.compile(
    r"\b(?:(?P<distance>how far|distance|mileage)|(?P<time>how long|much time|total time)"
    r"|(?P<steps>steps?))\b"
)
_NO_THING = re.compile(
    r"\b(?:many|much|often|far|long|times?|total|altogether|overall|different|distinct|money|number"
    r"|count|sum|add|average|averaging|most|least|fewest|highest|lowest|furthest|farthest|days?"
    r"|weeks?|months?"
    r"|daily|weekly|monthly|per|go|going|went|gone|take|took|taken|taking|make|made|attend(?:ed)?"
    r"|get|got"
    r"|visit(?:ed|s)?|eat(?:en)?|ate|dr[iau]nk|see|seen|saw|watch(?:ed)?|log(?:ged)?|cover(?:ed)?"
    r"|able|tell|show|give"
    r"|know|please|hey|ok|remind|wondering|whats|ive|user|still|currently|already|roughly|exactly"
    r"|yet"
    r"|amount|distance|mileage|steps?|combined|lately|recently|managed?|track|spend|spent"
    r"|end(?:ed)?|actually)\b|['’]\w+",
)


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
    text = written.lower()
    subject = _PAST.search(written) or _OWNER.search(written)
    is_past = _PAST.search(written) is not None
    measure, unit = _measure(text)
    extreme, is_total = _EXTREME.search(text), _TOTAL.search(text) is not None
    operation: Operation
    if _GOAL.search(text):
        if not _AGAINST.search(text):
            return None
        operation, measure = "goal", measure or (SOME_CURRENCY if "budget" in text else None)
        text = _AGAINST.sub(" ", _GOAL.sub(" ", text))
    elif extreme:
        operation = "most" if extreme[2] else "least"
    elif "averag" in text and measure:
        operation = "average"
    elif _STATED.search(text) or not (is_past or is_total or days):
        return None
    elif measure and (
        is_total
        or re.search(r"\bhow (?:m|far|long)|\bwhat\b.*\b(?:spen[dt]|spending|expenses)", text)
    ):
        operation = "sum"
    elif re.search(r"\bhow (?:many|often)\b|\bnumber of\b", text):
        operation, measure = "count", None
    else:
        return None

    who = subject and (subject["who"] or subject["me"]).lower()
    if (
        who
        and subject
        and who.startswith("my ")
        and subject.re is _PAST
        and not re.match(r" (?:spen|pa|walk|r[ua]n|go|t[ao])", written[subject.end() :])
    ):
        who = "i"  # "What was my food spending?"
    elif who:
        text = re.sub(rf"\b{re.escape(who)}\b", " ", text)
    person = (
        ""
        if who in ("i", "my", "the user")
        else None
        if who in (None, "we", "our", "the")
        else str(who).removeprefix("my ")
    )
    if operation != "count":
        text = _EARNS.sub(" ", _SPENDS.sub(" ", text))
    if measure == "steps":
        text = ""
    text = _NO_THING.sub(
        " ", without_amounts(text).replace(unit, " ") if unit else without_amounts(text)
    )
    parts = (re.findall(r"[\w-]+", part) for part in re.split(r",| and | or ", text))
    things = [" ".join(word for word in part if kind_words(word)) for part in parts]
    per = extreme or _PER.search(written.lower())
    return Question(
        operation=operation,
        measure=measure,
        things=list(filter(None, things)),
        is_income=_EARNS.search(written.lower()) is not None,
        person=person,
        days=days,
        is_this_week=is_this_week,
        per=per and (per[1] or per[2]).replace("dai", "day"),
        counts_periods=bool(
            re.search(r"\bhow (?:often|many (?:day|week|month|time)s)\b", written.lower())
        ),
        is_explicit=is_total or bool(re.search(r"\btimes\b|\bhow often\b", written.lower())),
    )


def _measure(text: str) -> tuple[str | None, str]:
    """What is measured, and the unit's word if the question has one."""
    for word in re.findall(r"\b(?:many|total|most|least|fewest|average|of)(?= (\w+))", text):
        units = amounts_in(f"1 {word}").keys() - {"days", "weeks"}
        if units:
            return measures_of(units).pop(), word
    if found := _MEASURE.search(text):
        return found.lastgroup, ""
    return (SOME_CURRENCY if _SPENDS.search(text) or _EARNS.search(text) else None), ""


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

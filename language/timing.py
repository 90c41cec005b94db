"""A claim's place in time. A reader only points at date words, and the resolver reads them."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from ..events.claims import Claim, Period
from ..events.times import full_date
from .dates.intervals import DatePhrase, validity
from .english.words import locate

_FROM_NOW = re.compile(
    r"\b(?:(?<!s from )now(?: on)?|here on|going forward|henceforth|immediately|right away"
    r"|ahora|agora|jetzt|sofort|maintenant|désormais)$",
    re.IGNORECASE,
)


class DateWords(BaseModel):
    words: str
    role: Literal["start", "end", "happened", "value"]
    tense: Literal["past", "future"]


Dates = list[tuple[DateWords, DatePhrase | None]]
"""None where the resolver sees no date, as in "after the wedding"."""


def placed(claim: Claim, dates: Dates, at: datetime) -> Claim:
    for words, phrase in dates:
        if phrase:
            claim = _spelled_out(claim, words, phrase.period)
    periods = {words.role: phrase.period for words, phrase in dates if phrase}
    unread = (words for words, _ in dates if words.role not in periods)
    vague = {(words.role, words.tense) for words in unread if not _FROM_NOW.search(words.words)}
    for words, phrase in dates:
        if phrase and phrase.relation == "between" and words.role in ("start", "end"):
            periods = {"start": phrase.period, "end": phrase.period} | periods
    if claim.mode == "add" and ("happened" in periods or claim.category == "event"):
        claim = _occurrence(claim, periods.get("happened"), at)
    elif "happened" in periods:
        periods.setdefault("start", periods["happened"])
    if not vague.isdisjoint({("start", "future"), ("happened", "future")}) and not (
        claim.mode == "add" and claim.category == "event"
    ):
        return aside(claim, "planned")
    if claim.mode == "end":
        return _ending(claim, periods, at)
    start, end = periods.get("start"), periods.get("end")
    if ("end", "past") in vague or (end and end.end <= (start.start if start else at)):
        return aside(claim, "former")
    return claim.model_copy(update=validity(start, end))


def _occurrence(claim: Claim, period: Period | None, at: datetime) -> Claim:
    if period := period or claim.happened:
        return claim.model_copy(update={"happened": period})
    if not re.search(r"\d", claim.value):
        return claim
    # The same fare, told with no date on two days, may be two fares: both are kept.
    return claim.model_copy(update={"value": f"{claim.value} (said {at.date()})"})


def _ending(claim: Claim, periods: Mapping[str, Period], at: datetime) -> Claim:
    if last := periods.get("end"):
        stop = {"valid_from": last.end, "valid_from_precision": last.precision}
        return claim.model_copy(update=stop)
    start = periods.get("start")
    # "I quit today" must also close what was said this morning.
    start = None if start and start.start <= at < start.end else start
    return claim.model_copy(update=validity(start, None))


def aside(claim: Claim, prefix: str) -> Claim:
    """Files it beside its slot, because a memory or a plan must not replace the present."""
    attribute = f"{prefix} {claim.attribute.removeprefix(prefix + ' ')}"
    value = f"end of {claim.value or claim.attribute}" if claim.mode == "end" else claim.value
    return claim.model_copy(update={"attribute": attribute, "mode": "add", "value": value})


def _spelled_out(claim: Claim, words: DateWords, period: Period) -> Claim:
    """A month later "next Friday" means nothing, so the calendar date goes beside it."""
    if words.role in ("start", "end") or re.search(r"\d{4}", words.words):
        return claim
    calendar, text, value = _calendar(period), claim.text, claim.value
    _, after = locate(words.words, text) or (0, len(text.rstrip(".。")))
    if words.role == "value" and claim.mode != "end" and (span := locate(words.words, value)):
        value = value[: span[0]] + calendar + value[span[1] :]
    text = f"{text[:after]} ({calendar}){text[after:]}"
    return claim.model_copy(update={"text": text, "value": value})


def _calendar(period: Period) -> str:
    """Two periods never get one spelling, or a correction would pass for a repeat."""
    start, last = period.start, period.end - timedelta(microseconds=1)
    length = period.end - start
    if length <= timedelta(hours=1):
        return f"{full_date(start)}, {start:%H:%M}"
    if length < timedelta(days=1):
        return f"{full_date(start)}, {start:%H:%M} to {period.end:%H:%M}"
    if period.precision == "week" and length == timedelta(weeks=1):
        return f"week of {full_date(start)}"
    if start.day != 1 or period.end.day != 1:
        ends = full_date(start), full_date(last)
    elif start.month != 1 or period.end.month != 1:
        ends = f"{start:%B %Y}", f"{last:%B %Y}"
    else:
        ends = str(start.year), str(last.year)
    return " to ".join(dict.fromkeys(ends))

"""Dates in any spelling, for products that never checked theirs: "March 1", "last week"."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from ...events.times import from_micros
from ...language import dates
from ...language.dates.phrase import DatePhrase
from ...runtime.errors import InvalidInput
from ..core.checks import shown
from ..core.moments import Time, moment
from .spelled_times import read_spelled_time

if TYPE_CHECKING:
    from ..engine import Engine


_MAX_CHARS = 100
_YEAR = re.compile(r"(?:19|2[01])\d\d")
_FOR_EVER = "9999-12-31"


def loose_time(
    engine: "Engine", text: str, name: str, now: datetime | None = None, *, last_day: bool = False
) -> Time:
    """A period stands for its first day, or its `last_day`. `date_order` settles 03/04/2026."""
    if _YEAR.fullmatch(text.strip()):
        return date(int(text), 12, 31) if last_day else date(int(text), 1, 1)
    if last_day and text.strip() == _FOR_EVER:
        return date(9998, 12, 31)  # The last that a clock here can show.
    with suppress(InvalidInput):
        spelled = read_spelled_time(text, engine.times.date_order == "day-first", name)
        moment(spelled, name, engine.zone)
        return spelled
    phrases = date_phrases(engine, text, now) if len(text) <= _MAX_CHARS else []
    if len(phrases) != 1:
        raise InvalidInput(f"{name}: cannot read {shown(text)} as a date. Write it as 2026-03-05.")
    day = days_of(phrases[0])[last_day]
    moment(day, name, engine.zone)
    return day


def date_phrases(engine: "Engine", text: str, now: datetime | None = None) -> list[DatePhrase]:
    said = (now or from_micros(engine.now())).astimezone(engine.zone)
    return dates.find_dates(text, said, tense="past", order=engine.times.date_order)


def days_of(phrase: DatePhrase) -> tuple[date, date]:
    """Its first and its last."""
    return phrase.period.start.date(), (phrase.period.end - timedelta(microseconds=1)).date()

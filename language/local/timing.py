"""Places a reading in time, and keeps memories and plans from replacing the present."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ...events.claims import Mode, Period, Precision
from ..extraction import DatePhrase
from .reading import Reading
from .syntax import Clause

_NEWS = timedelta(days=366)
"""A move that ended longer ago than this is a memory: others may have followed it."""


@dataclass(frozen=True, slots=True)
class Timing:
    mode: Mode
    valid_from: datetime | None = None
    valid_from_precision: Precision | None = None
    valid_to: datetime | None = None
    valid_to_precision: Precision | None = None
    happened: Period | None = None
    aside: str = ""
    """ "former" or "planned": the claim is filed beside its slot, not in it."""


def place(
    reading: Reading, clause: Clause, dates: list[DatePhrase], at: datetime, *, recalled: bool
) -> Timing:
    """`recalled` says that the speaker looks back ("as a child"), whatever the tense."""
    verb = clause.verb
    first = dates[0].period if dates else None
    if reading.aspect == "event":
        return Timing("add", happened=first)
    changes = reading.aspect == "change" or verb.began or verb.stopped or verb.lemma == "become"
    ahead = verb.tense == "future" or (changes and verb.progressive and not verb.began)
    past = verb.used_to or recalled or (verb.tense == "past" and not changes)
    past = past or (
        verb.perfect and not (verb.progressive or changes or dates or verb.lemma == "be")
    )
    if reading.mode == "end":
        if ahead and not first:
            return Timing("add", aside="planned")
        return _window("end", first, None)
    start, end = _bounds(dates, at, changes or ahead)
    if past:
        if start and not end and not any(date.relation == "since" for date in dates):
            end = start
        if first and not start and not end:
            start = end = first
        if start and end and start.start < end.end:
            return _window(reading.mode, start, end)
        return Timing("add", aside="former")
    if changes and start and not end and start.end < at - _NEWS and not verb.began:
        return Timing("add", happened=start)
    if ahead and not start and not reading.value_tokens:
        return Timing("add", aside="planned")
    if ahead and not start and clause.is_first_person and not clause.marks:
        return Timing("add", aside="planned")
    if end and end.end <= (start.start if start else at):
        return Timing("add", aside="former")
    timing = _window(reading.mode, start, end)
    if start and not end and start.start <= at < start.end and start.precision != "day":
        return replace(timing, valid_from=None, valid_from_precision=None)
    return timing


def _bounds(
    dates: list[DatePhrase], at: datetime, starts: bool
) -> tuple[Period | None, Period | None]:
    start = end = None
    for date in dates:
        period = date.period
        if date.relation == "until":
            end = period
        elif date.relation == "between":
            start = end = period
        elif date.relation == "since" or starts:
            start = start or period
        elif period.start > at and period.precision not in ("minute", "hour"):
            start, end = period, period
    return start, end


def _window(mode: Mode, start: Period | None, end: Period | None) -> Timing:
    return Timing(
        mode,
        start and start.start,
        start and start.precision,
        end and end.end,
        end and end.precision,
    )

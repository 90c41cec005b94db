"""Intervals of time, and calendar arithmetic on the speaker's wall clock, held as if in UTC."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, TypeVar

from ...events.claims import Period, Precision

Lean = Literal["past", "future", "near", "nearest"]
"""With "near" the future is favoured, and with "nearest" neither side."""
Kind = Literal[
    "date",  # one day, plainly named
    "digits",  # 3/20
    "fraction",  # 1/2
    "ordinal",  # the 5th
    "day",  # the 3 of "3 to 7 May"
    "weekday",
    "weekend",
    "holiday",
    "month",
    "quarter",
    "season",
    "year",
    "decade",
    "unit",  # last week
    "current",  # the week
    "counted",  # three weeks ago
    "ahead",  # the next two weeks
    "behind",  # the last two weeks
    "part",  # early March
    "end",  # the end of March
    "clock",  # Friday at 5
    "hours",  # Friday from 3 to 5
    "now",
    "range",
]
Number = tuple[int, int]
"""A value, and the index of the first token after it."""
Relation = Literal["at", "since", "until", "between"]
DAY = timedelta(days=1)
ONE_DAY = frozenset(("date", "digits", "fraction", "weekday", "ordinal", "holiday", "counted"))
_Input = TypeVar("_Input")
_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10080, "fortnight": 20160}
_MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120}
PRECISIONS: dict[str, Precision] = {
    "minute": "minute",
    "hour": "hour",
    "day": "day",
    "week": "week",
    "fortnight": "week",
    "month": "month",
    "quarter": "month",
    "half": "month",
    "season": "season",
    "year": "year",
    "decade": "decade",
}
_PAST_PENALTY = 5
"""With no tense, "March 20" is the coming one unless it passed within about two months."""


@dataclass(frozen=True, slots=True)
class Interval:
    start: datetime
    end: datetime
    precision: Precision


@dataclass(frozen=True, slots=True)
class When:
    """A parsed time. "Friday" names many intervals, and tense or context picks one."""

    around: Callable[[datetime], list[Interval]]
    """The intervals that it may name near a moment, earliest first. None if no such date exists."""
    stop: int
    """The index of the first token after it."""
    kind: Kind
    floats: bool = False
    weak: bool = False
    """The words often mean something else, so they count only with a cue."""
    ambiguous: bool = False
    unit: str = "year"
    """That in which it comes round, or was counted."""
    relation: Relation = "at"

    def is_hour(self, interval: Interval) -> bool:
        return self.kind == "clock" and interval.end - interval.start <= DAY / 24

    def changed(
        self, change: Callable[[Interval], Interval | None], stop: int, kind: Kind
    ) -> "When":
        def around(moment: datetime) -> list[Interval]:
            return existing(change, self.around(moment))

        return replace(self, around=around, stop=stop, kind=kind, weak=False)


@dataclass(frozen=True, slots=True)
class DatePhrase:
    text: str
    """The whole phrase with its preposition ("on Friday"), so that it can be cut out."""
    span: tuple[int, int]
    period: Period
    relation: Relation = "at"
    """How the phrase bounds its statement: `since` from `period.start` on, `until` up to
    `period.end`, `between` for the whole period, `at` somewhere within it."""
    ambiguous: bool = False
    """A numeric date that reads both ways, such as 03/04/2026. The order setting chose."""


def existing(make: Callable[[_Input], Interval | None], inputs: Iterable[_Input]) -> list[Interval]:
    """Leaves out what the calendar lacks: February 30, year 0, year 10000."""
    made: list[Interval] = []
    for value in inputs:
        try:
            interval = make(value)
        except (ValueError, OverflowError):
            continue
        if interval and interval.start < interval.end:
            made.append(interval)
    return made


def if_exists(make: Callable[[], Interval | None]) -> Interval | None:
    return next(iter(existing(lambda _: make(), [None])), None)


def fixed(make: Callable[[], Interval | None], stop: int, kind: Kind, weak: bool = False) -> When:
    return When(lambda _: existing(lambda _: make(), [None]), stop, kind, weak=weak)


def yearly(
    make: Callable[[int], Interval | None],
    year: Number | None,
    stop: int,
    kind: Kind,
    weak: bool = False,
) -> When:
    """With a year it is one time, which stops where the year does if that is later."""
    if year:
        return fixed(lambda: make(year[0]), max(stop, year[1]), kind)

    def around(moment: datetime) -> list[Interval]:
        close = existing(make, range(moment.year - 2, moment.year + 2))
        return close if len(close) > 1 else existing(make, range(moment.year - 4, moment.year + 5))

    return When(around, stop, kind, floats=True, weak=weak)


def cyclic(
    make: Callable[[datetime], Interval], unit: str, stop: int, kind: Kind, *, weak: bool = False
) -> When:
    """`make` gets the first moment of each unit nearby."""

    def around(moment: datetime) -> list[Interval]:
        def nth(count: int) -> Interval:
            return make(shift(floor(moment, unit), count, unit))

        return existing(nth, range(-7, 8) if unit == "month" else range(-2, 3))

    return When(around, stop, kind, floats=True, weak=weak, unit=unit)


def choose(intervals: list[Interval], now: datetime, lean: Lean) -> Interval | None:
    begun = [interval for interval in intervals if interval.start <= now]
    unfinished = [interval for interval in intervals if interval.end > now]
    if lean == "past" and begun:
        return begun[-1]
    if lean == "future" and unfinished:
        return unfinished[0]

    penalty = 1 if lean == "nearest" else _PAST_PENALTY

    def distance(interval: Interval) -> timedelta:
        return max(interval.start - now, (now - interval.end) * penalty)

    return min(intervals, key=distance, default=None)


def validity(start: Period | None, end: Period | None) -> dict[str, Any]:
    """The fields of a claim that holds from one period through another."""
    return {
        "valid_from": start and start.start,
        "valid_from_precision": start and start.precision,
        "valid_to": end and end.end,
        "valid_to_precision": end and end.precision,
    }


def midnight(year: int, month: int = 1, day: int = 1) -> datetime:
    return datetime(year, month, day, tzinfo=UTC)


def shift(moment: datetime, count: float, unit: str) -> datetime:
    """A month after January 31 is the last day of February."""
    if unit in _MINUTES:
        return moment + timedelta(minutes=count * _MINUTES[unit])
    if unit == "workday":
        return _shift_workdays(moment, int(count))
    months = count * _MONTHS[unit]
    year, month = divmod(moment.year * 12 + moment.month - 1 + int(months), 12)
    length = 31 if month == 11 else (midnight(year, month + 2) - DAY).day
    moved = moment.replace(year=year, month=month + 1, day=min(moment.day, length))
    return moved + DAY * round(30 * (months - int(months)))


def _shift_workdays(moment: datetime, count: int) -> datetime:
    step = DAY if count > 0 else -DAY
    weeks, rest = divmod(abs(count) - 1, 5)
    moment += step * 7 * weeks
    for _ in range(rest + 1):
        moment += step
        while moment.weekday() > 4:
            moment += step
    return moment


def floor(moment: datetime, unit: str) -> datetime:
    if unit in _MONTHS:
        index = moment.year * 12 + moment.month - 1
        year, month = divmod(index - index % _MONTHS[unit], 12)
        return midnight(year, month + 1)
    if unit == "minute":
        return moment.replace(second=0, microsecond=0)
    if unit == "hour":
        return moment.replace(minute=0, second=0, microsecond=0)
    day = midnight(moment.year, moment.month, moment.day)
    return day if unit == "day" else day - DAY * day.weekday()


def whole(moment: datetime, unit: str) -> Interval:
    """The calendar day, week, month or other unit that holds the moment."""
    start = floor(moment, unit)
    return Interval(start, shift(start, 1, unit), PRECISIONS[unit])


def day_of(year: int, month: int, day: int) -> Interval:
    return whole(midnight(year, month, day), "day")


def joined(first: Interval, last: Interval) -> Interval:
    finer = min(first.precision, last.precision, key=list(PRECISIONS.values()).index)
    return Interval(first.start, last.end, finer)

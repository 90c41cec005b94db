"""One sentence may tell of an event on each of several dates: "on Monday and Friday"."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from ...events.claims import Period
from ...language.dates import find_dates
from ...language.extraction import DatePhrase
from .amounts import Amounts, amounts_in, without_amounts

_DAY = timedelta(days=1)
_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_BARE_WEEKDAY = re.compile(rf"(?:on )?{_WEEKDAY}(?: (?:last|this) week)?", re.I)
_WEEK = re.compile(r"\b(last|this) week\b", re.I)
_JOINS = re.compile(r" *(?:,|,? ?(?:and|&)) +(?:(?:again|then|also) +)*")
_MORE_DAYS = re.compile(
    r"(?:, (?:the )?\d\d?(?:st|nd|rd|th)?)*,? and (?:the )?\d\d?(?:st|nd|rd|th)?"
    r"(?=[.,!]?$|[.,] | (?:for|at|with|to|in) )"
)


class Occurrence(NamedTuple):
    period: Period
    amounts: Amounts
    """Those that stand between the date before and this one."""


def listed_dates(sentence: str, said: datetime) -> list[Occurrence]:
    """The dates of the first list in it. Empty without one."""
    if not re.search(r" and |&", sentence):
        return []
    dates = find_dates(sentence, said, tense="past")
    dates = [date for date in dates if date.relation == "at" and not date.ambiguous]
    for first, date in enumerate(dates):
        chain, gaps = [date], [sentence[: date.span[0]]]
        for following in dates[first + 1 :]:
            gap = sentence[chain[-1].span[1] : following.span[0]]
            if not _JOINS.fullmatch(without_amounts(gap)):
                break
            chain.append(following)
            gaps.append(gap)
        # Without an "and", a second date only narrows the first: "yesterday, Monday".
        if len(chain) > 1 and re.search(r"\band\b|&", gaps[-1]):
            periods = _periods(chain, sentence, said)
            return [Occurrence(p, amounts_in(gap)) for p, gap in zip(periods, gaps, strict=True)]
        if days := _days_of_month(date, sentence):
            return [Occurrence(period, {}) for period in days]
    return []


def _periods(chain: list[DatePhrase], sentence: str, said: datetime) -> list[Period]:
    """Weekdays in a list are of one week, which each by itself need not be."""
    if not all(_BARE_WEEKDAY.fullmatch(date.text) for date in chain):
        return [date.period for date in chain]
    day = said.replace(hour=0, minute=0, second=0, microsecond=0)
    if (week := _WEEK.search(sentence)) and week[1].lower() == "last":
        day -= _DAY * (day.weekday() + 1)
    periods: list[Period] = []
    for date in reversed(chain):
        day -= _DAY * ((day.weekday() - date.period.start.weekday()) % 7)
        periods.insert(0, _whole(day))
        day -= _DAY
    return periods


def _days_of_month(date: DatePhrase, sentence: str) -> list[Period]:
    """As in "March 2, 4 and 6"."""
    more, first = _MORE_DAYS.match(sentence, date.span[1]), date.period.start
    if not more or not re.search(r"[a-z] \d\d?(?:st|nd|rd|th)?$", date.text):
        return []
    days = [first + _DAY * (int(number) - first.day) for number in re.findall(r"\d+", more[0])]
    if date.period.precision != "day" or any(day.month != first.month for day in days):
        return []
    return [_whole(day) for day in sorted({first, *days})]


def _whole(day: datetime) -> Period:
    return Period(start=day, end=day + _DAY, precision="day")

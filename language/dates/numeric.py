"""Dates written in digits: 2026-03-20, 20.3.2026, 3/20, 03/2026."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from ..english import calendar as lex
from .intervals import Interval, When, day_of, fixed, midnight, whole, yearly
from .sentence import Sentence

_ALONE = r"(?<![\w$€£#+=@])(?<!\d[.,:/])"
_DONE = r"(?![\w%]|[.,:/]\d)"
_YEAR = r"(?:19|20)\d\d"
_STAMP = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?(?![\w:]| ?[aApP][mM])"
)
_YEAR_FIRST = re.compile(rf"{_ALONE}(\d{{4}})( [-/] |[-/.\\ ])(\d\d?)\2(\d\d?){_DONE}", re.ASCII)
_COMPACT = re.compile(rf"{_ALONE}({_YEAR})()(\d\d)(\d\d){_DONE}", re.ASCII)
_YEAR_LAST = re.compile(
    rf"{_ALONE}(\d\d?)( [-/.] |[-/.\\])(\d\d?)\2(\d{{4}}|\d\d){_DONE}", re.ASCII
)
_NO_YEAR = re.compile(rf"{_ALONE}(\d\d?)( / |[/.-])(\d\d?){_DONE}", re.ASCII)
_MONTH_YEAR = re.compile(rf"{_ALONE}(?P<n>\d\d?)[-/](?P<year>{_YEAR}){_DONE}(?!-\d)", re.ASCII)
_YEAR_PART = re.compile(rf"{_ALONE}(?P<year>{_YEAR})[-/]W?(?P<n>\d\d){_DONE}(?![-/]\w)", re.ASCII)


def numeric_date(s: Sentence, i: int) -> When | None:
    if not s[i].isdigit() or (s[i - 1] in lex.LABELS and s[i - 1] != "no"):
        return None
    if found := s.match(_STAMP, i):
        stamp = found[0][0]
        return fixed(lambda: _minute(stamp, s.offset), found[1], "clock")
    if found := s.match(_YEAR_FIRST, i) or s.match(_COMPACT, i):
        mark, (year, month, day) = found[0][2], map(int, found[0].group(1, 3, 4))
        if month > 12 and mark == "/":
            month, day = day, month
        weak = not mark.strip() or year < 1000
        return fixed(lambda: day_of(year, month, day), found[1], "date", weak=weak)
    if found := s.match(_YEAR_LAST, i):
        first, mark, second, written = found[0].groups()
        short = len(written) == 2
        year = s.full_year(int(written)) if short else int(written)
        # 3.11.12 is more often a version, and 10-12-14 a row of numbers.
        when = _either_way(
            s, int(first), int(second), year, found[1], (short and mark != "/") or " " in mark
        )
        return when if short or 1000 <= year < 2200 else None
    return _with_year(s, i) or _day_and_month(s, i)


def _minute(stamp: str, offset: timedelta) -> Interval:
    moment = datetime.fromisoformat(stamp)
    wall = moment.replace(tzinfo=UTC)
    written = moment.utcoffset()
    return whole(wall if written is None else wall + (offset - written), "minute")


def _with_year(s: Sentence, i: int) -> When | None:
    """A month, a week or a second year: 03/2026, 2026-03, 2026-W10, 2026-27."""
    found = s.match(_MONTH_YEAR, i) or s.match(_YEAR_PART, i)
    is_tail = s.glued(i) and s[i - 1] == "-"
    if not found or (is_tail and not s[i - 2].isdigit()):
        return None
    (year, n), stop = map(int, found[0].group("year", "n")), found[1]
    if s[i + 2] == "w":
        return fixed(lambda: whole(datetime.fromisocalendar(year, n, 1), "week"), stop, "unit")
    if n > max(12, year % 100) and len(s[i]) == 4:
        years = Interval(midnight(year), midnight(year - year % 100 + n + 1), "year")
        return fixed(lambda: years, stop, "year", weak=True)
    weak = is_tail or s.counts_something(stop)
    return (
        fixed(lambda: whole(midnight(year, n), "month"), stop, "date", weak=weak)
        if n <= 12
        else None
    )


def _day_and_month(s: Sentence, i: int) -> When | None:
    found = s.match(_NO_YEAR, i)
    if not found or s.counts_something(found[1]) or s[found[1]] in ("of", "am", "pm"):
        return None
    first, mark, second = found[0].groups()
    after_weekday = s[i - 1] in lex.WEEKDAYS or (s[i - 1] == "," and s[i - 2] in lex.WEEKDAYS)
    dashed = mark == "-" and s[i - 1] == "on" and int(second) > 12 and s.ends_noun_phrase(found[1])
    if found[0][0] == "24/7" or not ("/" in mark or dashed or (after_weekday and mark == ".")):
        return None
    if mark == "." and int(second) in (0, 15, 30, 45):
        return None
    when = _either_way(s, int(first), int(second), None, found[1], weak=True)
    fraction = int(first) < int(second) and second in ("2", "3", "4", "8") and first[0] != "0"
    return when and replace(when, kind="fraction" if fraction else "digits")


def _either_way(
    s: Sentence, first: int, second: int, year: int | None, stop: int, weak: bool
) -> When | None:
    month_first = second > 12 or (first <= 12 and s.order == "month-first")
    month, day = (first, second) if month_first else (second, first)
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    given = None if year is None else (year, stop)
    when = yearly(lambda year: day_of(year, month, day), given, stop, "digits" if weak else "date")
    return replace(when, weak=weak, ambiguous=day <= 12 and day != month)

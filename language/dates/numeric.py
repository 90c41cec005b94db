"""Dates written in digits: 2026-03-20, 20.3.2026, 3/20, 03/2026."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from ..english import calendar as lex
from .intervals import Interval, When, day_of, fixed, midnight, whole, yearly
from .sentence import Sentence

_ALONE = r"(?<![\w$€£#+=@])(?<!\d[.,:/])"
_DONE = r"(?![\w%]|[.,:/]\d)"
_STAMP = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?(?![\w:]| ?[aApP][mM])"
)
_YEAR_FIRST = re.compile(rf"{_ALONE}(\d{{4}})([-/. ])(\d\d?)\2(\d\d?){_DONE}", re.ASCII)
_SPACED = re.compile(rf"{_ALONE}(\d\d?)( [-/.] )(\d\d?)\2((?:19|20)\d\d){_DONE}", re.ASCII)
_YEAR_LAST = re.compile(rf"{_ALONE}(\d\d?)([-/.\\])(\d\d?)\2(\d{{4}}|\d\d){_DONE}", re.ASCII)
_COMPACT = re.compile(rf"{_ALONE}((?:19|20)\d\d)(\d\d)(\d\d){_DONE}", re.ASCII)
_NO_YEAR = re.compile(rf"{_ALONE}(\d\d?)([/.-])(\d\d?){_DONE}", re.ASCII)
_MONTH_YEAR = re.compile(rf"{_ALONE}(\d\d?)[-/]((?:19|20)\d\d){_DONE}(?!-\d)", re.ASCII)
_YEAR_MONTH = re.compile(rf"{_ALONE}((?:19|20)\d\d)[-/](\d\d){_DONE}(?!-\d)", re.ASCII)


def numeric_date(s: Sentence, i: int) -> When | None:
    if not s[i].isdigit() or (s[i - 1] in lex.LABELS and s[i - 1] != "no"):
        return None
    if found := s.match(_STAMP, i):
        stamp = found[0][0]
        return fixed(lambda: _minute(stamp, s.offset), found[1], "clock")
    if found := s.match(_YEAR_FIRST, i):
        year, month, day = (int(part) for part in found[0].group(1, 3, 4))
        spaced = found[0][2] == " "
        if month > 12 and found[0][2] == "/":
            month, day = day, month
        return fixed(lambda: day_of(year, month, day), found[1], "date", weak=spaced or year < 1000)
    if found := s.match(_COMPACT, i):
        year, month, day = (int(part) for part in found[0].groups())
        return fixed(lambda: day_of(year, month, day), found[1], "digits", weak=True)
    if found := s.match(_YEAR_LAST, i) or s.match(_SPACED, i):
        first, mark, second, written = found[0].groups()
        short = len(written) == 2
        year = s.full_year(int(written)) if short else int(written)
        if not 1000 <= year < 2200 and not short:
            return None
        # 3.11.12 is more often a version, and 10-12-14 a row of numbers.
        return _either_way(
            s, int(first), int(second), year, found[1], weak=(short and mark != "/") or " " in mark
        )
    return _month(s, i) or _day_and_month(s, i)


def _minute(stamp: str, offset: timedelta) -> Interval:
    moment = datetime.fromisoformat(stamp)
    wall = moment.replace(tzinfo=UTC)
    written = moment.utcoffset()
    return whole(wall if written is None else wall + (offset - written), "minute")


def _month(s: Sentence, i: int) -> When | None:
    if s.glued(i) and s[i - 1] == "-" and not s[i - 2].isdigit():
        return None
    if found := s.match(_MONTH_YEAR, i):
        month, year = (int(part) for part in found[0].groups())
    elif found := s.match(_YEAR_MONTH, i):
        year, month = (int(part) for part in found[0].groups())
    else:
        return None
    weak = s.counts_something(found[1]) or (s.glued(i) and s[i - 1] == "-")
    return fixed(lambda: whole(midnight(year, month), "month"), found[1], "date", weak=weak)


def _day_and_month(s: Sentence, i: int) -> When | None:
    found = s.match(_NO_YEAR, i)
    if not found or s.counts_something(found[1]) or s[found[1]] in ("of", "am", "pm"):
        return None
    first, mark, second = found[0].groups()
    after_weekday = s[i - 1] in lex.WEEKDAYS or (s[i - 1] == "," and s[i - 2] in lex.WEEKDAYS)
    dashed = mark == "-" and s[i - 1] == "on" and int(second) > 12 and s.ends_noun_phrase(found[1])
    if found[0][0] == "24/7" or not (mark == "/" or dashed or (after_weekday and mark == ".")):
        return None
    if mark == "." and int(second) in (0, 15, 30, 45):
        return None
    when = _either_way(s, int(first), int(second), None, found[1], weak=True)
    fraction = int(first) < int(second) and second in ("2", "3", "4", "8") and first[0] != "0"
    return when and replace(when, kind="fraction" if fraction else "digits")


def _either_way(
    s: Sentence, first: int, second: int, year: int | None, stop: int, *, weak: bool
) -> When | None:
    month_first = second > 12 or (first <= 12 and s.order == "month-first")
    month, day = (first, second) if month_first else (second, first)
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    given = None if year is None else (year, stop)
    when = yearly(lambda year: day_of(year, month, day), given, stop, "digits" if weak else "date")
    return replace(when, weak=weak, ambiguous=day <= 12 and day != month)

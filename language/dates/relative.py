"""Lengths of time, and the times around the moment of speaking: yesterday, the last two weeks."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from ..english import calendar as lex
from ..english.words import word_set
from .intervals import DAY, Interval, When, fixed, floor, joined, shift, whole
from .sentence import Sentence
from .tense import looks_back

_DECIMAL = re.compile(r"\d{1,3}\.\d{1,2}(?![\d.])", re.ASCII)
_ROUGHLY = word_set("about around roughly almost nearly approximately over just exactly only like")
_WORKING = word_set("business working work")
_FEW = (2, 4)
_MOST_PARTS = 4
_AHEAD_UNITS = {
    "hour": "minute",
    "week": "day",
    "month": "day",
    "quarter": "month",
    "year": "month",
}
"""Counts ahead are kept finer, or "in a month", said on the 31st, would start tomorrow."""
_ACROSS = word_set("in over during for within")
_BEFORE_VERB = word_set("will 'll to can should would could may might must they usually only")


@dataclass(frozen=True, slots=True)
class Duration:
    parts: tuple[tuple[float, str], ...]
    stop: int
    vague: bool = False

    @property
    def unit(self) -> str:
        """The finest unit that it states."""
        count, unit = self.parts[-1]
        if count % 1:
            return {"hour": "minute", "day": "hour", "year": "month", "decade": "year"}.get(
                unit, "day"
            )
        return {"workday": "day", "fortnight": "week", "decade": "year"}.get(unit, unit)

    @property
    def on_the_clock(self) -> bool:
        return self.unit in ("minute", "hour")

    def applied(self, moment: datetime, sign: int) -> datetime:
        for count, unit in self.parts:
            moment = shift(moment, sign * count, unit)
        return moment


def duration(s: Sentence, i: int) -> Duration | None:
    """Three weeks; an hour and a half; about 2 years and 3 months; a few days."""
    i = s.skip_one(s.skip_one(i, _ROUGHLY), _ROUGHLY)
    few = s.skip(i, "a")
    if s[few] in ("few", "several") and s[few + 1] in lex.UNITS:
        return Duration(((_FEW[1], lex.UNITS[s[few + 1]]),), few + 2, vague=True)
    parts: list[tuple[float, str]] = []
    stop = i
    while len(parts) < _MOST_PARTS and (part := _part(s, i)):
        parts.append(part[:2])
        stop = part[2]
        i = s.skip(stop, ",", "and")
    return Duration(tuple(parts), stop) if parts else None


def _part(s: Sentence, i: int) -> tuple[float, str, int] | None:
    amount = _amount(s, i)
    if not amount:
        return None
    count, j = amount
    if s.says(j, "and", "a", "half"):
        count, j = count + 0.5, j + 3
    if s[j] in _WORKING and lex.UNITS.get(s[j + 1]) == "day":
        return count, "workday", j + 2
    if s[j] not in lex.UNITS:
        return None
    half = s.says(j + 1, "and", "a", "half")
    return count + half / 2, lex.UNITS[s[j]], j + 1 + 3 * half


def _amount(s: Sentence, i: int) -> tuple[float, int] | None:
    if s[j := s.skip(i, "a")] == "couple":
        return 2, s.skip(j + 1, "of")
    if s[i] == "half" and s[i + 1] in ("a", "an"):
        return 0.5, i + 2
    if s[i] in ("a", "an"):
        return 1, i + 1
    if s[i + 1] == "." and (found := s.match(_DECIMAL, i)):
        return float(found[0][0]), found[1]
    return s.cardinal(i)


def near_day(s: Sentence, i: int) -> When | None:
    if s.says(i, "current", "date"):
        return fixed(lambda: whole(s.now, "day"), i + 2, "date")
    if s[i] not in lex.NEAR_DAYS:
        return None
    return fixed(lambda: whole(s.now + DAY * lex.NEAR_DAYS[s[i]], "day"), i + 1, "date")


def away(s: Sentence, length: Duration, sign: int, stop: int) -> When:
    """The calendar unit in which the count lands, since "two months ago" names no day."""
    ahead = sign > 0 and not length.vague
    unit = _AHEAD_UNITS.get(length.unit, length.unit) if ahead else length.unit

    def make() -> Interval:
        far = whole(length.applied(s.now, sign), unit)
        if not length.vague:
            return far
        close = whole(shift(s.now, sign * _FEW[0], length.parts[0][1]), unit)
        return joined(close, far) if sign > 0 else joined(far, close)

    return replace(fixed(make, stop, "counted"), unit=length.unit)


def calendar_unit(s: Sentence, i: int) -> When | None:
    """Last week, this month, next year."""
    if s[i] in lex.BACKWARD | lex.FORWARD | lex.PRESENT:
        step = (s[i] in lex.FORWARD) - (s[i] in lex.BACKWARD)
        j = s.skip_one(i + 1, _WORKING | {"calendar"})
        stop = j + 1
    else:
        step, j, stop = 0, i, i + 1
    unit = lex.UNITS.get(s[j])
    if unit != s[j] or unit in (None, "minute", "hour"):
        return None
    bare = stop == i + 1
    if bare and s[i - 1] != "the":
        return None
    if not bare and (s[stop] == "of" or s[i - 1] in lex.OWNERS or _retold(s, i, stop)):
        return None
    if unit == "day" and (s[i] == "last" or (s[i] == "this" and s[i - 1] != "on")):
        return None

    def make() -> Interval:
        if s[j - 1] in _WORKING and unit == "day":
            return whole(shift(s.now, step, "workday"), "day")
        found = whole(shift(s.now, step, s[j]), s[j])
        working = s[j - 1] in _WORKING and unit == "week"
        return replace(found, end=found.start + DAY * 5) if working else found

    return fixed(make, stop, "current" if bare else "unit", weak=bare)


def _retold(s: Sentence, i: int, stop: int) -> bool:
    """In a story, "the next day" counts from the story's time, which is unknown."""
    return s[i - 1] == "the" and s[i] in lex.FORWARD and looks_back(s, i - 1, stop)


def rolling(s: Sentence, i: int) -> When | None:
    """The last three days, the 2 next weeks, the past year: measured from now."""
    if (count := s.cardinal(i)) and s[count[1] + 1] in lex.UNITS and s[i - 1] == "the":
        way = s[count[1]]
        length = Duration(((count[0], lex.UNITS[s[count[1] + 1]]),), count[1] + 2)
    else:
        way, length = s[i], duration(s, i + 1)
    if way not in lex.BACKWARD and way not in lex.FORWARD:
        return None
    if length and (s[i + 1] in ("a", "an") or s[i + 1] in _ROUGHLY) and s[i] == way:
        return None  # "It will last a week."
    if not length and s[i + 1] in lex.UNITS:
        measured = s[i + 1] == "hour" or (s[i - 1] == "the" and s[i - 2] in _ACROSS)
        if way == "past" or (measured and (way == "last" or s[i + 1] in ("hour", "day"))):
            length = Duration(((1, lex.UNITS[s[i + 1]]),), i + 2)
    if not length or s[length.stop] == "of" or s[i - 1] in lex.OWNERS | _BEFORE_VERB:
        return None
    if _retold(s, i, length.stop) or s[length.stop - 1] == "minute":
        return None
    return window(s, length, way in lex.FORWARD)


def window(s: Sentence, length: Duration, ahead: bool) -> When:
    def make() -> Interval:
        if length.unit == "quarter":
            this = whole(s.now, "quarter")
            if ahead:
                return replace(this, start=this.end, end=length.applied(this.end, 1))
            return replace(this, start=length.applied(this.start, -1), end=this.start)
        if length.on_the_clock:
            now = floor(s.now, "minute")
            ends = sorted((now, length.applied(now, 1 if ahead else -1)))
            return Interval(ends[0], ends[1], "minute")
        today = whole(s.now, "day")
        if not ahead:
            return replace(today, start=length.applied(today.start, -1))
        return Interval(today.end, length.applied(today.start, 1) + DAY, "day")

    return fixed(make, length.stop, "ahead" if ahead else "behind")

"""Times of day. They count only beside a day, as in "tomorrow at 5" or "last night"."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from ..english import calendar as lex
from ..english.words import by_spelling, word_set
from .intervals import DAY, Interval, floor
from .sentence import Sentence

_DIGITS = re.compile(r"(?<![\d$€£.:/])(\d\d?)(?:[:.](\d\d)(?::\d\d)?)?(?!\d|[.,:/]\d)", re.ASCII)
_MERIDIEM = re.compile(r"([ap])(?:\.m\.?|m\b|(?<=\d[ap])\b)", re.IGNORECASE | re.ASCII)
_LEADS = word_set("at @ around about by from between")
_NAMED = {"noon": 12, "midday": 12, "midnight": 24}
_ZONES = by_spelling(
    """UTC,utc,gmt America/New_York,et,est,edt America/Chicago,cdt America/Denver,mdt
    America/Los_Angeles,pt,pst,pdt Europe/London,bst Europe/Berlin,cet,cest Europe/Athens,eet,eest
    Asia/Tokyo,jst Asia/Singapore,sgt Australia/Sydney,aedt Australia/Brisbane,aest"""
)
"""People write EST in summer too, so a name stands for a place. CST and IST name several."""
_FIRST_MORNING_HOUR = 7
"""A bare "at 5" is in the afternoon, and a bare "at 9" in the morning."""


@dataclass(frozen=True, slots=True)
class _Clock:
    hour: int
    minute: int | None
    stop: int
    settled: bool = False
    """The hour is on the 24-hour clock."""
    evident: bool = False
    """It looks like a time even with no "at"."""


@dataclass(frozen=True, slots=True)
class TimeOfDay:
    stop: int
    part: str | None = None
    first: _Clock | None = None
    last: _Clock | None = None
    zone: str | None = None

    def merged(self, other: "TimeOfDay") -> "TimeOfDay":
        timed = self if self.first else other
        return replace(timed, part=self.part or other.part, stop=max(self.stop, other.stop))

    def on(self, day: Interval, offset: timedelta) -> Interval:
        """`offset` is the speaker's, to whose clock a time in a named zone is moved."""
        found = self._on_its_own_clock(day)
        if not self.zone:
            return found
        ahead = offset - (ZoneInfo(self.zone).utcoffset(found.start) or timedelta())
        return replace(found, start=found.start + ahead, end=found.end + ahead)

    def _on_its_own_clock(self, day: Interval) -> Interval:
        start = floor(day.start, "day")
        if not self.first:
            early, late = lex.DAY_PARTS[self.part or ""]
            return Interval(start + timedelta(hours=early), start + timedelta(hours=late), "hour")
        begin = start + self._since_midnight(self.first)
        exact = self.first.minute is not None
        if not self.last:
            length = timedelta(minutes=1 if exact else 60)
            return Interval(begin, begin + length, "minute" if exact else "hour")
        end = start + self._since_midnight(self.last)
        half = DAY / 2
        if self.last.settled and not self.first.settled:
            begin = end - ((end - begin) % half or half)
        elif not self.last.settled:
            end = begin + ((end - begin) % half or half)
        elif end <= begin:
            end += DAY
        return Interval(begin, end, "minute" if exact or self.last.minute is not None else "hour")

    def _since_midnight(self, reading: _Clock) -> timedelta:
        hour = reading.hour
        if not reading.settled:
            if self.part == "night" and hour % 12 < 5:
                hour = hour % 12 + 24
            elif self.part:
                hour = hour % 12 + 12 * (self.part != "morning")
            elif hour < _FIRST_MORNING_HOUR:
                hour += 12
        return timedelta(hours=hour, minutes=reading.minute or 0)


def time_of_day(s: Sentence, i: int) -> TimeOfDay | None:
    """At 5; from 3 to 4:30pm; in the morning; at 8 in the evening; morning at 8."""
    first = _day_part(s, i) or _clock(s, i)
    if not first:
        return None
    second = _clock(s, first.stop) if first.part else _day_part(s, first.stop)
    return first.merged(second) if second else first


def _day_part(s: Sentence, i: int) -> TimeOfDay | None:
    j = i + 2 if s.says(i, "in", "the") else s.skip(i, "at")
    j = s.skip_one(j, ("early", "late"))
    return TimeOfDay(j + 1, s[j]) if s[j] in lex.DAY_PARTS else None


def _clock(s: Sentence, i: int) -> TimeOfDay | None:
    j = s.skip_one(s.skip_one(i, _LEADS), ("around", "about"))
    first = _reading(s, j)
    if not first:
        return None
    linked = s[first.stop] in lex.THROUGH or (s[first.stop] == "and" and s[i] == "between")
    last = _reading(s, first.stop + 1) if linked else None
    final = last or first
    is_shifted = s[final.stop + 1] in ("+", "-") and s[final.stop + 2].isdigit()  # GMT+2
    is_clear = len(s[final.stop]) > 2 or s.capital(final.stop)
    if (zone := _ZONES.get(s[final.stop])) and final.evident and is_clear and not is_shifted:
        return TimeOfDay(final.stop + 1, None, first, last, zone)
    if not (first.evident or final.evident):
        after = s[final.stop]
        fits = after in lex.NEAR_DAYS or after in lex.TONIGHT or after in lex.WEEKDAYS
        led = s[i] in ("at", "@", "around") or (last and (j > i or s[i - 1] in lex.WEEKDAYS))
        if not led or after == "of" or not (fits or s.ends_noun_phrase(final.stop)):
            return None
    return TimeOfDay(final.stop, None, first, last)


def _reading(s: Sentence, i: int) -> _Clock | None:
    if s[i] in _NAMED:
        return _Clock(_NAMED[s[i]], None, i + 1, settled=True, evident=True)
    if s[i] in ("half", "quarter") and s[i + 1] in ("past", "to") and (hour := s.cardinal(i + 2)):
        before = s[i + 1] == "to"
        minute = 45 if before else 30 if s[i] == "half" else 15
        read = _Clock((hour[0] - before) or 12, minute, hour[1], evident=True)
    elif s[i].isdigit() and (found := s.match(_DIGITS, i)):
        hours, minutes = found[0].groups()
        settled = int(hours) > 12 or hours[0] == "0"
        minute = int(minutes) if minutes else None
        read = _Clock(int(hours), minute, found[1], settled, evident=":" in found[0][0])
    elif (hour := s.spelled(i)) and hour[0] <= 12:
        rest = s.spelled(s.skip(hour[1], "-"))
        rest = rest if rest and 10 <= rest[0] < 60 else None
        read = _Clock(hour[0], rest and rest[0], (rest or hour)[1], evident=bool(rest))
    else:
        return None
    if not 0 <= read.hour < 24 or (read.minute or 0) > 59:
        return None
    if s[read.stop] == "o" and s[clock := s.skip_one(read.stop + 1, ("'", "’"))] == "clock":
        read = replace(read, stop=clock + 1, evident=True)
    if found := s.match(_MERIDIEM, read.stop):
        hour_of_day = read.hour % 12 + 12 * (found[0][1] in "pP" or read.hour > 12)
        return _Clock(hour_of_day, read.minute, found[1], settled=True, evident=True)
    return read

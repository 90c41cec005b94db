"""A time counted from an anchor, by a length or by names: "two days before Christmas", "the Friday
after next". Where no anchor is named, it is the moment of speaking."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

from ..english import calendar as lex
from ..english.words import word_set
from . import named
from .intervals import (
    DAY,
    ONE_DAY,
    Interval,
    When,
    choose,
    fixed,
    floor,
    joined,
    shift,
    whole,
)
from .relative import Duration, away, duration, near_day
from .sentence import Sentence
from .tense import lean_of, looks_back

Reader = Callable[[int], When | None]
"""Reads the time that starts at a token."""

_WAYS = {
    **dict.fromkeys(("before", "prior to", "ahead of", "ago"), -1),
    **dict.fromkeys(("after", "following", "from"), 1),
}
_RATES = word_set("times once twice days hours for")
_MOST_STEPS = 60


def offset(s: Sentence, i: int, read: Reader) -> When | None:
    if s[i] in ("more", "less", "fewer") and s[i + 1] == "than":
        return _compared(s, i, read)
    ahead = s[i] == "in"
    if length := duration(s, s.skip(i + 1, "another") if ahead else i):
        return _from_anchor(s, i, length, read) or _from_now(s, i, length) or _by_name(s, i, read)
    return _by_name(s, i, read) or _week_after(s, i)


def _anchor(s: Sentence, i: int, read: Reader) -> tuple[int, When] | None:
    """Which way the words at the token count, and from what."""
    size = 1 if s[i] in _WAYS else 2
    sign = _WAYS.get(" ".join(s.words[i : i + size]))
    found = read(i + size) if sign else None
    if not sign or not found or (found.weak and not named.is_plain_day(s, found)):
        return None
    return sign, pinned(s, found, i)


def _from_anchor(s: Sentence, i: int, length: Duration, read: Reader) -> When | None:
    """Two days before Christmas; a year ago last June; a week on Friday."""
    j = length.stop
    if length.vague or length.on_the_clock or (s[j] == "from" and s[i - 1] == "for"):
        return None
    found = _anchor(s, j, read)
    if length.unit == "week" and s[i - 1] not in _RATES and not looks_back(s, i, j):
        is_on = s[j] == "on" and s[j + 1] in lex.WEEKDAYS and s[i] == "a"
        if (is_on or s[j] in ("today", "tomorrow")) and (day := read(j + is_on)):
            found = 1, pinned(s, day, i)
    if not found:
        return None
    sign, anchor = found
    if anchor.kind == "month" and s[j] == "ago" and length.unit == "year":
        unit, kind = "month", "month"
    elif anchor.kind in ONE_DAY:
        unit, kind = "day", "counted"
    else:
        return None
    moved = anchor.changed(
        lambda at: whole(length.applied(at.start, sign), unit), anchor.stop, kind
    )
    return replace(moved, unit=length.unit)


def _from_now(s: Sentence, i: int, length: Duration) -> When | None:
    """Three weeks ago; in two days; a month from now."""
    j, ahead = length.stop, s[i] == "in"
    if s[j] == "ago" or (s[j] == "back" and s[j + 1] != "to" and looks_back(s, i, j)):
        return None if ahead else away(s, length, -1, j + 1)
    if s.says(j, "from", "now"):
        return away(s, length, 1, j + 2)
    if not ahead and s[j] not in ("later", "hence"):
        return None
    # "I wrote it in two days" is a duration, and "two days later" counts from a story's time.
    lean = lean_of(s, i, j)
    if lean == "past" or (length.on_the_clock and lean != "future"):
        return None
    if not ahead:
        return away(s, length, 1, j + 1)
    if s[j] in ("of", "from", "after", "before", "since") or s[i - 1] in ("times", "once", "twice"):
        return None
    timed = s.skip_one(j, ("'", "’", "'s"))
    return away(s, length, 1, timed + 1 if s[timed] == "time" else j)


def _compared(s: Sentence, i: int, read: Reader) -> When | None:
    """Less than 3 days after Monday; more than a week before it."""
    length, far = duration(s, i + 2), read(i + 2)
    if not length or not far or far.kind != "counted" or far.floats:
        return None
    anchored = _anchor(s, length.stop, read)
    if s[i] == "more":
        # "I moved here more than a year ago" only rounds, and bounds nothing.
        return anchored and replace(far, relation="since" if anchored[0] > 0 else "until")
    near = anchored[1].around(s.now)[0] if anchored else whole(s.now, "day")

    def between(end: Interval) -> Interval:
        return joined(near, end) if near.start < end.start else joined(end, near)

    return None if length.on_the_clock else far.changed(between, far.stop, "part")


def _by_name(s: Sentence, i: int, read: Reader) -> When | None:
    """Two Fridays ago; the summer before last; the day after tomorrow."""
    counted = s.cardinal(i)
    count, j = counted or (1, s.skip(i, "the"))
    name = s[j].removesuffix("s") if counted else s[j]
    series = named.series(name, j + 1)
    if not series or not 0 < count < _MOST_STEPS or (counted and name in lex.UNITS):
        return None
    length = DAY * 7 if name == "week" else None
    if (anchored := _anchor(s, j + 1, read)) and (counted or s[j + 1] in ("before", "after")):
        sign, anchor = anchored
        if anchor.kind not in ONE_DAY and "the" not in (s[i], s[i - 1]):
            return None
    elif s.words[j + 1 : j + 3] in (["after", "next"], ["before", "last"]) and s.ends_noun_phrase(
        j + 3
    ):
        sign, length = _WAYS[s[j + 1]], None
        anchor = fixed(lambda: stepped(s, series, s[j + 2]), j + 3, "unit")
    elif counted and (s[j + 1] == "ago" or s.says(j + 1, "from", "now")):
        sign, stop = (-1, j + 2) if s[j + 1] == "ago" else (1, j + 3)
        anchor = fixed(lambda: whole(s.now, "minute"), stop, "now")
    else:
        return None

    def reached(mark: Interval) -> Interval | None:
        if length and mark.end - mark.start == DAY:
            start = mark.end if sign > 0 else mark.start - length
            return Interval(start, start + length, "day")
        found: Interval | None = mark
        for _ in range(count):
            found = found and beyond(series, found.end if sign > 0 else found.start, sign)
        return found

    return anchor.changed(reached, anchor.stop, "date" if series.kind in ONE_DAY else series.kind)


def beyond(series: When, edge: datetime, sign: int) -> Interval | None:
    options = series.around(edge)
    if sign > 0:
        return next((each for each in options if each.start >= edge), None)
    return next((each for each in reversed(options) if each.end <= edge), None)


def stepped(s: Sentence, series: When, way: str) -> Interval | None:
    """The last or the next of them. "Next Friday" is never one of this week."""
    sign, monday = -1 if way in lex.BACKWARD else 1, floor(s.now, "week")
    if series.kind in ("weekday", "weekend") and way in ("next", "following", "previous"):
        return beyond(series, shift(monday, sign > 0, "week"), sign)
    return beyond(series, s.now + timedelta.resolution * (sign > 0), sign)


def _week_after(s: Sentence, i: int) -> When | None:
    """Sunday week; tomorrow week."""
    is_said = s[i + 1] == "week" and s.ends_noun_phrase(i + 2) and s[i + 2] not in (*_WAYS, "of")
    day = (near_day(s, i) or named.by_name(s, i)) if is_said else None
    if not day or day.kind not in ONE_DAY:
        return None
    return pinned(s, day, i).changed(lambda at: whole(at.start + DAY * 7, "day"), i + 2, "date")


def pinned(s: Sentence, when: When, start: int) -> When:
    """Settles a weekday before anything is counted from it."""
    if when.kind != "weekday" or not when.floats:
        return when
    way = "past" if looks_back(s, start, when.stop) else "future"
    return fixed(lambda: choose(when.around(s.now), s.now, way), when.stop, when.kind)

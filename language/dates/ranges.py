"""Two times joined: "from May to July", "March 3-7", "for a week from Monday"."""

from dataclasses import replace
from datetime import datetime

from ..english import calendar as lex
from ..english.words import word_set
from .compound import pinned, point
from .named import day_of_month
from .relative import Duration, duration
from .sentence import Sentence
from .stretches import DAY, Interval, When, existing, fixed, joined, whole

_STARTING = word_set("from starting beginning commencing")
_DAYS = word_set("date digits fraction ordinal")


def time_range(s: Sentence, i: int, first: When | None) -> When | None:
    """`first` is the time already read at the token, if any."""
    first = first or _now(s, i) or _bare_day(s, i)
    if not first:
        return None
    link = s[first.stop]
    if link not in lex.THROUGH and not (link == "and" and s[i - 1] == "between"):
        return None
    j = first.stop + 1
    last = point(s, j) or _now(s, j) or (_bare_day(s, j) if first.kind in _DAYS else None)
    if not last or first.kind == last.kind == "now":
        return None
    if last.kind in ("ordinal", "day") and (
        s.counts_something(last.stop) or first.kind not in _DAYS
    ):
        return None
    if first.kind == "day" and last.kind != "date":
        return None
    if (first.kind == "year") != (last.kind == "year") and first.weak and last.weak:
        return None
    if first.kind == "year" and first.weak and last.floats:
        return None  # "The code is 1999 until Friday."

    def around(moment: datetime) -> list[Interval]:
        if first.floats and (not last.floats or first.kind in ("day", "ordinal")):
            return existing(lambda end: _ending_at(first, end), last.around(moment))
        return existing(lambda start: _starting_at(start, last), first.around(moment))

    when = When(
        around,
        last.stop,
        first.kind if first.weak and last.weak else "range",
        floats=first.floats and last.floats,
        weak=first.weak and last.weak,
        ambiguous=first.ambiguous or last.ambiguous,
    )
    return when if around(s.now) else None


def _starting_at(start: Interval, last: When) -> Interval | None:
    ends = (end for end in last.around(start.start) if end.end > start.start and end != start)
    end = next(ends, None)
    # "Until 5 pm" stops at five, whereas "until Friday" takes in Friday.
    if end and last.kind == "clock" and (end.end - end.start).total_seconds() <= 3600:
        end = replace(end, end=end.start)
    return end and joined(start, end)


def _ending_at(first: When, end: Interval) -> Interval | None:
    starts = [start for start in first.around(end.start) if start.start <= end.start]
    return joined(starts[-1], end) if starts else None


def _now(s: Sentence, i: int) -> When | None:
    j = s.skip(i, "the")
    if s[j] not in ("now", "present"):
        return None
    return fixed(lambda: whole(s.now, "day"), j + 1, "now")


def _bare_day(s: Sentence, i: int) -> When | None:
    day = s.day_number(i)
    return day and replace(day_of_month(*day), kind="day")


def lasting(s: Sentence, i: int, first: When | None) -> When | None:
    """A start and a length, in either order."""
    if s[i] == "for" and (length := duration(s, i + 1)):
        j = s.skip(length.stop, ",")
        if s[j] not in _STARTING:
            return None
        start = point(s, s.skip_one(j + 1, ("from", "on", "in")))
        return start and _extended(s, i, start, length, start.stop)
    if first and not first.weak and s[first.stop] == "for":
        length = duration(s, first.stop + 1)
        timed = length and length.on_the_clock and first.kind == "clock"
        if length and (timed or s[i - 1] in _STARTING) and s[length.stop] != "now":
            return _extended(s, i, first, length, length.stop)
    return None


def _extended(s: Sentence, i: int, start: When, length: Duration, stop: int) -> When | None:
    if length.vague or (length.on_the_clock and start.kind != "clock"):
        return None

    def extend(first: Interval) -> Interval:
        working = length.parts[0][1] == "workday"
        end = length.applied(first.start - DAY * working, 1) + DAY * working
        return replace(first, end=end)

    if start.kind == "weekday":
        start = pinned(s, start, i)
    return start.changed(extend, stop, "range")

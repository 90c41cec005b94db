"""Stretches given by two ends, by a start and a length, or by a length from now."""

from dataclasses import replace
from datetime import datetime

from ..english import calendar as lex
from ..english.words import word_set
from .compound import point
from .intervals import DAY, Interval, When, existing, fixed, floor, joined, whole
from .joins import within
from .named import day_of_month
from .offsets import pinned
from .relative import Duration, away, duration, window
from .sentence import Sentence
from .tense import is_a_change, is_perfect, looks_back

_STARTING = word_set("from starting beginning commencing")
_DAYS = word_set("date digits fraction ordinal")


def time_or_range(s: Sentence, i: int) -> When | None:
    first = point(s, i)
    ranged = _lasting(s, i, first) or _two_ends(s, i, first) or _range_within(s, first)
    if not ranged or (first and is_a_change(s, i - 1)):
        return first
    return replace(ranged, relation="between")


def from_now(s: Sentence, i: int) -> When | None:
    """The year to date; within a week; for another month; for two years now."""
    j = s.skip(i, "the")
    k = s.skip(s.skip(j + 1, "-") + 1, "-")
    if s[i] == "ytd" or (s[j] in lex.UNITS.values() and s[k] == "date" and "to" in s.words[j:k]):
        unit, stop = ("year", i + 1) if s[i] == "ytd" else (s[j], k + 1)
        so_far = fixed(
            lambda: replace(whole(s.now, "day"), start=floor(s.now, unit)), stop, "range"
        )
        return replace(so_far, relation="between")
    another = s[i + 1] == "another"
    length = duration(s, i + 1 + another) if s[i] in ("for", "within") else None
    if not length or s[length.stop] in ("from", "of", "starting", "before", "after", "ago"):
        return None
    if s[i] == "within" or another:
        ahead = window(s, length, ahead=True).changed(
            lambda at: from_today(s, at), length.stop, "ahead"
        )
        ahead = replace(ahead, relation="between" if another else "at")
        return None if looks_back(s, i, length.stop) else ahead
    said_now = s[length.stop] in ("now", "already")
    if length.vague or not (said_now or (is_perfect(s, i) and s.tense != "future")):
        return None
    return replace(away(s, length, -1, length.stop + said_now), relation="since")


def from_today(s: Sentence, later: Interval) -> Interval:
    return replace(later, start=floor(s.now, "day")) if later.precision == "day" else later


def _range_within(s: Sentence, outer: When | None) -> When | None:
    """Next week from Tuesday to Friday."""
    if not outer or outer.floats or outer.weak:
        return None
    j = s.skip_one(s.skip(outer.stop, ","), ("from", "between"))
    inner = _two_ends(s, j, point(s, j))
    placed = inner and within(s, inner, outer)
    return inner and placed and replace(placed, stop=inner.stop)


def _two_ends(s: Sentence, i: int, first: When | None) -> When | None:
    """`first` is the time already read at the token, if any."""
    first = first or _only_an_end(s, i)
    if not first or not (j := _past_link(s, i, first.stop)):
        return None
    last = point(s, j) or _only_an_end(s, j)
    is_led = s[i - 1] in ("from", "between") and not is_a_change(s, i - 1)
    if last and last.kind == "day" and is_led and not looks_back(s, i, j):
        # "From 4 to 9 next month" names days, and "it rose from 4 to 9 last month" amounts.
        outer = point(s, s.skip_one(last.stop, ("of", "in")))
        last = (outer and within(s, last, outer)) or last
    if not last or first.kind == last.kind == "now":
        return None
    is_bare = last.kind in ("ordinal", "day")
    if is_bare and (s.counts_something(last.stop) or first.kind not in _DAYS):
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

    weak, floats = first.weak and last.weak, first.floats and last.floats
    kind, ambiguous = first.kind if weak else "range", first.ambiguous or last.ambiguous
    when = When(around, last.stop, kind, floats, weak, ambiguous, first.unit)
    return when if around(s.now) else None


def _past_link(s: Sentence, start: int, i: int) -> int | None:
    """Where a range's end starts, if the words at the token lead to one."""
    if s[i] == "and" and s[start - 1] == "between":
        return i + 1
    if s[j := s.skip(i, ",", "and")] in ("ending", "ends"):
        return s.skip_one(j + 1, ("on", "in"))
    return j + 1 if s[j := s.skip(i, "up")] in lex.THROUGH else None


def _starting_at(start: Interval, last: When) -> Interval | None:
    ends = (end for end in last.around(start.start) if end.end > start.start and end != start)
    end = next(ends, None)
    # "Until 5 pm" stops at five, whereas "until Friday" takes in Friday.
    if end and last.is_hour(end):
        end = replace(end, end=end.start)
    return end and joined(start, end)


def _ending_at(first: When, end: Interval) -> Interval | None:
    starts = [start for start in first.around(end.start) if start.start <= end.start]
    return joined(starts[-1], end) if starts else None


def _only_an_end(s: Sentence, i: int) -> When | None:
    """ "Now" and a bare number are times only in a range."""
    if s[j := s.skip(i, "the")] in ("now", "present"):
        return fixed(lambda: whole(s.now, "day"), j + 1, "now")
    day = s.day_number(i)
    return day and replace(day_of_month(*day), kind="day")


def _lasting(s: Sentence, i: int, first: When | None) -> When | None:
    """A start and a length, in either order."""
    is_led = s[i] in ("for", "within")
    if length := duration(s, i + is_led):
        j = s.skip(length.stop, ",")
        links = ("of", "from", "after") if s[i] == "within" else _STARTING
        if s[j] not in links or not (is_led or (s[j] != "from" and s[i] != "a")):
            return None
        start = point(s, s.skip_one(j + 1, ("from", "on", "in")))
        is_sure = start and (s[i] == "for" or not start.weak)
        return _extended(s, i, start, length, start.stop) if start and is_sure else None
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
        return replace(first, end=end + DAY * (s[i] == "within" and not length.on_the_clock))

    return pinned(s, start, i).changed(extend, stop, "range")

"""Reads the English date phrases of a sentence: a time or a range, with its preposition."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ..english import calendar as lex
from ..english.numbers import CARDINALS, ORDINAL_ENDINGS, ORDINALS, TENS
from ..english.words import word_set
from .compound import pinned, point
from .cues import is_meant
from .intervals import (
    DAY,
    Interval,
    Lean,
    Relation,
    When,
    choose,
    existing,
    fixed,
    floor,
    if_exists,
    joined,
    shift,
    whole,
)
from .named import HOLIDAY_FIRST_WORDS, HOLIDAY_KEY_WORDS, day_of_month
from .relative import Duration, away, duration, window
from .sentence import Sentence
from .tense import is_a_change, is_perfect, lean_of

_LEAD_WORDS: dict[str, str] = {
    "at": "on,in,at,during,over,around,about,by,for,throughout,circa,sometime in,"
    "sometime,no later than,within,between",
    "since": "since,ever since,from,as of,as from,starting,starting from,starting on,starting in,"
    "beginning,beginning on,beginning in,effective,effective from,with effect from",
    "until": "until,till,til,through,thru,up to,up until,up till,through to",
    "before": "before,prior to,earlier than",
    "after": "after,later than",
}
_LEADS = {
    tuple(lead.split()): role for role, all_ in _LEAD_WORDS.items() for lead in all_.split(",")
}
_KEY_WORDS = HOLIDAY_KEY_WORDS.union(
    lex.MONTHS, lex.WEEKDAYS, lex.SEASONS, lex.NEAR_DAYS, lex.TONIGHT, lex.DAY_PARTS, lex.UNITS,
    ORDINALS, ORDINAL_ENDINGS, lex.DECADES,
    word_set("weekend ago now date q s thousand nineteen twenty ytd"),
)  # fmt: skip
_OPENERS = _KEY_WORDS.union(
    HOLIDAY_FIRST_WORDS, CARDINALS, TENS, lex.BACKWARD, lex.FORWARD, lex.PRESENT,
    word_set(
        "the a an in at for from between within half few several couple about around almost "
        "nearly roughly approximately exactly early earlier mid middle late later start beginning "
        "end rest final noon midday midnight w cy calendar ' ‘"
    ),
)  # fmt: skip
_NO_PREPOSITION = lex.TONIGHT.union(lex.NEAR_DAYS, ("last", "next", "this"))
_OPEN_ENDS = {"later": "since", "after": "since", "earlier": "until", "before": "until"}
_REACH_TOKENS = 7
"""Every phrase has a key word or a telling number this close to its start."""
_STARTING = word_set("from starting beginning commencing")
_DAYS = word_set("date digits fraction ordinal")


@dataclass(frozen=True, slots=True)
class DateMatch:
    span: tuple[int, int]
    interval: Interval
    relation: Relation = "at"
    ambiguous: bool = False


def read_english(s: Sentence) -> Iterator[DateMatch]:
    free = 0
    for i in _possible_starts(s):
        if i < free:
            continue
        bounded = _from_now(s, i)
        when, relation = bounded or _time(s, i)
        if not when:
            continue
        if not bounded and not is_meant(s, i, when, ranged=relation == "between"):
            # Nor may a piece of a rejected phrase stand alone, unless it opened with a guess.
            free = when.stop if not when.weak or relation == "between" else free
            continue
        if reading := _reading(s, i if bounded else free, i, when, relation):
            yield reading
        free = when.stop


def _possible_starts(s: Sentence) -> Iterator[int]:
    done = 0
    for k, word in enumerate(s.words):
        if word in _KEY_WORDS or (
            word.isdigit() and (len(word) in (4, 8) or s[k + 1] in ("/", "-", "."))
        ):
            for i in range(max(done, k - _REACH_TOKENS), k + 1):
                inside_word = s.glued(i) and (
                    s[i - 1].isalnum() or s[i - 1] in ("_", "@", "$", "#")
                )
                if (s[i] in _OPENERS or s[i].isdigit()) and not inside_word:
                    yield i
            done = k + 1


def _time(s: Sentence, i: int) -> tuple[When | None, Relation]:
    first = point(s, i)
    ranged = lasting(s, i, first) or time_range(s, i, first)
    if not ranged:
        return first, "between" if first and first.kind == "hours" else "at"
    return (first, "at") if first and is_a_change(s, i - 1) else (ranged, "between")


def _from_now(s: Sentence, i: int) -> tuple[When, Relation] | None:
    """Phrases whose other end is the moment of speaking."""
    j = s.skip(i, "the")
    if s[i] == "ytd":
        return fixed(lambda: _so_far(s, "year"), i + 1, "range"), "between"
    if s[j] in ("week", "month", "quarter", "year") and s.says(j + 1, "to", "date"):
        return fixed(lambda: _so_far(s, s[j]), j + 3, "range"), "between"
    if s[i] not in ("for", "within"):
        return None
    another = s[i + 1] == "another"
    length = duration(s, i + 1 + another)
    if not length or s[length.stop] in ("from", "of", "starting", "before", "after", "ago"):
        return None
    if s[i] == "within" or another:
        if lean_of(s, i, length.stop) == "past":
            return None
        ahead = window(s, length, ahead=True)
        return ahead.changed(lambda later: _from_today(s, later), ahead.stop, "ahead"), (
            "between" if another else "at"
        )
    said_now = s[length.stop] in ("now", "already")
    if length.vague or not (said_now or (is_perfect(s, i) and s.tense != "future")):
        return None
    return away(s, length, -1, length.stop + said_now), "since"


def _so_far(s: Sentence, unit: str) -> Interval:
    return replace(whole(s.now, "day"), start=floor(s.now, unit))


def _from_today(s: Sentence, later: Interval) -> Interval:
    return replace(later, start=floor(s.now, "day")) if later.precision == "day" else later


def _lead(s: Sentence, i: int, free: int, when: When) -> tuple[int, str]:
    """Where the preposition before a time starts, and what it does."""
    i_plain = i - (s[i - 1] in ("about", "around") and (s[i - 2],) in _LEADS)
    for start in range(max(i_plain - 3, free), i_plain):
        if role := _LEADS.get(tuple(s.words[start:i_plain])):
            return (start, role) if _takes(s, i, when) else (i, "at")
    return i, "at"


def _takes(s: Sentence, i: int, when: When) -> bool:
    """In "moved in last week" and "come over Friday" the little word belongs to the verb."""
    lead = s[i - 1]
    if lead not in ("on", "in", "at", "over", "about", "around") or (s[i - 2],) in _LEADS:
        return True
    if s[i] in _NO_PREPOSITION or when.kind == "counted":
        return s.says(i - 1, "on", "this", "day")
    return lead in ("on", "around") or s[i] not in lex.WEEKDAYS


def _reading(s: Sentence, free: int, i: int, when: When, relation: Relation) -> DateMatch | None:
    start, stop, role = _extent(s, free, i, when, relation)
    lean = lean_of(s, start, when.stop)
    if "since" in (s[start], s[i - 1]):
        lean = "past"
    elif role == "until" and lean == "near":
        lean = "future"
    elif s[start] in ("as", "effective") and lean == "near" and when.kind != "weekday":
        lean = "nearest"
    interval = _chosen(s, when, lean)
    if interval and relation == "at":
        interval, relation = _bounded(s, start, when, interval, role)
    elif when.kind == "range" and s[stop - 1] in ("now", "present"):
        relation = "since"
    return interval and DateMatch(
        (s.starts[start], s.ends[stop - 1]), interval, relation, when.ambiguous
    )


def _extent(s: Sentence, free: int, i: int, when: When, relation: Relation) -> tuple[int, int, str]:
    """The phrase's first token, the token after it, and the role of the words around the time."""
    start, role = _lead(s, i, free, when)
    stop = when.stop
    if s[stop] == "'s":
        # In "notes from Friday's call" the preposition belongs to the call.
        return i, stop + 1, role if s[i - 1] == "since" else "at"
    if s[stop] in ("onward", "onwards") or (s[start] == "from" and _closing_on(s, stop)):
        return start, stop + 1, "since"
    if s[stop] in ("or", "and") and s[stop + 1] in _OPEN_ENDS and not s[stop + 2].isalnum():
        return start, stop + 2, _OPEN_ENDS[s[stop + 1]]
    if s[start] == "from" and relation == "at" and not _starts_something(s, start, when):
        return start, stop, "at"
    return start, stop, role


def _closing_on(s: Sentence, i: int) -> bool:
    return s[i] == "on" and (s[i + 1] in ("i", "we") or not s[i + 1].isalnum())


def _bounded(
    s: Sentence, start: int, when: When, interval: Interval, role: str
) -> tuple[Interval | None, Relation]:
    if role == "since":
        return interval, "since"
    if role == "until":
        return _before_the_hour(interval, when), "until"
    if role in ("before", "after"):
        return _next_to(interval, when, role), "until" if role == "before" else "since"
    if s[start] != "for":
        return interval, "at"
    if when.kind == "ahead":
        return _from_today(s, interval), "between"
    if when.kind == "behind":
        return interval, "since" if _goes_on(s, start) else "between"
    return interval, "between" if s[s.skip(start + 1, "the")] in ("rest", "remainder") else "at"


def _starts_something(s: Sentence, start: int, when: When) -> bool:
    """Tells "from Monday I work here" from "the notes from Monday"."""
    if is_a_change(s, start):
        return False
    ahead = not when.floats and any(each.end > s.now for each in when.around(s.now))
    coming = when.floats and lean_of(s, start, when.stop) != "past"
    return start == 0 or ahead or coming or is_perfect(s, start)


def _goes_on(s: Sentence, start: int) -> bool:
    return is_perfect(s, start) or lean_of(s, start + 1, start + 1) != "past"


def _chosen(s: Sentence, when: When, lean: Lean) -> Interval | None:
    options = when.around(s.now)
    if len(options) > 1 and options[1].start - options[0].start == DAY * 7:
        # Said on a Friday, "on Friday" with a tense is another Friday: today is "today".
        if lean != "near" and when.kind == "weekday":
            options = [each for each in options if not each.start <= s.now < each.end]
        lean = "future" if lean == "near" else lean
    return choose(options, s.now, lean)


def _before_the_hour(interval: Interval, when: When) -> Interval | None:
    """ "Until 5 pm" stops at five."""
    if when.kind != "clock" or interval.end - interval.start > DAY / 24:
        return interval
    return _next_to(interval, when, "before")


def _next_to(interval: Interval, when: When, side: str) -> Interval | None:
    """The unit that ends where the interval starts, or starts where it ends."""
    unit = {"season": "month", "decade": "year"}.get(interval.precision, interval.precision)
    unit = "day" if when.kind in ("part", "end") else unit

    def make() -> Interval:
        if side == "before":
            edge = interval.end if when.kind == "end" else interval.start
            return whole(shift(edge, -1, unit), unit)
        on_the_hour = when.kind == "clock" and interval.end - interval.start <= DAY / 24
        return interval if on_the_hour else whole(interval.end, unit)

    return if_exists(make)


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

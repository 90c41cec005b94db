"""Puts simple times together: "the end of next month", "Tuesday of last week at 5"."""

from dataclasses import replace
from datetime import datetime

from ..english import calendar as lex
from ..english.words import numbered, word_set
from . import named, relative
from .clock import TimeOfDay, time_of_day
from .intervals import (
    DAY,
    ONE_DAY,
    Interval,
    When,
    choose,
    fixed,
    floor,
    midnight,
    shift,
    whole,
    yearly,
)
from .joins import CONTAINERS, join_next, within
from .numeric import numeric_date
from .offsets import Reader, beyond, offset, stepped
from .sentence import Sentence
from .tense import lean_of, looks_back

_SIMPLE = (
    numeric_date,
    named.holiday,
    named.month_first,
    named.day_first,
    named.year_alone,
    named.era,
    named.by_name,
    relative.near_day,
    relative.rolling,
    relative.calendar_unit,
)
_STEPS = lex.BACKWARD | lex.FORWARD | lex.PRESENT
_PARTS = numbered(
    "early/earlier/start/beginning mid/middle late/later/end rest/remainder/remaining", first=0
)
_PART_ADJECTIVES = word_set("early earlier mid late later")
_WEEK_LINKS = word_set("of commencing beginning starting ending")
_ENDING = ("month", "quarter", "year")
_MOST_DEPTH = 3


def point(s: Sentence, i: int) -> When | None:
    """The longest time that starts at the token, short of a range."""
    before = time_of_day(s, i)
    found = _with_clock(s, i, None)
    if before and before.first:
        timed = _with_clock(s, s.skip(before.stop, ",", "on"), before)
        return _longest(found, timed if timed and timed.kind in ("clock", "hours") else None)
    return found


def _longest(*options: When | None) -> When | None:
    return max(filter(None, options), key=lambda when: when.stop, default=None)


def _with_clock(s: Sentence, i: int, time: TimeOfDay | None) -> When | None:
    found, part = _day_by_its_part(s, i) or (_chain(s, i), None)
    if not found or found.kind not in ONE_DAY:
        return found
    for more in (part, time_of_day(s, s.skip_one(found.stop, (",", "-")))):
        time = time.merged(more) if time and more else time or more
    if not time or (found.weak and found.kind == "ordinal" and not time.first):
        return found
    if found.floats and (outer := _chain(s, max(found.stop, time.stop))) and not outer.weak:
        found = within(s, found, outer) or found  # "Friday at 3 next week"

    def on(day: Interval) -> Interval:
        return time.on(day, s.offset) if day.end - day.start == DAY else day

    timed = found.changed(on, max(found.stop, time.stop), "hours" if time.last else "clock")
    timed = replace(timed, relation="between") if time.last else timed
    # "Sat at 5" and "the second at 3" are no surer for the clock.
    return replace(timed, weak=found.weak and found.kind in ("weekday", "ordinal", "fraction"))


def _day_by_its_part(s: Sentence, i: int) -> tuple[When, TimeOfDay] | None:
    """Tonight, this morning, last night, the evening of March 5."""
    j = s.skip_one(i, _PART_ADJECTIVES)
    if s[j] in lex.TONIGHT:
        step, part, stop = 0, "night", j + 1
    elif s[j] in ("this", "last") and s[j + 1] in lex.DAY_PARTS:
        step, part, stop = -(s[j] == "last"), s[j + 1], j + 2
        if step and (s[j - 1] == "the" or s[j - 1] in lex.OWNERS or s[stop] == "of"):
            return None
    elif s[i] == "the" and s[i + 1] in lex.DAY_PARTS and s[i + 2] == "of":
        day = _chain(s, i + 3)
        return day and (day, TimeOfDay(day.stop, s[i + 1]))
    else:
        return None
    return fixed(lambda: whole(s.now + DAY * step, "day"), stop, "date"), TimeOfDay(stop, part)


def _part_of(s: Sentence, i: int, read: Reader) -> When | None:
    """Early March; the end of next month; the rest of the week."""
    j = s.skip(i, "the", "very")
    word, last, k = s[j], "", s.skip_one(j + 1, ("-", "in", "on", "of"))
    if s[j] in _ENDING and s[k] == "end" and s[k - 1] != "of" and s.ends_noun_phrase(k + 1):
        word, k, base = "end", j, fixed(lambda: whole(s.now, s[j]), k + 1, "current")
    elif word not in _PARTS or s[i - 1] in lex.OWNERS:
        return None
    else:
        if s[k] == "to" and s[m := s.skip(k + 1, "-")] in _PART_ADJECTIVES:  # Mid to late May.
            last, k = s[m], s.skip(m + 1, "-")
        base = read(k) if word in _PART_ADJECTIVES or s[k - 1] == "of" else None
    if not base and s[k - 1] == "of" and s[k] in (*_ENDING, "day", "week"):
        base = fixed(lambda: whole(s.now, s[k]), k + 1, "current")
    if not base or base.kind == "fraction" or (base.weak and s[base.stop] == "of"):
        return None
    if base.weak and (s.counts_something(base.stop) or base.kind in ("ordinal", "weekday")):
        return None
    if base.kind == "current" and s[base.stop - 1] == "day":
        # "At the end of the day" is an idiom, and "by the end of the day" a deadline.
        return replace(base, kind="date", weak=False) if s[i - 1] in ("by", "until") else None
    if base.kind in ONE_DAY:
        return base if word in ("earlier", "later", "end", "early", "late") else None

    def cut(all_of: Interval) -> Interval:
        return replace(_cut(all_of, word, s.now), end=_cut(all_of, last or word, s.now).end)

    return base.changed(cut, base.stop, "end" if word == "end" else "part")


def _cut(all_of: Interval, word: str, now: datetime) -> Interval:
    start, end = all_of.start, all_of.end
    days = (end - start).days
    if 3000 < days < 4000:
        marks = [shift(start, years, "year") for years in (4, 3, 7, 6)]
    elif days > 80:
        third = round(days / 30.4) // 3
        marks = [shift(start, third * count, "month") for count in (1, 1, 2, 2)]
    elif days >= 28:
        marks = [start + DAY * count for count in (15, 9, 20, 15)]
    elif days == 7:
        marks = [start + DAY * count for count in (3, 1, 4, 3)]
    else:
        return all_of
    today = floor(now, "day")
    if start <= now < end and word == "earlier":
        return replace(all_of, end=today + DAY)
    if start <= now < end and (word == "later" or _PARTS[word] == 3):
        return replace(all_of, start=today)
    parts = ((start, marks[0]), (marks[1], marks[2]), (marks[3], end), (start, end))
    return Interval(*parts[_PARTS[word]], all_of.precision)


def _chain(s: Sentence, i: int, depth: int = _MOST_DEPTH) -> When | None:
    """A piece, joined with those that follow it. A piece may have a chain inside it."""

    def read(j: int) -> When | None:
        return _chain(s, j, depth - 1) if depth else None

    def piece(j: int) -> When | None:
        k = s.skip(j, "the")
        picked = _nth_of(s, k, read) or _week_of(s, k, read)
        return _longest(offset(s, j, read), _part_of(s, j, read), picked, _stepped(s, j))

    found = piece(i)
    while found and (longer := join_next(s, i, found, piece)):
        found = longer
    return found


def _simple(s: Sentence, i: int) -> When | None:
    j = s.skip(i, "the")
    if s[j] in ("month", "summer") and s[j + 1] == "of" and s[j + 2] in lex.MONTHS:
        month = named.month_first(s, j + 2)
        return month and replace(month, weak=False)
    return _longest(*(rule(s, j) for rule in _SIMPLE))


def _stepped(s: Sentence, i: int) -> When | None:
    """Last Friday, this coming May, next Easter; or a simple time."""
    simple = _simple(s, i)
    j = s.skip(i, "the")
    j += s[j] == "this" and s[j + 1] in _STEPS
    base = _simple(s, j + 1) if s[j] in _STEPS and s[j + 1] != "the" else None
    if not base or not base.floats or base.kind in ("ordinal", "fraction"):
        return simple
    way = s[j]
    unclear = s[j + 1] in ("may", "march", "sat", "sun", "wed") and not s.capital(j + 1)
    if base.weak and ((unclear and way == "this") or s[base.stop] == "of"):
        return None
    if s[i - 1] in lex.OWNERS or (j > i and way == "following" and looks_back(s, i, base.stop)):
        return None

    def make() -> Interval | None:
        if way not in lex.PRESENT:
            return stepped(s, base, way)
        options, lean = base.around(s.now), lean_of(s, i, base.stop)
        if lean == "near" and base.kind in ("month", "quarter", "date", "digits"):
            return next((each for each in options if each.start.year == s.now.year), None)
        return choose(options, s.now, "past" if lean == "past" else "future")

    kind = "date" if base.kind == "digits" else base.kind
    return _longest(simple, replace(fixed(make, base.stop, kind), ambiguous=base.ambiguous))


def _nth_of(s: Sentence, i: int, read: Reader) -> When | None:
    """The first week of May; the last 3 days of 2025; week 12; the third quarter."""
    if s[i] == "week" and (number := s.digits(i + 1, 2)):
        nth, count, name, j = number, 1, "week", i + 2
    elif order := (-1, i + 1) if s[i] in ("last", "final") else s.ordinal(i):
        count, j = s.cardinal(order[1]) or (1, order[1])
        nth, name, j = order[0], lex.UNITS.get(s[j], s[j]), j + 1
    else:
        return None
    series = named.series(name, j)
    if not series or not count or name in ("year", "night", *lex.SEASONS):
        return None

    def pick(all_of: Interval) -> Interval | None:
        members = _members(all_of, series, name)
        chosen = members[-count:] if nth < 0 else members[(nth - 1) * count : nth * count]
        return replace(chosen[0], end=chosen[-1].end) if chosen else None

    outer = read(j + 1) if s[j] in ("of", "in", ",") else None
    if outer and outer.kind in CONTAINERS:
        return outer.changed(pick, outer.stop, "date" if series.kind in ONE_DAY else "part")
    if (name in ("quarter", "half") and s[i] != "last") or s[i] == "week":
        return yearly(lambda year: pick(whole(midnight(year), "year")), None, j, "quarter", True)
    return None


def _members(all_of: Interval, series: When, name: str) -> list[Interval]:
    """A week belongs to the month or year that holds its Thursday, as in ISO 8601."""
    days = (all_of.end - all_of.start).days
    if name == "half" and days < 360:
        middle = all_of.start + DAY * (days // 2)
        return [replace(all_of, end=middle), replace(all_of, start=middle)]
    slack = DAY * 3 * (name == "week")
    member, members = beyond(series, all_of.start - slack, 1), list[Interval]()
    while member and member.start < all_of.end - slack:
        members.append(member)
        start, end = (shift(edge, 1, series.unit) for edge in (member.start, member.end))
        member = Interval(start, end, member.precision)
    return members


def _week_of(s: Sentence, i: int, read: Reader) -> When | None:
    """The week of March 9; the weekend of the 14th; w/c 9 March."""
    is_short = s.says(i, "w", "/", "c")
    if not (is_short or (s[i] in ("week", "weekend") and s[i + 1] in _WEEK_LINKS)):
        return None
    day = read(i + 3 if is_short else s.skip(i + 2, "on"))
    series = named.series("week" if is_short else s[i], i)
    if not day or not series or day.kind not in ONE_DAY:
        return None
    return day.changed(lambda at: beyond(series, floor(at.start, "week"), 1), day.stop, "part")

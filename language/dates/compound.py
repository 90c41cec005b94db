"""Puts simple times together: "the end of next month", "Tuesday of last week at 5"."""

from dataclasses import replace
from datetime import datetime

from ..english import calendar as lex
from ..english.words import numbered, word_set
from . import named, relative
from .clock import TimeOfDay, time_of_day
from .intervals import DAY, Interval, When, choose, fixed, floor, if_exists, shift, whole
from .named import holiday
from .numeric import numeric_date
from .sentence import Sentence
from .tense import lean_of, looks_back

_SIMPLE = (
    numeric_date,
    holiday,
    named.month_first,
    named.day_first,
    named.year_first,
    named.short_decade,
    named.season,
    named.quarter,
    named.weekday,
    relative.near_day,
    relative.counted,
    relative.weekdays_ago,
    relative.weekday_but_one,
    relative.rolling,
    relative.calendar_unit,
)
_CONTAINERS = word_set("unit current year month quarter season counted weekend")
_ONE_DAY = word_set("date digits fraction weekday ordinal holiday counted")
_STEPS = lex.BACKWARD | lex.FORWARD | lex.PRESENT
_PARTS = numbered(
    "early/earlier/start/beginning mid/middle late/later/end rest/remainder/remaining", first=0
)
_PART_ADJECTIVES = word_set("early earlier mid late later")
_MOST_LAYERS = 3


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
    found, part = _day_by_its_part(s, i) or (_offset(s, i) or _part_of(s, i), None)
    if not found or found.kind not in _ONE_DAY:
        return found
    for more in (part, time_of_day(s, s.skip_one(found.stop, (",", "-")))):
        time = time.merged(more) if time and more else time or more
    if not time or (found.weak and found.kind == "ordinal" and not time.first):
        return found

    def on(day: Interval) -> Interval:
        return time.on(day, s.offset) if day.end - day.start == DAY else day

    timed = found.changed(on, max(found.stop, time.stop), "hours" if time.last else "clock")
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
        day = _nested(s, i + 3)
        return day and (day, TimeOfDay(day.stop, s[i + 1]))
    else:
        return None
    return fixed(lambda: whole(s.now + DAY * step, "day"), stop, "date"), TimeOfDay(stop, part)


def _offset(s: Sentence, i: int) -> When | None:
    """Two days before Christmas; a week from Friday; the day after tomorrow."""
    j = s.skip(i, "the")
    length = relative.duration(s, s.skip(i, "in"))
    if not length and s[j] in ("day", "night", "week", *lex.WEEKDAYS, "weekend"):
        return _beside(s, j)
    if not length or length.vague or length.on_the_clock:
        return None
    way = s[length.stop]
    base = _part_of(s, length.stop + 1) if way in ("before", "after", "from", "ago") else None
    if way in ("today", "tomorrow") and length.unit == "week" and s[i - 1] != "for":
        base = _part_of(s, length.stop) if lean_of(s, i, length.stop) == "future" else None
    if not base or base.kind not in _ONE_DAY or (base.weak and base.kind != "ordinal"):
        return None
    if way == "from" and s[i - 1] == "for":
        return None
    sign = -1 if way in ("before", "ago") else 1
    if base.kind == "weekday":
        base = pinned(s, base, i)

    def moved(day: Interval) -> Interval:
        return whole(length.applied(day.start, sign), "day")

    found = base.changed(moved, base.stop, "counted")
    return found if found.floats else _placed(s, found) or found


def _beside(s: Sentence, i: int) -> When | None:
    """The day, week or Friday just before or after another day."""
    base = _part_of(s, i + 2) if s[i + 1] in ("before", "after") else None
    if not base or base.kind not in _ONE_DAY or base.weak:
        return None
    back = s[i + 1] == "before"
    inner = named.weekday(s, i)

    def beside(day: Interval) -> Interval:
        if inner:
            near = inner.around(day.start)
            others = [each for each in near if each.end <= day.start or each.start >= day.end]
            return choose(others, day.start, "past" if back else "future") or day
        length = DAY * (7 if s[i] == "week" else 1)
        start = day.start - length if back else day.end
        return Interval(start, start + length, "day")

    return base.changed(beside, base.stop, "date")


def _part_of(s: Sentence, i: int) -> When | None:
    """Early March; the end of next month; the rest of the week."""
    j = s.skip(i, "the", "very")
    word = s[j]
    if word not in _PARTS:
        return _nested(s, i)
    k = s.skip_one(j + 1, ("-", "in", "on", "of"))
    base = _nested(s, k) if word in _PART_ADJECTIVES or s[k - 1] == "of" else None
    if not base and s.says(j + 1, "of") and s[k] in ("day", "week", "month", "quarter", "year"):
        base = fixed(lambda: whole(s.now, s[k]), k + 1, "current")
    if not base or base.kind in ("fraction", "half") or (base.weak and s[base.stop] == "of"):
        return None
    if base.weak and (s.counts_something(base.stop) or base.kind in ("ordinal", "weekday")):
        return None
    if s[i - 1] in lex.OWNERS:
        return None
    if base.kind == "current" and s[base.stop - 1] == "day":
        # "At the end of the day" is an idiom, and "by the end of the day" a deadline.
        return replace(base, kind="date", weak=False) if s[i - 1] in ("by", "until") else None
    if base.kind in _ONE_DAY:
        return base if word in ("earlier", "later", "end", "early", "late") else None
    kind = "end" if word == "end" else "part"
    return base.changed(lambda all_of: _cut(all_of, word, s.now), base.stop, kind)


def _cut(all_of: Interval, word: str, now: datetime) -> Interval:
    start, end = all_of.start, all_of.end
    days = (end - start).days
    if days > 3000:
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


def _nested(s: Sentence, i: int) -> When | None:
    """A time narrowed by the ones beside it: "the 5th of next month", "Friday, March 20"."""
    found = _longest(_nth_of(s, s.skip(i, "the")), _stepped(s, i), _week_of(s, s.skip(i, "the")))
    for _ in range(_MOST_LAYERS):
        narrower = found and (_dated_weekday(s, found) or _placed(s, found))
        if not narrower:
            break
        found = narrower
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
    if not base or not base.floats or base.kind in ("ordinal", "half", "fraction"):
        return simple
    way = s[j]
    unclear = s[j + 1] in ("may", "march", "sat", "sun", "wed") and not s.capital(j + 1)
    if base.weak and ((unclear and way == "this") or s[base.stop] == "of"):
        return None
    if s[i - 1] in lex.OWNERS or (j > i and way == "following" and looks_back(s, i, base.stop)):
        return None

    def make() -> Interval | None:
        options = base.around(s.now)
        if way in lex.BACKWARD:
            return next((each for each in reversed(options) if each.end <= s.now), None)
        if way in lex.PRESENT:
            lean = lean_of(s, i, base.stop)
            if lean == "near" and base.kind in ("month", "quarter", "date", "digits"):
                return next((each for each in options if each.start.year == s.now.year), None)
            return choose(options, s.now, "past" if lean == "past" else "future")
        skips_this_week = base.kind in ("weekday", "weekend") and way in ("next", "following")
        after = floor(s.now, "week") + DAY * 6.5 if skips_this_week else s.now
        return next((each for each in options if each.start > after), None)

    kind = "date" if base.kind == "digits" else base.kind
    return _longest(simple, replace(fixed(make, base.stop, kind), ambiguous=base.ambiguous))


def pinned(s: Sentence, when: When, start: int) -> When:
    """Settles a weekday before anything is counted from it."""
    lean = lean_of(s, start, when.stop)
    way = "past" if lean == "past" else "future"
    return fixed(lambda: choose(when.around(s.now), s.now, way), when.stop, when.kind)


def _dated_weekday(s: Sentence, day: When) -> When | None:
    """Friday, March 20; Friday the 13th; tomorrow, 3/20. The date decides."""
    if day.kind != "weekday" and s[day.stop - 1] not in lex.NEAR_DAYS:
        closed = s[day.stop] == "(" and s[day.stop + 1] in lex.WEEKDAYS and s[day.stop + 2] == ")"
        if closed:
            return replace(day, stop=day.stop + 3, weak=False)
        # "May 3, Sunday" is one day only if it is a Sunday.
        j = s.skip(day.stop, ",")
        if day.kind not in ("date", "digits") or s[j] not in lex.WEEKDAYS:
            return None
        agreeing = [d for d in day.around(s.now) if d.start.weekday() == lex.WEEKDAYS[s[j]]]
        near = [each for each in agreeing if not day.floats or abs(each.start - s.now).days < 366]
        return When(lambda _: near, j + 1, "date", ambiguous=day.ambiguous) if near else None
    j = s.skip_one(day.stop, (",", "("))
    date = _simple(s, j)
    if not date and (number := s.digits(j, 2)) and j == day.stop and day.kind == "weekday":
        alone = s.ends_noun_phrase(j + 1) and s[j + 1] not in lex.THROUGH | {"/", "of"}
        if alone and 12 < number <= 31 and not day.weak:
            date = named.day_of_month(number, j + 1)
    if not date or date.kind not in ("date", "digits", "fraction", "ordinal"):
        return None
    if s[j] in lex.NEAR_DAYS or (date.kind == "ordinal" and not _bare_ordinal(s, date)):
        return None
    stop = date.stop + (s[j - 1] == "(" and s[date.stop] == ")")
    if not day.floats and date.floats and (named_days := day.around(s.now)):
        # In "last Friday, March 20" the weekday says which year is meant.
        anchor = named_days[0].start
        closest = sorted(date.around(anchor), key=lambda each: abs(each.start - anchor))
        return When(lambda _: closest[:1], stop, "date", ambiguous=date.ambiguous)
    if date.kind != "ordinal":
        return replace(date, stop=stop, kind="date", weak=False)
    weekdays = {each.start.weekday() for each in day.around(s.now)}

    def around(moment: datetime) -> list[Interval]:
        options = date.around(moment)
        return [each for each in options if each.start.weekday() in weekdays] or options

    return When(around, stop, "date", floats=True)


def _bare_ordinal(s: Sentence, day: When) -> bool:
    return s.ends_noun_phrase(day.stop) or time_of_day(s, day.stop) is not None


def _is_an_amount(s: Sentence, when: When) -> bool:
    return when.kind == "year" and when.weak and s.counts_something(when.stop)


def _is_a_year_before_its_day(s: Sentence, first: When) -> bool:
    """ "In 1999 on March 3", but not "I paid 1999 on March 3"."""
    return first.kind == "year" and s[first.stop] == "on" and s[first.stop - 2] in ("in", "year")


def _placed(s: Sentence, first: When) -> When | None:
    """Tuesday of last week, March next year; and the other way: next week on Tuesday."""
    if first.floats:
        inner, outer = first, _stepped(s, s.skip_one(first.stop, ("of", "in", ",")))
        if outer and outer.kind == "current" and s[first.stop] != "of":
            return None
        if not outer and s[first.stop] == "in":
            outer = relative.counted(s, first.stop)
        if outer and (outer.floats or (s[first.stop] == "," and _is_an_amount(s, outer))):
            return None
    elif first.kind in ("unit", "counted") or _is_a_year_before_its_day(s, first):
        j = s.skip_one(first.stop, ("on", "in", ",", "'s"))
        inner, outer = _simple(s, j), first
        if inner and inner.weak and inner.kind not in ("month", "quarter", "season"):
            inner = inner if inner.kind == "ordinal" and _bare_ordinal(s, inner) else None
    else:
        return None
    if not inner or not outer or not inner.floats:
        return None
    by_week = inner.kind in ("weekday", "weekend")
    if outer.kind not in _CONTAINERS:
        return None
    places = outer.around(s.now)
    if not places:
        return None
    place = places[0]
    if by_week and place.end - place.start == DAY:
        place = if_exists(lambda: whole(places[0].start, "week")) or place
    inside = [each for each in inner.around(place.start) if place.start <= each.start < place.end]
    if len(inside) != 1 or inside[0].end - inside[0].start >= place.end - place.start:
        return None
    kind = "date" if inner.kind in _ONE_DAY else inner.kind
    return When(lambda _: inside, max(inner.stop, outer.stop), kind, ambiguous=inner.ambiguous)


def _nth_of(s: Sentence, i: int) -> When | None:
    """The first week of May; the last Friday of next month; the last 3 days of 2025; week 12."""
    if s[i] == "week" and (number := s.digits(i + 1, 2)):
        nth, count, name, j = number, 1, "week", i + 2
    elif order := (-1, i + 1) if s[i] in ("last", "final") else s.ordinal(i):
        count, j = s.cardinal(order[1]) or (1, order[1])
        nth, name, j = order[0], lex.UNITS.get(s[j], s[j]), j + 1
    else:
        return None
    if name not in (*lex.WEEKDAYS, "day", "week", "weekend", "month", "quarter", "half"):
        return None
    outer = _stepped(s, s.skip_one(j, ("of", "in", ","))) if s[j] in ("of", "in", ",") else None
    if not outer or outer.kind not in _CONTAINERS or not count:
        return None

    def pick(all_of: Interval) -> Interval:
        pieces = _pieces(all_of, name)
        chosen = pieces[-count:] if nth < 0 else pieces[(nth - 1) * count : nth * count]
        if not chosen:
            raise ValueError(f"no {name} number {nth}")
        return replace(chosen[0], end=chosen[-1].end)

    return outer.changed(pick, outer.stop, "date" if name in (*lex.WEEKDAYS, "day") else "part")


def _pieces(all_of: Interval, name: str) -> list[Interval]:
    """A week belongs to the month or year that holds its Thursday, as in ISO 8601."""
    length = all_of.end - all_of.start
    if name == "half" and length.days < 360:
        middle = all_of.start + DAY * (length.days // 2)
        return [replace(all_of, end=middle), replace(all_of, start=middle)]
    days = [all_of.start + DAY * count for count in range(length.days)]
    if name in ("month", "quarter", "half"):
        return [whole(day, name) for day in days if day.day == 1 and floor(day, name) == day]
    if name == "day":
        return [whole(day, name) for day in days]
    marked = [
        day for day in days if day.weekday() == lex.WEEKDAYS.get(name, 3 if name == "week" else 5)
    ]
    if name == "weekend":
        return [named.weekend_of(floor(day, "week")) for day in marked]
    return [whole(day, "week" if name == "week" else "day") for day in marked]


def _week_of(s: Sentence, i: int) -> When | None:
    """The week of March 9; the weekend of the 14th; w/c 9 March."""
    if s.says(i, "w", "/", "c"):
        j = i + 3
    elif s[i] in ("week", "weekend") and s[i + 1] in ("of", "commencing", "beginning", "starting"):
        j = s.skip(i + 2, "on")
    else:
        return None
    day = _stepped(s, j)
    if not day or day.kind not in _ONE_DAY:
        return None
    if s[i] == "weekend":
        return day.changed(lambda at: named.weekend_of(floor(at.start, "week")), day.stop, "part")
    return day.changed(lambda at: whole(at.start, "week"), day.stop, "part")

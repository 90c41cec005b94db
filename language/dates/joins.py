"""Makes one time of two that stand side by side: "Tuesday of last week", "Friday, March 20"."""

from dataclasses import replace
from datetime import datetime

from ..english import calendar as lex
from ..english.words import word_set
from . import named
from .intervals import ONE_DAY, Interval, When, fixed, midnight, whole
from .offsets import Reader
from .sentence import Sentence

CONTAINERS = word_set("unit current year month quarter season counted weekend")
_LINKS = word_set("of in on , ( - / 's")
_DATED = word_set("date digits fraction ordinal")


def join_next(s: Sentence, start: int, first: When, read: Reader) -> When | None:
    """The time from `start` on, together with the one that follows it."""
    j = s.skip_one(first.stop, _LINKS)
    link = s[first.stop] * (j > first.stop)
    j += link == "," and s[j] in ("in", "on")
    second = (link == "in" and read(first.stop)) or read(j) or _number(s, first, j)
    if not second or (second.kind == "unit" and not link and s[second.stop] == "'s"):
        return None  # "Send me on Monday next week's plan."
    is_amount = second.kind == "year" and second.weak and s.counts_something(second.stop)
    if is_amount and (link == "," or first.kind not in ("season", "quarter")):
        return None  # "In May, 2000 guests came", unlike "the Q3 2020 results".
    if second.kind == "ordinal" and not named.is_plain_day(s, second, dated=True):
        return None
    found = _same_day(s, first, second, link) if link in ("", ",", "(", "on") else None
    if not found and _may_lie_in(s, start, first, second, link):
        found = within(s, first, second)
    if not found and _may_hold(s, start, first, second, link):
        found = within(s, second, first)
    return found and replace(found, stop=second.stop + (link == "(" and s[second.stop] == ")"))


def _number(s: Sentence, first: When, i: int) -> When | None:
    """The year of "summer of 98", or the day of "Friday 21". A small number could be an hour."""
    if first.kind in ("season", "quarter") and (year := named.year_after(s, first.stop)):
        return fixed(lambda: whole(midnight(year[0]), "year"), year[1], "year")
    number = s.digits(i, 2) if first.kind == "weekday" and i == first.stop else None
    if not number or not 12 < number <= 31 or first.weak or s[i + 1] in (*lex.THROUGH, "/"):
        return None
    return named.day_of_month(number, i + 1)


def _may_lie_in(s: Sentence, start: int, inner: When, outer: When, link: str) -> bool:
    is_dashed = link in ("-", "/") and inner.kind == "quarter"
    if not (link in ("", "of", "in", ",", "(") or is_dashed) or (
        outer.kind == "current" and link != "of"
    ):
        return False
    if inner.kind == "ordinal" and link != "of":
        # Not "she came 2nd last month", nor "he was the first in May".
        is_led = s[start - 1] in ("on", "by", "from", "until", "to", "and") or s[start] == "the"
        if not is_led or not (s[start - 1] == "on" or named.is_plain_day(s, inner)):
            return False
    is_in_month = link in ("of", "in") and outer.kind == "month"
    return not outer.floats or is_in_month or (inner.kind, outer.kind) == ("weekday", "counted")


def _may_hold(s: Sentence, start: int, outer: When, inner: When, link: str) -> bool:
    if inner.weak and inner.kind not in ("month", "quarter", "season", "ordinal"):
        return False
    is_name = inner.kind == "month" and s[inner.stop - 1] in (*lex.NAME_MONTHS, "march")
    if is_name and (link == "," or (not link and s[inner.stop].isalpha())):
        return False  # "Last year, April moved."
    if outer.kind == "year" and outer.weak:
        # "In 1999 on March 3", but not "I paid 1999 on March 3".
        is_glued = link not in ("-", "/") or s.glued(outer.stop)
        return is_glued and link != "of" and (link not in ("on", "in") or s[start - 1] == "in")
    if outer.floats:
        return (outer.kind, inner.kind, link) == ("month", "ordinal", "on")
    return link != "of" and outer.kind != "current" and (link != "-" or outer.kind == "unit")


def within(s: Sentence, inner: When, outer: When) -> When | None:
    """The one of the inner time's intervals that lies in the outer time."""
    if not inner.floats or outer.kind not in CONTAINERS:
        return None
    # A count lands on a day, and "Monday two weeks from now" is the Monday of that day's week.
    is_rough = outer.kind == "counted" and inner.unit in ("week", outer.unit)

    def inside(place: Interval) -> Interval | None:
        if is_rough and (cycle := whole(place.start, inner.unit)).end >= place.end:
            place = cycle
        found = [
            each for each in inner.around(place.start) if place.start <= each.start < place.end
        ]
        fits = len(found) == 1 and found[0].end - found[0].start < place.end - place.start
        return found[0] if fits else None

    kind = "date" if inner.kind in ONE_DAY or inner.kind == "day" else inner.kind
    placed = replace(outer.changed(inside, outer.stop, kind), ambiguous=inner.ambiguous)
    # "The 31st of next month" is one phrase even where there is no such day.
    is_missing = inner.kind == "ordinal" and any(
        p.precision == "month" for p in outer.around(s.now)
    )
    return placed if is_missing or placed.around(s.now) else None


def _same_day(s: Sentence, first: When, second: When, link: str) -> When | None:
    """A day by its name and by its date. The date decides, and the name says which is meant."""
    is_after = second.kind == "weekday"
    name, date = (second, first) if is_after else (first, second)
    if date.kind not in _DATED or not (name.kind == "weekday" or s[name.stop - 1] in lex.NEAR_DAYS):
        return None
    days = name.around(s.now)
    weekdays = {each.start.weekday() for each in days}

    def agreeing(moment: datetime) -> list[Interval]:
        close = (
            d for d in date.around(moment) if not date.floats or abs(d.start - moment).days < 366
        )
        return [each for each in close if each.start.weekday() in weekdays]

    if (is_after and link != "(") or link == "on" or s[date.stop - 1] in lex.NEAR_DAYS:
        # "May 3, Sunday" is one day only if it is a Sunday.
        is_one = agreeing(s.now) and date.kind != "ordinal"
        return (
            When(agreeing, date.stop, "date", date.floats, False, date.ambiguous)
            if is_one
            else None
        )
    if days and not name.floats and date.floats:
        closest = sorted(date.around(days[0].start), key=lambda d: abs(d.start - days[0].start))
        return When(lambda _: closest[:1], date.stop, "date", ambiguous=date.ambiguous)
    if date.kind == "ordinal":
        return When(lambda at: agreeing(at) or date.around(at), date.stop, "date", floats=True)
    return replace(date, kind="date", weak=False)

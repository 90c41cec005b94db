"""Times that the calendar names: dates, months, years, seasons, quarters, weekdays, holidays."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from ..english import calendar as lex
from ..english.words import word_set
from .clock import time_of_day
from .intervals import (
    DAY,
    PRECISIONS,
    Interval,
    Kind,
    Number,
    When,
    cyclic,
    day_of,
    fixed,
    midnight,
    shift,
    whole,
    yearly,
)
from .sentence import Sentence
from .tense import looks_back

_JOINERS = word_set("- / .")
_VERB_MONTHS = word_set("may march mar")
_RECENT_FROM = 1900
_RANKS = word_set("first second third")
OTHER_YEARS = word_set("fiscal school financial academic tax fy")
_CLOCK_WORDS = word_set("am pm o")
_BEFORE_A_DOTTED_DAY = word_set("on am dem den zum vom bis ab :") | {""}
_NOT_BEFORE_A_DAY = word_set("$ € £ # version v room page")


def month_first(s: Sentence, i: int) -> When | None:
    """March 20, 2026; March the 20th; March 2026; March."""
    if s[i] not in lex.MONTHS:
        return None
    month, after = lex.MONTHS[s[i]], s.after_name(i)
    j = _past_joiner(s, after)
    day = s.day_number(s.skip(j, "the"))
    year = year_after(s, after)
    if day and not (year and year[1] >= day[1]) and _is_day(s, s.skip(j, "the"), day):
        dated = _date(s, month, day[0], day[1])
        return replace(dated, weak=dated.floats and _may_be_verb(s, i) and s[day[1] - 1].isdigit())
    return yearly(lambda y: whole(midnight(y, month), "month"), year, i + 1, "month", weak=True)


def day_first(s: Sentence, i: int) -> When | None:
    """20 March 2026; the twentieth of March; 20-Mar-26; the 20th."""
    day = s.day_number(i)
    if not day or s[i - 1] in _NOT_BEFORE_A_DAY:
        return None
    ordinal = s.ordinal(i) is not None
    after = s.skip(day[1], "day") if ordinal else day[1]
    j = s.skip(_past_joiner(s, after), "of")
    if s[after] == "." and s[i - 1] in _BEFORE_A_DOTTED_DAY:
        j = after + 1
    if s[j] in lex.MONTHS and s[j + 1] != "'s":
        dated = _date(s, lex.MONTHS[s[j]], day[0], s.after_name(j))
        if not dated.floats:
            return dated
        # In "table 4 March 20" the day is the second number.
        rival = s.day_number(j + 1)
        if (rival and _is_day(s, j + 1, rival) and not ordinal) or (
            not s[i].isdigit() and s[j - 1] != "of" and not (ordinal and s.capital(j))
        ):
            return None
        return replace(dated, weak=_may_be_verb(s, j) and not ordinal and s[j - 1] != "of")
    return day_of_month(day[0], after) if ordinal else None


def day_of_month(day: int, stop: int) -> When:
    def make(first: datetime) -> Interval:
        return whole(first.replace(day=day), "day")

    return cyclic(make, "month", stop, "ordinal", weak=True)


def is_plain_day(s: Sentence, day: When, *, dated: bool = False) -> bool:
    """Tells "the 5th" from "the 5th floor", and unless a date stands by, from "the second"."""
    if day.kind != "ordinal" or (s[day.stop - 1] in _RANKS and not dated):
        return False
    return s[day.stop] != "of" and (s.ends_noun_phrase(day.stop) or bool(time_of_day(s, day.stop)))


def year_alone(s: Sentence, i: int) -> When | None:
    """2019; the year 2019; CY19; the 1990s."""
    j = s.skip(i, "calendar")
    labelled = s[j] in ("year", "cy")
    j = s.skip(j + 1, "of") if labelled else i
    year = s.year(j) or (_short_year(s, j) if s[j - 1] == "cy" else None)
    if not year or s[i - 1] in OTHER_YEARS:
        return None
    value, stop = year
    if value % 10 == 0 and s[stop] in ("s", "'s"):
        return fixed(lambda: whole(midnight(value), "decade"), stop + 1, "decade")
    return fixed(lambda: whole(midnight(value), "year"), stop, "year", weak=not labelled)


def era(s: Sentence, i: int) -> When | None:
    """The 90s, the nineties, the 19th century. Not "in her 30s"."""
    if (nth := s.ordinal(i)) and s[nth[1]] == "century" and s[nth[1] + 1] not in lex.MEASURES:
        hundred = Interval(midnight(nth[0] * 100 - 100 or 1), midnight(nth[0] * 100), "decade")
        return fixed(lambda: hundred, nth[1] + 1, "decade", weak=True)
    j = s.skip_one(i, ("'", "‘", "’", "nineteen"))
    tens, stop = lex.DECADES.get(s[j]), j + 1
    if s[j + 1] in ("s", "'s") and len(s[j]) == 2 and s.glued(j + 1):
        tens, stop = s.digits(j), j + 2
    before = s.words[max(i - 3, 0) : i]
    if tens is None or tens % 10 or "the" not in before or {"low", "high", "upper"} & {*before}:
        return None
    year = 1900 + tens if s[i] == "nineteen" else s.now.year - (s.now.year - tens) % 100
    return fixed(lambda: whole(midnight(year), "decade"), stop, "decade", weak=True)


def series(name: str, stop: int) -> When | None:
    """All the Fridays, summers, nights or weeks."""
    if name in lex.WEEKDAYS:
        ahead, weak = DAY * lex.WEEKDAYS[name], name in lex.ABBREVIATIONS
        return cyclic(lambda at: whole(at + ahead, "day"), "week", stop, "weekday", weak=weak)
    if name == "weekend":
        return cyclic(
            lambda at: Interval(at + DAY * 5, at + DAY * 7, "day"), "week", stop, name, weak=True
        )
    if name == "night":
        dusk = DAY / 24 * lex.DAY_PARTS[name][0]
        return cyclic(lambda at: Interval(at + dusk, at + DAY, "hour"), "day", stop, "part")
    if name in lex.SEASONS:
        return _months(lex.SEASONS[name], 3, stop, "season")
    if name in ("day", "week", "month", "quarter", "half", "year"):
        return cyclic(lambda at: whole(at, name), name, stop, "date" if name == "day" else "unit")
    return None


def by_name(s: Sentence, i: int) -> When | None:
    """Friday; the weekend; summer; Q3, 3Q and H1."""
    if s.says(i, "week", "-", "end"):
        return series("weekend", i + 3)
    if s[i] in lex.WEEKDAYS or s[i] in lex.SEASONS or s[i] == "weekend":
        return series(s[i], s.after_name(i))
    number, letter = sorted((s[i], s[i + 1]))
    is_part = s.glued(i + 1) and (s[i] == letter or (s.capital(i + 1) and s.year(i + 2)))
    if is_part and (letter + number) in ("q1", "q2", "q3", "q4", "h1", "h2"):
        count = 3 if letter == "q" else 6
        return _months(1 + (int(number) - 1) * count, count, i + 2, "quarter")
    return None


def _months(first: int, count: int, stop: int, kind: Kind) -> When:
    def make(year: int) -> Interval:
        start = midnight(year, first)
        return Interval(start, shift(start, count, "month"), PRECISIONS[kind])

    return yearly(make, None, stop, kind, weak=True)


def _date(s: Sentence, month: int, day: int, stop: int) -> When:
    year, short = year_after(s, stop), _short_year(s, stop)
    if not year and s[stop] in _JOINERS and s[stop] == s[stop - 2] and s.glued(stop + 1):
        year = _short_year(s, stop + 1)
    elif not year and short and s[stop - 1] in lex.MONTHS and _stands_alone(s, stop):
        # The 25 of "20 March 25" is a year, and the 10 of "20 March 10" may be an hour.
        is_past = int(s[stop]) > 12 and looks_back(s, stop, stop)
        year = short if is_past or abs(short[0] - s.now.year) < 4 else None
    return yearly(lambda year: day_of(year, month, day), year, stop, "date")


def year_after(s: Sentence, i: int) -> Number | None:
    """Two digits are a year where they can be no day or hour: "April 87", "April of 09"."""
    j = s.skip_one(_past_joiner(s, i), (",", "of", "in"))
    year = s.year(j)
    if (short := _short_year(s, j)) and s[j - 1] != "in" and _stands_alone(s, j):
        is_bare = int(s[j]) > 31 and short[0] <= s.now.year and s[j - 1] != ","
        return short if is_bare or s[j - 1] == "of" else None
    if not year or s[year[1]] in lex.MEASURES - {"times"}:
        return None
    # "On March 3, 1500 guests came." A year so far back would need more to be meant.
    return None if year[0] < _RECENT_FROM and s.counts_something(year[1]) else year


def _short_year(s: Sentence, i: int) -> Number | None:
    short = s.digits(i, 2) if len(s[i]) == 2 else None
    return None if short is None else (s.full_year(short), i + 1)


def _stands_alone(s: Sentence, i: int) -> bool:
    """The number counts nothing, and opens no range or time of day."""
    return s.ends_noun_phrase(i + 1) and s[i + 1] not in (*lex.THROUGH, "of", "/")


def _past_joiner(s: Sentence, i: int) -> int:
    return i + (s[i] in _JOINERS | {","} and s.glued(i) and s.glued(i + 1))


def _is_day(s: Sentence, i: int, day: Number) -> bool:
    """Tells "March 20" from "in March 20 people came" and "in May one of us left"."""
    stop = day[1]
    if not s[i].isdigit():
        plain = s.ends_noun_phrase(stop) and s[stop] != "of"
        return plain or (s.ordinal(i) is not None and bool(s.cardinal(stop) or s.year(stop)))
    if s.ordinal(i):
        return True
    return s[stop] not in lex.MEASURES and s[stop] not in _CLOCK_WORDS


def _may_be_verb(s: Sentence, i: int) -> bool:
    return s[i] in _VERB_MONTHS and not s.capital(i)


_Rule = Callable[[int], datetime]
_MONDAY, _THURSDAY, _FRIDAY, _SUNDAY = 0, 3, 4, 6


def _on(month: int, day: int) -> _Rule:
    return lambda year: midnight(year, month, day)


def _first(weekday: int, month: int, earliest: int, plus: int = 0) -> _Rule:
    def rule(year: int) -> datetime:
        start = midnight(year, month, earliest)
        return start + DAY * ((weekday - start.weekday()) % 7 + plus)

    return rule


def _easter(plus: int) -> _Rule:
    def rule(year: int) -> datetime:
        from dateutil.easter import easter

        sunday = easter(year)
        return midnight(year, sunday.month, sunday.day) + DAY * plus

    return rule


# Where countries differ, the day is that of the United States.
_HOLIDAYS = {
    "new year/new year day": _on(1, 1),
    "new year eve/nye/hogmanay": _on(12, 31),
    "martin luther king day/martin luther king jr day/mlk day": _first(_MONDAY, 1, 15),
    "australia day": _on(1, 26),
    "groundhog day": _on(2, 2),
    "valentine day/st valentine day/saint valentine day": _on(2, 14),
    "president day/presidents day": _first(_MONDAY, 2, 15),
    "international women day": _on(3, 8),
    "st patrick day/saint patrick day": _on(3, 17),
    "april fool day/april fools day/april fools": _on(4, 1),
    "earth day": _on(4, 22),
    "arbor day": _first(_FRIDAY, 4, 24),
    "st george day/saint george day": _on(4, 23),
    "anzac day": _on(4, 25),
    "mardi gras/shrove tuesday": _easter(-47),
    "ash wednesday": _easter(-46),
    "palm sunday": _easter(-7),
    "maundy thursday": _easter(-3),
    "good friday": _easter(-2),
    "easter/easter day/easter sunday": _easter(0),
    "holy saturday": _easter(-1),
    "easter monday": _easter(1),
    "ascension day": _easter(39),
    "pentecost/whit sunday": _easter(49),
    "whit monday": _easter(50),
    "trinity sunday": _easter(56),
    "may day/international workers day": _on(5, 1),
    "cinco de mayo": _on(5, 5),
    "mother day/mothers day": _first(_SUNDAY, 5, 8),
    "memorial day": _first(_MONDAY, 5, 25),
    "world environment day": _on(6, 5),
    "flag day": _on(6, 14),
    "father day/fathers day": _first(_SUNDAY, 6, 15),
    "juneteenth": _on(6, 19),
    "canada day": _on(7, 1),
    "independence day": _on(7, 4),
    "bastille day": _on(7, 14),
    "labor day/labour day": _first(_MONDAY, 9, 1),
    "columbus day/indigenous peoples day": _first(_MONDAY, 10, 8),
    "halloween": _on(10, 31),
    "all saints day": _on(11, 1),
    "all souls day": _on(11, 2),
    "bonfire night/guy fawkes night": _on(11, 5),
    "veterans day/remembrance day/armistice day": _on(11, 11),
    "thanksgiving/thanksgiving day": _first(_THURSDAY, 11, 22),
    "black friday": _first(_THURSDAY, 11, 22, plus=1),
    "cyber monday": _first(_THURSDAY, 11, 22, plus=4),
    "christmas eve/xmas eve": _on(12, 24),
    "christmas/christmas day/xmas": _on(12, 25),
    "boxing day": _on(12, 26),
}
_BY_NAME = {
    tuple(name.replace("year", "years").split() if plural else name.split()): rule
    for names, rule in _HOLIDAYS.items()
    for name in names.split("/")
    for plural in (False, True)
}
HOLIDAY_FIRST_WORDS = frozenset(name[0] for name in _BY_NAME)
HOLIDAY_KEY_WORDS = frozenset(name[-1] for name in _BY_NAME)
_LONGEST_TOKENS = 7
_OTHER_CALENDARS = word_set("chinese lunar jewish persian islamic orthodox canadian happy merry a")


def holiday(s: Sentence, i: int) -> When | None:
    if s[i] not in HOLIDAY_FIRST_WORDS:
        return None
    name: tuple[str, ...] = ()
    found: tuple[_Rule, int] | None = None
    for j in range(i, i + _LONGEST_TOKENS):
        if s[j] not in ("'s", "'", "’", "."):
            name += (s[j],)
            if name in _BY_NAME:
                found = _BY_NAME[name], j + 1
    if not found:
        return None
    rule, stop = found
    if s[i - 1] in _OTHER_CALENDARS:
        return When(lambda _: [], stop, "holiday")
    year = year_after(s, stop)
    stop = year[1] if year else stop
    weekend = s[stop] == "weekend"

    def make(year: int) -> Interval:
        day = whole(rule(year), "day")
        return _long_weekend(day) if weekend else day

    # "A Christmas tree" and "Easter Island" name no day.
    weak = not s.ends_noun_phrase(stop + weekend)
    return yearly(make, year, stop + weekend, "holiday", weak=weak)


def _long_weekend(day: Interval) -> Interval:
    saturday = day.start + DAY * ((5 - day.start.weekday() + 3) % 7 - 3)
    return Interval(min(saturday, day.start), max(saturday + DAY * 2, day.end), "day")

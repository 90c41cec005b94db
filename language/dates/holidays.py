"""Holidays with a fixed or computable day. Where countries differ, the United States' day."""

from collections.abc import Callable
from datetime import datetime

from ..english.words import word_set
from .sentence import Sentence
from .stretches import DAY, Interval, When, midnight, whole, yearly

_Rule = Callable[[int], datetime]
_MONDAY, _THURSDAY, _SUNDAY = 0, 3, 6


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


_RULES = {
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
    for names, rule in _RULES.items()
    for name in names.split("/")
    for plural in (False, True)
}
FIRST_WORDS = frozenset(name[0] for name in _BY_NAME)
KEY_WORDS = frozenset(name[-1] for name in _BY_NAME)
_LONGEST_TOKENS = 7
_OTHER_CALENDARS = word_set("chinese lunar jewish persian islamic orthodox canadian happy merry a")


def holiday(s: Sentence, i: int) -> When | None:
    if s[i] not in FIRST_WORDS:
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
    year = s.year(s.skip(stop, "of"))
    stop = year[1] if year else stop
    weekend = s[stop] == "weekend"

    def make(year: int) -> Interval:
        day = whole(rule(year), "day")
        return _long_weekend(day) if weekend else day

    # "A Christmas tree" and "Easter Island" name no day.
    weak = not s.ends_noun_phrase(stop + weekend)
    return yearly(make, year[0] if year else None, stop + weekend, "holiday", weak=weak)


def _long_weekend(day: Interval) -> Interval:
    saturday = day.start + DAY * ((5 - day.start.weekday() + 3) % 7 - 3)
    return Interval(min(saturday, day.start), max(saturday + DAY * 2, day.end), "day")

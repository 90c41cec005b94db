"""One person's events of the kinds that a question asks for, by day, and how they are worded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from .amounts import CURRENCIES, SOME_CURRENCY, Amounts, measures_of
from .counting import Bound, Span, Tally, sums_of, tally
from .kinds import Kind
from .mentions import DAY_US
from .occasions import Occasion
from .questions import Days

DAY = timedelta(days=1)
_EPOCH = date(1970, 1, 1)
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", SOME_CURRENCY: ""}
_MAX_GROUPS = 6


@dataclass(frozen=True)
class Ledger:
    occasions: Sequence[Occasion]
    measure: str | None
    """None counts the events."""
    as_of: int

    def within(self, days: Days) -> Tally:
        start, end = ((day - _EPOCH).days * DAY_US for day in days)
        span = Span(Bound(start, True), Bound(end + DAY_US, True))
        near = (each for a, b, each in self._windows if a <= end + DAY_US and start < b)
        return tally(near, span, self.as_of, None)

    @cached_property
    def _windows(self) -> list[tuple[int, int, Occasion]]:
        return [(each.best.start, each.best.end, each) for each in self.occasions]

    def split(self, kinds: Sequence[Kind]) -> tuple["Ledger", "Ledger"]:
        """The events of the kinds, and the others that have the measure."""
        own, others = list[Occasion](), list[Occasion]()
        for each in self.occasions:
            if self.measure not in (None, *measures_of(each.amounts)) and not each.amount_unclear:
                continue
            if any(kind <= mention.words for kind in kinds for mention in each.mentions):
                own.append(each)
            elif any(kind <= mention.nearby for kind in kinds for mention in each.mentions):
                own.append(replace(each, is_doubted=True))
            else:
                others.append(each)
        return replace(self, occasions=own), replace(self, occasions=others)

    def sum(self, occasions: Iterable[Occasion]) -> Amounts:
        if self.measure is None:
            return {"times": Decimal(sum(each.times for each in occasions))}
        sums = {u: v for u, v in sums_of(occasions).items() if measures_of([u]) == {self.measure}}
        if sums.keys() == {"hours", "minutes"}:
            return {"minutes": sums["hours"] * 60 + sums["minutes"]}
        return sums

    def by_thing(self, occasions: Iterable[Occasion]) -> str:
        """ "coffee $7.50 (2), lunch $12 (1)", the largest first."""
        groups: dict[str, list[Occasion]] = defaultdict(list)
        for occasion in occasions:
            groups[occasion.best.thing].append(occasion)
        ranked = sorted(groups.items(), key=lambda each: -sum(self.sum(each[1]).values()))
        if len(ranked) > _MAX_GROUPS + 1:
            rest = [each for _, group in ranked[_MAX_GROUPS:] for each in group]
            ranked[_MAX_GROUPS:] = [("other things", rest)]
        return ", ".join(
            f"{name} {written(self.sum(group))} ({len(group)})" for name, group in ranked
        )


def day_of(occasion: Occasion) -> date:
    return _EPOCH + DAY * (occasion.best.start // DAY_US)


def monday_of(day: date) -> date:
    return day - DAY * day.weekday()


def stretches(days: Days, per: str) -> list[Days]:
    """Its days, its calendar months, or its weeks counted from its first day."""
    found: list[Days] = []
    first = days.first
    while first <= days.last:
        following = first + DAY * (7 if per == "week" else 1)
        if per == "month":
            following = (first.replace(day=1) + 31 * DAY).replace(day=1)
        found.append(Days(first, min(following - DAY, days.last)))
        first = following
    return found


def written(amounts: Amounts) -> str:
    return " + ".join(_amount(unit, value) for unit, value in amounts.items()) or "0"


def _amount(unit: str, value: Decimal) -> str:
    if unit == "minutes" and value >= 120:
        return f"{_amount('hours', value // 60)} {_amount(unit, value % 60)}".removesuffix(
            " 0 minutes"
        )
    number = f"{value:,.0f}" if unit == "steps" else f"{value:,.2f}".removesuffix(".00")
    if unit in _SIGNS:
        return f"{_SIGNS[unit]}{number}"
    if unit not in CURRENCIES and "." in number:
        number = number.rstrip("0")
    return f"{number} {unit.removesuffix('s') if value == 1 else unit}"


def dates(days: Days, *, year: bool = True) -> str:
    """ "1–7 Jun 2025"."""
    first, last = days
    end = f"{last.day} {last:%b}" + f" {last.year}" * year
    if first == last:
        return end
    if first.year != last.year:
        return f"{first.day} {first:%b} {first.year} – {end}"
    return f"{first.day}–{end}" if first.month == last.month else f"{first.day} {first:%b} – {end}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)

"""One person's events of the kinds that a question asks for, by day, and how they are worded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ....events.times import DAY_US
from ....language.totals.amounts import (
    CURRENCIES,
    SOME_CURRENCY,
    Amounts,
    measure_of,
    without_amounts,
)
from ....language.totals.kinds import EMPTY_WORDS, MEMBERS, NAMES, STAPLES, kind_words, terms_in
from ....language.totals.questions import DAY, Days
from .counts import Bound, CountedOccasions, sums_of, tally
from .mentions import Mention
from .occasions import Occasion

EPOCH = date(1970, 1, 1)
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", SOME_CURRENCY: ""}
_MAX_GROUPS = 6


class Ledger(NamedTuple):
    occasions: Sequence[Occasion]
    measure: str | None
    """None counts the events."""
    as_of: int

    def within(self, days: Days) -> CountedOccasions:
        start, end = micros_of(days.first), micros_of(days.last) + DAY_US
        near = (
            e for e in self.occasions if any(m.start < end and start < m.end for m in e.mentions)
        )
        return tally(near, (Bound(start, True), Bound(end, True)), self.as_of, None)

    def by(self, per: str, days: Days) -> dict[Days, Amounts]:
        """The sums of its days, its calendar months, or its weeks counted from its first day.
        Those with no event are left out."""
        found: dict[Days, list[Occasion]] = defaultdict(list)
        for occasion in self.within(days).counted:
            first = last = day_of(occasion)
            if per == "week":
                first -= DAY * ((first - days.first).days % 7)
                last = first + 6 * DAY
            elif per == "month":
                first = first.replace(day=1)
                last = (first + 31 * DAY).replace(day=1) - DAY
            found[Days(max(first, days.first), min(last, days.last))].append(occasion)
        return {stretch: self.sum(occasions) for stretch, occasions in found.items()}

    def sum(self, occasions: Iterable[Occasion]) -> Amounts:
        if self.measure is None:
            return {"times": Decimal(sum(each.times for each in occasions))}
        sums = {
            u: value for u, value in sums_of(occasions).items() if measure_of(u) == self.measure
        }
        if self.measure == "time":
            return {"minutes": sums.get("hours", Decimal()) * 60 + sums.get("minutes", 0)}
        return sums

    def by_thing(self, occasions: Iterable[Occasion]) -> str:
        """ "coffee $7.50 (2), lunch $12 (1)", the largest first."""
        groups: dict[str, list[Occasion]] = defaultdict(list)
        for occasion in occasions:
            groups[_thing(occasion.best)].append(occasion)
        ranked = sorted(groups.items(), key=lambda each: -sum(self.sum(each[1]).values()))
        if len(ranked) > _MAX_GROUPS + 1:
            rest = [each for _, group in ranked[_MAX_GROUPS:] for each in group]
            ranked[_MAX_GROUPS:] = [("other things", rest)]
        return ", ".join(f"{name} {written(self.sum(all_))} ({len(all_)})" for name, all_ in ranked)


def _thing(mention: Mention) -> str:
    """What its figure is for, in a word or two."""
    text = mention.clause.meant
    start = next((each.span[0] for each in mention.clause.figures), 0)
    nearest = [
        *terms_in(text[start:])[:6],
        *reversed(terms_in(text[:start])),
        *sorted(mention.words),
    ]
    if known := [term for term in nearest if term in NAMES and term in mention.words]:
        return NAMES[min(known, key=lambda term: (term not in STAPLES, term in MEMBERS))]
    words = re.findall(r"[^\W\d][\w'’-]*", without_amounts(text))
    return " ".join([word for word in words if kind_words(word) - EMPTY_WORDS][:3]) or "unnamed"


def micros_of(day: date) -> int:
    return (day - EPOCH).days * DAY_US


def day_of(occasion: Occasion) -> date:
    return EPOCH + DAY * (occasion.best.start // DAY_US)


def written(amounts: Amounts) -> str:
    return " + ".join(_amount(unit, value) for unit, value in amounts.items()) or "0"


def _amount(unit: str, value: Decimal) -> str:
    if unit == "minutes" and value >= 120:
        rest = f" {_amount(unit, value % 60)}" if value % 60 else ""
        return _amount("hours", value // 60) + rest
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

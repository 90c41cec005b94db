"""Decides which tellings are of one and the same event."""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .amounts import CURRENCIES, Amounts
from .kinds import EXPENSE, FLIGHT, INCOME, PURCHASE, TRIP, are_rivals
from .tellings import DAY_US, Telling

_NEAREST = 50
"""How many events on each side of a telling, in time, it is compared with."""
_COMPARED = 8
"""How many tellings of each, the most exact first."""
_TRIP_US = 31 * DAY_US
_STILL_TALKED_OF_US = 7 * DAY_US


@dataclass(slots=True, eq=False)
class Occasion:
    tellings: list[Telling]
    """The most exactly dated first."""
    cancelled_by: Telling | None = None
    may_repeat: bool = False
    """Whether it may be another's event, told with a different amount."""

    @property
    def best(self) -> Telling:
        """The telling that places it: of what happened, rather than of what was planned."""
        happened = [each for each in self.tellings if each.stance == "happened"]
        dated = (each for each in (*happened, *self.tellings) if each.dated)
        return next(dated, (happened or self.tellings)[0])

    @property
    def happened(self) -> bool:
        return any(each.stance == "happened" for each in self.tellings)

    @property
    def is_inferred(self) -> bool:
        return not self.happened and any(each.stance == "inferred" for each in self.tellings)

    @property
    def is_uncertain(self) -> bool:
        return self.may_repeat or all(each.stance == "uncertain" for each in self.tellings)

    @property
    def amount_unclear(self) -> bool:
        return not self.amounts and any(each.amount_unclear for each in self.tellings)

    @property
    def times(self) -> int:
        return max(each.times for each in self.tellings)

    @property
    def amounts(self) -> Amounts:
        """Each unit once. What was paid outranks what was expected."""
        tellings = sorted(self.tellings, key=lambda each: (each.stance == "happened", each.told))
        return {unit: value for each in tellings for unit, value in each.amounts.items()}


class _Calendar:
    """Occasions in order of time: all together, and by place."""

    def __init__(self) -> None:
        self._lists: dict[tuple[str, str], list[Occasion]] = defaultdict(list)

    def file(self, occasion: Occasion, telling: Telling) -> None:
        for key in self._keys(telling):
            if not any(key in self._keys(each) for each in occasion.tellings[:-1]):
                insort(self._lists[key], occasion, key=_start)

    def near(self, telling: Telling) -> list[Occasion]:
        """The nearest first."""
        found: dict[Occasion, None] = {}
        for key in self._keys(telling):
            at = bisect(self._lists[key], telling.end, key=_start)
            found |= dict.fromkeys(self._lists[key][max(at - _NEAREST, 0) : at + _NEAREST])
        return sorted(found, key=lambda each: abs(_start(each) - telling.start))

    @staticmethod
    def _keys(telling: Telling) -> list[tuple[str, str]]:
        return [
            (who, place) for who in sorted(telling.party) for place in ("", *sorted(telling.places))
        ]


def distinct(tellings: Iterable[Telling], kind: frozenset[str], as_of: int) -> list[Occasion]:
    """The events of a kind. A vague telling joins an exact one, so those are placed first."""
    calendar, occasions, undoing = _Calendar(), list[Occasion](), list[Telling]()
    for telling in sorted(tellings, key=_exactness):
        if telling.stance in ("cancelled", "denied"):
            undoing.append(telling)
        elif kind <= telling.words:
            near = calendar.near(telling)
            if (occasion := next((e for e in near if _is_of(e, telling, kind)), None)) is None:
                may_repeat = any(_may_repeat(telling, each.best, kind) for each in near)
                occasions.append(occasion := Occasion([], may_repeat=may_repeat))
            occasion.tellings.append(telling)
            calendar.file(occasion, telling)
    for occasion in occasions:
        if not occasion.happened:
            last = max(occasion.tellings, key=lambda each: each.told)
            occasion.cancelled_by = last if last.stance == "closed" else None
    for telling in undoing:
        undone = [each for each in calendar.near(telling) if _undoes(telling, each, kind)]
        undone.sort(key=lambda each: not _overlap(each.best, telling))
        if not undone:
            if telling.stance == "cancelled" and kind <= telling.words and telling.told <= as_of:
                occasions.append(occasion := Occasion([telling], telling))
                calendar.file(occasion, telling)
        elif min(telling.told, undone[0].best.start) <= as_of:
            undone[0].cancelled_by = telling
    return occasions


def _start(occasion: Occasion) -> int:
    return occasion.tellings[0].start


def _exactness(telling: Telling) -> tuple[bool, bool, int, int, int, str]:
    first, length = telling.episode, telling.end - telling.start
    is_late = telling.continues or telling.prepares
    return is_late, not telling.dated, length, first.at, first.arrival, telling.claim.id


def _may_repeat(new: Telling, known: Telling, kind: frozenset[str]) -> bool:
    """As "the taxi cost $35" may, just after "I paid $30 for a taxi"."""
    return (
        (new.refers_back and not new.dated and not known.refers_back)
        and new.stance == known.stance == "happened"
        and 0 <= new.told - known.told < DAY_US
        and bool(new.amounts.keys() & known.amounts.keys())
        and new.details <= known.details
        and _alike(known, new, kind)
        and not _differ(known, replace(new, amounts={}))
    )


def _is_of(occasion: Occasion, telling: Telling, kind: frozenset[str]) -> bool:
    others = occasion.tellings[:_COMPARED]
    # What was only thought of adds nothing to what was done.
    if (telling.stance == "uncertain") != (others[0].stance == "uncertain"):
        return False
    if telling.prepares:
        is_later = others[0].end > telling.start or not occasion.happened
        return is_later and not any(_differ(other, telling) for other in others)
    # An edit that merged two facts has settled it.
    if any(
        other.fact.id == telling.fact.id and other.claim.own_lane != telling.claim.own_lane
        for other in others
    ):
        return True
    return (
        _same_time(others[0], telling)
        and any(_alike(other, telling, kind) for other in others)
        and not any(_differ(other, telling) for other in others)
    )


def _overlap(a: Telling, b: Telling) -> bool:
    return a.start < b.end and b.start < a.end


def _same_trip(a: Telling, b: Telling) -> bool:
    return bool(a.places & b.places) and TRIP in a.words & b.words


def _same_time(known: Telling, new: Telling) -> bool:
    if new.continues and _same_trip(known, new) and 0 <= new.end - known.start <= _TRIP_US:
        return True
    if new.dated and not (new.continues and not known.dated):
        return _overlap(known, new)
    if new.stance != "happened":  # A plan with no date is for some time after it was told.
        is_later = known.end > new.start or not known.dated
        return is_later and bool(known.places & new.places or known.details & new.details)
    if known.start >= new.end:
        return False
    if _same_trip(known, new) or (new.refers_back and known.places & new.places):
        return True
    if new.refers_back:
        return new.start - max(known.end, known.told + known.offset) < _STILL_TALKED_OF_US
    # "I took a taxi" is news, unless it is said on the day of the other or in the same breath.
    is_same_day = known.end - known.start <= DAY_US and _overlap(known, new)
    return is_same_day or known.episode.id == new.episode.id


def _alike(a: Telling, b: Telling, kind: frozenset[str]) -> bool:
    # To be of such a kind is to have nothing in common yet.
    is_broad = kind <= {EXPENSE, PURCHASE, INCOME}
    if _same_trip(a, b) and (not is_broad or a.details | b.details <= {TRIP, FLIGHT}):
        return True
    # One may say more than the other, but not something else: "to the airport", "home".
    says_less = a.details <= b.details or b.details <= a.details
    # Two things from one shop are two purchases, even at one price.
    are_purchases = bool(a.amounts and b.amounts) or PURCHASE in a.words & b.words
    shares_name = not are_purchases and bool(a.places & b.places or len(a.party & b.party) > 1)
    if not is_broad:
        return says_less or shares_name or a.refers_back or b.refers_back
    if kind or a.details & b.details:
        return says_less or shares_name
    return shares_name and not a.details and not b.details


def _differ(a: Telling, b: Telling) -> bool:
    if a.who not in b.party and b.who not in a.party:
        return True
    if are_rivals(a.words, b.words) or (a.places and b.places and not a.places & b.places):
        return True
    if not (a.party <= b.party or b.party <= a.party or a.places & b.places):
        return True
    later = max(a, b, key=lambda each: (each.told, each.episode.arrival, each.claim.number))
    if later.is_another and not (a.is_another and b.is_another and a.amounts == b.amounts):
        return True
    if a.stance != b.stance:
        return False
    return any(b.amounts.get(unit, value) != value for unit, value in a.amounts.items()) or (
        bool(a.amounts.keys() & CURRENCIES and b.amounts.keys() & CURRENCIES)
        and not a.amounts.keys() & b.amounts.keys()
    )


def _undoes(telling: Telling, occasion: Occasion, kind: frozenset[str]) -> bool:
    best = occasion.best
    if any(each.told > telling.told for each in occasion.tellings):
        return False
    places = frozenset[str]().union(*(each.places for each in occasion.tellings))
    if places and telling.places:
        if not places & telling.places:
            return False
    elif not (kind <= telling.words if kind else telling.details & best.details):
        return False
    if occasion.happened:
        # What was told as done is undone only by a denial of that very time.
        is_denial = telling.stance == "denied" and telling.dated and telling.start <= best.start
        return is_denial and _overlap(best, telling)
    if telling.dated and _overlap(best, telling):
        return True
    # Any other date must be that of the cancelling: one still ahead names another plan.
    names_another = telling.dated and best.dated and telling.start > telling.told + telling.offset
    return not names_another and (not best.dated or telling.start - best.end < _TRIP_US)

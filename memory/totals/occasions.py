"""Decides which mentions are of one and the same event."""

import re
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .amounts import CURRENCIES, Amounts
from .kinds import EVERYDAY, EXPENSE, FLIGHT, INCOME, PURCHASE, STAPLES, TRIP, are_rivals
from .mentions import DAY_US, Mention

_NEAREST = 50
"""How many events on each side of a mention, in time, it is compared with."""
_COMPARED = 8
"""How many mentions of each, the most exact first."""
_MOMENT_US = 10 * 60 * 1_000_000
_TRIP_US = 31 * DAY_US
_STILL_TALKED_OF_US = 7 * DAY_US


@dataclass(slots=True, eq=False)
class Occasion:
    mentions: list[Mention]
    """The most exactly dated first."""
    cancelled_by: Mention | None = None
    is_doubted: bool = False
    """Whether it may be counted already, or be of another kind."""

    @property
    def best(self) -> Mention:
        """The mention that places it: of what happened, rather than of what was planned."""
        happened = [each for each in self.mentions if each.stance == "happened"]
        dated = (each for each in (*happened, *self.mentions) if each.dated)
        return next(dated, (happened or self.mentions)[0])

    @property
    def told(self) -> list[Mention]:
        """All that was said of it, in order."""
        return sorted(filter(None, (*self.mentions, self.cancelled_by)), key=lambda m: m.order)

    @property
    def text(self) -> str:
        return self.best.clause.text.replace("¤", "")

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(id for m in self.told for id in (m.episode.id, *m.corrected_in)))

    @property
    def happened(self) -> bool:
        return any(each.stance == "happened" for each in self.mentions)

    @property
    def is_uncertain(self) -> bool:
        return self.is_doubted or all(each.stance == "uncertain" for each in self.mentions)

    @property
    def amount_unclear(self) -> bool:
        return not self.amounts and any(each.amount_unclear for each in self.mentions)

    @property
    def times(self) -> int:
        return max(each.times for each in self.mentions)

    @property
    def amounts(self) -> Amounts:
        """Each unit once. What was paid outranks what was expected."""
        mentions = sorted(self.mentions, key=lambda each: (each.stance == "happened", each.told))
        if self.best.is_total:
            # A running total only rises.
            mentions.sort(key=lambda each: max(each.amounts.values(), default=0))
        return {unit: value for each in mentions for unit, value in each.amounts.items()}


class _Calendar:
    """Occasions in order of time: all together, and by place."""

    def __init__(self) -> None:
        self._lists: dict[tuple[str, str], list[Occasion]] = defaultdict(list)

    def file(self, occasion: Occasion, mention: Mention) -> None:
        for key in self._keys(mention):
            if not any(key in self._keys(each) for each in occasion.mentions[:-1]):
                insort(self._lists[key], occasion, key=_start)

    def near(self, mention: Mention) -> list[Occasion]:
        """The nearest first."""
        found: dict[Occasion, None] = {}
        for key in self._keys(mention):
            at = bisect(self._lists[key], mention.end, key=_start)
            found |= dict.fromkeys(self._lists[key][max(at - _NEAREST, 0) : at + _NEAREST])
        return sorted(found, key=lambda each: abs(_start(each) - mention.start))

    @staticmethod
    def _keys(mention: Mention) -> list[tuple[str, str]]:
        return [
            (who, place) for who in sorted(mention.party) for place in ("", *sorted(mention.places))
        ]


def distinct(mentions: Iterable[Mention], kind: frozenset[str], as_of: int) -> list[Occasion]:
    """The events of a kind. A vague mention joins an exact one, so those are placed first."""
    calendar, occasions, undoing = _Calendar(), list[Occasion](), list[Mention]()
    for mention in sorted(mentions, key=_exactness):
        if mention.stance in ("cancelled", "denied"):
            undoing.append(mention)
        elif kind <= mention.nearby and mention.stance != "goal":
            near = calendar.near(mention)
            if (occasion := next((e for e in near if _is_of(e, mention, kind)), None)) is None:
                may_repeat = any(_may_repeat(mention, each.best, kind) for each in near)
                occasions.append(occasion := Occasion([], is_doubted=may_repeat))
            occasion.mentions.append(mention)
            calendar.file(occasion, mention)
    for occasion in occasions:
        if not occasion.happened:
            last = max(occasion.mentions, key=lambda each: each.told)
            occasion.cancelled_by = last if last.stance == "closed" else None
        elif _may_be_a_sum(best := occasion.best):
            occasion.is_doubted |= any(_may_cover(best, each) for each in calendar.near(best))
    for mention in undoing:
        undone = [each for each in calendar.near(mention) if _undoes(mention, each, kind)]
        undone.sort(key=lambda each: not _overlap(each.best, mention))
        if not undone:
            if mention.stance == "cancelled" and kind <= mention.words and mention.told <= as_of:
                occasions.append(occasion := Occasion([mention], mention))
                calendar.file(occasion, mention)
        elif min(mention.told, undone[0].best.start) <= as_of:
            undone[0].cancelled_by = mention
    return occasions


def _may_cover(whole: Mention, other: Occasion) -> bool:
    """As "$100 on taxis in March" may cover a fare, and "5 km so far" a later figure."""
    part, length = other.best, whole.end - whole.start
    return (
        part is not whole
        and other.happened
        and not other.is_doubted
        and part.who == whole.who
        and whole.start <= part.start < whole.end
        and part.end - part.start <= length
        and (whole.words & EVERYDAY or whole.details) <= part.words
        and bool(part.amounts.keys() & whole.amounts.keys())
    )


def _may_be_a_sum(mention: Mention) -> bool:
    is_long = mention.end - mention.start > 2 * DAY_US
    if "steps" in mention.amounts:
        return is_long
    return mention.is_total or (is_long and "spent" in mention.clause.text)


def _start(occasion: Occasion) -> int:
    return occasion.mentions[0].start


def _exactness(mention: Mention) -> tuple[bool, bool, int, tuple[int, int, int]]:
    is_late = mention.continues or mention.prepares
    # A figure with no date is of the day on which it is told.
    is_placed = mention.dated or bool(mention.amounts and not mention.refers_back)
    return is_late, not is_placed, max(mention.end - mention.start, DAY_US), mention.order


def _may_repeat(new: Mention, known: Mention, kind: frozenset[str]) -> bool:
    """As "the taxi cost $35" may, just after "I paid $30 for a taxi", or the same words again."""
    if _are_twins(known, new):
        is_soon = abs(new.told - known.told) < _MOMENT_US and new.episode is not known.episode
        is_same_date = new.dated and known.dated and not re.search(r"\bjust\b", new.clause.text)
        return (is_soon or is_same_date) and _alike(known, new, kind) and not _differ(known, new)
    return (
        (new.refers_back and not new.dated and not known.refers_back)
        and new.stance == known.stance == "happened"
        and 0 <= new.told - known.told < DAY_US
        and bool(new.amounts.keys() & known.amounts.keys())
        and new.details <= known.details
        and _alike(known, new, kind)
        and not _differ(known, replace(new, amounts={}))
    )


def _are_twins(known: Mention, new: Mention) -> bool:
    """Whether each tells of the same price as news of that day, as two coffees may."""
    days = {time // DAY_US for m in (known, new) for time in (m.start, m.told + m.offset)}
    return (
        len(days) == 1
        and known.stance == new.stance == "happened"
        and bool(new.amounts.keys() & CURRENCIES)
        and known.amounts == new.amounts
        and not (new.refers_back or known.refers_back)
    )


def _is_of(occasion: Occasion, mention: Mention, kind: frozenset[str]) -> bool:
    others = occasion.mentions[:_COMPARED]
    # What was only thought of adds nothing to what was done.
    if (mention.stance == "uncertain") != (others[0].stance == "uncertain"):
        return False
    if mention.prepares:
        is_later = others[0].end > mention.start or not occasion.happened
        return is_later and not any(_differ(other, mention) for other in others)
    if any(_were_merged(other, mention) for other in others):
        return True
    if mention.is_total and others[0].is_total:
        return _is_same_total(others[0], mention, kind)
    if any(_are_twins(other, mention) for other in others):
        return False
    return (
        _same_time(others[0], mention)
        and any(_alike(other, mention, kind) for other in others)
        and not any(_differ(other, mention) for other in others)
    )


def _is_same_total(a: Mention, b: Mention, kind: frozenset[str]) -> bool:
    """As "4,000 steps so far" and that evening's "11,200 steps" are."""
    keys = [(m.who, m.stance, m.amounts.keys(), m.start // DAY_US) for m in (a, b)]
    are_as_long = (a.end - a.start > DAY_US) == (b.end - b.start > DAY_US)
    return keys[0] == keys[1] and are_as_long and ("steps" in a.amounts or _alike(a, b, kind))


def _were_merged(a: Mention, b: Mention) -> bool:
    """An edit that merged two facts has settled it."""
    x, y = a.clause.backing, b.clause.backing
    return bool(x and y and x.fact.id == y.fact.id and x.claim.own_lane != y.claim.own_lane)


def _overlap(a: Mention, b: Mention) -> bool:
    return a.start < b.end and b.start < a.end


def _same_trip(a: Mention, b: Mention) -> bool:
    return bool(a.places & b.places) and TRIP in a.words & b.words


def _same_time(known: Mention, new: Mention) -> bool:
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
    # "My coffee was $4", said on two days, is two coffees.
    is_daily = new.amounts and known.amounts and (known.refers_back or new.words & STAPLES)
    if new.refers_back and not is_daily:
        return new.start - max(known.end, known.told + known.offset) < _STILL_TALKED_OF_US
    # "I took a taxi" is news, unless it is said on the day of the other or in the same breath.
    is_same_day = known.end - known.start <= DAY_US and _overlap(known, new)
    return is_same_day or known.episode.id == new.episode.id


def _alike(a: Mention, b: Mention, kind: frozenset[str]) -> bool:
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


def _differ(a: Mention, b: Mention) -> bool:
    if a.who not in b.party and b.who not in a.party:
        return True
    if are_rivals(a.words, b.words) or (a.places and b.places and not a.places & b.places):
        return True
    if not (a.party <= b.party or b.party <= a.party or a.places & b.places):
        return True
    later = max(a, b, key=lambda each: each.order)
    if later.is_another:
        return True
    if a.stance != b.stance:
        return False
    return any(b.amounts.get(unit, value) != value for unit, value in a.amounts.items()) or (
        bool(a.amounts.keys() & CURRENCIES and b.amounts.keys() & CURRENCIES)
        and not a.amounts.keys() & b.amounts.keys()
    )


def _undoes(mention: Mention, occasion: Occasion, kind: frozenset[str]) -> bool:
    best = occasion.best
    if any(each.told > mention.told for each in occasion.mentions):
        return False
    places = frozenset[str]().union(*(each.places for each in occasion.mentions))
    if places and mention.places:
        if not places & mention.places:
            return False
    elif not (kind <= mention.words if kind else mention.details & best.details):
        return False
    if occasion.happened:
        # What was told as done is undone only by a denial of that very time.
        is_denial = mention.stance == "denied" and mention.dated and mention.start <= best.start
        return is_denial and _overlap(best, mention)
    if mention.dated and _overlap(best, mention):
        return True
    # Any other date must be that of the cancelling: one still ahead names another plan.
    names_another = mention.dated and best.dated and mention.start > mention.told + mention.offset
    return not names_another and (not best.dated or mention.start - best.end < _TRIP_US)

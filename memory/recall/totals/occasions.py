"""Decides which mentions are of one and the same event."""

import re
from bisect import bisect, insort
from collections.abc import Iterable
from dataclasses import dataclass

from ....events.times import DAY_US
from ....language.totals.amounts import CURRENCIES, Amounts
from ....language.totals.kinds import EVERYDAY, MONEY, PURCHASE, STAPLES, TRIP, Kind
from .mentions import Mention

_NEAREST = 50
"""How many events on each side of a mention, in time, it is compared with."""
_COMPARED = 8
"""How many mentions of each."""
_MOMENT_US = 10 * 60 * 1_000_000
_TRIP_US = 31 * DAY_US
_STILL_TALKED_OF_US = 7 * DAY_US
_AGAIN = re.compile(
    r"\b(?:another|again|extra|(?:second|third|2nd|3rd) (?!time)|more steps)\b", re.I
)
_CONTINUES = re.compile(r"\b(?:(?:back|returned|home) from|(?:during|on) (?:my|our|the) )")
_SO_FAR = re.compile(r"\b(?:so far|in total|altogether|in all|all told|total(?:led)?)\b", re.I)


@dataclass(slots=True, eq=False)
class Occasion:
    mentions: list[Mention]
    """The most exactly dated first."""
    is_cancelled: bool = False
    is_doubted: bool = False
    """Whether it may be counted already, or be of another kind."""

    @property
    def best(self) -> Mention:
        """The mention that places it: of what happened, rather than of what was planned."""
        return min(self.mentions, key=lambda each: (not each.period, each.stance != "happened"))

    @property
    def told(self) -> list[Mention]:
        return sorted(self.mentions, key=lambda each: each.order)

    @property
    def text(self) -> str:
        return self.best.clause.text.replace("¤", "")

    @property
    def sources(self) -> list[str]:
        ids = (id for each in self.told for id in (each.clause.episode.id, *each.corrected_in))
        return list(dict.fromkeys(ids))

    @property
    def happened(self) -> bool:
        return any(each.stance == "happened" for each in self.mentions)

    @property
    def amount_unclear(self) -> bool:
        return any(each.amount_unclear for each in self.mentions) and not self.amounts

    @property
    def times(self) -> int:
        return max(each.times for each in self.mentions)

    @property
    def amounts(self) -> Amounts:
        """Each unit once. A day's steps only rise."""
        ranked = sorted(self.mentions, key=lambda each: each.amounts.get("steps", 0))
        return {unit: value for each in ranked for unit, value in each.amounts.items()}


def distinct(mentions: Iterable[Mention], kind: Kind, as_of: int) -> list[Occasion]:
    """The events of a kind. A vague mention joins an exact one, so those are placed first."""
    occasions, undoing = list[Occasion](), list[Mention]()

    def near(mention: Mention) -> list[Occasion]:
        at = bisect(occasions, mention.end, key=_start)
        found = occasions[max(at - _NEAREST, 0) : at + _NEAREST]
        return sorted(found, key=lambda each: abs(_start(each) - mention.start))

    for mention in sorted(mentions, key=_exactness):
        if mention.stance in ("cancelled", "denied"):
            undoing.append(mention)
        elif kind <= mention.nearby and mention.stance != "goal":
            timely = [each for each in near(mention) if _same_time(each.mentions[0], mention)]
            if same := next((each for each in timely if _is_of(each, mention, kind)), None):
                same.mentions.append(mention)
            else:
                may_repeat = any(_may_repeat(each.best, mention, kind) for each in timely)
                is_doubted = may_repeat or mention.stance == "uncertain"
                insort(occasions, Occasion([mention], is_doubted=is_doubted), key=_start)
    for occasion in occasions:
        if _may_be_a_sum(best := occasion.best):
            occasion.is_doubted |= any(_may_cover(best, each) for each in near(best))
    for mention in sorted(undoing, key=lambda each: each.order):
        undone = [each for each in near(mention) if _undoes(mention, each, kind)]
        if first := min(undone, key=lambda each: not _overlap(each.best, mention), default=None):
            if min(mention.told, first.best.start) <= as_of:
                first.mentions.append(mention)
                first.is_cancelled = True
        elif mention.stance == "cancelled" and kind <= mention.words and mention.told <= as_of:
            insort(occasions, Occasion([mention], is_cancelled=True), key=_start)
    return occasions


def _start(occasion: Occasion) -> int:
    return occasion.mentions[0].start


def _continues(mention: Mention) -> bool:
    return TRIP in mention.words and _CONTINUES.search(mention.clause.meant) is not None


def _exactness(mention: Mention) -> tuple[bool, bool, int, tuple[int, int, int]]:
    length = max(mention.end - mention.start, DAY_US)
    return _continues(mention), not mention.period, length, mention.order


def _overlap(a: Mention, b: Mention) -> bool:
    return a.start < b.end and b.start < a.end


def _same_trip(a: Mention, b: Mention) -> bool:
    return bool(a.places & b.places) and TRIP in a.words & b.words


def _same_time(known: Mention, new: Mention) -> bool:
    if new.period:
        is_return = _same_trip(known, new) and _continues(new)
        return known.start < new.end and new.start < known.end + is_return * _TRIP_US
    if new.stance == "planned":  # It is for some time after it was told.
        return known.end > new.start or known.stance == "planned"
    if known.start >= new.end or _same_trip(known, new):
        return known.start < new.end
    # "My coffee was $4", said on two days, is two coffees.
    is_daily = new.amounts and known.amounts and (known.refers_back or new.words & STAPLES)
    if new.refers_back and not is_daily:
        return new.start - max(known.end, known.told + known.offset) < _STILL_TALKED_OF_US
    # "I took a taxi" is news, unless it is said on the day of the other or in the same breath.
    is_same_day = known.end - known.start <= DAY_US and _overlap(known, new)
    return is_same_day or known.clause.episode is new.clause.episode


def _is_of(occasion: Occasion, new: Mention, kind: Kind) -> bool:
    others = occasion.mentions[:_COMPARED]
    if any(_were_merged(other, new) for other in others):
        return True
    # What was only thought of adds nothing to what was done.
    if (new.stance == "uncertain") != (others[0].stance == "uncertain"):
        return False
    if "steps" in new.amounts and "steps" in others[0].amounts:
        # As "4,000 steps so far" and that evening's "11,200 steps" are.
        keys = [(each.stance, _may_be_a_sum(each)) for each in (new, others[0])]
        return keys[0] == keys[1] and not _differ(others[0], new)
    for other in others:
        clashes = any(other.amounts.get(u, value) != value for u, value in new.amounts.items())
        if clashes or _differ(other, new) or _are_twins(other, new):
            return False
    return any(_alike(other, new, kind) for other in others)


def _were_merged(a: Mention, b: Mention) -> bool:
    """An edit that merged two facts has settled it."""
    x, y = a.clause.backing, b.clause.backing
    return bool(x and y and x.fact == y.fact and x.claim.own_lane != y.claim.own_lane)


def _alike(a: Mention, b: Mention, kind: Kind) -> bool:
    if _same_trip(a, b) and not (a.amounts and b.amounts):
        return True
    # One may say more than the other, but not something else: "to the airport", "home".
    says_less = a.details <= b.details or b.details <= a.details
    if kind <= {*MONEY, PURCHASE}:  # To be of such a kind is to have nothing in common yet.
        return says_less and bool(kind or a.details & b.details)
    return says_less or a.refers_back or b.refers_back


def _differ(a: Mention, b: Mention) -> bool:
    """In who or where, or by saying "another"."""
    return bool(
        not (a.party <= b.party or b.party <= a.party)
        or (a.places and b.places and not a.places & b.places)
        or _AGAIN.search(max(a, b, key=lambda each: each.order).clause.meant)
    )


def _are_twins(a: Mention, b: Mention) -> bool:
    """Whether one speaker tells of the same price twice as news of that day, as of two coffees."""
    return (
        a.amounts == b.amounts
        and bool(a.amounts.keys() & CURRENCIES)
        and a.stance == b.stance == "happened"
        and not (a.refers_back or b.refers_back)
        and a.clause.episode.speaker == b.clause.episode.speaker
        and len({time // DAY_US for m in (a, b) for time in (m.start, m.told + m.offset)}) == 1
    )


def _may_repeat(known: Mention, new: Mention, kind: Kind) -> bool:
    """As the same words again may, or "the taxi cost $35" after "I paid $30 for a taxi"."""
    if _are_twins(known, new):
        is_soon = 0 < new.told - known.told < _MOMENT_US or (new.period and known.period)
    else:
        is_retold = new.refers_back and not (new.period or known.refers_back)
        is_soon = is_retold and new.details <= known.details
    return bool(is_soon and known.amounts) and _alike(known, new, kind) and not _differ(known, new)


def _may_be_a_sum(mention: Mention) -> bool:
    text, is_long = mention.clause.text, mention.end - mention.start > 2 * DAY_US
    if "steps" in mention.amounts:
        return is_long
    return (is_long and "spent" in text) or _SO_FAR.search(text) is not None


def _may_cover(whole: Mention, other: Occasion) -> bool:
    """As "$100 on taxis in March" may cover a fare, and "5 km so far" a later figure."""
    part = other.best
    return (
        part is not whole
        and (part.stance, part.who, other.is_doubted) == ("happened", whole.who, False)
        and whole.start <= part.start < whole.end
        and (whole.words & EVERYDAY or whole.details) <= part.words
        and bool(part.amounts.keys() & whole.amounts.keys())
    )


def _undoes(news: Mention, occasion: Occasion, kind: Kind) -> bool:
    best = occasion.best
    places = Kind().union(*(each.places for each in occasion.mentions))
    is_of_kind = kind <= news.words if kind else news.details & best.details
    is_about = places & news.places if places and news.places else is_of_kind
    if not is_about or any(each.told > news.told for each in occasion.mentions):
        return False
    is_then = news.period is not None and _overlap(best, news)
    if occasion.happened:
        # What was told as done is undone only by a denial of that very time.
        return is_then and news.stance == "denied" and news.start <= best.start
    # Any other date must be that of the cancelling: one still ahead names another plan.
    return is_then or not (best.period and news.start > news.told + news.offset)

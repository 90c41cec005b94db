"""Counts and sums over distinct events."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from datetime import UTC, tzinfo
from typing import Literal, NamedTuple

from ....events.claims import name_key
from ....events.times import DAY_US, from_micros, to_micros
from ....graph.relations import entity_keys
from ....graph.rows import FOREVER
from ....language.totals.amounts import CURRENCIES, SOME_CURRENCY, Amounts, added
from ....language.totals.kinds import MONEY, PURCHASE, TRIP, Kind, kind_words
from ....language.totals.markers import GOAL, MAX_CHARS
from ....runtime.errors import InvalidInput
from ...core.checks import shown
from ...core.moments import Time, is_bare_date, moment
from ..inquiry import Inquiry
from ..results import Amount, Counted, CountedEvent, Reason, UncountedEvent
from .candidates import Wanted, candidates, speakers_of
from .corrections import correct
from .mentions import Cast, Mention, names_in, read
from .occasions import Occasion, distinct

Place = Literal["before", "inside", "across", "after"]


class Bound(NamedTuple):
    micros: int
    is_day: bool = False
    """A bare date is read on each speaker's own calendar: their Monday is in our Monday."""


Span = tuple[Bound, Bound]
"""The end is exclusive."""


def span_of(since: Time | None, until: Time | None, zone: tzinfo) -> Span:
    def bound(time: Time, name: str, is_end: bool) -> Bound:
        at = moment(time, name, zone)
        if is_bare_date(time):
            return Bound(to_micros(at.replace(tzinfo=UTC)) + is_end * DAY_US, True)
        return Bound(to_micros(at))

    last = until and moment(until, "until", zone, end_of_day=True)
    if since and last and moment(since, "since", zone) > last:
        raise InvalidInput(f"since ({since}) is after until ({until}).")
    return (
        Bound(-FOREVER) if since is None else bound(since, "since", False),
        Bound(FOREVER) if until is None else bound(until, "until", True),
    )


class CountedOccasions(NamedTuple):
    counted: list[Occasion]
    uncounted: list[tuple[Occasion, Reason]]
    told_later: int
    """How many undated events were told soon after the period."""


def count(inquiry: Inquiry, kind: str | None, span: Span, limit: int) -> Counted:
    as_of, entity = inquiry.as_of, inquiry.entity
    words = kind_words(kind or "")
    if kind is not None and not words:
        raise InvalidInput(f"kind: {shown(kind)} has no word to count by. Try one such as trip.")
    # A trip is talked of long before and after it.
    margin = FOREVER // 2 if TRIP in words else 31 * DAY_US
    wanted = Wanted(words, span[0].micros - margin, span[1].micros + margin)
    speakers, _ = speakers_of(inquiry)
    mentions, cast, unread = read_mentions(inquiry, wanted, speakers, [entity or ""])
    key = cast.key(entity or "")
    occasions = [each for each in distinct(mentions, words, as_of) if involves(each, key)]
    counted, uncounted, told_later = tally(occasions, span, as_of, cast.speakers | {key})
    # The things of one sentence were bought together.
    together = sum(each.best.clause.is_item for each in counted if words == Kind({PURCHASE}))
    left_out = {
        "Undated events told after the period are not counted": told_later,
        "Uncertain events are not counted": sum(why == "uncertain" for _, why in uncounted),
        "Unclear amounts are not summed": sum(each.amount_unclear for each in counted),
    }
    return Counted(
        position=inquiry.snapshot.position,
        as_of=from_micros(as_of),
        count=sum(each.times for each in counted) - together,
        sums=_listed_sums(counted),
        undated=sum(each.times for each in counted if not each.best.period),
        events=[_listed(each) for each in counted[:limit]],
        not_counted=[
            UncountedEvent(**vars(_listed(each)), reason=reason)
            for each, reason in uncounted[:limit]
        ],
        truncated=max(len(counted), len(uncounted)) > limit,
        notices=unread
        + [f"{what}; there are {number}." for what, number in left_out.items() if number],
    )


def read_mentions(
    inquiry: Inquiry, wanted: Wanted, speakers: Sequence[str], names: Sequence[str]
) -> tuple[list[Mention], Cast, list[str]]:
    """The cast knows the aliases of `names` too. The notices tell of what was too long to read."""
    found, memo = candidates(inquiry, wanted)
    needs_figure = wanted.needs_figure or wanted.kind & MONEY
    clauses = [c for c in found if c.figures or not needs_figure or GOAL.search(c.text)]
    said = (name for each in clauses for name in (each.subject, *names_in(each)))
    entities = entity_keys(
        inquiry.snapshot, {"user", *speakers, *map(name_key, (*names, *said))} - {""}
    )
    people = {entities[name] for name in speakers}
    if len(people) == 1:
        entities["user"] = min(people)
    aliases = tuple(sorted(each for each in entities.items() if each[0] != each[1]))
    cast = Cast(aliases, frozenset({*people, entities["user"]}))
    by_clause = {each: list[Mention]() for each in found}
    by_clause |= {each: list(map(copy, memo(read, each, wanted.kind, cast))) for each in clauses}
    correct(by_clause)
    mentions = [each for told in by_clause.values() for each in told]

    # A bare sum is in its speaker's currency, if they name only one.
    named: dict[str, set[str]] = defaultdict(set)
    for each in mentions:
        named[each.who] |= each.amounts.keys() & CURRENCIES - {SOME_CURRENCY}
    for each in mentions:
        if len(own := named[each.who]) == 1:
            amounts = each.amounts.items()
            each.amounts = added((min(own) if u == SOME_CURRENCY else u, v) for u, v in amounts)
    cut = {c.episode.id for c in found if len(c.episode.text) > MAX_CHARS and not c.claim}
    notice = f"Messages are read up to {MAX_CHARS:,} characters; longer ones: {len(cut)}."
    return mentions, cast, [notice] if cut else []


def tally(
    occasions: Iterable[Occasion], span: Span, as_of: int, payers: frozenset[str] | None
) -> CountedOccasions:
    """With `payers`, an amount is summed only if it is theirs or a caller gave it."""
    counted, uncounted, told_later = list[Occasion](), list[tuple[Occasion, Reason]](), 0
    for occasion in sorted(occasions, key=lambda e: (e.best.start // DAY_US, e.best.order)):
        best, known = occasion.best, [each for each in occasion.mentions if each.told <= as_of]
        # Whether it had taken place by `as_of` is judged with all that was told later.
        place, by_then = _place(best, span), _place(best, (Bound(-FOREVER), Bound(as_of + 1)))
        if any(each.stance == "happened" for each in known):
            by_then = "inside"
        if by_then == "after" and not known:
            continue
        if place in ("before", "after"):
            told_later += place == "after" and not best.period and occasion.happened
        elif occasion.is_cancelled:
            uncounted.append((occasion, "cancelled"))
        elif payers and occasion.amounts and not (best.who in payers or best.clause.is_callers):
            uncounted.append((occasion, "someone_else"))
        elif by_then != "after" and occasion.is_doubted:
            uncounted.append((occasion, "uncertain"))
        elif by_then == "after" or not occasion.happened:
            uncounted.append((occasion, "planned"))
        elif "across" in (place, by_then):
            uncounted.append((occasion, "vague"))
        else:
            counted.append(occasion)
    return CountedOccasions(counted, uncounted, told_later)


def involves(occasion: Occasion, entity: str) -> bool:
    return not entity or any(entity in each.party | each.places for each in occasion.mentions)


def sums_of(occasions: Iterable[Occasion]) -> Amounts:
    return added(amount for each in occasions for amount in each.amounts.items())


def _place(mention: Mention, span: Span) -> Place:
    start, end = (each.micros + (0 if each.is_day else mention.offset) for each in span)
    first, last = mention.start, mention.end - 1
    if not mention.period:
        first = last = mention.told + mention.offset
    if last < start or first >= end:
        return "before" if last < start else "after"
    return "inside" if start <= first and last < end else "across"


def _listed_sums(occasions: Iterable[Occasion]) -> list[Amount]:
    return [Amount(value=value, unit=unit) for unit, value in sums_of(occasions).items()]


def _listed(occasion: Occasion) -> CountedEvent:
    best, told = occasion.best, occasion.told
    return CountedEvent(
        text=occasion.text,
        happened=best.period,
        told_at=told[0].clause.said,
        inferred=False,
        times=occasion.times,
        amounts=_listed_sums([occasion]),
        amount_unclear=occasion.amount_unclear,
        facts=list(dict.fromkeys(m.clause.backing.fact for m in told if m.clause.backing)),
        sources=occasion.sources,
    )

"""Counts and sums over distinct events."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from decimal import Decimal
from typing import Literal, NamedTuple

from ...events.claims import name_key
from ...events.errors import InvalidInput
from ...events.times import from_micros, to_micros
from ...graph.aliases import entity_keys
from ...graph.snapshot import Snapshot
from ..checks import shown
from ..engine import Engine
from ..search.labels import Labels
from ..summaries.results import Amount, Counted, CountedEvent, Reason, UncountedEvent
from ..times.moments import Time, is_bare_date, moment
from .amounts import CURRENCIES, SOME_CURRENCY, Amounts
from .candidates import Wanted, candidates, speakers_of
from .corrections import corrected
from .kinds import PURCHASE, TRIP, kind_words
from .mentions import DAY_US, Cast, Mention, names_in, read
from .occasions import Occasion, distinct

FOREVER = 2**62
Place = Literal["before", "inside", "across", "after"]


class Bound(NamedTuple):
    micros: int
    is_day: bool
    """A bare date is read on each speaker's own calendar: their Monday is in our Monday."""

    def on_clock_of(self, mention: Mention) -> int:
        return self.micros if self.is_day else self.micros + mention.offset


class Span(NamedTuple):
    start: Bound
    end: Bound
    """Exclusive."""


def span_of(since: Time | None, until: Time | None, zone: tzinfo) -> Span:
    def bound(time: Time | None, name: str, is_end: bool) -> Bound:
        if time is None:
            return Bound(FOREVER if is_end else -FOREVER, False)
        at = moment(time, name, zone)
        if is_bare_date(time):
            return Bound(to_micros(at.replace(tzinfo=UTC)) + is_end * DAY_US, True)
        return Bound(to_micros(at), False)

    if (
        since
        and until
        and moment(since, "since", zone) > moment(until, "until", zone, end_of_day=True)
    ):
        raise InvalidInput(f"since ({since}) is after until ({until}).")
    return Span(bound(since, "since", False), bound(until, "until", True))


class Reading(NamedTuple):
    mentions: list[Mention]
    cast: Cast


class Tally(NamedTuple):
    counted: list[Occasion]
    uncounted: list[tuple[Occasion, Reason]]
    told_later: int
    """How many undated events were told soon after the period."""


def count(
    engine: Engine,
    snapshot: Snapshot,
    as_of: int,
    kind: str | None,
    entity: str | None,
    span: Span,
    limit: int,
) -> Counted:
    words = kind_words(kind or "")
    if kind is not None and not words:
        raise InvalidInput(f"kind: {shown(kind)} has no word to count by. Try one such as trip.")
    # A trip is talked of long before and after it.
    margin = FOREVER // 2 if TRIP in words else 31 * DAY_US
    since, until = span.start.micros - margin, span.end.micros + margin
    wanted = Wanted(words, Labels(None, None, {}), since, until)
    speakers = speakers_of(engine, snapshot, as_of).names
    mentions, cast = read_mentions(engine, snapshot, wanted, speakers, [entity or ""])
    occasions = distinct(mentions, words, as_of)
    key = entity and cast.key(entity)
    if key:
        occasions = [each for each in occasions if involves(each, key)]
    counted, uncounted, told_later = tally(occasions, span, as_of, cast.speakers | {key or ""})
    # The things of one sentence were bought together.
    together = (
        sum(each.best.clause.is_item for each in counted) if words == frozenset({PURCHASE}) else 0
    )
    left_out = {
        "Undated events told after the period are not counted": told_later,
        "Uncertain events are not counted": sum(why == "uncertain" for _, why in uncounted),
        "Unclear amounts are not summed": sum(each.amount_unclear for each in counted),
    }
    return Counted(
        position=snapshot.position,
        as_of=from_micros(as_of),
        count=sum(each.times for each in counted) - together,
        sums=_listed_sums(counted),
        undated=sum(each.times for each in counted if not each.best.dated),
        events=[_listed(each) for each in counted[:limit]],
        not_counted=[
            UncountedEvent(**vars(_listed(each)), reason=reason)
            for each, reason in uncounted[:limit]
        ],
        truncated=max(len(counted), len(uncounted)) > limit,
        notices=[f"{what}; there are {number}." for what, number in left_out.items() if number],
    )


def read_mentions(
    engine: Engine,
    snapshot: Snapshot,
    wanted: Wanted,
    speakers: Sequence[str],
    names: Sequence[str],
) -> Reading:
    """The cast knows the aliases of `names` too."""
    found = candidates(engine, snapshot, wanted)
    said = (name for each in found.clauses for name in (each.subject, *names_in(each)))
    entities = entity_keys(snapshot, {"user", *speakers, *map(name_key, (*names, *said))} - {""})
    people = {entities[name] for name in speakers}
    if len(people) == 1:
        entities["user"] = min(people)
    cast = Cast(entities, frozenset({*people, entities["user"]}))
    mentions = [each for clause in found.clauses for each in read(clause, wanted.kind, cast)]
    return Reading(_with_currencies(corrected(mentions, found)), cast)


def _with_currencies(mentions: list[Mention]) -> list[Mention]:
    """A bare sum is in its speaker's currency, if they name only one."""
    named: dict[str, set[str]] = defaultdict(set)
    for each in mentions:
        named[each.who] |= each.amounts.keys() & CURRENCIES - {SOME_CURRENCY}

    def placed(mention: Mention) -> Mention:
        if SOME_CURRENCY not in mention.amounts or len(named[mention.who]) != 1:
            return mention
        amounts, [unit] = dict(mention.amounts), named[mention.who]
        amounts[unit] = amounts.get(unit, 0) + amounts.pop(SOME_CURRENCY)
        return replace(mention, amounts=amounts)

    return list(map(placed, mentions))


def tally(
    occasions: Iterable[Occasion], span: Span, as_of: int, payers: frozenset[str] | None
) -> Tally:
    """With `payers`, an amount is summed only if it is theirs or a caller gave it."""
    counted, uncounted, told_later = list[Occasion](), list[tuple[Occasion, Reason]](), 0
    for occasion in sorted(
        occasions, key=lambda each: (each.best.start // DAY_US, each.best.order)
    ):
        best = occasion.best
        place, by_then = _place(best, span), _by(occasion, as_of)
        is_known = min(each.told for each in occasion.mentions) <= as_of
        if by_then == "after" and not is_known:
            continue
        if place in ("before", "after"):
            told_later += place == "after" and not best.dated and occasion.happened
        elif occasion.cancelled_by and (by_then != "after" or _is_off(occasion, as_of)):
            uncounted.append((occasion, "cancelled"))
        elif payers and occasion.amounts and not (best.who in payers or best.clause.is_callers):
            uncounted.append((occasion, "someone_else"))
        elif by_then != "after" and occasion.is_uncertain:
            uncounted.append((occasion, "uncertain"))
        elif by_then == "after" or not occasion.happened:
            uncounted.append((occasion, "planned"))
        elif "across" in (place, by_then):
            uncounted.append((occasion, "vague"))
        else:
            counted.append(occasion)
    return Tally(counted, uncounted, told_later)


def involves(occasion: Occasion, entity: str) -> bool:
    return any(entity in each.party | each.places for each in occasion.mentions)


def _place(mention: Mention, span: Span) -> Place:
    start, end = span.start.on_clock_of(mention), span.end.on_clock_of(mention)
    first, last = mention.start, mention.end - 1
    if not mention.dated:
        first = last = mention.told + mention.offset
    if last < start or first >= end:
        return "before" if last < start else "after"
    return "inside" if start <= first and last < end else "across"


def _by(occasion: Occasion, as_of: int) -> Place:
    """Whether it had taken place by `as_of`, judged with all that is known."""
    if any(each.stance == "happened" and each.told <= as_of for each in occasion.mentions):
        return "inside"
    return _place(occasion.best, Span(Bound(-FOREVER, False), Bound(as_of + 1, False)))


def _is_off(occasion: Occasion, as_of: int) -> bool:
    by = occasion.cancelled_by
    ended = by and by.stance == "closed" and by.clause.backing and by.clause.backing.fact.valid_to
    return by is not None and (ended or by.told) <= as_of


def sums_of(occasions: Iterable[Occasion]) -> Amounts:
    sums: Amounts = defaultdict(Decimal)
    for occasion in occasions:
        for unit, value in occasion.amounts.items():
            sums[unit] += value
    return dict(sorted(sums.items()))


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
        facts=list(dict.fromkeys(m.clause.backing.fact.id for m in told if m.clause.backing)),
        sources=occasion.sources,
    )

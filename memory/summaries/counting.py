"""Counts and sums over distinct events."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, tzinfo
from decimal import Decimal
from typing import Literal, NamedTuple

from ...events.claims import Period, name_key
from ...events.errors import InvalidInput
from ...events.times import from_micros, to_micros
from ...graph.aliases import entity_keys
from ...graph.rows import AliasRow, ClaimRow, EpisodeRow, FactRow, SourceRow
from ...graph.snapshot import Snapshot
from ..checks import shown
from ..times.moments import Time, is_bare_date, moment
from .amounts import Amounts
from .corrections import corrected
from .kinds import kind_words
from .occasions import Occasion, distinct
from .results import Amount, Counted, CountedEvent, Reason, UncountedEvent
from .tellings import DAY_US, Cast, Stated, Telling, may_tell, read

_FOREVER = 2**62
Place = Literal["before", "inside", "across", "after"]


class Bound(NamedTuple):
    micros: int
    is_day: bool
    """A bare date is read on each speaker's own calendar: their Monday is in our Monday."""

    def on_clock_of(self, telling: Telling) -> int:
        return self.micros if self.is_day else self.micros + telling.offset


class Span(NamedTuple):
    start: Bound
    end: Bound
    """Exclusive."""


def span_of(since: Time | None, until: Time | None, zone: tzinfo) -> Span:
    def bound(time: Time | None, name: str, is_end: bool) -> Bound:
        if time is None:
            return Bound(_FOREVER if is_end else -_FOREVER, False)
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


def count(
    snapshot: Snapshot, as_of: int, kind: str | None, entity: str | None, span: Span, limit: int
) -> Counted:
    wanted = kind_words(kind or "")
    if kind is not None and not wanted:
        raise InvalidInput(f"kind: {shown(kind)} has no word to count by. Try one such as trip.")
    cast = _cast(snapshot)
    occasions = distinct(corrected(snapshot, _tellings(snapshot, wanted, cast)), wanted, as_of)
    if entity is not None:
        occasions = [each for each in occasions if _involves(each, cast.key(entity), cast)]
    counted, uncounted, told_later = list[Occasion](), list[tuple[Occasion, Reason]](), 0
    for occasion in sorted(occasions, key=lambda each: (each.best.start, each.best.told)):
        best = occasion.best
        place, by_then = _place(best, span), _by(occasion, as_of)
        is_known = min(each.told for each in occasion.tellings) <= as_of
        if by_then == "after" and not is_known:
            continue
        if place in ("before", "after"):
            told_later += place == "after" and not best.dated and occasion.happened
        elif occasion.cancelled_by and (by_then != "after" or _is_off(occasion, as_of)):
            uncounted.append((occasion, "cancelled"))
        elif by_then != "after" and occasion.is_uncertain:
            uncounted.append((occasion, "uncertain"))
        elif by_then == "after" or not occasion.happened:
            uncounted.append((occasion, "planned"))
        elif "across" in (place, by_then):
            uncounted.append((occasion, "vague"))
        else:
            counted.append(occasion)
    left_out = {
        "Undated events told after the period are not counted": told_later,
        "Uncertain events are not counted": sum(why == "uncertain" for _, why in uncounted),
        "Unclear amounts are not summed": sum(each.amount_unclear for each in counted),
    }
    return Counted(
        position=snapshot.position,
        as_of=from_micros(as_of),
        count=sum(each.times for each in counted),
        sums=_sums(each.amounts for each in counted),
        undated=sum(each.times for each in counted if not each.best.dated),
        events=[_listed(each) for each in counted[:limit]],
        not_counted=[
            UncountedEvent(**vars(_listed(each)), reason=reason)
            for each, reason in uncounted[:limit]
        ],
        truncated=max(len(counted), len(uncounted)) > limit,
        notices=[f"{what}; there are {number}." for what, number in left_out.items() if number],
    )


def _cast(snapshot: Snapshot) -> Cast:
    entities = entity_keys(snapshot, [alias.key for alias in snapshot.select(AliasRow)])
    speakers = snapshot.count_by(EpisodeRow, "speaker")
    about = snapshot.count_by(FactRow, "subject", ("category", "in", ("event", "preference")))
    people = ["user", *speakers, *(name for name in about if str(name).istitle())]
    keys = {name_key(str(name)) for name in people if name}
    return Cast(entities, frozenset(entities.get(key, key) for key in keys))


def _tellings(snapshot: Snapshot, kind: frozenset[str], cast: Cast) -> list[Telling]:
    facts = {fact.id: fact for fact in snapshot.select(FactRow) if may_tell(fact, kind)}
    sources = snapshot.having(SourceRow, "fact", facts.keys())
    episodes = {e.id: e for e in snapshot.having(EpisodeRow, "id", {s.episode for s in sources})}
    named = {source.claim for source in sources} | {
        f.ended_by for f in facts.values() if f.ended_by
    }
    claims = {claim.id: claim for claim in snapshot.having(ClaimRow, "id", named)}

    def stated(source: SourceRow) -> Stated:
        fact = facts[source.fact]
        closed_by = claims.get(fact.ended_by or "")
        return Stated(fact, claims[source.claim], episodes[source.episode], closed_by)

    # A value that resumes is a second fact of the same claim.
    once = {source.claim: source for source in sorted(sources)}
    return [each for source in once.values() for each in read(stated(source), kind, cast)]


def _involves(occasion: Occasion, entity: str, cast: Cast) -> bool:
    return any(
        entity in each.party | each.places or entity == cast.key(each.fact.subject)
        for each in occasion.tellings
    )


def _place(telling: Telling, span: Span) -> Place:
    start, end = span.start.on_clock_of(telling), span.end.on_clock_of(telling)
    first, last = telling.start, telling.end - 1
    if not telling.dated:
        first = last = telling.told + telling.offset
    if last < start or first >= end:
        return "before" if last < start else "after"
    return "inside" if start <= first and last < end else "across"


def _by(occasion: Occasion, as_of: int) -> Place:
    """Whether it had taken place by `as_of`, judged with all that is known."""
    if any(each.stance == "happened" and each.told <= as_of for each in occasion.tellings):
        return "inside"
    return _place(occasion.best, Span(Bound(-_FOREVER, False), Bound(as_of + 1, False)))


def _is_off(occasion: Occasion, as_of: int) -> bool:
    by = occasion.cancelled_by
    return by is not None and (by.fact.valid_to or by.told) <= as_of


def _sums(amounts: Iterable[Amounts]) -> list[Amount]:
    sums: Amounts = defaultdict(Decimal)
    for each in amounts:
        for unit, value in each.items():
            sums[unit] += value
    return [Amount(value=value, unit=unit) for unit, value in sorted(sums.items())]


def _listed(occasion: Occasion) -> CountedEvent:
    best = occasion.best
    tellings = sorted(
        filter(None, (*occasion.tellings, occasion.cancelled_by)),
        key=lambda each: (each.told, each.episode.arrival, each.claim.number),
    )
    happened = None
    if best.dated:
        start, end = best.start - best.offset, best.claim.happened_to or best.end - best.offset
        happened = Period(
            start=from_micros(start, best.episode.offset_s),
            end=from_micros(end, best.episode.offset_s),
            precision=best.claim.happened_precision or "day",
        )
    return CountedEvent(
        text=best.fact.text,
        happened=happened,
        told_at=from_micros(tellings[0].told, tellings[0].episode.offset_s),
        inferred=occasion.is_inferred,
        times=occasion.times,
        amounts=_sums([occasion.amounts]),
        amount_unclear=occasion.amount_unclear,
        facts=list(dict.fromkeys(each.fact.id for each in tellings)),
        sources=list(dict.fromkeys(id for t in tellings for id in (t.episode.id, *t.corrected_in))),
    )

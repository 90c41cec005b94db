"""Facts, their sources and their mentions, as rows derived from claims."""

from collections.abc import Iterable, Iterator

from ..events.claims import name_key
from ..graph.draft import Draft
from ..graph.rows import ClaimRow, FactRow, MentionRow, RedirectRow, Row, SourceRow
from . import joins
from .kernel import Window, timeline
from .stretches import LaneStretch, affected


def rederive(draft: Draft) -> bool:
    """Brings the facts into line with the claims that the draft adds and removes. Returns whether
    any fact was looked at."""
    added, removed = _filed(draft.added(ClaimRow)), _filed(draft.removed(ClaimRow))
    joined = joins.joined_slots(draft, added, removed)
    added, removed = ([c for c in claims if c.slot not in joined] for claims in (added, removed))
    stretches = list(affected(draft.before, added, removed))
    lanes = joined | {claim.value_lane for claim in draft.before.having(ClaimRow, "slot", joined)}
    stale = [fact for stretch in stretches for fact in stretch.stale]
    stale += draft.before.having(FactRow, "lane", lanes)
    draft.remove(stale)
    draft.remove(draft.before.having(SourceRow, "fact", {fact.id for fact in stale}))
    draft.remove(mention for fact in stale for mention in mentions(fact))
    for stretch in stretches:
        draft.add(_derived(stretch))
    _rerun_whole(draft, joined)
    return bool(stretches or joined)


def derive_whole(claims: Iterable[ClaimRow]) -> Iterator[Row]:
    """What the claims of whole slots give, with no shortcut."""
    for lane, window in joins.windows(_filed(claims)):
        yield from _rows(lane, window)


def _rerun_whole(draft: Draft, slots: set[str]) -> None:
    claims = draft.having(ClaimRow, "slot", slots)
    draft.remove(draft.having(RedirectRow, "key", [joins.mark(slot).key for slot in slots]))
    draft.add(map(joins.mark, sorted(set(joins.joined_values(claims).values()))))
    draft.add(derive_whole(claims))


def _filed(claims: Iterable[ClaimRow]) -> list[ClaimRow]:
    return [claim for claim in claims if claim.slot]


def _derived(stretch: LaneStretch) -> Iterator[Row]:
    for first_hand in stretch.tiers:
        for window in timeline(stretch.lane, stretch.claims, first_hand):
            if window.claim is not stretch.stop:
                yield from _rows(stretch.lane, window)


def _rows(lane: str, window: Window) -> Iterator[Row]:
    # A forgotten claim keeps its place in the timeline, lest the value before it come back.
    sources = [source for source in window.sources.values() if not source.forgotten]
    if not sources:
        return
    claim, end = sources[0] if window.claim.forgotten else window.claim, window.end
    wording = next((source.wording for source in sources if source.wording), None)
    fact = FactRow(
        id=window.id,
        slot=claim.slot,
        lane=lane,
        claim=claim.id,
        text=wording or claim.text,
        subject=claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        polarity=claim.polarity,
        category=claim.category,
        role=claim.role,
        entities=claim.entities,
        valid_from=window.start.time,
        valid_to=end.time if end else None,
        valid_from_precision=window.start.precision,
        valid_to_precision=end.precision if end else None,
        ended_by=end.cause.id if end and end.cause else None,
        happened_from=claim.happened_from,
        happened_to=claim.happened_to,
        happened_precision=claim.happened_precision,
        inferred=int(wording is not None),
        pinned=max(source.pinned for source in sources),
    )
    yield fact
    yield from (SourceRow(fact.id, source.id, source.episode) for source in sources)
    yield from mentions(fact)


def mentions(fact: FactRow) -> list[MentionRow]:
    return [MentionRow(fact.id, name_key(name), name) for name in fact.entities.splitlines()]

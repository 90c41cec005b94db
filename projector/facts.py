"""Facts, their sources and their mentions, as rows derived from claims."""

from collections.abc import Iterable, Iterator

from ..events.claims import name_key
from ..graph.rows import ClaimRow, FactRow, MentionRow, Row, SourceRow
from .draft import Draft
from .kernel import Window, timeline
from .stretches import Stretch, affected, whole_lanes


def rederive(draft: Draft) -> None:
    """Brings the facts into line with the claims that the draft adds and removes."""
    stretches = list(affected(draft.before, draft.added(ClaimRow), draft.removed(ClaimRow)))
    stale = [fact for stretch in stretches for fact in stretch.stale]
    draft.remove(stale)
    draft.remove(draft.before.having(SourceRow, "fact", {fact.id for fact in stale}))
    draft.remove(mention for fact in stale for mention in _mentions(fact))
    for stretch in stretches:
        draft.add(_derived(stretch))


def derive_whole(claims: Iterable[ClaimRow]) -> Iterator[Row]:
    """What the claims of whole slots give, with no shortcut."""
    for lane, inputs in whole_lanes(claims).items():
        yield from _derived(Stretch(lane, inputs, stale=[]))


def _derived(stretch: Stretch) -> Iterator[Row]:
    for first_hand in stretch.tiers:
        for window in timeline(stretch.lane, stretch.claims, first_hand):
            if window.claim is not stretch.stop:
                yield from _rows(stretch.lane, window)


def _rows(lane: str, window: Window) -> Iterator[Row]:
    claim, end = window.claim, window.end
    fact = FactRow(
        id=window.id,
        slot=claim.slot,
        lane=lane,
        claim=claim.id,
        text=claim.text,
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
    )
    yield fact
    yield from (SourceRow(fact.id, source.id, source.episode) for source in window.sources.values())
    yield from _mentions(fact)


def _mentions(fact: FactRow) -> list[MentionRow]:
    return [MentionRow(fact.id, name_key(name), name) for name in fact.entities.splitlines()]

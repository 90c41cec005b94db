"""Facts, their sources and their mentions, as rows: those that claims give, and those that an
edit derives from other facts."""

from collections.abc import Iterable, Iterator, Sequence

from ..events.claims import name_key
from ..events.edits import EditMade
from ..graph.draft import Draft
from ..graph.relations import edits_naming, first_sources, in_force
from ..graph.rows import (
    ClaimRow,
    EditRow,
    FactRow,
    LinkRow,
    MentionRow,
    RedirectRow,
    Row,
    SourceRow,
)
from . import joins
from .kernel import Window, timeline
from .rules import FIRST_HAND
from .slots import entity_lines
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
        draft.add(_of_stretch(stretch))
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


def _of_stretch(stretch: LaneStretch) -> Iterator[Row]:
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


def rederive_derived(draft: Draft, changed: Sequence[EditMade]) -> None:
    """A derived fact holds for as long as all its premises do. This follows the changes that the
    draft makes to the facts, and to the edits in force."""
    ids = {edit.edit for edit in changed if edit.kind == "derive"}
    if draft.before.select(EditRow, ("kind", "=", "derive"), limit=1):
        facts = {fact.id for fact in draft.changed(FactRow)}
        sources = draft.having(SourceRow, "fact", facts)
        claims = {s.claim for s in (*sources, *draft.changed(SourceRow))}
        ids |= {row.id for row in edits_naming(draft, claims) if row.kind == "derive"}
    stale = draft.having(FactRow, "id", ids)
    draft.remove([*stale, *(mention for fact in stale for mention in mentions(fact))])
    draft.remove([*draft.having(SourceRow, "fact", ids), *draft.having(LinkRow, "claim", ids)])

    edits = in_force(draft.having(EditRow, "id", ids), "derive")
    stated = first_sources(draft, {claim for edit in edits for claim in edit.claims})
    premises = {f.id: f for f in draft.having(FactRow, "id", {s.fact for s in stated.values()})}
    for edit in edits:
        if all(claim in stated for claim in edit.claims):
            sources = [stated[claim] for claim in edit.claims]
            draft.add(_derived_rows(edit, sources, [premises[source.fact] for source in sources]))


def _derived_rows(
    edit: EditMade, sources: Sequence[SourceRow], facts: Sequence[FactRow]
) -> Iterator[Row]:
    last_to_start = max(facts, key=lambda fact: fact.valid_from)
    ends = [(f.valid_to, f.valid_to_precision) for f in facts if f.valid_to is not None]
    end, end_precision = min(ends, key=lambda pair: pair[0], default=(None, None))
    if edit.derived is None or (end is not None and end <= last_to_start.valid_from):
        return
    claim, identity = edit.derived, edit.edit
    fact = last_to_start._replace(
        id=identity,
        slot=identity,
        lane=identity,
        claim=identity,
        text=claim.text,
        subject=claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        polarity=claim.polarity,
        category=claim.category,
        role=next((f.role for f in facts if f.role not in FIRST_HAND), last_to_start.role),
        entities=entity_lines(claim),
        valid_to=end,
        valid_to_precision=end_precision,
        ended_by=None,
        happened_from=None,
        happened_to=None,
        happened_precision=None,
        inferred=1,
        pinned=0,
    )
    yield from (fact, *mentions(fact))
    # The edit stands in for a claim in each of the premises' episodes.
    for number, episode in enumerate(dict.fromkeys(source.episode for source in sources)):
        yield SourceRow(identity, f"{identity}+{number}" if number else identity, episode)
    yield from (LinkRow(identity, "derived_from", source.claim) for source in sources)

"""Which facts are in doubt, and the ends that `close` edits make.

Like a pin, a doubt and its settling reach a claim's equals in its episode's other extractions.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from ..events.edits import EditMade
from ..events.times import to_micros
from ..graph.draft import Draft
from ..graph.relations import edit_of, edits_naming, first_facts, in_force
from ..graph.rows import (
    FOREVER,
    ClaimRow,
    DoubtedRow,
    DoubtRow,
    EditRow,
    EpisodeRow,
    FactRow,
    LinkRow,
    SourceRow,
    is_derived,
)
from ..graph.snapshot import Snapshot
from ..runtime.batches import grouped
from .claims import shelved
from .edits import with_equals
from .rules import CLOSING, FIRST_HAND, is_closing, is_scheduled, when_said


def equal_claims(rows: Snapshot, ids: Collection[str]) -> dict[str, list[ClaimRow]]:
    """Each claim that is still there, followed by its equals."""
    claims = rows.having(ClaimRow, "id", ids)
    found = rows.having(ClaimRow, "episode", {claim.episode for claim in claims if claim.episode})
    stated = {claim.id: claim for claim in found if not is_closing(claim)}
    of_episode = grouped(stated.values(), lambda claim: claim.episode)
    return {
        claim.id: [stated[each] for each in with_equals(claim, of_episode[claim.episode])]
        for claim in claims
        if claim.id in stated
    }


def _ids(equals: Mapping[str, list[ClaimRow]]) -> set[str]:
    return {claim.id for group in equals.values() for claim in group}


def rederive_closings(draft: Draft, changed: Sequence[EditMade]) -> None:
    """A closing is an `end` of our own making, so the kernel treats it as any other."""
    if not (changed or draft.removed(ClaimRow)):
        return
    if not draft.select(EditRow, ("kind", "=", "close"), limit=1):
        return
    moved = draft.changed(ClaimRow)
    ids = {edit.edit for edit in changed}
    ids |= {claim.id.partition(CLOSING)[0] for claim in moved if is_closing(claim)}
    beside = draft.having(ClaimRow, "episode", {claim.episode for claim in moved})
    rows = {*edits_naming(draft, {c.id for c in (*moved, *beside)})}
    rows.update(draft.having(EditRow, "id", ids))
    edits = {row: edit_of(row) for row in sorted(rows) if row.kind == "close"}
    stale = [f"{e.edit}{CLOSING}{n}" for e in edits.values() for n in range(len(e.claims))]
    draft.remove(draft.having(ClaimRow, "id", stale))

    equals = equal_claims(draft, {claim for edit in edits.values() for claim in edit.claims})
    named = {each for edit in edits.values() for each in edit.doubted_by or ()}
    standing = {episode.id for episode in draft.having(EpisodeRow, "id", named)}
    for row, edit in edits.items():
        if row.status == "applied" and standing.issuperset(edit.doubted_by or ()):
            reached = (claim for each in edit.claims for claim in equals.get(each, ()))
            live = [claim for claim in reached if claim.slot and claim.mode != "end"]
            draft.add(_closings(edit, row.arrival, live))


def _closings(edit: EditMade, arrival: int, claims: Sequence[ClaimRow]) -> Iterator[ClaimRow]:
    """One for each value: the claims of a merged fact may have parted again."""
    at = to_micros(edit.at or edit.made_at)
    lanes = grouped(claims, lambda claim: claim.value_lane)
    for number, lane in zip(range(len(edit.claims)), lanes.values(), strict=False):
        last = max(lane, key=when_said)
        end = last._replace(
            id=f"{edit.edit}{CLOSING}{number}",
            episode=edit.doubted_by[0] if edit.doubted_by else "",
            attempt=0,
            mode="end",
            text=f"No longer true: {last.text}",
            set_lane=last.slot,
            start=at,
            # It is the last word on the claims that it names, though it may lie before them.
            said=max(at, last.said),
            arrival=arrival,
            end=None,
            start_precision=None,
            end_precision=None,
            span_start=None,
            span_end=None,
            wording=None,
            pinned=0,
            forgotten=0,
        )
        if any(is_scheduled(claim) and end.said < claim.start for claim in lane):
            end = end._replace(happened_from=None, happened_to=FOREVER, happened_precision=None)
        yield end


def rederive_doubted(draft: Draft, changed: Sequence[EditMade]) -> None:
    """Follows the changes that the draft makes to the doubts, the facts and the edits in force."""
    facts = {fact.id for fact in draft.changed(FactRow)}
    facts |= {source.fact for source in draft.changed(SourceRow)}
    doubts = draft.changed(DoubtRow)
    if not (doubts or ((facts or changed) and draft.select(DoubtRow, limit=1))):
        return
    again = {edit.episodes[0] for edit in changed if edit.kind == "reprocess"}
    claims = {doubt.claim for doubt in (*doubts, *draft.having(DoubtRow, "episode", again))}
    claims |= {claim for edit in changed if edit.kind == "confirm" for claim in edit.claims}
    facts |= {s.fact for s in draft.having(SourceRow, "claim", _ids(equal_claims(draft, claims)))}

    rows = draft.having(FactRow, "id", facts)
    draft.remove(draft.having(DoubtedRow, "fact", facts))
    draft.add(_of_stated(draft, [fact for fact in rows if not is_derived(fact)]))
    moved = draft.having(SourceRow, "fact", {row.fact for row in draft.changed(DoubtedRow)})
    links = draft.having(LinkRow, "target", {s.claim for s in (*moved, *draft.changed(SourceRow))})
    derived = {link.claim for link in links if link.kind == "derived_from"}
    derived |= {fact.id for fact in rows if is_derived(fact)}
    draft.remove(draft.having(DoubtedRow, "fact", derived))
    draft.add(_of_derived(draft, draft.having(FactRow, "id", derived)))


def _of_stated(draft: Draft, facts: Sequence[FactRow]) -> Iterator[DoubtedRow]:
    sources = draft.having(SourceRow, "fact", {fact.id for fact in facts})
    equals = equal_claims(draft, {source.claim for source in sources})
    if not (doubts := draft.having(DoubtRow, "claim", _ids(equals))):
        return
    void = shelved(draft, {(doubt.episode, doubt.attempt) for doubt in doubts})
    raised = grouped((d for d in doubts if (d.episode, d.attempt) not in void), lambda d: d.claim)
    episodes = {e.id: e for e in draft.having(EpisodeRow, "id", {d.episode for d in doubts})}
    confirmations = in_force(edits_naming(draft, _ids(equals)), "confirm")
    of_fact = grouped(sources, lambda source: source.fact)
    for fact in facts:
        own = {source.claim: equals[source.claim] for source in of_fact[fact.id]}
        claims, last_said = _ids(own), max(when_said(group[0]) for group in own.values())
        doubting = {doubt.episode for claim in claims for doubt in raised[claim]}
        for edit in confirmations:
            if not claims.isdisjoint(edit.claims):
                doubting.difference_update(edit.doubted_by or ())
        for episode in map(episodes.__getitem__, sorted(doubting)):
            # What could not have closed a fact cannot have put it out of date either.
            could_close = episode.role in FIRST_HAND or fact.role not in FIRST_HAND
            is_last_word = (episode.at, episode.arrival) > last_said
            if could_close and is_last_word and episode.at < _ends(fact):
                yield DoubtedRow(fact.id, episode.id, episode.at, episode.arrival)


def _of_derived(draft: Draft, facts: Sequence[FactRow]) -> list[DoubtedRow]:
    """A conclusion is no surer than its premises."""
    ends = {fact.id: _ends(fact) for fact in facts}
    links = draft.having(LinkRow, "claim", ends)
    premises = first_facts(draft, {link.target for link in links})
    doubted = grouped(draft.having(DoubtedRow, "fact", {*premises.values()}), lambda d: d.fact)
    return sorted(
        {
            row._replace(fact=link.claim)
            for link in links
            for row in doubted[premises[link.target]]
            if row.at < ends[link.claim]
        }
    )


def _ends(fact: FactRow) -> int:
    return FOREVER if fact.valid_to is None else fact.valid_to

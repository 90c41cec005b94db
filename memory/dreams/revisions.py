"""A dream corrects earlier dreams' edits, unless somebody has had the last word on them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ...events.edits import Edit, EditMade
from ...graph.relations import edit_of, edits_naming, in_force, signature_of
from ...graph.rows import ClaimRow, EditRow, FactRow
from ...graph.snapshot import Snapshot
from ...language.wording import plans
from ..edits.builders import DREAM
from .derivations import denials, denies
from .past_plans import REASON, plans_among, renews
from .proposer_input import ProposerInput

_CONFIDENCE = 0.85
_MAX_QUOTE_CHARS = 200


def reconsider(given: ProposerInput) -> Iterator[Edit]:
    claims = given.graph.having(ClaimRow, "episode", [episode.id for episode in given.heard])
    withdrawn = list(_withdraw_renewed(given, claims))
    yield from withdrawn
    yield from _reword_assertions(given, {edit.edits[0] for edit in withdrawn})
    if any(map(denies, claims)):
        yield from _withdraw_derivations(given.graph, claims)
    if given.retracted:
        yield from _restore_derivations(given.graph)


def _unreviewed(graph: Snapshot, kind: str) -> list[EditMade]:
    rows = graph.select(
        EditRow, ("kind", "=", kind), ("status", "=", "applied"), ("author", "=", DREAM)
    )
    decided = _decided(graph, {row.id for row in rows})
    return in_force((row for row in rows if row.id not in decided), kind)


def _decided(graph: Snapshot, ids: Collection[str]) -> set[str]:
    """Those that somebody approved or brought back, directly or by undoing a dream's revert."""
    decisions = edits_naming(graph, ids)
    own = {row.id for row in decisions if row.author == DREAM}
    unchallenged = own - _decided(graph, own) if own else own
    return {each for row in decisions if row.id not in unchallenged for each in edit_of(row).edits}


def _reword_assertions(given: ProposerInput, withdrawn: Collection[str]) -> Iterator[Edit]:
    """A stored rewrite may say that a plan took place. It gets one later wording, and no more."""
    graph = given.graph
    edits = [e for e in _unreviewed(graph, "rewrite") if not plans.is_past_plan(e.after)]
    rows = graph.having(EditRow, "signature", set(map(signature_of, edits)))
    wordings = Counter(row.signature for row in rows)
    edits = [e for e in edits if wordings[signature_of(e)] == 1 and e.edit not in withdrawn]
    planned = plans_among(graph, {edit.claims[0]: edit.before for edit in edits}, given.date_order)
    for edit in edits:
        if (each := planned.get(edit.claims[0])) and not each.claim.pinned:
            yield Edit(
                kind="rewrite",
                episodes=edit.episodes,
                before=edit.after,
                after=each.plan.past,
                reason=REASON,
                confidence=_CONFIDENCE,
                claims=edit.claims,
                entities=edit.entities,
                text=each.plan.past,
            )


def _withdraw_renewed(given: ProposerInput, claims: Sequence[ClaimRow]) -> Iterator[Edit]:
    undated = [c for c in claims if c.happened_from is None and plans.may_be_plan(c.text)]
    same = given.graph.having(ClaimRow, "value_lane", {claim.value_lane for claim in undated})
    if not (worded := {c.id: c.text for c in same if c.wording and not c.pinned}):
        return
    planned = plans_among(given.graph, worded, given.date_order)
    for edit in _unreviewed(given.graph, "rewrite"):
        each = planned.get(edit.claims[0])
        if each and (anew := next((claim for claim in undated if renews(claim, each)), None)):
            yield _revert(edit, "It is planned again", anew)


def _withdraw_derivations(graph: Snapshot, claims: Sequence[ClaimRow]) -> Iterator[Edit]:
    edits = _unreviewed(graph, "derive")
    facts = graph.having(FactRow, "id", [edit.edit for edit in edits])
    # One that fell with a premise was true in its time.
    standing = {fact.id for fact in facts if fact.valid_to is None}
    edits = [edit for edit in edits if edit.edit in standing]
    denied = denials(graph, [edit.derived for edit in edits if edit.derived], claims)
    for edit in edits:
        if edit.derived and (denial := denied.get(edit.derived)):
            yield _revert(edit, "It was denied", denial)


def _restore_derivations(graph: Snapshot) -> Iterator[Edit]:
    reverts = {edit.edits[0]: edit for edit in _unreviewed(graph, "revert")}
    rows = graph.having(EditRow, "id", reverts.keys() - _decided(graph, reverts))
    withdrawn = sorted(map(edit_of, rows), key=lambda edit: (edit.made_at, edit.before))
    denied = denials(graph, [edit.derived for edit in withdrawn if edit.derived])
    for edit in withdrawn:
        if edit.derived and edit.derived not in denied:
            yield _revert(reverts[edit.edit], "What spoke against it was retracted.")


def _revert(edit: EditMade, reason: str, quoted: ClaimRow | None = None) -> Edit:
    return Edit(
        kind="revert",
        episodes=(*edit.episodes, quoted.episode) if quoted else edit.episodes,
        before=edit.after,
        after=edit.before,
        reason=f"{reason}: {quoted.text[:_MAX_QUOTE_CHARS]}" if quoted else reason,
        confidence=_CONFIDENCE,
        edits=(edit.edit,),
        entities=edit.entities,
    )

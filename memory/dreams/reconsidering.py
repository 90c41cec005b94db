"""A dream takes back its own inferences when someone speaks against them, and restores them if
that is retracted."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from ...events.edits import Edit, EditMade
from ...graph.edits import edit_of, edits_naming, in_force
from ...graph.rows import ClaimRow, EditRow, FactRow
from ...graph.snapshot import Snapshot
from ...language import plans
from .authors import DREAM
from .deriving import denials
from .scene import Scene
from .second_thoughts import Remark, SecondThoughts, denies, plans_among, second_thoughts

_CONFIDENCE = 0.85


def reconsider(scene: Scene) -> Iterator[Edit]:
    claims = scene.graph.having(ClaimRow, "episode", [episode.id for episode in scene.heard])
    yield from _withdraw_rewrites(scene, claims)
    if any(map(denies, claims)):
        yield from _withdraw_derivations(scene.graph, claims)
    if scene.retracted:
        yield from _restore(scene)


def unreviewed(graph: Snapshot, kind: str) -> list[EditMade]:
    """Dreams' edits in force, less those on which somebody has had the last word."""
    rows = graph.select(
        EditRow, ("kind", "=", kind), ("status", "=", "applied"), ("author", "=", DREAM)
    )
    decided = _decided(graph, {row.id for row in rows})
    return in_force((row for row in rows if row.id not in decided), kind)


def unsettled_plans(
    graph: Snapshot, claims: Collection[str]
) -> dict[str, Literal["cancelled", "uncertain"]]:
    """Of these claims, those that a dream put in the past and that were spoken against."""
    edits = unreviewed(graph, "rewrite") if claims else []
    texts = {edit.claims[0]: edit.before for edit in edits if edit.claims[0] in claims}
    # The order of day and month decides nothing here: the claims carry their dates.
    planned = plans_among(graph, texts, "month-first")
    later = second_thoughts(graph, planned.values(), "month-first")
    return {
        claim: "cancelled" if is_off else "uncertain"
        for claim, each in planned.items()
        if (is_off := later.cancellation(each)) or later.doubt(each)
    }


def _decided(graph: Snapshot, ids: Collection[str]) -> set[str]:
    """Those that somebody approved or brought back, directly or by undoing a dream's revert."""
    decisions = edits_naming(graph, ids)
    own = {row.id for row in decisions if row.author == DREAM}
    unchallenged = own - _decided(graph, own) if own else own
    return {each for row in decisions if row.id not in unchallenged for each in edit_of(row).edits}


def _withdraw_rewrites(scene: Scene, claims: Sequence[ClaimRow]) -> Iterator[Edit]:
    graph = scene.graph
    if not any(denies(claim) or plans.may_be_plan(claim.text) for claim in claims) and not any(
        plans.may_change_plans(episode.text) for episode in scene.heard
    ):
        return
    edits = unreviewed(graph, "rewrite")
    planned = plans_among(graph, {edit.claims[0]: edit.before for edit in edits}, scene.date_order)
    later = SecondThoughts(graph, planned.values(), scene.heard, claims, scene.date_order)
    for edit in edits:
        each = planned.get(edit.claims[0])
        if not each or each.claim.pinned:
            continue
        if remark := later.cancellation(each):
            yield _revert(edit, remark.quoted("The plan fell through", edit.episodes))
        elif remark := later.doubt(each):
            yield _revert(edit, remark.quoted("The plan may have changed", edit.episodes))


def _withdraw_derivations(graph: Snapshot, claims: Sequence[ClaimRow]) -> Iterator[Edit]:
    edits = unreviewed(graph, "derive")
    facts = graph.having(FactRow, "id", [edit.edit for edit in edits])
    # One that fell with a premise was true in its time.
    standing = {fact.id for fact in facts if fact.valid_to is None}
    edits = [edit for edit in edits if edit.edit in standing]
    denied = denials(graph, [edit.derived for edit in edits if edit.derived], claims)
    for edit in edits:
        if edit.derived and (denial := denied.get(edit.derived)):
            remark = Remark(denial.text, denial.said, denial.episode)
            yield _revert(edit, remark.quoted("It was denied", edit.episodes))


def _restore(scene: Scene) -> Iterator[Edit]:
    graph, order = scene.graph, scene.date_order
    reverts = {edit.edits[0]: edit for edit in unreviewed(graph, "revert")}
    decided = _decided(graph, reverts)
    rows = graph.having(EditRow, "id", reverts.keys() - decided)
    withdrawn = [edit_of(row) for row in rows if row.kind != "revert"]
    texts = {edit.claims[0]: edit.before for edit in withdrawn if edit.kind == "rewrite"}
    planned = plans_among(graph, texts, order)
    later = second_thoughts(graph, planned.values(), order)
    denied = denials(graph, [edit.derived for edit in withdrawn if edit.derived])

    def is_clear(edit: EditMade) -> bool:
        if edit.derived:
            return edit.derived not in denied
        each = planned.get(edit.claims[0])
        return bool(
            each and not (each.claim.pinned or later.cancellation(each) or later.doubt(each))
        )

    for edit in sorted(filter(is_clear, withdrawn), key=lambda edit: (edit.made_at, edit.before)):
        yield _revert(reverts[edit.edit], {"reason": "What spoke against it was retracted."})


def _revert(edit: EditMade, grounds: dict[str, object]) -> Edit:
    return Edit(
        kind="revert",
        episodes=edit.episodes,
        before=edit.after,
        after=edit.before,
        reason="",
        confidence=_CONFIDENCE,
        edits=(edit.edit,),
        entities=edit.entities,
    ).model_copy(update=grounds)

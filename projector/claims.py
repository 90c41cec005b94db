"""Files new claims, and files again those that a change in the edits bears on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from ..events.edits import EditMade
from ..graph.draft import Draft
from ..graph.relations import (
    edit_of,
    edits_naming,
    entity_keys,
    episode_target,
    in_force,
    with_aliases,
)
from ..graph.rows import ClaimRow, EditRow, ForgottenRow, RedirectRow
from ..graph.snapshot import Snapshot
from ..runtime.batches import grouped
from .edits import ON_CLAIMS, marked, rederive_aliases, rederive_attributes, rederive_lanes
from .slots import attribute_redirect, by_name, redirected, set_aside


def file_claims(draft: Draft, new: Sequence[ClaimRow], changed: Sequence[EditMade]) -> None:
    """`changed` are the edits that came into force or left it."""
    retracted = draft.removed(ClaimRow)
    moved = _moved_by(draft, changed)
    # An edit stands or falls with all its claims, so the others that it names are looked at too.
    touching = in_force(edits_naming(draft, {c.id for c in (*retracted, *moved)}), *ON_CLAIMS)
    named = {each for edit in (*changed, *touching) for each in edit.claims}
    stored = {claim.id: claim for claim in (*moved, *draft.having(ClaimRow, "id", named))}
    draft.remove(stored.values())
    is_edited = bool(stored or changed) or any(claim.attempt > 1 for claim in new)
    claims = _by_name(draft, [*stored.values(), *new], look_for_edits=is_edited)
    if merged := {c for e in (*changed, *touching) if e.kind == "merge_facts" for c in e.claims}:
        before_and_after = (*retracted, *stored.values(), *claims.values())
        claims |= _merge_facts(draft, claims, (c for c in before_and_after if c.id in merged))
    if is_edited:
        claims = marked(draft, claims)
    lanes = {claim.own_lane for claim in claims.values()}
    redirects = {row.key: row for row in draft.having(RedirectRow, "key", lanes)}
    draft.add(redirected(claim, redirects.get(claim.own_lane)) for claim in claims.values())
    draft.remove(_forgotten(draft.removed(ClaimRow)))
    draft.add(_forgotten(draft.added(ClaimRow)))


def _moved_by(draft: Draft, changed: Sequence[EditMade]) -> list[ClaimRow]:
    kinds = {edit.kind for edit in changed}
    again = {edit.episodes[0] for edit in changed if edit.kind == "reprocess"}
    # A pin or a forget reaches the equal claims of its episodes' other extractions.
    again.update(
        each for edit in changed if edit.kind in ("pin", "forget") for each in edit.episodes
    )
    moved = draft.having(ClaimRow, "episode", again)
    if "merge_entities" in kinds:
        renamed = with_aliases(draft, rederive_aliases(draft))
        moved += draft.having(ClaimRow, "subject_key", renamed)
    if "merge_attributes" in kinds:
        moved += draft.having(ClaimRow, "attribute_key", rederive_attributes(draft))
    return moved


def _by_name(draft: Draft, claims: Sequence[ClaimRow], look_for_edits: bool) -> dict[str, ClaimRow]:
    entities = entity_keys(draft, {claim.subject_key for claim in claims})
    keys = {attribute_redirect(claim.attribute_key) for claim in claims}
    attributes = {row.key: row.target for row in draft.having(RedirectRow, "key", keys)}
    void = shelved(draft, {(c.episode, c.attempt) for c in claims if look_for_edits})
    return {
        claim.id: set_aside(claim)
        if (claim.episode, claim.attempt) in void
        else by_name(
            claim,
            entities[claim.subject_key],
            attributes.get(attribute_redirect(claim.attribute_key), claim.attribute_key),
        )
        for claim in claims
    }


def shelved(rows: Snapshot, extractions: Collection[tuple[str, int]]) -> set[tuple[str, int]]:
    """Those that do not count, each an episode and an attempt. Of an episode's extractions, the
    latest `reprocess` in force counts, or else the first."""
    redone: dict[str, set[int | None]] = defaultdict(set)
    counting: dict[str, int | None] = {}
    for row in edits_naming(rows, {episode_target(episode) for episode, _ in extractions}):
        edit = edit_of(row)
        redone[edit.episodes[0]].add(edit.attempt)
        if row.status == "applied":
            counting[edit.episodes[0]] = edit.attempt
    return {
        (episode, attempt)
        for episode, attempt in extractions
        if (attempt != counting[episode] if episode in counting else attempt in redone[episode])
    }


def _merge_facts(
    draft: Draft, filed: dict[str, ClaimRow], touched: Iterable[ClaimRow]
) -> dict[str, ClaimRow]:
    """Updates the redirects of the lanes that merges connect with those of the `touched` claims.
    Returns the further claims that move with them."""
    in_lane = grouped(filed, lambda each: filed[each].own_lane)
    known, edits, lanes = dict(filed), dict[str, EditRow](), set[str]()
    reached = {claim.own_lane for claim in touched}
    while reached := reached - lanes - {""}:
        lanes |= reached
        ids = [claim.id for claim in draft.having(ClaimRow, "own_lane", reached)]
        ids += [each for lane in reached for each in in_lane[lane]]
        found = [row for row in edits_naming(draft, ids) if row.id not in edits]
        edits |= {row.id: row for row in found}
        named = {each for edit in in_force(found, "merge_facts") for each in edit.claims}
        others = [c for c in draft.having(ClaimRow, "id", named - known.keys()) if c.slot]
        known |= _by_name(draft, others, look_for_edits=False)
        reached = {known[each].own_lane for each in named if each in known}
    live = {each: claim for each, claim in known.items() if claim.slot}
    moved = rederive_lanes(draft, lanes, in_force(edits.values(), "merge_facts"), live)
    moving = draft.having(ClaimRow, "own_lane", moved)
    draft.remove(moving)
    return _by_name(draft, moving, look_for_edits=False)


def _forgotten(claims: Iterable[ClaimRow]) -> list[ForgottenRow]:
    return [ForgottenRow(claim.id, claim.episode) for claim in claims if claim.forgotten]

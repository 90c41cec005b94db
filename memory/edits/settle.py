"""Settling a doubt: the fact still holds, or it does not. Both are edits, and can be reverted."""

from ...events.edits import Edit, EditMade
from ...events.times import from_micros
from ...graph.draft import Batch
from ...graph.rows import FOREVER, ClaimRow, EpisodeRow, FactRow, is_derived
from ...graph.snapshot import Snapshot
from ...projector.projection import project
from ...projector.rules import is_closing
from ...runtime.errors import InvalidInput
from ..core.checks import shown
from ..core.namespace import Namespace
from ..views.rows import doubts_on, not_found, resolve_facts, show_facts
from .audit import commit_edits, show_planned
from .builders import as_events, claims_of, on_claims, reason_of
from .results import Marked


def settle(
    namespace: Namespace,
    identity: str,
    holds: object,
    at: int | None,
    ended_by: str | None,
    author: str,
    reason: str | None,
    dry_run: bool,
) -> Marked:
    if not isinstance(holds, bool):
        raise InvalidInput(f"holds: give true or false, not {shown(holds)}.")
    if holds and at is not None:
        raise InvalidInput("`at` says when a fact stopped holding: give it only if it has.")
    if holds and ended_by is not None:
        raise InvalidInput("`ended_by` says what replaced a fact: give it only if something has.")
    why = reason_of(reason)

    def plan(now: Snapshot) -> tuple[list[EditMade], Marked]:
        as_of = namespace.viewpoint().as_of
        fact = resolve_facts(now, [identity])[identity]
        if is_derived(fact):
            raise InvalidInput(f"Fact {fact.id} is derived. Settle its premises instead.")
        doubts, claims = doubts_on(now, [fact.id]), claims_of(now, [fact])[fact.id]
        if holds:
            doubting = [doubt.episode for doubt in doubts]
            edits = [on_claims("confirm", fact, claims, why, doubting)] if doubts else []
        else:
            cause = (doubts[0].episode, doubts[0].at) if doubts and at is None else None
            cause = cause if ended_by is None else (ended_by, _replaced_at(now, fact, ended_by))
            edits = _closing(now, fact, claims, cause, at, as_of, why)
        events = as_events(now, edits, namespace.now(), author)
        after = Batch(now, [project(now, events)] if events else []).after
        notice = f"Fact {fact.id} " + ("is not in doubt." if holds else "has ended by then.")
        return events, Marked(
            position=now.position,
            dry_run=dry_run,
            facts=show_facts(after, after.having(FactRow, "id", [fact.id]), as_of),
            edits=show_planned(now, events),
            notices=[] if events else [notice],
        )

    return commit_edits(namespace, plan, dry_run)


def _replaced_at(now: Snapshot, fact: FactRow, episode: str) -> int:
    """When the episode's claim on the slot starts, or its only claim. Else when it was said."""
    if not (found := now.having(EpisodeRow, "id", [episode])):
        raise not_found(now, "episode", episode)
    claims = [c for c in now.having(ClaimRow, "episode", [episode]) if c.slot and not is_closing(c)]
    meant = [c for c in claims if c.slot == fact.slot or len(claims) == 1]
    return min((claim.start for claim in meant), default=found[0].at)


def _closing(
    now: Snapshot,
    fact: FactRow,
    claims: tuple[str, ...],
    cause: tuple[str, int] | None,
    at: int | None,
    present: int,
    reason: str,
) -> list[Edit]:
    """`cause` is the episode with which the closing stands or falls, and its moment."""
    said = [claim.said for claim in now.having(ClaimRow, "id", claims)]
    # A value that resumed was doubted before it began again. A plan can end before it begins.
    may_be_plan = fact.id in claims and (fact.happened_to or FOREVER) > fact.valid_from
    earliest = min(fact.valid_from, max(said)) if may_be_plan else fact.valid_from
    if at is None:
        at = max(cause[1] if cause else max(present, *said), earliest)
    if at < earliest:
        raise InvalidInput(
            f"at: fact {fact.id} cannot end before {from_micros(earliest).isoformat()}. If it was "
            "never true, forget it or retract its episode."
        )
    if fact.valid_to is not None and fact.valid_to <= at:
        return []
    return [on_claims("close", fact, claims, reason, cause[:1] if cause else (), at)]

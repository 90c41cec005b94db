"""Settling a doubt: the fact still holds, or it does not. Both are edits, and can be reverted."""

from collections.abc import Sequence

from ...events.edits import Edit, EditMade
from ...events.times import from_micros
from ...graph.draft import Batch
from ...graph.rows import ClaimRow, DoubtedRow, FactRow, is_derived
from ...graph.snapshot import Snapshot
from ...projector.projection import project
from ...runtime.errors import InvalidInput
from ..core.checks import shown
from ..core.namespace import Namespace
from ..views.rows import doubts_on, resolve_facts, show_facts
from .audit import commit_edits, show_planned
from .builders import as_events, claims_of, on_claims, reason_of
from .results import Marked


def settle(
    namespace: Namespace,
    identity: str,
    holds: object,
    at: int | None,
    author: str,
    reason: str | None,
    dry_run: bool,
) -> Marked:
    if not isinstance(holds, bool):
        raise InvalidInput(f"holds: give true or false, not {shown(holds)}.")
    if holds and at is not None:
        raise InvalidInput("`at` says when a fact stopped holding: give it only if it has.")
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
            edits = _closing(now, fact, claims, doubts[:1] if at is None else [], at, as_of, why)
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


def _closing(
    now: Snapshot,
    fact: FactRow,
    claims: tuple[str, ...],
    doubts: Sequence[DoubtedRow],
    at: int | None,
    present: int,
    reason: str,
) -> list[Edit]:
    said = [claim.said for claim in now.having(ClaimRow, "id", claims)]
    # A value that resumed was doubted before it began again. A plan can end before it begins.
    earliest = fact.valid_from if fact.id not in claims else min(fact.valid_from, max(said))
    if at is None:
        at = max(doubts[0].at if doubts else max(present, *said), earliest)
    if at < earliest:
        raise InvalidInput(
            f"at: fact {fact.id} cannot end before {from_micros(earliest).isoformat()}. If it was "
            "never true, forget it or retract its episode."
        )
    if fact.valid_to is not None and fact.valid_to <= at:
        return []
    return [on_claims("close", fact, claims, reason, [doubt.episode for doubt in doubts], at)]

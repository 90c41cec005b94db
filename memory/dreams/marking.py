"""Pinning and forgetting facts. Both name the facts' claims, and both can be reverted."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal

from ...events.edits import EditMade
from ...events.errors import InvalidInput
from ...graph.edits import edits_naming
from ...graph.rows import ClaimRow, EditRow, FactRow, SourceRow, is_derived
from ...graph.snapshot import Snapshot
from ...projector.marks import with_equals
from ..checks import MAX_CLAIM_CHARS, check_text
from ..engine import Engine
from ..reads.views import oldest_first, resolve_facts, show_facts
from . import results
from .deciding import decision
from .making import as_events, on_facts

Mark = Literal["pin", "unpin", "forget"]


def mark(
    engine: Engine,
    namespace: str,
    kind: Mark,
    ids: Collection[str],
    reason: str | None,
    author: str,
    dry_run: bool,
) -> results.Marked:
    as_of = engine.viewpoint(namespace, None, None).as_of
    why = check_text(reason, "reason", MAX_CLAIM_CHARS) if reason else "Asked for."

    def plan(now: Snapshot) -> tuple[list[FactRow], list[EditMade]]:
        facts = oldest_first(resolve_facts(now, ids).values())
        claims = _claims_of(now, facts)
        if kind == "unpin":
            pins = _pins_on(now, {claim for each in claims.values() for claim in each})
            return facts, decision(engine, now, "revert", pins, why, author)
        derived = [fact for fact in facts if is_derived(fact)]
        if derived and kind == "pin":
            raise InvalidInput(f"Fact {derived[0].id} is derived. Pin its premises instead.")
        after = "pinned" if kind == "pin" else "forgotten"
        edits = [
            on_facts(kind, [fact], why).model_copy(
                update={"claims": claims[fact.id], "after": after}
            )
            for fact in facts
            if not is_derived(fact) and not (kind == "pin" and fact.pinned)
        ]
        undone = now.having(EditRow, "id", [fact.id for fact in derived])
        events = as_events(now, edits, engine.now(), check_text(author, "author"))
        return facts, events + decision(engine, now, "revert", undone, why, author)

    def plan_and_show(now: Snapshot) -> tuple[list[EditMade], results.Marked]:
        facts, events = plan(now)
        shown = show_facts(now, facts, as_of)
        if kind != "forget":
            shown = [fact.model_copy(update={"pinned": kind == "pin"}) for fact in shown]
        made = [] if dry_run else [event.edit for event in events]
        return events, results.Marked(
            position=now.position, dry_run=dry_run, facts=shown, edits=made
        )

    events, result = engine.read_head(namespace, plan_and_show)
    if dry_run:
        return result
    return result.model_copy(update={"position": engine.commit(namespace, events)})


def _pins_on(now: Snapshot, ids: Collection[str]) -> list[EditRow]:
    """A pin may name the equal of a claim in another extraction of its episode."""
    episodes = {claim.episode for claim in now.having(ClaimRow, "id", ids)}
    equals = [
        claim.id
        for of_episode in (now.having(ClaimRow, "episode", [episode]) for episode in episodes)
        for claim in of_episode
        if not set(ids).isdisjoint(with_equals(claim, of_episode))
    ]
    return [
        row for row in edits_naming(now, equals) if (row.kind, row.status) == ("pin", "applied")
    ]


def _claims_of(now: Snapshot, facts: Sequence[FactRow]) -> dict[str, tuple[str, ...]]:
    claims: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for source in sorted(now.having(SourceRow, "fact", {fact.id for fact in facts})):
        claims[source.fact] += (source.claim,)
    return claims

"""Pinning and forgetting facts. Both name the facts' claims, and both can be reverted."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from ...events.edits import Edit, EditMade
from ...graph.relations import edits_naming
from ...graph.rows import ClaimRow, EditRow, FactRow, StatusRow, is_derived
from ...graph.snapshot import Snapshot
from ...projector.edits import with_equals
from ...runtime.errors import InvalidInput, NotFound
from ..core.namespace import Namespace
from ..views.rows import oldest_first, resolve_facts, show_facts
from .audit import commit_edits, show_planned
from .builders import as_events, claims_of, decision, on_claims, reason_of
from .results import Marked

_Kind = Literal["pin", "unpin", "forget"]

_FACT_ID = re.compile("[0-9a-f]{16}")


def mark(
    namespace: Namespace,
    kind: _Kind,
    ids: Collection[str],
    author: str,
    reason: str | None = None,
    dry_run: bool = False,
) -> Marked:
    as_of = namespace.viewpoint().as_of
    why = reason_of(reason)

    def edits_on(now: Snapshot, facts: Sequence[FactRow]) -> list[Edit]:
        claims = claims_of(now, facts)
        if kind == "unpin":
            pins = _pins_on(now, {claim for each in claims.values() for claim in each})
            return decision("revert", pins, why)
        derived = [fact for fact in facts if is_derived(fact)]
        if derived and kind == "pin":
            raise InvalidInput(f"Fact {derived[0].id} is derived. Pin its premises instead.")
        edits = [
            on_claims(kind, fact, claims[fact.id], why)
            for fact in facts
            if not is_derived(fact) and not (kind == "pin" and fact.pinned)
        ]
        undone = now.having(EditRow, "id", [fact.id for fact in derived])
        return edits + decision("revert", undone, why)

    def plan(now: Snapshot) -> tuple[list[EditMade], Marked]:
        facts = _resolved(now, kind, ids)
        events = as_events(now, edits_on(now, facts), namespace.now(), author)
        shown = show_facts(now, facts, as_of)
        if kind != "forget":
            shown = [fact.model_copy(update={"pinned": kind == "pin"}) for fact in shown]
        edits = show_planned(now, events)
        return events, Marked(
            position=now.position, dry_run=dry_run, facts=shown, edits=edits, notices=[]
        )

    return commit_edits(namespace, plan, dry_run)


def _resolved(now: Snapshot, kind: _Kind, ids: Collection[str]) -> list[FactRow]:
    try:
        return oldest_first(resolve_facts(now, ids).values())
    except NotFound as error:
        odd = {each for each in ids if not _FACT_ID.fullmatch(each)}
        if kind == "forget" and odd and not now.having(StatusRow, "episode", odd):
            raise NotFound(f"{error} To forget by words, give them as the `query`.") from None
        raise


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

"""Approving and declining edits. A decision is an edit too, and can be reverted."""

from collections.abc import Collection
from typing import Literal

from ...events.edits import EditMade
from ...graph.rows import EditRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput, NotFound
from ..core.checks import check_text
from ..core.namespace import Namespace
from .audit import EditFilter, commit_edits, matching, show_stored
from .builders import OUTCOMES, as_events, decision
from .results import Decided


def review(
    namespace: Namespace,
    verdict: Literal["approve", "decline"],
    dream: str | None,
    ids: Collection[str] | None,
    reason: str | None,
    author: str,
) -> Decided:
    def plan(now: Snapshot) -> tuple[list[EditMade], Decided]:
        rows, settled = selected(now, dream, ids), OUTCOMES[verdict]
        for row in rows:
            if ids is not None and row.status not in ("proposed", settled):
                raise InvalidInput(f"Edit {row.id} is {row.status}, and does not wait for review.")
        decided = [row._replace(status=settled) for row in rows if row.status == "proposed"]
        events = as_events(now, decision(verdict, decided, reason), namespace.now(), author)
        return events, Decided(
            position=now.position,
            id=events[0].edit if events else None,
            edits=show_stored(namespace, now, decided),
        )

    return commit_edits(namespace, plan)


def selected(now: Snapshot, dream: str | None, ids: Collection[str] | None) -> list[EditRow]:
    """A run, or some edits: of that run, if both are given."""
    if dream is None and ids is None:
        raise InvalidInput("Say which edits: give a dream, edits or a time.")
    if ids is None:
        # A revert or a pin belongs to no run, and is its own.
        alone = now.having(EditRow, "id", [check_text(dream, "the dream's id")])
        return alone or matching(now, EditFilter(dream=dream))
    wanted = {check_text(each, "an edit's id") for each in ([ids] if isinstance(ids, str) else ids)}
    rows = matching(now, EditFilter(dream=dream), ("id", "in", wanted))
    for missing in sorted(wanted - {row.id for row in rows}):
        where = f"Namespace {now.namespace}" if dream is None else f"Dream {dream}"
        raise NotFound(f"{where} has no edit {missing!r}.")
    return rows

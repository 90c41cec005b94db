"""Undoing edits. A revert is an edit that takes others out of force, so it too can be reverted."""

from collections import Counter
from collections.abc import Collection, Sequence

from ...events.claims import attribute_key
from ...events.edits import DECISIONS, EditMade
from ...graph.draft import Batch
from ...graph.relations import edit_of, edits_naming, entity_target
from ...graph.rows import ClaimRow, EditRow, FactRow
from ...graph.snapshot import Snapshot
from ...projector.projection import project
from ...runtime.errors import InvalidInput
from ..core.namespace import Namespace
from ..views.diffs import Side, compare
from ..views.results import Diff
from .audit import EditFilter, commit_edits, matching, show_stored
from .builders import as_events, decision
from .results import Reverted
from .review import selected

_FACTS_IN_A_PREVIEW = 1_000


def revert(
    namespace: Namespace,
    dream: str | None,
    ids: Collection[str] | None,
    since: int | None,
    reason: str | None,
    author: str,
    dry_run: bool,
) -> Reverted:
    """Takes a run, some edits, or every run and alias since a time."""
    if since is not None and (dream is not None or ids is not None):
        raise InvalidInput("`since` selects whole runs: give it without a dream or edits.")
    as_of = namespace.viewpoint().as_of

    def plan(now: Snapshot) -> tuple[list[EditMade], Reverted]:
        chosen, notices = (selected(now, dream, ids), []) if since is None else _since(now, since)
        # An edit that one of these had reverted would come back with that revert undone.
        reverts = [row for row in chosen if (row.kind, row.status) == ("revert", "applied")]
        revived = {each for row in reverts for each in edit_of(row).edits}
        rows = [row for row in chosen if row.status != "reverted" or row.id in revived]
        events = as_events(now, decision("revert", rows, reason), namespace.now(), author)
        shown = rows if dry_run else [row._replace(status="reverted") for row in rows]
        return events, Reverted(
            position=now.position,
            id=events[0].edit if events and not dry_run else None,
            dry_run=dry_run,
            edits=show_stored(namespace, now, shown),
            reverted=[row.id for row in rows],
            dependents=show_stored(namespace, now, _dependents(now, rows)),
            diff=_rehearsed(now, events, as_of) if dry_run else None,
            notices=notices,
        )

    return commit_edits(namespace, plan, dry_run)


def _rehearsed(now: Snapshot, events: Sequence[EditMade], as_of: int) -> Diff:
    batch = Batch(now, [project(now, events)] if events else [])
    old, new = batch.after.removed(FactRow), batch.after.added(FactRow)
    return compare(Side(now, as_of, old), Side(batch.after, as_of, new), _FACTS_IN_A_PREVIEW)


def _since(now: Snapshot, moment: int) -> tuple[list[EditRow], list[str]]:
    """With a notice of what it passes over, except the decisions on edits that it takes anyway."""
    made = matching(now, EditFilter(since=moment))
    # Pins and forgets are users' wishes, which a sweep by time must not take back.
    chosen = [row for row in made if row.dream or row.kind == "merge_entities"]
    taken, left = {row.id for row in chosen}, Counter[str]()
    for row in made:
        if row.id in taken or (row.kind in DECISIONS and taken.issuperset(edit_of(row).edits)):
            taken.add(row.id)
        elif row.status == "applied":
            left[row.kind] += 1
    counts = ", ".join(f"{count} {kind}" for kind, count in sorted(left.items()))
    notice = f"Edits since then that stay unless you give their ids: {counts}."
    return chosen, [notice] if left else []


def _dependents(now: Snapshot, rows: Sequence[EditRow]) -> list[EditRow]:
    """Edits in force that were made later, on what these had changed."""
    since: dict[str, int] = {}
    for row in reversed([row for row in rows if row.status == "applied"]):
        since |= dict.fromkeys(_changed_by(now, edit_of(row)), row.arrival)
    own = {row.id for row in rows}

    def depends(row: EditRow) -> bool:
        edit = edit_of(row)
        named = (*edit.claims, *map(entity_target, edit.entities))
        return any(since.get(target, row.arrival) < row.arrival for target in named)

    candidates = (row for row in edits_naming(now, since) if row.id not in own)
    return [
        r for r in candidates if r.status == "applied" and r.kind not in DECISIONS and depends(r)
    ]


def _changed_by(now: Snapshot, edit: EditMade) -> list[str]:
    match edit.kind:
        case "merge_entities":
            return list(map(entity_target, edit.names))
        case "merge_attributes":
            claims = now.having(ClaimRow, "attribute_key", [attribute_key(edit.names[0])])
            return [claim.id for claim in claims]
        case "reprocess":
            claims = now.having(ClaimRow, "episode", edit.episodes[:1])
            return [claim.id for claim in claims if claim.attempt == edit.attempt]
        case _:
            return list(edit.claims)

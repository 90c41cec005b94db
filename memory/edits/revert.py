"""Approving, declining and reverting edits. Each decision is an edit, and can be reverted."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...events.edits import DECISIONS, Edit, EditMade
from ...graph.draft import Batch
from ...graph.relations import edit_of, edits_naming, entity_target
from ...graph.rows import ClaimRow, EditRow, FactRow
from ...graph.snapshot import Snapshot
from ...projector.projection import project
from ...projector.slots import attribute_key
from ...runtime.errors import InvalidInput, NotFound
from ..core.checks import check_text
from ..core.namespace import Namespace
from ..views.diffs import Side, compare
from ..views.results import Diff
from . import audit, results
from . import audit as listing
from .builders import as_events, bears_on_edits, reason_of

if TYPE_CHECKING:
    from ..engine import Engine


Verdict = Literal["approve", "decline"]

_FACTS_IN_A_PREVIEW = 1_000


class Selection(NamedTuple):
    """A run, some edits (of that run, if both are given), or every run and alias since a time."""

    dream: str | None = None
    edits: Collection[str] | None = None
    since: int | None = None


def revert(
    namespace: Namespace,
    chosen: Selection,
    reason: str | None,
    author: str,
    dry_run: bool,
) -> results.Reverted:
    as_of = namespace.viewpoint().as_of

    def plan(now: Snapshot) -> tuple[list[EditMade], results.Reverted]:
        selected = _selected(now, chosen)
        # An edit that one of these had reverted would come back with that revert undone.
        reverts = [row for row in selected if (row.kind, row.status) == ("revert", "applied")]
        revived = {each for row in reverts for each in edit_of(row).edits}
        rows = [row for row in selected if row.status != "reverted" or row.id in revived]
        events = decision(namespace.home, now, "revert", rows, reason, author)
        shown = rows if dry_run else _after("revert", rows)
        return events, results.Reverted(
            position=now.position,
            id=events[0].edit if events and not dry_run else None,
            dry_run=dry_run,
            edits=audit.stored(namespace.home, now, shown),
            reverted=[row.id for row in rows],
            dependents=audit.stored(namespace.home, now, _dependents(now, rows)),
            diff=_rehearsed(now, events, as_of) if dry_run else None,
            notices=_left_standing(now, chosen.since, selected),
        )

    position, result = namespace.commit(plan, bears_on_edits, dry_run=dry_run)
    return result.model_copy(update={"position": position})


def review(
    namespace: Namespace,
    verdict: Verdict,
    chosen: Selection,
    reason: str | None,
    author: str,
) -> results.Decided:
    def plan(now: Snapshot) -> tuple[list[EditMade], results.Decided]:
        rows, settled = _selected(now, chosen), audit.OUTCOMES[verdict]
        for row in rows:
            if chosen.edits is not None and row.status not in ("proposed", settled):
                raise InvalidInput(f"Edit {row.id} is {row.status}, and does not wait for review.")
        waiting = [row for row in rows if row.status == "proposed"]
        events = decision(namespace.home, now, verdict, waiting, reason, author)
        return events, results.Decided(
            position=now.position,
            id=events[0].edit if events else None,
            edits=audit.stored(namespace.home, now, _after(verdict, waiting)),
        )

    position, result = namespace.commit(plan, bears_on_edits)
    return result.model_copy(update={"position": position})


def decision(
    engine: "Engine",
    now: Snapshot,
    kind: Verdict | Literal["revert"],
    rows: Sequence[EditRow],
    reason: str | None,
    author: str,
) -> list[EditMade]:
    """One event, or none if there are no edits to decide on. It repeats none of their words."""
    ids = tuple(row.id for row in rows)
    before, after = audit.first_few(ids, ", "), audit.OUTCOMES[kind]
    edit = Edit(kind=kind, before=before, after=after, reason=reason_of(reason), edits=ids)
    return as_events(now, [edit] if rows else [], engine.now(), author)


def _after(kind: str, rows: Sequence[EditRow]) -> list[EditRow]:
    return [row._replace(status=audit.OUTCOMES[kind]) for row in rows]


def _rehearsed(now: Snapshot, events: Sequence[EditMade], as_of: int) -> Diff:
    batch = Batch(now, [project(now, events)] if events else [])
    old, new = batch.after.removed(FactRow), batch.after.added(FactRow)
    return compare(Side(now, as_of, old), Side(batch.after, as_of, new), _FACTS_IN_A_PREVIEW)


def _left_standing(now: Snapshot, since: int | None, selected: Sequence[EditRow]) -> list[str]:
    """What a revert by time passes over, bar the decisions on edits that it takes anyway."""
    if since is None:
        return []
    taken, left = {row.id for row in selected}, Counter[str]()
    for row in listing.matching(now, listing.Filter(since=since)):
        if row.id in taken or (row.kind in DECISIONS and taken.issuperset(edit_of(row).edits)):
            taken.add(row.id)
        elif row.status == "applied":
            left[row.kind] += 1
    counts = ", ".join(f"{count} {kind}" for kind, count in sorted(left.items()))
    return [f"Edits since then that stay unless you give their ids: {counts}."] if left else []


def _selected(now: Snapshot, chosen: Selection) -> list[EditRow]:
    dream, ids, since = chosen
    if since is not None:
        if dream is not None or ids is not None:
            raise InvalidInput("`since` selects whole runs: give it without a dream or edits.")
        # Pins and forgets are users' wishes, which a sweep by time must not take back.
        made = listing.matching(now, listing.Filter(since=since))
        return [row for row in made if row.dream or row.kind == "merge_entities"]
    if dream is None and ids is None:
        raise InvalidInput("Say which edits: give a dream, edits or a time.")
    if ids is None:
        # A revert or a pin belongs to no run, and is its own.
        alone = now.having(EditRow, "id", [check_text(dream, "the dream's id")])
        return alone or listing.matching(now, listing.Filter(dream=dream))
    wanted = {check_text(each, "an edit's id") for each in ([ids] if isinstance(ids, str) else ids)}
    rows = listing.matching(now, listing.Filter(dream=dream), ("id", "in", wanted))
    for missing in sorted(wanted - {row.id for row in rows}):
        where = f"Namespace {now.namespace}" if dream is None else f"Dream {dream}"
        raise NotFound(f"{where} has no edit {missing!r}.")
    return rows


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

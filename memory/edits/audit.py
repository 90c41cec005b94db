"""The audit trail: runs and edits as callers see them, each with its commit and its key."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar, get_args

from ...events.api_keys import acting_key
from ...events.claims import Usage, name_key
from ...events.edits import DECISIONS, DreamRecorded, EditKind, EditMade, EditStatus
from ...events.times import from_micros
from ...events.types import Event
from ...graph.relations import all_names, edit_of, entity_target
from ...graph.rows import ClaimRow, DreamRow, EditRow, TargetRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ...projector.projection import position_of
from ...runtime.errors import InvalidInput, NotFound
from ..core.checks import check_text, one_of, shown
from ..core.namespace import Namespace
from ..views.edits import Edit, Original
from ..views.rows import facts_in_doubt
from . import results
from .builders import DREAM, OUTCOMES, bears_on_edits, first_few
from .results import Decided, Dreamt, Marked, Reverted

Made = TypeVar("Made", Dreamt, Marked, Decided, Reverted)


class _EditState(NamedTuple):
    edit: EditMade
    status: EditStatus
    position: int | None = None
    api_key: str | None = None


def commit_edits(
    namespace: Namespace,
    plan: Callable[[Snapshot], tuple[Sequence[Event], Made]],
    dry_run: bool = False,
) -> Made:
    position, result = namespace.commit(plan, bears_on_edits, dry_run=dry_run)
    return result if dry_run else committed(result, position)


def committed(result: Made, position: int) -> Made:
    """Gives the commit that this call has made to the result, and to the edits that it planned."""
    commit = {"position": position, "api_key": acting_key()}
    edits = [edit if edit.position else edit.model_copy(update=commit) for edit in result.edits]
    return result.model_copy(update={"position": position, "edits": edits})


def show_stored(namespace: Namespace, graph: Snapshot, rows: Sequence[EditRow]) -> list[Edit]:
    positions = [position_of(row.arrival) for row in rows]
    keys = namespace.api_keys(positions)
    pairs = zip(rows, positions, strict=True)
    return _show(graph, [_EditState(edit_of(row), row.status, at, keys[at]) for row, at in pairs])


def show_planned(graph: Snapshot, events: Iterable[EditMade]) -> list[Edit]:
    """As they would stand once made."""
    return _show(
        graph, [_EditState(e, "proposed" if e.needs_review else "applied") for e in events]
    )


def show_run(
    graph: Snapshot, run: DreamRecorded, events: Iterable[EditMade], dry_run: bool
) -> Dreamt:
    return Dreamt(
        position=graph.position,
        id=run.dream,
        dry_run=dry_run,
        held=run.held,
        edits=show_planned(graph, events),
        notices=[],
        usage=run.usage or Usage(),
    )


def _show(graph: Snapshot, standings: Sequence[_EditState]) -> list[Edit]:
    edits = [standing.edit for standing in standings]
    claims = graph.having(ClaimRow, "id", {claim for edit in edits for claim in edit.claims})
    originals = {c.id: Original(id=c.id, text=c.text, episode=c.episode) for c in claims}
    beneath = _beneath(graph, edits)

    def show(standing: _EditState) -> Edit:
        edit = standing.edit
        before, after = _words(edit, beneath)
        return Edit(
            id=edit.edit,
            dream=edit.dream,
            kind=edit.kind,
            status=standing.status,
            before=before,
            after=after,
            reason=edit.reason,
            confidence=edit.confidence,
            author=edit.author,
            api_key=standing.api_key,
            made_at=edit.made_at,
            position=standing.position,
            entities=_entities(edit, beneath),
            originals=[originals[claim] for claim in edit.claims if claim in originals],
            acts_on=list(edit.edits),
        )

    return list(map(show, standings))


def _beneath(graph: Snapshot, edits: Sequence[EditMade]) -> dict[str, EditMade]:
    """The edits that these decide on, those that they in turn decide on, and so on."""
    found: dict[str, EditMade] = {}
    while ids := {each for edit in edits for each in edit.edits if each not in found}:
        edits = [edit_of(row) for row in graph.having(EditRow, "id", ids)]
        found |= {edit.edit: edit for edit in edits}
    return found


def _words(edit: EditMade, beneath: Mapping[str, EditMade]) -> tuple[str, str]:
    """A decision borrows its words at each read, so that they go when an edit is erased."""
    if edit.kind not in DECISIONS or edit.author == DREAM:
        return edit.before, edit.after

    def named(identity: str) -> str:
        if (other := beneath.get(identity)) is None:
            return f"{identity} (erased)"
        return f"{other.kind} {identity} ({other.before} -> {other.after})"

    return first_few(list(map(named, edit.edits)), "; "), OUTCOMES[edit.kind]


def _entities(edit: EditMade, beneath: Mapping[str, EditMade]) -> list[str]:
    reached, seen = [edit], {edit.edit}
    for each in reached:
        reached += [beneath[i] for i in each.edits if i in beneath and i not in seen]
        seen.update(each.edits)
    return list(dict.fromkeys(name for each in reached for name in each.entities))


class EditFilter(NamedTuple):
    dream: str | None = None
    kind: str | None = None
    status: str | None = None
    entity: str | None = None
    author: str | None = None
    since: int | None = None
    until: int | None = None


def runs(namespace: Namespace, snapshot: Snapshot, limit: int) -> results.Dreams:
    rows = snapshot.select(DreamRow, order=("arrival",), descending=True, limit=limit)
    positions = {row.id: position_of(row.arrival) for row in rows}
    keys = namespace.api_keys(positions.values())

    def statuses(dream: str) -> dict[str, int]:
        counts = snapshot.count_by(EditRow, "status", ("dream", "=", dream))
        return dict(sorted((str(status), count) for status, count in counts.items()))

    listed = [
        results.Dream(
            id=row.id,
            made_at=from_micros(row.made_at),
            position=positions[row.id],
            author=row.author,
            api_key=keys[positions[row.id]],
            held=row.held,
            statuses=statuses(row.id),
        )
        for row in rows
    ]
    return results.Dreams(position=snapshot.position, dreams=listed)


def edits(
    namespace: Namespace,
    snapshot: Snapshot,
    as_of: int,
    wanted: EditFilter,
    cursor: str | None,
    limit: int,
) -> results.Edits:
    if cursor is not None and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput(f"cursor: {shown(cursor)} is not the `next` of a page.")
    after: list[Condition] = [] if cursor is None else [("arrival", ">", int(cursor))]
    rows = matching(snapshot, wanted, *after, limit=limit + 1)
    return results.Edits(
        position=snapshot.position,
        edits=show_stored(namespace, snapshot, rows[:limit]),
        next=str(rows[limit - 1].arrival) if len(rows) > limit else None,
        doubted=len(facts_in_doubt(snapshot, as_of)) if wanted.status == "proposed" else None,
    )


def matching(
    snapshot: Snapshot, wanted: EditFilter, *more: Condition, limit: int | None = None
) -> list[EditRow]:
    """Oldest first."""
    where = list(more)
    if wanted.dream is not None:
        if not snapshot.having(DreamRow, "id", [check_text(wanted.dream, "the dream's id")]):
            raise NotFound(f"Namespace {snapshot.namespace} has no dream {wanted.dream!r}.")
        where.append(("dream", "=", wanted.dream))
    if wanted.kind is not None:
        where.append(("kind", "=", one_of(wanted.kind, get_args(EditKind), "kind")))
    if wanted.status is not None:
        where.append(("status", "=", one_of(wanted.status, get_args(EditStatus), "status")))
    if wanted.author is not None:
        where.append(("author", "=", check_text(wanted.author, "author")))
    if wanted.entity is not None:
        where.append(("id", "in", _about(snapshot, wanted.entity)))
    if wanted.since is not None:
        where.append(("made_at", ">=", wanted.since))
    if wanted.until is not None:
        where.append(("made_at", "<=", wanted.until))
    return snapshot.select(EditRow, *where, order=("arrival",), limit=limit)


def _about(snapshot: Snapshot, entity: str) -> set[str]:
    """The edits that concern an entity, and the decisions on those."""
    targets = set(map(entity_target, all_names(snapshot, [name_key(check_text(entity, "entity"))])))
    found: set[str] = set()
    while targets := {row.edit for row in snapshot.having(TargetRow, "target", targets)} - found:
        found |= targets
    return found

"""The audit trail: runs, and their edits with the claims that these changed."""

from typing import TYPE_CHECKING, NamedTuple, get_args

from ...events.claims import name_key
from ...events.edits import EditKind, EditStatus
from ...events.times import from_micros
from ...graph.relations import entity_keys, entity_target, with_aliases
from ...graph.rows import DreamRow, EditRow, TargetRow
from ...graph.selection import Condition
from ...graph.snapshot import Snapshot
from ...projector.projection import position_of
from ...runtime.errors import InvalidInput, NotFound
from ..core.checks import check_text, one_of, shown
from ..edits import audit, results

if TYPE_CHECKING:
    from ..engine import Engine


class Filter(NamedTuple):
    dream: str | None = None
    kind: str | None = None
    status: str | None = None
    entity: str | None = None
    author: str | None = None
    since: int | None = None
    until: int | None = None


def runs(engine: "Engine", snapshot: Snapshot, limit: int) -> results.Dreams:
    rows = snapshot.select(DreamRow, order=("arrival",), descending=True, limit=limit)
    positions = {row.id: position_of(row.arrival) for row in rows}
    keys = engine.journal.api_keys(snapshot.namespace, positions.values())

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
    engine: "Engine", snapshot: Snapshot, wanted: Filter, cursor: str | None, limit: int
) -> results.Edits:
    if cursor is not None and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput(f"cursor: {shown(cursor)} is not the `next` of a page.")
    after: list[Condition] = [] if cursor is None else [("arrival", ">", int(cursor))]
    rows = matching(snapshot, wanted, *after, limit=limit + 1)
    return results.Edits(
        position=snapshot.position,
        edits=audit.stored(engine, snapshot, rows[:limit]),
        next=str(rows[limit - 1].arrival) if len(rows) > limit else None,
    )


def matching(
    snapshot: Snapshot, wanted: Filter, *more: Condition, limit: int | None = None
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
    roots = entity_keys(snapshot, [name_key(check_text(entity, "entity"))]).values()
    targets = {entity_target(key) for key in with_aliases(snapshot, set(roots))}
    found: set[str] = set()
    while targets := {row.edit for row in snapshot.having(TargetRow, "target", targets)} - found:
        found |= targets
    return found

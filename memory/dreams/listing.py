"""The audit trail: runs, and their edits with the claims that these changed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from ...events.claims import name_key
from ...events.edits import EditKind, EditMade, EditStatus
from ...events.errors import InvalidInput, NotFound
from ...events.times import from_micros
from ...graph.aliases import entity_keys, with_aliases
from ...graph.edits import edit_of, entity_target
from ...graph.rows import ClaimRow, DreamRow, EditRow, TargetRow
from ...graph.snapshot import Rows, Snapshot
from ...graph.store import Condition
from ..checks import check_text, one_of, shown
from . import results


class Filter(NamedTuple):
    dream: str | None = None
    kind: str | None = None
    status: str | None = None
    entity: str | None = None
    author: str | None = None
    since: int | None = None
    until: int | None = None


def runs(snapshot: Snapshot, limit: int) -> results.Dreams:
    rows = snapshot.select(DreamRow, order=("arrival",), descending=True, limit=limit)

    def statuses(dream: str) -> dict[str, int]:
        counts = snapshot.count_by(EditRow, "status", ("dream", "=", dream))
        return dict(sorted((str(status), count) for status, count in counts.items()))

    listed = [
        results.Dream(
            id=row.id,
            made_at=from_micros(row.made_at),
            author=row.author,
            held=row.held,
            statuses=statuses(row.id),
        )
        for row in rows
    ]
    return results.Dreams(position=snapshot.position, dreams=listed)


def edits(snapshot: Snapshot, wanted: Filter, cursor: str | None, limit: int) -> results.Edits:
    if cursor is not None and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput(f"cursor: {shown(cursor)} is not the `next` of a page.")
    after: list[Condition] = [] if cursor is None else [("arrival", ">", int(cursor))]
    rows = matching(snapshot, wanted, *after, limit=limit + 1)
    return results.Edits(
        position=snapshot.position,
        edits=show_rows(snapshot, rows[:limit]),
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
        roots = entity_keys(snapshot, [name_key(check_text(wanted.entity, "entity"))]).values()
        targets = {entity_target(key) for key in with_aliases(snapshot, set(roots))}
        where.append(("id", "in", {t.edit for t in snapshot.having(TargetRow, "target", targets)}))
    if wanted.since is not None:
        where.append(("made_at", ">=", wanted.since))
    if wanted.until is not None:
        where.append(("made_at", "<=", wanted.until))
    return snapshot.select(EditRow, *where, order=("arrival",), limit=limit)


def show_rows(rows: Rows, edit_rows: Iterable[EditRow]) -> list[results.Edit]:
    return _show(rows, [(edit_of(row), row.status) for row in edit_rows])


def show_new(rows: Rows, events: Iterable[EditMade]) -> list[results.Edit]:
    """As they stand when they are made, or would."""
    return _show(rows, [(e, "proposed" if e.needs_review else "applied") for e in events])


def _show(rows: Rows, pairs: Sequence[tuple[EditMade, EditStatus]]) -> list[results.Edit]:
    claims = rows.having(ClaimRow, "id", {claim for edit, _ in pairs for claim in edit.claims})
    originals = {c.id: results.Original(id=c.id, text=c.text, episode=c.episode) for c in claims}
    return [
        results.Edit(
            id=edit.edit,
            dream=edit.dream,
            kind=edit.kind,
            status=status,
            before=edit.before,
            after=edit.after,
            reason=edit.reason,
            confidence=edit.confidence,
            author=edit.author,
            made_at=edit.made_at,
            entities=list(edit.entities),
            originals=[originals[claim] for claim in edit.claims if claim in originals],
            edits=list(edit.edits),
        )
        for edit, status in pairs
    ]

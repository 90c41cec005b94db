"""Edits in the words of the audit trail, each with its commit and the key that made that."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar, get_args

from ...events.api_keys import acting_key
from ...events.claims import name_key
from ...events.edits import DECISIONS, EditKind, EditMade, EditStatus
from ...events.times import from_micros
from ...graph.relations import edit_of, entity_keys, entity_target, with_aliases
from ...graph.rows import ClaimRow, DreamRow, EditRow, TargetRow
from ...graph.selection import Condition
from ...graph.snapshot import Snapshot
from ...projector.projection import position_of
from ...runtime.errors import InvalidInput, NotFound
from ..core.checks import check_text, one_of, shown
from ..views.edits import Edit, Original
from . import results
from .builders import DREAM
from .results import Dreamt, Marked

if TYPE_CHECKING:
    from ..engine import Engine


Made = TypeVar("Made", Dreamt, Marked)

OUTCOMES: dict[str, EditStatus] = {
    "approve": "applied",
    "decline": "declined",
    "revert": "reverted",
}
"""The status that each decision gives."""

_NAMED = 3


class _Standing(NamedTuple):
    edit: EditMade
    status: EditStatus
    position: int | None = None
    api_key: str | None = None


def stored(engine: "Engine", graph: Snapshot, rows: Sequence[EditRow]) -> list[Edit]:
    positions = [position_of(row.arrival) for row in rows]
    keys = engine.journal.api_keys(graph.namespace, positions)
    pairs = zip(rows, positions, strict=True)
    return _show(graph, [_Standing(edit_of(row), row.status, at, keys[at]) for row, at in pairs])


def planned(graph: Snapshot, events: Iterable[EditMade]) -> list[Edit]:
    """As they would stand once made."""
    return _show(graph, [_Standing(e, "proposed" if e.needs_review else "applied") for e in events])


def landed(edits: Iterable[Edit], position: int) -> list[Edit]:
    """Planned edits, now that this call has committed them."""
    commit = {"position": position, "api_key": acting_key()}
    return [edit.model_copy(update=commit) for edit in edits]


def committed(result: Made, position: int) -> Made:
    return result.model_copy(update={"position": position, "edits": landed(result.edits, position)})


def first_few(names: Sequence[str], between: str) -> str:
    more = [f"and {len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
    return between.join([*names[:_NAMED], *more])


def _show(graph: Snapshot, standings: Sequence[_Standing]) -> list[Edit]:
    edits = [standing.edit for standing in standings]
    claims = graph.having(ClaimRow, "id", {claim for edit in edits for claim in edit.claims})
    originals = {c.id: Original(id=c.id, text=c.text, episode=c.episode) for c in claims}
    beneath = _beneath(graph, edits)

    def show(standing: _Standing) -> Edit:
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
        edits=stored(engine, snapshot, rows[:limit]),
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

"""Edits in the words of the audit trail, each with its commit and the key that made that."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ...events.api_keys import acting_key
from ...events.edits import DECISIONS, EditMade, EditStatus
from ...graph.relations import edit_of
from ...graph.rows import ClaimRow, EditRow
from ...graph.snapshot import Snapshot
from ...projector.projection import position_of
from ..dreams.authors import DREAM
from ..views.edits import Edit, Original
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

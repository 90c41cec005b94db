"""Which edits are in force. An edit's status follows from the decisions that name it, and a
decision is an edit too, so reverting a revert needs no rule of its own."""

from collections import defaultdict
from collections.abc import Sequence

from ..events.edits import DECISIONS, DreamRecorded, EditMade, EditStatus
from ..events.times import to_micros
from ..graph.edits import edit_of, edits_naming, in_force, signature_of, targets_of
from ..graph.rows import DreamRow, EditRow, TargetRow
from .draft import Draft


def record_dream(draft: Draft, event: DreamRecorded, arrival: int) -> None:
    made_at, now = to_micros(event.made_at), to_micros(event.now or event.made_at)
    draft.add(
        [DreamRow(event.dream, arrival, made_at, event.author, event.covers, now, event.held)]
    )


def record_edit(draft: Draft, event: EditMade, arrival: int) -> None:
    row = EditRow(
        id=event.edit,
        arrival=arrival,
        dream=event.dream,
        kind=event.kind,
        status=_status(event, ()),
        made_at=to_micros(event.made_at),
        author=event.author,
        before=event.before,
        after=event.after,
        reason=event.reason,
        signature=signature_of(event),
        content=event.model_dump_json(exclude_none=True),
    )
    draft.add([row, *(TargetRow(row.id, target) for target in sorted(targets_of(event)))])


def settle(draft: Draft) -> list[EditMade]:
    """Passes decisions down to the edits that they name. Returns the edits that came into force
    or left it."""
    changed = draft.added(EditRow)
    while named := {
        each for row in changed if row.kind in DECISIONS for each in edit_of(row).edits
    }:
        decisions: dict[str, list[EditMade]] = defaultdict(list)
        for decision in in_force(edits_naming(draft, named), *DECISIONS):
            for each in decision.edits:
                decisions[each].append(decision)
        changed = list[EditRow]()
        for row in draft.having(EditRow, "id", named):
            if (status := _status(edit_of(row), decisions[row.id])) != row.status:
                changed.append(row._replace(status=status))
                draft.remove([row])
        draft.add(changed)
    rows = [*draft.removed(EditRow), *draft.added(EditRow)]
    return [edit_of(row) for row in rows if row.status == "applied"]


def _status(edit: EditMade, decisions: Sequence[EditMade]) -> EditStatus:
    if any(decision.kind == "revert" for decision in decisions):
        return "reverted"
    if decisions:
        return "applied" if decisions[-1].kind == "approve" else "declined"
    return "proposed" if edit.needs_review else "applied"

"""Edits and versions of documents that an erasure takes with it, made again for what stays.

Otherwise erasing one source of a forgotten fact would bring the fact back through another.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime

from ...events.documents import DocumentEvent, DocumentSpelled, document_event_id
from ...events.edits import DECISIONS, Edit, EditKind, EditMade
from ...events.erasure import Erased, Mark
from ...events.types import Event
from ...graph.relations import edits_naming, in_force
from ...graph.rows import ClaimRow, EditRow, StatusRow
from ...graph.snapshot import Snapshot
from ...projector.rules import is_closing
from ..edits.builders import ERASURE, as_events, marked_as
from .ledger import successor
from .trace import Trace

_REASON = "Carried over from an erased edit."


def carried_over(now: Snapshot, trace: Trace, moment: int) -> tuple[list[EditMade], list[Mark]]:
    """The edits to commit with the erasure, and the marks that must wait for new claims."""
    history = trace.history
    taken = [edit for identity, edit in history.edits.items() if identity in trace.events]
    rows = now.having(EditRow, "id", [edit.edit for edit in taken])
    applied = {row.id for row in rows if row.status == "applied"}
    edits: list[Edit] = []
    marks: list[Mark] = []
    again = set(trace.to_extract_again)
    waiting = {row.id for row in rows if row.status == "proposed"}
    made: list[EditMade] = []
    for edit in taken:
        is_intact = f"edit:{edit.edit}" in trace.relabelled and edit.kind not in DECISIONS
        if is_intact and edit.edit in waiting:
            made.append(_made_again(now, edit, moment, needs_review=True))
        elif edit.edit not in applied:
            continue
        elif is_intact:
            made += [] if _is_overruled(now, edit) else [_made_again(now, edit, moment)]
        elif edit.kind in ("pin", "forget", "confirm", "close"):
            doubting = tuple(e for e in edit.doubted_by or () if not trace.takes_episode(e))
            if edit.doubted_by and not doubting:
                continue
            stated = {each: history.claims[each] for each in edit.claims if each in history.claims}
            kept = {c: s.claim for c, s in stated.items() if not trace.takes_claims_of(s.episode)}
            texts = {each: claim.text for each, claim in kept.items()}
            edits += _marking(edit.kind, texts, doubting, edit.at)
            marks += [
                Mark(
                    kind=edit.kind,
                    episode=episode,
                    span=claim.span,
                    doubted_by=doubting or None,
                    at=edit.at,
                )
                for episode, claim in stated.values()
                # A doubt goes with the claim that it names, and leaves nothing to confirm.
                if episode in again and edit.kind != "confirm"
            ]
        elif edit.kind in DECISIONS and not edit.episodes:  # One with episodes rested on them.
            left = tuple(each for each in edit.edits if f"edit:{each}" not in trace.events)
            if left:
                edits.append(Edit(kind=edit.kind, before="", after="", reason=_REASON, edits=left))
    return [*made, *as_events(now, edits, moment, ERASURE)], marks


def relabelled_documents(trace: Trace) -> Iterator[Event]:
    """Their events again, in order, without the metadata that goes."""

    def renamed(change: str) -> str:
        return successor(document_event_id(change)).partition(":")[2]

    for identity, event in trace.history.events.items():
        if isinstance(event, DocumentEvent) and identity in trace.relabelled:
            ids = {"change": renamed(event.change)}
            if isinstance(event, DocumentSpelled):
                ids["revision"] = renamed(event.revision)
            yield trace.without_lost_labels(identity).model_copy(update=ids)


def put_back(erased: Erased, moment: int, now: Snapshot) -> list[EditMade]:
    """Their ids follow from the erasure's number, so that each is put back only once."""
    events: list[EditMade] = []
    for index, mark in enumerate(erased.marks):
        claims = _within(mark, now.having(ClaimRow, "episode", [mark.episode]))
        texts = {claim.id: claim.text for claim in claims if not is_closing(claim)}
        doubting = mark.doubted_by or ()
        is_founded = len(now.having(StatusRow, "episode", doubting)) == len(doubting)
        edits = _marking(mark.kind, texts, doubting, mark.at) if is_founded else []
        for event in as_events(now, edits, moment, ERASURE):
            events.append(event.model_copy(update={"edit": f"{erased.number:08x}{index:08x}"}))
    return events


def _made_again(now: Snapshot, edit: EditMade, moment: int, needs_review: bool = False) -> EditMade:
    fields = edit.model_dump(include=set(Edit.model_fields))
    (event,) = as_events(now, [Edit.model_validate(fields | {"reason": _REASON})], moment, ERASURE)
    identity = successor(f"edit:{edit.edit}").removeprefix("edit:")
    return event.model_copy(update={"edit": identity, "needs_review": needs_review})


def _is_overruled(now: Snapshot, edit: EditMade) -> bool:
    """Made again, a rewording would take the place of a later one."""
    if edit.kind != "rewrite":
        return False
    return in_force(edits_naming(now, edit.claims), "rewrite")[-1].edit != edit.edit


def _marking(
    kind: EditKind, texts: dict[str, str], doubted_by: tuple[str, ...], at: datetime | None
) -> list[Edit]:
    edit = Edit(
        kind=kind,
        before=" | ".join(dict.fromkeys(texts.values())),
        after=marked_as(kind, at),
        reason=_REASON,
        claims=tuple(texts),
        episodes=doubted_by,
        doubted_by=doubted_by or None,
        at=at,
    )
    return [edit] if texts else []


def _within(mark: Mark, claims: Iterable[ClaimRow]) -> Iterator[ClaimRow]:
    for claim in claims:
        if (
            mark.span is None
            or claim.span_start is None
            or claim.span_end is None
            or (claim.span_start < mark.span[1] and mark.span[0] < claim.span_end)
        ):
            yield claim

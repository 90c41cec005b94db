"""Routes that edit memory, and audit, review and revert the edits."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from ...events.edits import EditKind, EditStatus
from ...memory.edits import results
from ...memory.edits.manual import EditInput
from .parameters import NAMESPACE_PATH, Body, InNamespace, KnownAt

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Dream, audit and revert"])


class DreamRequest(Body):
    dry_run: bool = False
    now: str | None = Field(None, description="The moment to take for the present.")


class Authored(Body):
    author: str | None = Field(None, description="By default the key's name, or `operator`.")


class EditRequest(Authored):
    edits: list[EditInput]
    dry_run: bool = False


class ReprocessRequest(Authored):
    episodes: list[str] | None = Field(None, description="By default, all.")
    session: str | None = None
    review: bool = Field(False, description="The new claims wait for approval.")
    dry_run: bool = False


class ReviewRequest(Authored):
    edits: list[str] | None = Field(None, description="By default, all of the dream's.")
    reason: str | None = None


class RevertRequest(ReviewRequest):
    dry_run: bool = False


class RevertEditsRequest(RevertRequest):
    since: str | None = Field(None, description="Every run and alias since then.")


class ForgetRequest(Authored):
    facts: list[str] | None = None
    query: str | None = None
    top_k: int = 10
    reason: str | None = None
    dry_run: bool = False


def _given(body: Body | None) -> dict[str, Any]:
    return body.model_dump() if body else {}


@router.post("/dreams")
def dream(memory: InNamespace, body: DreamRequest | None = None) -> results.Dreamt:
    """Consolidates what changed since the last run."""
    return memory.dream(**_given(body))


@router.get("/dreams")
def dreams(memory: InNamespace, limit: int = 20, known_at: KnownAt = None) -> results.Dreams:
    return memory.dreams(limit=limit, known_at=known_at)


@router.get("/dreams/{id}")
def edits_of_dream(
    memory: InNamespace, id: str, cursor: str | None = None, known_at: KnownAt = None
) -> results.Edits:
    return memory.edits(dream=id, cursor=cursor, known_at=known_at)


@router.post("/dreams/{id}/revert")
def revert_dream(
    memory: InNamespace, id: str, body: RevertRequest | None = None
) -> results.Reverted:
    """Undoes a run, or some of its edits, and keeps all later writes."""
    return memory.revert(id, **_given(body))


@router.post("/dreams/{id}/approve")
def approve_dream(
    memory: InNamespace, id: str, body: ReviewRequest | None = None
) -> results.Decided:
    return memory.approve(id, **_given(body))


@router.post("/dreams/{id}/decline")
def decline_dream(
    memory: InNamespace, id: str, body: ReviewRequest | None = None
) -> results.Decided:
    return memory.decline(id, **_given(body))


@router.post("/edits")
def edit(memory: InNamespace, body: EditRequest) -> results.Dreamt:
    """Makes your own merges, rewordings and derivations, as one run."""
    return memory.edit(**_given(body))


@router.get("/edits")
def edits(
    memory: InNamespace,
    dream: str | None = None,
    kind: EditKind | None = None,
    status: EditStatus | None = None,
    entity: str | None = None,
    author: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 1_000,
    cursor: str | None = None,
    known_at: KnownAt = None,
) -> results.Edits:
    """Edits with the claims that they name. `status=proposed` is the review queue."""
    return memory.edits(
        dream=dream,
        kind=kind,
        status=status,
        entity=entity,
        author=author,
        since=since,
        until=until,
        limit=limit,
        cursor=cursor,
        known_at=known_at,
    )


@router.post("/edits/revert")
def revert(memory: InNamespace, body: RevertEditsRequest) -> results.Reverted:
    """Undoes edits of any runs, or every run and alias since a time."""
    return memory.revert(**_given(body))


@router.post("/edits/approve")
def approve(memory: InNamespace, body: ReviewRequest) -> results.Decided:
    return memory.approve(**_given(body))


@router.post("/edits/decline")
def decline(memory: InNamespace, body: ReviewRequest) -> results.Decided:
    return memory.decline(**_given(body))


@router.post("/reprocess")
def reprocess(memory: InNamespace, body: ReprocessRequest | None = None) -> results.Dreamt:
    """Extracts episodes again, as one run that can be reverted."""
    return memory.reprocess(**_given(body))


@router.put("/facts/{id}/pin")
def pin(memory: InNamespace, id: str, author: str | None = None) -> results.Marked:
    return memory.pin(id, author=author)


@router.delete("/facts/{id}/pin")
def unpin(memory: InNamespace, id: str, author: str | None = None) -> results.Marked:
    return memory.unpin(id, author=author)


@router.post("/forget")
def forget(memory: InNamespace, body: ForgetRequest) -> results.Marked:
    """Takes facts out of recall: those named, or current ones with all the words of `query`."""
    return memory.forget(**_given(body))

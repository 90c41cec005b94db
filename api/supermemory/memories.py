"""Routes that read and forget single memories."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query

from ...memory.core.checks import MAX_PAGE
from ...memory.facade import Memory
from ...memory.serving import check_role
from ...runtime.errors import InvalidInput, NotFound
from . import shapes
from .parameters import NAMESPACE_PATH, Body, Ids, Include, InNamespace, Json, included

router = APIRouter(prefix=f"{NAMESPACE_PATH}/memories")

_MATCHES = 100
_MATCHING_SCORE = 0.6
"""A search also returns what is merely near the topic, and that must not be forgotten."""


class MatchingRequest(Body):
    query: str
    dry_run: bool


@router.get("/{id}")
def get(
    memory: InNamespace,
    id: str,
    include: Include = None,
    limit: Annotated[int, Query(alias="relatedLimit", ge=0, le=MAX_PAGE)] = 10,
) -> Json:
    wanted = included(include, "related", "documents")
    try:
        position = memory.why(id).position
    except NotFound:
        if gone := next((each for each in shapes.forgotten(memory) if each["id"] == id), None):
            return gone
        raise
    traced, attached = shapes.traced_to(memory, id, position), Json()
    if "related" in wanted:
        attached["related"] = shapes.related(memory, traced, position, limit)
    if "documents" in wanted:
        attached["document"] = shapes.document_named(memory, traced.episode.document)
    return shapes.memory_of(traced) | ({"included": attached} if attached else {})


@router.delete("")
def forget(memory: InNamespace, body: Ids) -> Json:
    check_role(memory, "write")
    found, errors = list[str](), list[Json]()
    for id in dict.fromkeys(body.ids):
        try:
            found.append(memory.why(id).fact.id)
        except (NotFound, InvalidInput) as error:
            errors.append({"id": id.encode(errors="replace").decode(), "error": str(error)})
    return _forgotten(memory, found, dry_run=False) | {"errors": errors}


@router.delete("/semantic")
def forget_matching(memory: InNamespace, body: MatchingRequest) -> Json:
    check_role(memory, "write")
    hits = memory.search(body.query, top_k=_MATCHES, kinds=["fact"]).results
    return _forgotten(memory, [h.id for h in hits if h.score >= _MATCHING_SCORE], body.dry_run)


def _forgotten(memory: Memory, ids: Sequence[str], dry_run: bool) -> Json:
    facts = memory.forget(ids, dry_run=dry_run).facts if ids else []
    matches = [{"id": fact.id, "memory": fact.text} for fact in facts]
    return {"count": len(matches), "errors": [], "matches": matches}

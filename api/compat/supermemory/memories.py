"""Routes that read and forget memories, and that list them, documents and chunks."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from ....memory.core.checks import MAX_PAGE
from ....memory.facade import Memory
from ....runtime.errors import InvalidInput, NotFound
from ...adapters import every_document
from ..traces import every_fact
from . import shapes
from .filters import Filter, passing
from .parameters import (
    NAMESPACE_PATH,
    CamelBody,
    Ids,
    Include,
    InNamespace,
    Json,
    Limit,
    Page,
    included,
    paged,
)

router = APIRouter(prefix=NAMESPACE_PATH)

_MATCHES = 100
_MATCHING_SCORE = 0.6
"""A search also returns what is merely near the topic, and that must not be forgotten."""


class MatchingRequest(CamelBody):
    query: str
    dry_run: bool


@router.get("/memories/{id}")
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


@router.delete("/memories")
def forget(memory: InNamespace, body: Ids) -> Json:
    memory.check_role("write")
    found, errors = list[str](), list[Json]()
    for id in dict.fromkeys(body.ids):
        try:
            found.append(memory.why(id).fact.id)
        except (NotFound, InvalidInput) as error:
            errors.append(shapes.failure(id, error))
    return _forgotten(memory, found, dry_run=False) | {"errors": errors}


@router.delete("/memories/semantic")
def forget_matching(memory: InNamespace, body: MatchingRequest) -> Json:
    memory.check_role("write")
    hits = memory.search(body.query, top_k=_MATCHES, kinds=["fact"]).results
    return _forgotten(memory, [h.id for h in hits if h.score >= _MATCHING_SCORE], body.dry_run)


def _forgotten(memory: Memory, ids: Sequence[str], dry_run: bool) -> Json:
    facts = memory.forget(ids, dry_run=dry_run).facts if ids else []
    matches = [{"id": fact.id, "memory": fact.text} for fact in facts]
    return {"count": len(matches), "errors": [], "matches": matches}


class Extras(CamelBody):
    content: bool | None = None
    memory_count: bool | None = None
    forgotten: bool | None = None


class ListRequest(CamelBody):
    filter: Filter | None = None
    include: Extras | None = None


@router.post("/list/documents/memory-counts")
def memory_counts(memory: InNamespace, body: Ids) -> Json:
    memory.check_role("read")
    counts: list[Json] = []
    for id in dict.fromkeys(body.ids):
        with suppress(NotFound):
            counts.append({"id": id, "memoryCount": len(shapes.held_facts(memory.document(id)))})
    return {"counts": counts}


@router.post("/list/{type}")
def list_(
    memory: InNamespace,
    type: Literal["documents", "chunks", "memories"],
    body: ListRequest | None = None,
    page: Page = 1,
    limit: Limit = 10,
    sort: Literal["createdAt", "updatedAt", "position"] = "createdAt",
    order: Literal["asc", "desc"] = "desc",
) -> Json:
    wanted, include = (body or ListRequest()).filter, (body and body.include) or Extras()
    if sort == "position" and type != "chunks":
        raise InvalidInput("Only chunks can be sorted by position.")
    if type == "memories":
        items = _memories(memory, wanted, bool(include.forgotten))
    else:
        documents = [d for d in every_document(memory) if not wanted or wanted.passes(d.metadata)]
        items = list(map(shapes.document, documents))
        if type == "chunks":
            items = [
                chunk for each in documents for chunk in shapes.chunks(memory.document(each.id))
            ]
    items.sort(key=lambda item: item["position"] if sort == "position" else item["system"][sort])
    shown, pagination = paged(items if order == "asc" else items[::-1], page, limit)
    if type == "documents" and (include.content or include.memory_count):
        for item in shown:
            detail = memory.document(item["id"])
            item |= {"content": detail.text} if include.content else {}
            if include.memory_count:
                item["system"]["memoryCount"] = len(shapes.held_facts(detail))
    return {"documents": [], "chunks": [], "memories": [], type: shown, "pagination": pagination}


def _memories(memory: Memory, wanted: Filter | None, forgotten_too: bool) -> list[Json]:
    held = [
        shapes.memory_of(each)
        for page, position in every_fact(memory, all=False)
        for each in passing(memory, page, position, wanted)
    ]
    gone = shapes.forgotten(memory) if forgotten_too else ()
    return held + [each for each in gone if not wanted or wanted.passes(each["metadata"])]

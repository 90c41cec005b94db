"""Routes that list documents, chunks and memories."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter

from ...memory.adapting import every_fact
from ...memory.facade import Memory
from ...memory.serving import check_role
from ...runtime.errors import InvalidInput, NotFound
from ..paging import every_document
from . import shapes
from .filters import Filter, passing
from .parameters import NAMESPACE_PATH, Body, Ids, InNamespace, Json, Limit, Page, paged

router = APIRouter(prefix=f"{NAMESPACE_PATH}/list")


class Extras(Body):
    content: bool | None = None
    memory_count: bool | None = None
    forgotten: bool | None = None


class ListRequest(Body):
    filter: Filter | None = None
    include: Extras | None = None


@router.post("/documents/memory-counts")
def memory_counts(memory: InNamespace, body: Ids) -> Json:
    check_role(memory, "read")
    counts: list[Json] = []
    for id in dict.fromkeys(body.ids):
        with suppress(NotFound):
            counts.append({"id": id, "memoryCount": len(shapes.held_facts(memory.document(id)))})
    return {"counts": counts}


@router.post("/{type}")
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

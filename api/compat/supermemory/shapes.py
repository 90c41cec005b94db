"""Documents, chunks and facts in the product's shapes."""

from collections.abc import Iterator
from datetime import datetime

from ....memory.facade import Memory
from ....results import Document, DocumentDetail, Fact
from ....runtime.errors import NotFound
from ...adapters import document_or_none, pages
from ..traces import Traced, trace
from .parameters import Json

_STATUSES = {"queued": "queued", "extracting": "indexing", "done": "done"}
_RELATIONS = {"extends": "extends", "derived_from": "derives"}
_VERSION_STEPS = 3


def system(created: datetime, updated: datetime | None = None) -> Json:
    return {"createdAt": created, "updatedAt": updated or created}


def status(held: Document) -> str:
    return _STATUSES.get(held.status, "failed")


def reference(held: Document) -> Json:
    return {"id": held.id, "status": status(held)} | ({"error": held.error} if held.error else {})


def failure(id: str, error: Exception) -> Json:
    return {"id": id.encode(errors="replace").decode(), "error": str(error)}


def document(held: Document) -> Json:
    dreaming = "dreaming" if held.status in ("queued", "extracting") else "done"
    progress = {"status": status(held), "dreamingStatus": dreaming}
    return {
        "id": held.id,
        "title": held.title,
        "type": held.format or "unknown",
        "summary": None,
        "url": held.url,
        "metadata": held.metadata,
        "system": system(held.created_at, held.updated_at) | progress,
    }


def document_named(memory: Memory, id: str | None) -> Json | None:
    """None for an episode of no document, or of one that is deleted."""
    found = None if id is None else document_or_none(memory, id)
    return found and document(found.document)


def chunks(detail: DocumentDetail) -> list[Json]:
    held = detail.document
    return [
        {"id": chunk.id, "documentId": held.id, "position": position, "content": chunk.text}
        | {"type": "text", "metadata": held.metadata, "system": system(held.updated_at)}
        for position, chunk in enumerate(detail.chunks)
    ]


def held_facts(detail: DocumentDetail) -> list[Fact]:
    return [fact for fact in detail.facts if fact.status == "current"]


def memory_of(traced: Traced) -> Json:
    fact = traced.fact
    return {
        "id": fact.id,
        "memory": fact.text,
        "metadata": traced.episode.metadata,
        "isStatic": fact.pinned or (fact.category != "event" and fact.valid_to is None),
        "isInference": fact.inferred,
        "isLatest": traced.holds_now,
        "isForgotten": False,
        "version": traced.version,
        "system": system(traced.recorded_at),
    }


def forgotten(memory: Memory) -> Iterator[Json]:
    """A forgotten fact is in no read, but the edit that forgot it names its claims."""
    for page in pages(memory.edits, kind="forget", status="applied"):
        firsts = [(edit, edit.originals[0]) for edit in page.edits if edit.originals]
        ids = {claim.episode for _, claim in firsts}
        sources = memory.lookup(episodes=ids, known_at=page.position).episodes
        for edit, claim in firsts:
            metadata = sources[claim.episode].metadata if claim.episode in sources else {}
            yield (
                {"id": claim.id, "memory": claim.text, "metadata": metadata}
                | {"isStatic": False, "isInference": False, "isLatest": False, "isForgotten": True}
                | {"version": 1, "system": system(edit.made_at)}
            )


def traced_to(memory: Memory, id: str, position: int) -> Traced:
    for traced in trace(memory, [memory.why(id, known_at=position).fact], position):
        return traced
    raise NotFound(f"Memory {id!r} was erased.")


def related(memory: Memory, traced: Traced, position: int, limit: int) -> Json:
    """Older and newer versions, nearest first, and what the fact extends or is derived from."""

    def versions(newer: bool) -> list[Json]:
        found, at = list[Json](), traced
        for _ in range(min(limit, _VERSION_STEPS)):
            step = at.fact.superseded_by if newer else next(iter(at.fact.supersedes[-1:]), None)
            if step is None:
                break
            at = traced_to(memory, step, position)
            found.append(memory_of(at) | {"relation": "updates"})
        return found

    links = {fact.id: (kind, fact) for kind, fact in traced.links if kind in _RELATIONS}
    others = trace(memory, [fact for _, fact in links.values()][:limit], position)
    siblings = [
        memory_of(each) | {"relation": _RELATIONS[links[each.fact.id][0]]} for each in others
    ]
    return {"parents": versions(False), "children": versions(True), "siblings": siblings}

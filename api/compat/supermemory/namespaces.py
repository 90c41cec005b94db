"""Routes on namespaces, their buckets and the organisation. A context is steering."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from fastapi import APIRouter, Query

from ....memory.facade import Memory
from ....runtime.errors import InvalidInput, NotFound
from ...adapters import every_document
from ...http.callers import Home
from . import shapes
from .parameters import NAMESPACE_PATH, CamelBody, InNamespace, Json, Limit, Page, paged

router = APIRouter()

_BUCKETS_PATH = f"{NAMESPACE_PATH}/profile/buckets"
_BUILT_IN = {"preferences": "What is liked, disliked and preferred."}


class ContextRequest(CamelBody):
    supporting_context: str | None = None


class OrganisationRequest(CamelBody):
    organizational_context: str | None = None


class BucketsRequest(CamelBody):
    buckets: dict[str, str]


class BucketNames(CamelBody):
    buckets: list[str]


@router.get("/ns")
def list_(home: Home, page: Page = 1, limit: Limit = 10, q: str = "") -> Json:
    shown, pagination = paged(list(_in_use(home, q)), page, limit)
    return {"namespaces": list(map(_summary, shown)), "pagination": pagination}


@router.get(NAMESPACE_PATH)
def get(memory: InNamespace) -> Json:
    if _is_empty(memory):
        raise NotFound(f"Namespace {memory.namespace} holds nothing.")
    return _context(memory)


@router.patch(NAMESPACE_PATH)
def update(memory: InNamespace, body: ContextRequest) -> Json:
    """Null clears the context, and leaving it out changes nothing."""
    memory.configure(steering=(body.supporting_context or "") if body.model_fields_set else None)
    return _context(memory)


@router.delete(NAMESPACE_PATH)
def delete(
    memory: InNamespace, move_to: Annotated[str | None, Query(alias="moveTo")] = None
) -> Json:
    memory.check_role("admin")
    if move_to is not None:
        raise InvalidInput(
            "Hitherto does not support `moveTo`. Export the namespace and import it under its new "
            "name. Nothing was deleted."
        )
    get(memory)
    summary = _summary(memory)
    memory.erase(everything=True)
    counts = {"deletedDocumentsCount": summary["documentCount"]}
    counts["deletedMemoriesCount"] = summary["memoryCount"]
    return {"status": "deleted", "namespace": memory.namespace, **counts}


@router.get(_BUCKETS_PATH)
def get_buckets(memory: InNamespace) -> Json:
    return _buckets(memory.options().buckets)


@router.put(_BUCKETS_PATH)
def set_buckets(memory: InNamespace, body: BucketsRequest) -> Json:
    return _buckets(memory.configure(buckets=memory.options().buckets | body.buckets).buckets)


@router.delete(_BUCKETS_PATH)
def delete_buckets(memory: InNamespace, body: BucketNames) -> Json:
    kept = {k: v for k, v in memory.options().buckets.items() if k not in body.buckets}
    return _buckets(memory.configure(buckets=kept).buckets)


@router.get("/organization")
def get_organisation(home: Home) -> Json:
    steering = home.options(organisation=True).steering
    return {"organizationalContext": steering or None, "namespaceCount": len(list(_in_use(home)))}


@router.patch("/organization")
def update_organisation(home: Home, body: OrganisationRequest) -> Json:
    steering = (body.organizational_context or "") if body.model_fields_set else None
    home.configure(steering=steering, organisation=True)
    return get_organisation(home)


def _in_use(home: Memory, part: str = "") -> Iterator[Memory]:
    """An erased namespace keeps its name in the log, and is left out."""
    names = (
        each.name for each in home.namespaces().namespaces if part.lower() in each.name.lower()
    )
    return (memory for memory in map(home.in_namespace, names) if not _is_empty(memory))


def _is_empty(memory: Memory) -> bool:
    if memory.documents(limit=1).documents:
        return False
    options = memory.options()
    return not (options.steering or options.buckets or memory.stats().episodes)


def _summary(memory: Memory) -> Json:
    return {
        "id": memory.namespace,
        "namespace": memory.namespace,
        "documentCount": sum(1 for _ in every_document(memory)),
        "memoryCount": memory.stats().current_facts,
        "description": memory.options().steering or None,
        "system": _lifetime(memory),
    }


def _context(memory: Memory) -> Json:
    context, system = memory.options().steering or None, _lifetime(memory)
    return {"namespace": memory.namespace, "supportingContext": context, "system": system}


def _lifetime(memory: Memory) -> Json | None:
    """When it was first and last written to, if it ever was."""
    last = memory.clocks().recorded_at
    return last and shapes.system(memory.clocks(known_at=1).recorded_at or last, last)


def _buckets(own: Mapping[str, str]) -> Json:
    return {"buckets": {**_BUILT_IN, **own}}

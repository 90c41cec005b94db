"""Routes that give overviews: clocks, timelines, neighbourhoods, trails and failures."""

from typing import Annotated

from fastapi import APIRouter, Query

from ...memory.reads import results
from .parameters import NAMESPACE_PATH, AsOf, InNamespace, KnownAt

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Recall and look back"])


@router.get("/clocks")
def clocks(memory: InNamespace, as_of: AsOf = None, known_at: KnownAt = None) -> results.Clocks:
    """The point that `as_of` and `known_at` name, and how far each clock reaches."""
    return memory.clocks(as_of=as_of, known_at=known_at)


@router.get("/timeline")
def timeline(
    memory: InNamespace,
    facts: Annotated[list[str] | None, Query(description="A fact's id. May be repeated.")] = None,
    limit: int = 40,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Timeline:
    """Slots with their values: those of `facts`, or else those that changed last."""
    return memory.timeline(facts, limit=limit, as_of=as_of, known_at=known_at)


@router.get("/neighbourhood/{name:path}")
def neighbourhood(
    memory: InNamespace, name: str, limit: int = 60, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Neighbourhood:
    """The entities within two steps of one, and the facts that connect them."""
    return memory.neighbourhood(name, limit=limit, as_of=as_of, known_at=known_at)


@router.get("/facts/{id}/trail")
def trail(memory: InNamespace, id: str, known_at: KnownAt = None) -> results.Trail:
    """The events that stated, edited and ended a fact."""
    return memory.trail(id, known_at=known_at)


@router.get("/failures")
def failures(memory: InNamespace, limit: int = 100, known_at: KnownAt = None) -> results.Failures:
    """The episodes whose extraction failed."""
    return memory.failures(limit=limit, known_at=known_at)

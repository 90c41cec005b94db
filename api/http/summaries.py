"""Routes that profile, count, build context and give overviews."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from ...memory.reads import overviews
from ...memory.summaries import results
from ...memory.writes.inputs import Text
from .parameters import NAMESPACE_PATH, AsOf, Clocked, InNamespace, KnownAt

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Summaries"])

Bound = Annotated[str | None, Query(description="ISO 8601. A bare date includes that day.")]


class ContextRequest(Clocked):
    query: str
    max_tokens: int | None = Field(None, description="2,000 by default.")
    entity: Text | None = Field(None, description="Only this entity's profile and memories.")


@router.get("/profile")
def namespace_profile(
    memory: InNamespace, limit: int = 20, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Profile:
    """The namespace's lasting facts, recent context and topic buckets."""
    return memory.profile(limit=limit, as_of=as_of, known_at=known_at)


@router.get("/profile/{name:path}")
def profile(
    memory: InNamespace, name: str, limit: int = 20, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Profile:
    """An entity's lasting facts, recent context and topic buckets."""
    return memory.profile(name, limit=limit, as_of=as_of, known_at=known_at)


@router.get("/count")
def count(
    memory: InNamespace,
    kind: Annotated[str | None, Query(description="A word or phrase, such as trip.")] = None,
    entity: str | None = None,
    since: Bound = None,
    until: Bound = None,
    limit: int = 100,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Counted:
    """Counts distinct events, sums their amounts, and lists them."""
    return memory.count(
        kind, entity=entity, since=since, until=until, limit=limit, as_of=as_of, known_at=known_at
    )


@router.post("/context")
def context(
    memory: InNamespace, body: ContextRequest, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Context:
    """The profile and the memories that bear on a query, as text for a prompt."""
    return memory.context(**body.arguments(as_of, known_at))


@router.get("/clocks")
def clocks(memory: InNamespace, as_of: AsOf = None, known_at: KnownAt = None) -> overviews.Clocks:
    """The point that `as_of` and `known_at` name, and how far each clock reaches."""
    return memory.clocks(as_of=as_of, known_at=known_at)


@router.get("/timeline")
def timeline(
    memory: InNamespace,
    facts: Annotated[list[str] | None, Query(description="A fact's id. May be repeated.")] = None,
    limit: int = 40,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> overviews.Timeline:
    """Slots with their values: those of `facts`, or else those that changed last."""
    return memory.timeline(facts, limit=limit, as_of=as_of, known_at=known_at)


@router.get("/neighbourhood/{name:path}")
def neighbourhood(
    memory: InNamespace, name: str, limit: int = 60, as_of: AsOf = None, known_at: KnownAt = None
) -> overviews.Neighbourhood:
    """The entities within two steps of one, and the facts that connect them."""
    return memory.neighbourhood(name, limit=limit, as_of=as_of, known_at=known_at)


@router.get("/facts/{id}/trail")
def trail(memory: InNamespace, id: str, known_at: KnownAt = None) -> overviews.Trail:
    """The events that stated, edited and ended a fact."""
    return memory.trail(id, known_at=known_at)


@router.get("/failures")
def failures(memory: InNamespace, limit: int = 100, known_at: KnownAt = None) -> overviews.Failures:
    """The episodes whose extraction failed."""
    return memory.failures(limit=limit, known_at=known_at)

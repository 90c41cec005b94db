"""Routes that profile, count and build context."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from ...memory.core.episodes import Text
from ...memory.recall import results
from .parameters import NAMESPACE_PATH, AsOf, Clocked, InNamespace, KnownAt

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Summaries"])

Bound = Annotated[str | None, Query(description="ISO 8601. A bare date includes that day.")]


class ContextRequest(Clocked):
    query: str
    max_tokens: int | None = Field(None, description="2,000 by default.")
    entity: Text | None = Field(None, description="Only this entity's profile and memories.")
    agent: Text | None = None
    session: Text | None = None
    metadata: dict[str, Any] | None = Field(None, description="Pairs that the episode must have.")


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

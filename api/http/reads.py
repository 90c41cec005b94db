"""Routes that recall and look back."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from ...events.claims import Category
from ...memory.core.episodes import Text
from ...memory.recall.search import Kind
from ...memory.views import results
from .parameters import NAMESPACE_PATH, AsOf, Clocked, InNamespace, KnownAt

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Recall and look back"])


class SearchRequest(Clocked):
    query: str
    top_k: int | None = Field(None, description="10 by default.")
    all: bool | None = Field(None, description="Ended and superseded memories too.")
    kinds: list[Kind] | None = None
    agent: Text | None = None
    session: Text | None = None
    category: Category | None = None
    metadata: dict[str, Any] | None = Field(None, description="Pairs that the episode must have.")
    entity: str | None = Field(None, description="Only memories about it, by any of its names.")


@router.post("/search")
async def search(
    memory: InNamespace, body: SearchRequest, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Searched:
    """Facts and episodes, best first."""
    # A plain `def` would cost a second trip to a thread, to check the answer.
    return await run_in_threadpool(memory.search, **body.arguments(as_of, known_at))


@router.get("/facts")
def facts(
    memory: InNamespace,
    all: bool = False,
    limit: int = 100,
    cursor: str | None = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Facts:
    """A page of facts, oldest first."""
    return memory.facts(all=all, limit=limit, cursor=cursor, as_of=as_of, known_at=known_at)


@router.get("/facts/{id}/why")
def why(memory: InNamespace, id: str, as_of: AsOf = None, known_at: KnownAt = None) -> results.Why:
    """The words that a fact came from, what it replaced, and what ended it."""
    return memory.why(id, as_of=as_of, known_at=known_at)


@router.get("/episodes")
def episodes(
    memory: InNamespace,
    session: str | None = None,
    agent: str | None = None,
    speaker: str | None = None,
    limit: int = 100,
    cursor: str | None = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Episodes:
    """A page of what was said by `as_of`, newest first."""
    return memory.episodes(
        session=session,
        agent=agent,
        speaker=speaker,
        limit=limit,
        cursor=cursor,
        as_of=as_of,
        known_at=known_at,
    )


@router.get("/episodes/{id:path}")
def episode(
    memory: InNamespace, id: str, as_of: AsOf = None, known_at: KnownAt = None
) -> results.EpisodeDetail:
    """One episode, its status and its facts."""
    return memory.episode(id, as_of=as_of, known_at=known_at)


@router.get("/history/{name:path}")
def history(
    memory: InNamespace, name: str, limit: int = 100, as_of: AsOf = None, known_at: KnownAt = None
) -> results.History:
    """The latest facts about an entity, past ones too, and the facts that they replaced."""
    return memory.history(name, limit=limit, as_of=as_of, known_at=known_at)


@router.get("/diff")
def diff(
    memory: InNamespace,
    from_as_of: AsOf = None,
    from_known_at: KnownAt = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    limit: int = 100,
) -> results.Diff:
    """What changed from one point to another, on either clock or on both."""
    return memory.diff(
        from_as_of=from_as_of,
        from_known_at=from_known_at,
        as_of=as_of,
        known_at=known_at,
        limit=limit,
    )


@router.get("/stats")
def stats(memory: InNamespace, as_of: AsOf = None, known_at: KnownAt = None) -> results.Stats:
    return memory.stats(as_of=as_of, known_at=known_at)


@router.get("/entities")
def entities(
    memory: InNamespace, limit: int = 100, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Entities:
    return memory.entities(limit=limit, as_of=as_of, known_at=known_at)


@router.get("/aliases")
def aliases(memory: InNamespace, as_of: AsOf = None, known_at: KnownAt = None) -> results.Aliases:
    return memory.aliases(as_of=as_of, known_at=known_at)

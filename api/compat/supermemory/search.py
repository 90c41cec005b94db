"""Routes that search and profile."""

import time
from typing import Literal

from fastapi import APIRouter
from pydantic import Field, StrictInt

from ....memory.core.checks import MAX_PAGE
from ....results import EpisodeHit, Fact, FactHit
from ....runtime.errors import InvalidInput
from ..traces import trace
from . import shapes
from .filters import Filter, passing
from .parameters import NAMESPACE_PATH, CamelBody, InNamespace, Json

router = APIRouter(prefix=NAMESPACE_PATH)

_KINDS: dict[str, list[Literal["fact", "episode"]]] = {
    "hybrid": ["fact", "episode"],
    "memories": ["fact"],
    "chunks": ["episode"],
}
_PROFILE_FACTS = 100
_RELATED = 10


class Filtered(CamelBody):
    filter: Filter | None = None
    as_of: str | None = None
    """Like `known_at`, it is our own: the client sends it in `extra_body`."""
    known_at: StrictInt | str | None = None


class Attachments(CamelBody):
    documents: bool | None = None
    related: bool | None = None
    forgotten: bool | None = None


class SearchRequest(Filtered):
    query: str
    search_mode: Literal["hybrid", "memories", "chunks"] | None = None
    limit: int | None = Field(None, ge=1, le=MAX_PAGE)
    threshold: float | None = Field(None, ge=0, le=1)
    rerank: Literal["none", "order", "aggregate"] | None = None
    rewrite_query: bool | None = None
    include: Attachments | None = None


class ProfileRequest(Filtered):
    buckets: list[str] | None = None


@router.post("/search")
def search(memory: InNamespace, body: SearchRequest) -> Json:
    started, include = time.perf_counter(), body.include or Attachments()
    for what, is_asked in (
        ("`rewriteQuery`", body.rewrite_query),
        ('`rerank: "aggregate"`', body.rerank == "aggregate"),
        ("searching forgotten memories, though it lists them", include.forgotten),
    ):
        if is_asked:
            raise InvalidInput(f"Hitherto does not support {what}.")
    found = memory.search(
        body.query,
        top_k=body.limit or 10,
        kinds=_KINDS[body.search_mode or "hybrid"],
        metadata=body.filter.required() if body.filter else None,
        metadata_test=body.filter.passes if body.filter else None,
        as_of=body.as_of,
        known_at=body.known_at,
    )
    hits, position = found.results, found.position
    facts = trace(memory, [hit for hit in hits if isinstance(hit, FactHit)], position)
    traced = {each.fact.id: each for each in passing(memory, facts, position, body.filter)}
    results: list[Json] = []
    for hit in hits:
        if hit.score < (body.threshold or 0):
            break
        attached: Json = {}
        if isinstance(hit, EpisodeHit):
            result, source = _chunk(hit), hit
        elif each := traced.get(hit.id):
            result, source = shapes.memory_of(each), each.episode
            if include.related:
                attached["related"] = shapes.related(memory, each, position, _RELATED)
        else:
            continue
        if include.documents and (document := shapes.document_named(memory, source.document)):
            attached["document"] = document
        extras = {"included": attached} if attached else {}
        results.append(result | {"similarity": hit.score} | extras)
    return {"results": results, "searchTime": round((time.perf_counter() - started) * 1000, 1)}


@router.post("/profile")
def profile(memory: InNamespace, body: ProfileRequest | None = None) -> Json:
    body = body or ProfileRequest()
    limit = MAX_PAGE if body.filter else _PROFILE_FACTS
    known = memory.profile(limit=limit, as_of=body.as_of, known_at=body.known_at)
    names = list(known.buckets) if body.buckets is None else body.buckets
    for name in sorted(set(names) - known.buckets.keys()):
        raise InvalidInput(f"There is no bucket {name!r}. There are: {', '.join(known.buckets)}.")

    def listed(facts: list[Fact]) -> list[Json]:
        if body.filter:
            traced = trace(memory, facts, known.position)
            facts = [each.fact for each in passing(memory, traced, known.position, body.filter)]
        return [{"id": fact.id, "memory": fact.text} for fact in facts[:_PROFILE_FACTS]]

    recent = {fact.id for fact in known.recent.facts}
    parts = (known.lasting, known.buckets["preferences"])
    lasting = {fact.id: fact for part in parts for fact in part.facts if fact.id not in recent}
    sections = {"static": listed(list(lasting.values())), "dynamic": listed(known.recent.facts)}
    buckets = {name: listed(known.buckets[name].facts) for name in names}
    return {"profile": {**sections, "buckets": buckets}}


def _chunk(hit: EpisodeHit) -> Json:
    shown = {"id": hit.id, "chunk": hit.text, "metadata": hit.metadata}
    return shown | {"isLatest": True, "isInference": False, "system": shapes.system(hit.at)}

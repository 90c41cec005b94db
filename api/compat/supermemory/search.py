"""Routes that search and profile."""

import json
import time
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field, StrictInt

from ....memory.core.checks import MAX_PAGE
from ....memory.facade import Memory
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
_MAX_SEARCHES = 16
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
    limit = body.limit or 10
    hits, position = _hits(memory, body, limit)
    facts = trace(memory, [hit for hit in hits if isinstance(hit, FactHit)], position)
    traced = {each.fact.id: each for each in passing(memory, facts, position, body.filter)}
    results: list[Json] = []
    for hit in hits:
        if len(results) == limit or hit.score < (body.threshold or 0):
            break
        attached: Json = {}
        if isinstance(hit, EpisodeHit):
            if body.filter and not body.filter.passes(hit.metadata):
                continue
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


def _hits(
    memory: Memory, body: SearchRequest, limit: int
) -> tuple[list[FactHit | EpisodeHit], int]:
    """Best first. Some may not pass the filter."""
    hits: dict[tuple[str, str], FactHit | EpisodeHit] = {}
    position = 0
    for metadata in _narrowings(memory, body.filter):
        found = memory.search(
            body.query,
            top_k=MAX_PAGE if body.filter else limit,
            kinds=_KINDS[body.search_mode or "hybrid"],
            metadata=metadata,
            as_of=body.as_of,
            known_at=body.known_at,
        )
        position = max(position, found.position)
        hits |= {(h.kind, h.id): h for h in found.results if isinstance(h, FactHit | EpisodeHit)}
    return sorted(hits.values(), key=lambda hit: -hit.score), position


def _narrowings(memory: Memory, wanted: Filter | None) -> list[dict[str, Any]]:
    """Search filters by equal pairs before it ranks, and drops what is far behind its best match.
    So it is run for each combination of values that passes, while those are few."""
    if wanted is None:
        return [{}]
    required, fields = wanted.required(), wanted.fields()
    if required.keys() == fields:
        return [required]
    combinations = {
        json.dumps({name: each[name] for name in sorted(fields) if name in each})
        for each in map(json.loads, memory.tally("metadata").counts)
        if wanted.passes(each)
    }
    if not 0 < len(combinations) <= _MAX_SEARCHES:
        return [required]
    # The narrowest come last, so that their scores stand.
    return sorted(map(json.loads, sorted(combinations)), key=len)


def _chunk(hit: EpisodeHit) -> Json:
    shown = {"id": hit.id, "chunk": hit.text, "metadata": hit.metadata}
    return shown | {"isLatest": True, "isInference": False, "system": shapes.system(hit.at)}

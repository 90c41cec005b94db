"""Routes that search, count and list."""

from collections import Counter
from datetime import date
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from ....memory.core.checks import MAX_PAGE
from ....memory.facade import Memory
from ....results import FactHit
from ..traces import Traced, every_fact, trace
from . import shapes
from .ingest import unstamped
from .parameters import MAX_TOP_K, AnyTopK, CallerMemory, OpenClawBody, TopK, spelled
from .shapes import Json

router = APIRouter()

_STARTUP_QUERIES = (
    "current projects and priorities",
    "recent decisions",
    "known issues and blockers",
)
_MAX_STARTUP_QUERIES = 20
_EXPANDED_ENTITIES = 20


class FactSearchRequest(OpenClawBody):
    query: str
    top_k: TopK = 20
    current_only: bool = True
    all_versions: bool = spelled(False, "all_versions", "all")
    as_of: str | None = spelled(None, "as_of_date", "as_of")
    include_source: bool = False
    agent: str | None = spelled(None, "agent_id", "agent")
    agent_id_prefix: str | None = None

    @property
    def wants_past(self) -> bool:
        return (self.all_versions or not self.current_only) and not self.as_of


class EntitySearchRequest(FactSearchRequest):
    top_k: TopK = 30
    entity_expand_k: int = Field(50, ge=0, le=MAX_PAGE)


class RecallRequest(OpenClawBody):
    query: str
    top_k: AnyTopK = 5


class StartupRequest(OpenClawBody):
    queries: Annotated[list[str], Field(max_length=_MAX_STARTUP_QUERIES)] | None = None
    top_k_per_query: AnyTopK = 3


@router.post("/search")
def search(memory: CallerMemory, body: FactSearchRequest) -> Json:
    hits = [shapes.hit(each, score, body.include_source) for each, score in _found(memory, body)]
    return {"results": hits, "count": len(hits)}


@router.post("/search_entities")
def search_entities(memory: CallerMemory, body: EntitySearchRequest) -> Json:
    """What a search finds, and then what else is known of the entities that it names."""
    found = _found(memory, body)
    names = list(dict.fromkeys(name for each, _ in found for name in each.fact.entities))
    as_of = _as_of(memory, body)
    seen, expanded = {each.fact.id for each, _ in found}, list[Traced]()
    for name in names[:_EXPANDED_ENTITIES]:
        past = memory.history(name, limit=MAX_PAGE, as_of=as_of)
        more = [
            fact
            for fact in reversed(past.facts)
            if fact.id not in seen
            and (body.wants_past or fact.status == "current")
            and _is_by_the_agent(fact.agent, body)
        ][: body.entity_expand_k - len(expanded)]
        seen.update(fact.id for fact in more)
        expanded += trace(memory, more, past.position)
    sourced = [(each, score, "vector") for each, score in found]
    sourced += [(each, 0.0, "entity_expansion") for each in expanded]
    hits = [
        shapes.hit(each, score, body.include_source)
        | {"source": source, "entities": each.fact.entities}
        for each, score, source in sourced
    ]
    return {
        "results": hits,
        "count": len(hits),
        "vector_count": len(found),
        "entity_expanded_count": len(expanded),
        "entities_found": names,
        "entity_groups": Counter(name for each, _, _ in sourced for name in each.fact.entities),
    }


@router.post("/recall")
def recall(memory: CallerMemory, body: RecallRequest) -> Json:
    lines = [
        f"{_line(each)} (v{each.version}, {shapes.similarity(score):.0%} match)"
        for each, score in _found(memory, FactSearchRequest(query=body.query, top_k=body.top_k))
    ]
    is_empty = not lines and not memory.stats().facts
    return {"text": "(no memories loaded)" if is_empty else "\n".join(lines), "count": len(lines)}


@router.post("/startup-context")
def startup_context(memory: CallerMemory, body: StartupRequest | None = None) -> Json:
    memory.check_role("read")
    body = body or StartupRequest()
    queries = list(_STARTUP_QUERIES) if body.queries is None else body.queries
    by_query = [
        (
            query,
            [each for each, _ in _found(memory, FactSearchRequest(query=query, top_k=MAX_TOP_K))],
        )
        for query in queries
    ]
    if body.queries is None:
        # Facts seldom hold the words "project" or "decision", but they have those categories.
        newest = _newest(memory, MAX_TOP_K)
        for (_, found), category in zip(by_query, ("project", "decision"), strict=False):
            found += [each for each in newest if each.fact.category == category]
    seen, sections = set[str](), list[str]()
    for query, found in by_query:
        fresh = {each.fact.id: each for each in found if each.fact.id not in seen}
        if chosen := list(fresh.values())[: body.top_k_per_query]:
            seen.update(each.fact.id for each in chosen)
            heading = " ".join(query.title().split())
            sections.append("\n".join([f"## {heading}", *(f"- {_line(each)}" for each in chosen)]))
    context = "\n\n".join(sections) or "(no memories)"
    return {"context": context, "memory_count": len(seen), "queries": queries}


@router.get("/stats")
def stats(memory: CallerMemory) -> Json:
    counted = memory.stats()
    return {
        "total_memories": counted.facts,
        "current_memories": counted.current_facts,
        "superseded_memories": counted.facts - counted.current_facts,
        "relations": sum(memory.tally("link").counts.values()),
        "profiles": counted.entities,
        "sessions": len(memory.tally("session").counts),
        "categories": counted.categories,
    }


@router.get("/graph")
def graph(memory: CallerMemory) -> Json:
    nodes, edges = list[Json](), list[Json]()
    for each in (each for page, _ in every_fact(memory, all=True) for each in page):
        fact, plain = each.fact, shapes.entry(each)
        nodes.append(
            shapes.brief(fact)
            | {"documentDate": plain["document_date"], "eventDate": plain["event_date"]}
            | {"isCurrent": each.holds_now, "version": each.version}
            | {"session": fact.session or "", "agent": fact.agent or ""}
            | {"createdAt": plain["created_at"]}
        )
        edges += [
            {"source": fact.id, "target": other.id, "type": shapes.RELATIONS[kind]}
            | {"context": shapes.context(fact)}
            | {"sourceContent": fact.text, "targetContent": other.text}
            for kind, other in each.links
        ]
    return {"nodes": nodes, "edges": edges}


def _found(memory: Memory, body: FactSearchRequest) -> list[tuple[Traced, float]]:
    as_of = _as_of(memory, body)
    if not (query := unstamped(body.query)):
        limit = MAX_PAGE if body.agent or body.agent_id_prefix else body.top_k
        theirs = [e for e in _newest(memory, limit, as_of) if _is_by_the_agent(e.fact.agent, body)]
        return [(each, 0.0) for each in theirs[: body.top_k]]
    found = memory.search(
        query,
        top_k=MAX_PAGE if body.agent_id_prefix else body.top_k,
        all=body.wants_past,
        kinds=["fact"],
        agent=body.agent or None,
        as_of=as_of,
    )
    facts = [
        hit
        for hit in found.results
        if isinstance(hit, FactHit) and (hit.agent or "").startswith(body.agent_id_prefix or "")
    ][: body.top_k]
    scores = {fact.id: fact.score for fact in facts}
    return [(each, scores[each.fact.id]) for each in trace(memory, facts, found.position)]


def _as_of(memory: Memory, body: FactSearchRequest) -> str | date | None:
    return memory.read_time(body.as_of, last_day=True, name="as_of_date") if body.as_of else None


def _is_by_the_agent(agent: str | None, body: FactSearchRequest) -> bool:
    return (not body.agent or agent == body.agent) and (agent or "").startswith(
        body.agent_id_prefix or ""
    )


def _newest(memory: Memory, limit: int, as_of: str | date | None = None) -> list[Traced]:
    known = memory.profile(limit=limit, as_of=as_of)
    sections = (known.lasting, known.recent, *known.buckets.values())
    facts = {fact.id: fact for section in sections for fact in section.facts}
    newest = sorted(facts.values(), key=lambda fact: fact.valid_from, reverse=True)
    return trace(memory, newest[:limit], known.position)


def _line(traced: Traced) -> str:
    return f"[{traced.fact.category}] {' '.join(traced.fact.text.split())}"

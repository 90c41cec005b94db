"""Routes on entities: their histories, profiles and names."""

from uuid import NAMESPACE_OID, uuid5

from fastapi import APIRouter

from ....events.claims import name_key
from ....memory.core.checks import MAX_PAGE, shown
from ....memory.facade import Memory
from ....results import FactHit, History
from ....runtime.errors import Conflict, NotFound
from ..traces import Traced, trace
from . import shapes
from .parameters import CallerMemory, OpenClawBody
from .shapes import Json

router = APIRouter()

_PROFILE_FACTS = 100


class MergeRequest(OpenClawBody):
    old_name: str
    new_name: str


class AliasRequest(OpenClawBody):
    alias: str
    canonical: str


class MergeIntoRequest(OpenClawBody):
    alias: str


@router.get("/entities")
def entities(memory: CallerMemory, min_mentions: int = 1) -> Json:
    listed = [
        {"entity_name": each.name, "entity_type": None, "has_profile": True}
        | {"mention_count": each.facts, "current_mentions": each.current_facts}
        for each in memory.entities(limit=MAX_PAGE).entities
        if each.facts >= min_mentions
    ]
    return {"entities": listed, "count": len(listed)}


@router.get("/history/{name:path}")
def history(memory: CallerMemory, name: str) -> Json:
    """A name that is no entity's is looked for in the facts' words."""
    past = memory.history(name, limit=MAX_PAGE)
    facts = trace(memory, past.facts, past.position) or _worded(memory, name)
    return {"history": list(map(shapes.entry, facts))}


@router.get("/profile/{name:path}")
def profile(memory: CallerMemory, name: str) -> Json | None:
    past = memory.history(name, limit=1)
    return _profile(memory, past) if past.facts else None


@router.get("/entity/{name:path}")
def entity(memory: CallerMemory, name: str) -> Json:
    past = memory.history(name, limit=MAX_PAGE)
    if not past.facts:
        raise NotFound(f"No memory mentions {shown(name)}.")
    memories = list(map(shapes.entry, trace(memory, past.facts, past.position)))
    return {
        "entity_name": past.name,
        "aliases": past.aliases,
        "profile": _profile(memory, past),
        "memories": memories,
        "count": len(memories),
    }


@router.post("/entities/merge")
def merge(memory: CallerMemory, body: MergeRequest) -> Json:
    _join(memory, body.old_name, body.new_name)
    return {"status": "ok", "merged": body.old_name, "into": body.new_name}


@router.post("/entity/{name:path}/merge")
def merge_into(memory: CallerMemory, name: str, body: MergeIntoRequest) -> Json:
    return merge(memory, MergeRequest(old_name=body.alias, new_name=name))


@router.post("/entities/alias")
def alias(memory: CallerMemory, body: AliasRequest) -> Json:
    _join(memory, body.alias, body.canonical)
    return {"status": "ok", "alias": body.alias, "canonical": body.canonical}


def _join(memory: Memory, alias: str, entity: str) -> None:
    """The product refuses none: names may be one already, and an alias may be pointed anew."""
    memory.check_role("write")
    if name_key(alias) and name_key(alias) == name_key(entity):
        return
    try:
        memory.add_alias(alias, entity)
    except Conflict:
        if len({name_key(memory.history(name, limit=1).name) for name in (alias, entity)}) > 1:
            memory.remove_alias(alias)
            memory.add_alias(alias, entity)


def _worded(memory: Memory, words: str) -> list[Traced]:
    found = memory.search(words, top_k=MAX_PAGE, all=True, kinds=["fact"])
    facts = [
        hit
        for hit in found.results
        if isinstance(hit, FactHit) and name_key(words) in name_key(hit.text)
    ]
    return trace(memory, sorted(facts, key=lambda fact: fact.valid_from), found.position)


def _profile(memory: Memory, past: History) -> Json:
    known = memory.profile(past.name, limit=_PROFILE_FACTS, known_at=past.position)
    recent = [fact.text for fact in known.recent.facts]
    others = (fact.text for part in (known.lasting, *known.buckets.values()) for fact in part.facts)
    lasting = [text for text in dict.fromkeys(others) if text not in recent]
    times = [each.recorded_at for each in trace(memory, past.facts[-1:], past.position)]
    return {
        "id": str(uuid5(NAMESPACE_OID, name_key(past.name))),
        "entity_name": past.name,
        "static_profile": {"name": past.name, "facts": lasting},
        "dynamic_profile": {"recent": recent},
        "updated_at": shapes.stamp(max(times, default=past.as_of)),
    }

"""Routes that remember, and those that have no counterpart here."""

from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request

from ...memory.adapting import ingest_unseen, not_extracted, time_in
from ...memory.serving import check_role
from ..agents.redaction import redacted
from ..http.problems import Refusal
from .parameters import Body, Theirs, spelled
from .shapes import Json, brief
from .transcripts import turns_in

router = APIRouter()

_INSTEAD = {
    "ingest_raw": "POST /v1/namespaces/{namespace}/episodes with `claims: []`",
    "ingest-media": "POST /v1/namespaces/{namespace}/documents",
    "search_events": "GET /v1/namespaces/{namespace}/count",
    "aggregate_search": "POST /api/aggregate",
    "reembed": "the `embeddings` setting, since vectors follow a change of model by themselves",
}


class IngestRequest(Body):
    text: str
    session: str | None = spelled("ui", "session_key", "session_id", "session")
    agent: str | None = spelled("user", "agent_id", "agent")
    date: str | None = spelled(None, "document_date", "date")


@router.post("/ingest")
def ingest(memory: Theirs, body: IngestRequest) -> Json:
    """A fact that was known already gains a source, and is left out of the answer."""
    check_role(memory, "write")
    at = time_in(memory, body.date, "document_date") if body.date else None
    labels: dict[str, Any] = {"at": at, "session": body.session, "agent": body.agent}
    if (turns := turns_in(body.text)) is not None:
        said = [{"role": role, "text": redacted(text), **labels} for role, text in turns]
        facts = ingest_unseen(memory, said)
    elif body.text.strip():
        stored = memory.ingest(body.text, **labels)
        if stored.episode.status == "failed":
            raise not_extracted(memory.namespace, stored.episode.error)
        facts = [fact for fact in stored.facts if fact.sources == [stored.episode.id]]
    else:
        facts = []
    memories = [brief(fact) | {"entities": fact.entities} for fact in facts]
    return {"memories": memories, "count": len(memories)}


@router.post("/cache/refresh")
@router.post("/refresh_cache")
def refresh(memory: Theirs) -> Json:
    """Every read sees every earlier write, so there is only the count to give."""
    built_at = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    return {"status": "ok", "memories_cached": memory.stats().current_facts, "built_at": built_at}


def _unsupported(request: Request, memory: Theirs) -> Refusal:
    check_role(memory, "read")
    name = request.url.path.rpartition("/")[2]
    return Refusal("no_such_route", f"Hitherto does not support /api/{name}. Use {_INSTEAD[name]}.")


for _name in _INSTEAD:
    router.add_api_route(f"/{_name}", _unsupported, methods=["POST"], response_model=None)

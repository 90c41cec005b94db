"""Routes that remember, and those that have no counterpart here."""

import re
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request

from ....runtime.errors import Unavailable
from ...http.problems import Refusal
from ...redaction import redacted
from .parameters import CallerMemory, OpenClawBody, spelled
from .shapes import Json, brief

router = APIRouter()

_TURN = re.compile(r"^\[(user|assistant)\]: ?", re.IGNORECASE | re.MULTILINE)
_PLACEHOLDER = "(context from agent turn)"
"""It stands for the user's words when only a reply is sent."""
_INJECTED = re.compile(
    r"^## [^\n]{1,200}\n\nRelevant memories from prior sessions:\n\n(?:[^\n]+(?:\n|\Z))+",
    re.MULTILINE,
)
_STAMP = re.compile(r"\A\s*\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\]")
"""OpenClaw dates each prompt: "[Fri 2026-03-06 09:30 UTC]"."""
_INSTEAD = {
    "ingest_raw": "POST /v1/namespaces/{namespace}/episodes with `claims: []`",
    "ingest-media": "POST /v1/namespaces/{namespace}/documents",
    "search_events": "GET /v1/namespaces/{namespace}/count",
    "aggregate_search": "POST /api/aggregate",
    "reembed": "the `embeddings` setting, since vectors follow a change of model by themselves",
}


class IngestRequest(OpenClawBody):
    text: str
    session: str | None = spelled("ui", "session_key", "session_id", "session")
    agent: str | None = spelled("user", "agent_id", "agent")
    date: str | None = spelled(None, "document_date", "date")


@router.post("/ingest")
def ingest(memory: CallerMemory, body: IngestRequest) -> Json:
    """A fact that was known already gains a source, and is left out of the answer."""
    memory.check_role("write")
    at = memory.read_time(body.date, name="document_date") if body.date else None
    if at and str(at) == str(memory.read_time("today")):
        at = None  # What was said today is said now, and not at midnight.
    labels: dict[str, Any] = {"at": at, "session": body.session, "agent": body.agent}
    if (turns := _turns_in(body.text)) is not None:
        said = [{"role": role, "text": redacted(text), **labels} for role, text in turns]
        done = memory.ingest_transcript(said)
        facts, episodes = done.facts, done.episodes
    elif body.text.strip():
        stored = memory.ingest(body.text, **labels)
        facts = [fact for fact in stored.facts if fact.sources == [stored.episode.id]]
        episodes = [stored.episode]
    else:
        return {"memories": [], "count": 0}
    for failed in (each for each in episodes if each.status == "failed"):
        raise Unavailable(
            f"The text is stored, but its extraction failed: {failed.error} "
            f"`hitherto retry -n {memory.namespace}` tries again."
        )
    memories = [brief(fact) | {"entities": fact.entities} for fact in facts]
    return {"memories": memories, "count": len(memories)}


@router.post("/cache/refresh")
@router.post("/refresh_cache")
def refresh(memory: CallerMemory) -> Json:
    """Every read sees every earlier write, so there is only the count to give."""
    built_at = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    return {"status": "ok", "memories_cached": memory.stats().current_facts, "built_at": built_at}


def _unsupported(request: Request, memory: CallerMemory) -> Refusal:
    memory.check_role("read")
    name = request.url.path.rpartition("/")[2]
    return Refusal("no_such_route", f"Hitherto does not support /api/{name}. Use {_INSTEAD[name]}.")


for _name in _INSTEAD:
    router.add_api_route(f"/{_name}", _unsupported, methods=["POST"], response_model=None)


def unstamped(prompt: str) -> str:
    return _STAMP.sub("", prompt).strip()


def _turns_in(text: str) -> list[tuple[str, str]] | None:
    """Each role with its words, less the memories that the plugin had put before them. None if
    the text is no transcript of the supermemory-claw plugin."""
    before, *parts = _TURN.split(text.replace("\r\n", "\n"))
    if before.strip() or not parts:
        return None
    said = (unstamped(_INJECTED.sub("", unstamped(words))) for words in parts[1::2])
    turns = zip(map(str.lower, parts[::2]), said, strict=True)
    return [(role, words) for role, words in turns if words not in ("", _PLACEHOLDER)]

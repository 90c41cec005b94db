"""Routes that remember and correct."""

from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Form, Request
from pydantic import Field

from ...events.claims import Role
from ...memory.core.episodes import EpisodeInput
from ...memory.views import results
from ..redaction import redacted
from .parameters import NAMESPACE_PATH, Body, InNamespace, Upload

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Remember and correct"])

_WAIT = "If false, answers once the episode is safe in the log, before extraction and indexing."


class IngestRequest(EpisodeInput, Body):
    wait: bool = Field(True, description=_WAIT)


class IngestBatchRequest(Body):
    episodes: list[EpisodeInput]
    wait: bool = Field(True, description=_WAIT)


class IngestChatRequest(Upload):
    pass


class ExtractRequest(Body):
    text: str
    at: str | None = None
    speaker: str | None = None
    role: Role | None = None
    draft: str | None = Field(None, alias="schema", description="XMD text, to try it out.")


class RetractRequest(Body):
    reason: str | None = None


class AddAliasRequest(Body):
    alias: str
    entity: str
    author: str | None = None


@router.post("/episodes")
def ingest(memory: InNamespace, body: IngestRequest) -> results.Ingested:
    """Remembers one message. The same `id` with other content is a 409."""
    return memory.ingest(**body.model_dump())


@router.post("/episodes/batch")
def ingest_batch(
    memory: InNamespace, body: IngestBatchRequest, request: Request
) -> results.BatchIngested:
    """Remembers up to 1,000 messages, all or none. With the header `Hitherto-Redact: secrets`,
    API tokens and private keys are taken out of their text first."""
    fields = body.model_dump()
    if request.headers.get("hitherto-redact") == "secrets":
        for episode in fields["episodes"]:
            episode["text"] = redacted(episode["text"])
    return memory.ingest_batch(**fields)


@router.post("/episodes/chat")
def ingest_chat(
    memory: InNamespace, form: Annotated[IngestChatRequest, Form(media_type="multipart/form-data")]
) -> results.ChatIngested:
    """Remembers chat messages in JSON or JSON Lines. Send it again to resume. `at` to
    `metadata` fill in what a message leaves out."""
    content = BytesIO(form.file.file.read())
    content.name = form.file.filename or "The file"
    return memory.ingest_chat(content, **form.options())


@router.post("/extract")
def extract(memory: InNamespace, body: ExtractRequest) -> results.Extracted:
    """What ingest would make of a text. Stores nothing."""
    return memory.extract(**body.model_dump(by_alias=True))


@router.post("/retry")
def retry(memory: InNamespace) -> results.BatchIngested:
    """Extracts the episodes that are pending or failed."""
    return memory.retry()


@router.post("/episodes/{id:path}/retract")
def retract(memory: InNamespace, id: str, body: RetractRequest | None = None) -> results.Retracted:
    """Withdraws an episode and reopens what it had closed."""
    return memory.retract(id, reason=body.reason if body else None)


@router.post("/aliases")
def add_alias(memory: InNamespace, body: AddAliasRequest) -> results.Written:
    """Makes two names one entity."""
    return memory.add_alias(body.alias, body.entity, author=body.author)


@router.delete("/aliases/{alias:path}")
def remove_alias(memory: InNamespace, alias: str, author: str | None = None) -> results.Written:
    return memory.remove_alias(alias, author=author)

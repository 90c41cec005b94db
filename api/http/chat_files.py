"""The route that remembers a file of chat messages."""

from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile
from pydantic import Field, Json

from ...events.claims import Role
from ...memory import results
from .parameters import NAMESPACE_PATH, Body, InNamespace

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Remember and correct"])


class ChatFile(Body):
    file: UploadFile
    at: str | None = None
    speaker: str | None = None
    role: Role | None = None
    session: str | None = None
    agent: str | None = None
    metadata: Json[dict[str, Any]] | None = Field(None, description="A JSON object.")
    encoding: str | None = Field(None, description="Of a file that is not Unicode.")


@router.post("/episodes/chat")
def ingest_chat(
    memory: InNamespace, form: Annotated[ChatFile, Form(media_type="multipart/form-data")]
) -> results.ChatIngested:
    """Remembers chat messages in JSON or JSON Lines. Send it again to resume. `at` to
    `metadata` fill in what a message leaves out."""
    content = BytesIO(form.file.file.read())
    content.name = form.file.filename or "The file"
    given = {name: value for name, value in form if name != "file" and value not in (None, "")}
    return memory.ingest_chat(content, **given)

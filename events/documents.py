"""The events of documents. Their text is in episodes, one for each chunk."""

from typing import Literal, NamedTuple

from pydantic import AwareDatetime, JsonValue

from .claims import Role, Versioned


class Part(NamedTuple):
    """A chunk, and where it stands in a version."""

    episode: str
    lead: int
    """How many characters its title and headings take."""
    depth: int
    """How many headings it is under."""
    page: int | None
    row: int | None
    second: int | None
    has_facts: bool


class Kept(NamedTuple):
    """A run of the previous version's parts."""

    start: int
    stop: int


class DocumentEvent(Versioned):
    change: str
    """Random, since an event's id is in clear and a document's may be a path or a URL."""
    document: str


class Labelled(DocumentEvent):
    made_at: AwareDatetime
    metadata: dict[str, JsonValue]
    source: str | None = None
    stamp: str | None = None


class Described(Labelled):
    at: AwareDatetime
    fingerprint: str
    """Of the content and of all that decides how it is read."""
    size: int
    title: str | None = None
    name: str | None = None
    url: str | None = None
    speaker: str | None = None
    role: Role
    session: str | None = None
    agent: str | None = None


class DocumentRevised(Described):
    """A version. Its new chunks come before it in the same commit."""

    type: Literal["document_revised"] = "document_revised"
    format: str
    parts: tuple[Part | Kept, ...]


class DocumentQueued(Described):
    """An upload waits for OCR or transcription, in a file named after `change`."""

    type: Literal["document_queued"] = "document_queued"
    request: dict[str, JsonValue]


class DocumentUpdated(Labelled):
    type: Literal["document_updated"] = "document_updated"


class DocumentSpelled(DocumentEvent):
    """What gives a string back exactly, from the lines of its chunks. It repeats their words, so
    it is an event of its own, which is erased with any of them."""

    type: Literal["document_spelled"] = "document_spelled"
    revision: str
    usual: str
    """What stands before most lines."""
    glue: dict[int, str | None]
    """What stands before the others, and after the last. None for a line that it lacks."""


class UploadEnded(DocumentEvent):
    """The upload that waited gives no new version."""

    type: Literal["upload_ended"] = "upload_ended"
    error: str | None = None
    can_retry: bool = False
    """A program or a model was missing, so the upload is kept."""


class DocumentDeleted(DocumentEvent):
    type: Literal["document_deleted"] = "document_deleted"
    at: AwareDatetime


def document_event_id(change: str) -> str:
    return f"document:{change}"

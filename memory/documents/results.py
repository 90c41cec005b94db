"""What the methods on documents return."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from ...events.claims import Frozen, Role
from ..views.results import ChatIngested, ChunkPlace, Fact, Read, Written

DocumentStatus = Literal["queued", "extracting", "done", "failed", "deleted"]
Outcome = Literal["added", "revised", "updated", "unchanged", "queued", "rejected"]


class Document(Frozen):
    id: str
    status: DocumentStatus = Field(
        description="`queued` waits for OCR or transcription. `extracting` is already searchable."
    )
    error: str | None = Field(description="Why reading it or drawing its facts failed.")
    version: int = Field(description="From 1. It is 0 until a first upload has been read.")
    format: str | None = Field(description="Found from the content: text, markdown, pdf and so on.")
    title: str | None
    name: str | None = Field(description="Of its file.")
    url: str | None
    at: datetime = Field(description="When this version began to hold.")
    valid_to: datetime | None = Field(description="When it was replaced or deleted.")
    created_at: datetime = Field(description="When the document was first stored.")
    updated_at: datetime = Field(description="When this version was stored or last updated.")
    size: int = Field(description="Of the content as it was sent, in bytes.")
    chunk_count: int
    speaker: str | None
    role: Role
    session: str | None
    agent: str | None
    metadata: dict[str, JsonValue]
    source: str | None = Field(description="The caller's name for where it comes from.")
    stamp: str | None = Field(description="The caller's mark of its state there, such as an ETag.")


class Chunk(ChunkPlace):
    id: str = Field(description="Of its episode.")
    text: str = Field(description="Without the line of its title and headings.")


class DocumentDetail(Read):
    document: Document
    text: str = Field(description="A string comes back as it was sent; a file as it was read.")
    chunks: list[Chunk]
    facts: list[Fact]


class Documents(Read):
    documents: list[Document] = Field(description="In the order of their ids.")
    next: str | None = Field(description="The cursor of the next page.")


class DocumentVersions(Frozen):
    position: int
    versions: list[Document] = Field(description="Oldest first. Read one with its `at` as `as_of`.")


class DocumentChange(Frozen):
    id: str | None = Field(description="Null only if it was refused before it had one.")
    outcome: Outcome = Field(description="`updated`: only its metadata, source or stamp changed.")
    document: Document | None = Field(description="Null if it was refused.")
    error: str | None = Field(None, description="Why it was refused.")
    chunks_added: int = 0
    chunks_removed: int = 0
    notices: list[str] = Field(default_factory=list[str])


class DocumentAdded(Written):
    outcome: Outcome = Field(description="`updated`: only its metadata, source or stamp changed.")
    document: Document
    chunks_added: int
    chunks_removed: int
    notices: list[str]


class DocumentsAdded(Written):
    documents: list[DocumentChange] = Field(description="In the order given.")
    notices: list[str]


class DocumentDeleted(Written):
    id: str
    chunks_removed: int


class FileChange(Frozen):
    name: str = Field(description="Its path or URL.")
    outcome: Outcome
    document: Document | None = Field(default=None, description="Null for a chat file.")
    error: str | None = Field(default=None, description="Why it was refused.")
    episodes_added: int = Field(default=0, description="Chunks, or a chat file's messages.")
    notices: list[str] = Field(default_factory=list[str])


class FilesIngested(Written):
    files: list[FileChange]
    notices: list[str]


def chat_change(name: str, done: ChatIngested, namespace: str) -> FileChange:
    failed = f"Extractions failed: {done.failed}. `hitherto retry -n {namespace}` tries them again."
    return FileChange(
        name=name,
        outcome="added" if done.added else "unchanged",
        episodes_added=done.added,
        notices=done.notices + ([failed] if done.failed else []),
    )


def file_change(name: str, done: DocumentAdded | DocumentChange) -> FileChange:
    return FileChange(
        name=name,
        outcome=done.outcome,
        document=done.document,
        error=done.error if isinstance(done, DocumentChange) else None,
        episodes_added=done.chunks_added,
        notices=done.notices,
    )


class SyncFailure(Frozen):
    name: str = Field(description="Of the file, or of the source if that failed as a whole.")
    error: str


class SourceSynced(Frozen):
    source: str
    namespace: str
    added: int = 0
    revised: int = 0
    deleted: int = 0
    unchanged: int = 0
    kept_out: int = Field(
        default=0, description="Erased or deleted here, and unchanged at the source."
    )
    failures: list[SyncFailure] = Field(default_factory=list[SyncFailure])


class Synced(Frozen):
    sources: list[SourceSynced]
    notices: list[str]

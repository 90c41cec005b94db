"""Routes on documents. An id may hold slashes, so it ends the path."""

from typing import Annotated

from fastapi import APIRouter, Form
from pydantic import Field

from ...memory.documents import results
from ...memory.documents.requests import DocumentInput, Labels
from ...runtime.errors import InvalidInput
from .parameters import NAMESPACE_PATH, AsOf, Body, InNamespace, KnownAt, Upload

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Documents"])

_WAIT = "If false, answers once it is searchable by keywords, or queued for OCR or transcription."


class BatchDocument(DocumentInput):
    content: str


class AddDocumentRequest(DocumentInput, Body):
    content: str | None = Field(None, description="The text itself. Left out, `url` is fetched.")
    wait: bool = Field(True, description=_WAIT)


class AddDocumentsRequest(Body):
    documents: list[BatchDocument]
    wait: bool = Field(True, description=_WAIT)


class UpdateDocumentRequest(Labels, Body):
    pass


class UploadDocumentRequest(Upload):
    id: str | None = Field(None, description="The same id makes a new version.")
    title: str | None = None
    url: str | None = Field(None, description="Where it comes from. It is not fetched.")
    at: str | None = Field(None, description="By default its own date, or else now.")
    source: str | None = None
    stamp: str | None = None
    extract: bool = Field(True, description="Whether to draw facts from it.")
    wait: bool = Field(True, description=_WAIT)


@router.post("/documents")
def add_document(memory: InNamespace, body: AddDocumentRequest) -> results.DocumentAdded:
    """Stores a text, or fetches a URL. The same `id` makes a new version."""
    if body.content is not None:
        return memory.add_document(**body.model_dump())
    if body.url is None:
        raise InvalidInput("Give `content`, or a `url` to fetch.")
    if body.name is not None:
        raise InvalidInput("`name` goes with `content`. For a URL, give a `title`.")
    return memory.add_url(**body.model_dump(exclude={"content", "name"}))


@router.post("/documents/batch")
def add_documents(memory: InNamespace, body: AddDocumentsRequest) -> results.DocumentsAdded:
    """Stores up to 1,000 texts. One that is refused does not stop the rest."""
    return memory.add_documents(**body.model_dump())


@router.post("/documents/upload")
def upload_document(
    memory: InNamespace,
    form: Annotated[UploadDocumentRequest, Form(media_type="multipart/form-data")],
) -> results.DocumentAdded:
    """Stores a file of up to 200 MiB. Its type comes from its content."""
    return memory.add_document(form.file.file.read(), name=form.file.filename, **form.options())


@router.get("/documents")
def documents(
    memory: InNamespace,
    prefix: str | None = None,
    source: str | None = None,
    limit: int = 100,
    cursor: str | None = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Documents:
    """Each with its status, and without its text."""
    return memory.documents(
        prefix=prefix, source=source, limit=limit, cursor=cursor, as_of=as_of, known_at=known_at
    )


@router.get("/documents/{id:path}")
def document(
    memory: InNamespace, id: str, as_of: AsOf = None, known_at: KnownAt = None
) -> results.DocumentDetail:
    """Its status, text, chunks and facts."""
    return memory.document(id, as_of=as_of, known_at=known_at)


@router.get("/document-versions/{id:path}")
def document_versions(
    memory: InNamespace, id: str, known_at: KnownAt = None
) -> results.DocumentVersions:
    return memory.document_versions(id, known_at=known_at)


@router.patch("/documents/{id:path}")
def update_document(
    memory: InNamespace, id: str, body: UpdateDocumentRequest
) -> results.DocumentAdded:
    """Replaces its metadata, source or stamp, and makes no new version."""
    return memory.update_document(id, **body.model_dump())


@router.delete("/documents/{id:path}")
def delete_document(memory: InNamespace, id: str, at: str | None = None) -> results.DocumentDeleted:
    """Ends it. An earlier `as_of` still finds it; `POST ~/erase` destroys it."""
    return memory.delete_document(id, at=at)

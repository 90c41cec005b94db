"""Routes that add, change, read and delete documents."""

import json
import re
import secrets
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, UploadFile
from pydantic import Field

from ....memory.core.checks import parse
from ....memory.facade import Memory
from ....results import Document, DocumentDetail
from ....runtime.errors import Conflict, InvalidInput, NotFound, Unavailable
from ...adapters import document_or_none, rewrite, version_of
from ..traces import trace
from . import shapes
from .parameters import NAMESPACE_PATH, CamelBody, Ids, Include, InNamespace, Json, included

router = APIRouter(prefix=f"{NAMESPACE_PATH}/document")

_MAX_BATCH = 600
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_WAITED_BYTES = 256 << 10
_WAITED_DOCUMENTS = 25
_NO_FACTS = "superrag"


class ContentLabels(CamelBody):
    supporting_context: str | None = None
    metadata: dict[str, Any] | None = None
    group: dict[str, Any] | None = None
    date: str | None = None


class TaskOptions(CamelBody):
    task_type: Literal["memory", "superrag"] | None = None
    dreaming: Literal["dynamic", "instant"] | None = None
    """It makes no difference: each document is read as it comes."""


class StoreOptions(ContentLabels, TaskOptions):
    pass


class NewContent(ContentLabels):
    content: str
    id: str | None = None


class AddRequest(NewContent, TaskOptions):
    pass


class BatchRequest(TaskOptions):
    documents: list[NewContent] = Field(max_length=_MAX_BATCH)


class UpdateRequest(StoreOptions):
    content: str | None = None


def _form(
    supportingContext: Annotated[str | None, Form()] = None,
    metadata: Annotated[str | None, Form()] = None,
    group: Annotated[str | None, Form()] = None,
    date: Annotated[str | None, Form()] = None,
    taskType: Annotated[str | None, Form()] = None,
) -> StoreOptions:
    """`fileType` and `mimeType` are not read: a file's type is found from its content."""
    fields: dict[str, Any] = {"supportingContext": supportingContext, "date": date}
    for name, text in (("metadata", metadata), ("group", group)):
        try:
            fields[name] = json.loads(text) if text else None
        except (ValueError, RecursionError):
            raise InvalidInput(f"{name} must be an object in JSON.") from None
    return parse(StoreOptions, fields | {"taskType": taskType})


FormOptions = Annotated[StoreOptions, Depends(_form)]


@router.post("")
def add(memory: InNamespace, body: AddRequest) -> Json:
    """An id that is in use appends."""
    memory.check_role("write")
    return shapes.reference(_append(memory, body, body, _is_quick(len(body.content))))


@router.post("/batch")
def batch_add(memory: InNamespace, body: BatchRequest) -> Json:
    memory.check_role("write")
    wait = _is_quick(sum(len(item.content) for item in body.documents), len(body.documents))
    together: dict[int, dict[str, Any]] = {}
    seen: set[str | None] = set()
    for number, item in enumerate(body.documents):
        if not _is_url(item.content) and not (item.id and item.id in seen):
            with suppress(InvalidInput):
                old = document_or_none(memory, item.id) if item.id else None
                together[number] = _appended(item, body, old)
        seen.add(item.id)
    changes = memory.add_documents(together.values(), wait=wait).documents
    stored = {number: change.document for number, change in zip(together, changes, strict=True)}
    results: list[Json] = []
    for number, item in enumerate(body.documents):
        try:
            # A URL, a repeated id, and what the batch refused or lost to another writer go singly.
            held = stored.get(number) or _append(memory, item, body, wait)
            fetched = {"url": held.url} if _is_url(item.content) and held.url else {}
            results.append(shapes.reference(held) | fetched)
        except (InvalidInput, Conflict, Unavailable) as error:
            results.append(shapes.failure(item.id or _new_id(), error) | {"status": "error"})
    failed = sum(each["status"] == "error" for each in results)
    return {"results": results, "count": len(results) - failed, "failed": failed}


@router.post("/file")
def upload_file(memory: InNamespace, file: UploadFile, options: FormOptions) -> Json:
    return _put_file(memory, _new_id(), file, _arguments(options, options, None))


@router.post("/file/{id:path}")
def replace_with_file(memory: InNamespace, id: str, file: UploadFile, options: FormOptions) -> Json:
    memory.check_role("write")
    given = _arguments(options, options, memory.document(id).document)
    return _put_file(memory, id, file, given | {"metadata": options.metadata or {}})


@router.patch("/file/{id:path}")
def update_file(
    memory: InNamespace, id: str, options: FormOptions, file: UploadFile | None = None
) -> Json:
    memory.check_role("write")
    old = memory.document(id).document
    if file is None:
        return _relabel(memory, old, options)
    return _put_file(memory, id, file, _arguments(options, options, old))


@router.patch("/{id:path}")
def update(memory: InNamespace, id: str, body: UpdateRequest) -> Json:
    """The content, if given, replaces what was there."""
    memory.check_role("write")
    old = memory.document(id).document
    if body.content is None:
        return _relabel(memory, old, body)
    given = _arguments(body, body, old, id=id)
    if _is_url(body.content):
        return shapes.reference(memory.add_url(body.content, **given).document)
    return _put(memory, body.content, given)


@router.get("/{id:path}")
def get(memory: InNamespace, id: str, include: Include = None) -> Json:
    detail, wanted = memory.document(id), included(include, "chunks", "memories")
    shown = shapes.document(detail.document) | {"content": detail.text}
    if "chunks" in wanted:
        shown["chunks"] = shapes.chunks(detail)
    if "memories" in wanted:
        shown["memories"] = list(
            map(shapes.memory_of, trace(memory, detail.facts, detail.position))
        )
    return shown


@router.delete("")
def delete(memory: InNamespace, body: Ids) -> Json:
    """The product deletes for good, so this erases."""
    memory.check_role("admin")
    ids, errors = list(dict.fromkeys(body.ids)), list[Json]()
    for id in ids:
        try:
            memory.document_versions(id)
            memory.erase(document=id)
        except (NotFound, InvalidInput) as error:
            errors.append(shapes.failure(id, error))
    return {"count": len(ids) - len(errors), "errors": errors}


def _append(memory: Memory, item: NewContent, task: TaskOptions, wait: bool) -> Document:
    def write(old: DocumentDetail | None) -> Document:
        given = _appended(item, task, old)
        if old is None and _is_url(item.content):
            return memory.add_url(given.pop("content"), wait=wait, **given).document
        return memory.add_document(wait=wait, **given).document

    return rewrite(memory, item.id, write) if item.id else write(None)


def _appended(item: NewContent, task: TaskOptions, old: DocumentDetail | None) -> dict[str, Any]:
    """A retry adds nothing, and a conversation that comes again whole adds only its new turns."""
    given = _arguments(item, task, old and old.document, id=item.id or _new_id())
    text, more = old.text if old else "", item.content
    if not more.strip():
        raise InvalidInput("content is empty.")
    if text and not more.startswith(f"{text.rstrip()}\n"):
        more = text if f"\n\n{text}".endswith(f"\n\n{more}") else f"{text}\n\n{more}"
    return given | {"content": more, "if_version": version_of(old)}


def _put(memory: Memory, content: str | bytes, given: dict[str, Any]) -> Json:
    added = memory.add_document(content, wait=_is_quick(len(content)), **given)
    return shapes.reference(added.document)


def _put_file(memory: Memory, id: str, file: UploadFile, given: dict[str, Any]) -> Json:
    return _put(memory, file.file.read(), given | {"id": id, "name": file.filename})


def _relabel(memory: Memory, old: Document, options: StoreOptions) -> Json:
    given = _arguments(options, options, old)
    if (
        options.date
        or given["extract"] != _arguments(ContentLabels(), TaskOptions(), old)["extract"]
    ):
        raise InvalidInput("A new `date` or `taskType` makes a new version: send its content too.")
    return shapes.reference(memory.update_document(old.id, metadata=options.metadata).document)


def _arguments(
    labels: ContentLabels, task: TaskOptions, old: Document | None, **more: Any
) -> dict[str, Any]:
    if labels.group:
        raise InvalidInput(
            "Hitherto does not support `group`. Use a namespace to isolate memories, or `metadata` "
            "to filter them."
        )
    if labels.supporting_context:
        raise InvalidInput(
            "Hitherto does not support `supportingContext` on a document. Set it on the namespace."
        )
    # The stamp carries the task over to the versions that name none.
    stamp = task.task_type or (old.stamp if old else None)
    given = {"metadata": labels.metadata, "at": labels.date, "stamp": stamp}
    return given | {"extract": stamp != _NO_FACTS} | more


def _new_id() -> str:
    return f"d{secrets.token_hex(10)}"


def _is_url(content: str) -> bool:
    return bool(_URL.fullmatch(content.strip()))


def _is_quick(size: int, count: int = 1) -> bool:
    """Whether to answer once the facts are drawn. The client gives up after a minute."""
    return size <= _WAITED_BYTES and count <= _WAITED_DOCUMENTS

"""Routes that add, change, read and delete documents."""

import json
import re
import secrets
import threading
from collections.abc import Generator, Iterable
from contextlib import ExitStack, contextmanager, suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, UploadFile
from pydantic import Field

from ....memory.core.checks import parse
from ....memory.documents.results import Document
from ....memory.facade import Memory
from ....runtime.errors import InvalidInput, NotFound, Unavailable
from ..traces import trace
from . import shapes
from .parameters import NAMESPACE_PATH, Body, Ids, Include, InNamespace, Json, included

router = APIRouter(prefix=f"{NAMESPACE_PATH}/document")

_MAX_BATCH = 600
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_WAITED_BYTES = 256 << 10
_WAITED_DOCUMENTS = 25
_NO_FACTS = "superrag"
_APPENDING = [threading.Lock() for _ in range(64)]


class Labels(Body):
    supporting_context: str | None = None
    metadata: dict[str, Any] | None = None
    group: dict[str, Any] | None = None
    date: str | None = None


class Processing(Body):
    task_type: Literal["memory", "superrag"] | None = None
    dreaming: Literal["dynamic", "instant"] | None = None
    """It makes no difference: each document is read as it comes."""


class Options(Labels, Processing):
    pass


class Item(Labels):
    content: str
    id: str | None = None


class AddRequest(Item, Processing):
    pass


class BatchRequest(Processing):
    documents: list[Item] = Field(max_length=_MAX_BATCH)


class UpdateRequest(Options):
    content: str | None = None


def _form(
    supportingContext: Annotated[str | None, Form()] = None,
    metadata: Annotated[str | None, Form()] = None,
    group: Annotated[str | None, Form()] = None,
    date: Annotated[str | None, Form()] = None,
    taskType: Annotated[str | None, Form()] = None,
) -> Options:
    """`fileType` and `mimeType` are not read: a file's type is found from its content."""
    fields: dict[str, Any] = {"supportingContext": supportingContext, "date": date}
    for name, text in (("metadata", metadata), ("group", group)):
        try:
            fields[name] = json.loads(text) if text else None
        except (ValueError, RecursionError):
            raise InvalidInput(f"{name} must be an object in JSON.") from None
    return parse(Options, fields | {"taskType": taskType})


FormOptions = Annotated[Options, Depends(_form)]


@router.post("")
def add(memory: InNamespace, body: AddRequest) -> Json:
    """An id that is in use appends."""
    memory.check_role("write")
    with _appending(memory, [body.id]):
        old, text = _stored(memory, body.id)
        given = _arguments(body, body, old, id=body.id or _new_id())
        if _is_url(body.content) and old is None:
            return shapes.reference(memory.add_url(body.content, **given).document)
        return _put(memory, _appended(text, body.content), given, len(body.content))


@router.post("/batch")
def batch_add(memory: InNamespace, body: BatchRequest) -> Json:
    memory.check_role("write")
    results: dict[int, Json] = {}
    waiting: dict[int, dict[str, Any]] = {}
    texts: dict[str, str] = {}
    wait = _is_quick(sum(len(item.content) for item in body.documents), len(body.documents))
    with _appending(memory, [item.id for item in body.documents]):
        for number, item in enumerate(body.documents):
            id = item.id or _new_id()
            try:
                old, text = _stored(memory, item.id)
                given = _arguments(item, body, old, id=id)
                if _is_url(item.content) and old is None and id not in texts:
                    fetched = memory.add_url(item.content, wait=wait, **given).document
                    results[number] = shapes.reference(fetched) | {"url": fetched.url}
                else:
                    texts[id] = _appended(texts.get(id, text), item.content)
                    waiting[number] = given | {"content": texts[id]}
            except (InvalidInput, Unavailable) as error:
                results[number] = _refused(id, str(error))
        changes = memory.add_documents(waiting.values(), wait=wait).documents
    for number, change in zip(waiting, changes, strict=True):
        held = change.document
        results[number] = shapes.reference(held) if held else _refused(change.id, change.error)
    failed = sum(each["status"] == "error" for each in results.values())
    in_order = [results[number] for number in sorted(results)]
    return {"results": in_order, "count": len(in_order) - failed, "failed": failed}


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
    with _appending(memory, [id]):
        old = memory.document(id).document
        if body.content is None:
            return _relabel(memory, old, body)
        given = _arguments(body, body, old, id=id)
        if _is_url(body.content):
            return shapes.reference(memory.add_url(body.content, **given).document)
        return _put(memory, body.content, given, len(body.content))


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
            errors.append({"id": id.encode(errors="replace").decode(), "error": str(error)})
    return {"count": len(ids) - len(errors), "errors": errors}


def _put(memory: Memory, content: str | bytes, given: dict[str, Any], new_bytes: int) -> Json:
    return shapes.reference(
        memory.add_document(content, wait=_is_quick(new_bytes), **given).document
    )


def _put_file(memory: Memory, id: str, file: UploadFile, given: dict[str, Any]) -> Json:
    content = file.file.read()
    return _put(memory, content, given | {"id": id, "name": file.filename}, len(content))


def _relabel(memory: Memory, old: Document, options: Options) -> Json:
    given = _arguments(options, options, old)
    if options.date or given["extract"] != _arguments(Labels(), Processing(), old)["extract"]:
        raise InvalidInput("A new `date` or `taskType` makes a new version: send its content too.")
    return shapes.reference(memory.update_document(old.id, metadata=options.metadata).document)


def _refused(id: str | None, error: str | None) -> Json:
    return {"id": (id or "").encode(errors="replace").decode(), "status": "error", "error": error}


def _arguments(
    labels: Labels, task: Processing, old: Document | None, **more: Any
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


def _stored(memory: Memory, id: str | None) -> tuple[Document | None, str]:
    """The document of that id, and its text."""
    with suppress(NotFound):
        if id is not None:
            detail = memory.document(id)
            return detail.document, detail.text
    return None, ""


def _appended(text: str, more: str) -> str:
    """A retry adds nothing, and a conversation that comes again whole adds only its new turns."""
    if not more.strip():
        raise InvalidInput("content is empty.")
    if not text or more.startswith(f"{text.rstrip()}\n"):
        return more
    return text if f"\n\n{text}".endswith(f"\n\n{more}") else f"{text}\n\n{more}"


@contextmanager
def _appending(memory: Memory, ids: Iterable[str | None]) -> Generator[None]:
    """Two appends to one document must not both start from the same text."""
    with ExitStack() as held:
        for number in sorted({hash((memory.namespace, id)) % len(_APPENDING) for id in ids if id}):
            held.enter_context(_APPENDING[number])
        yield

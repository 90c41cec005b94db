"""Ingesting a file or a folder: chat files as messages, and all others as documents."""

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from ...runtime.batches import batched_by_weight
from ...runtime.errors import Conflict, InvalidInput
from ..files import transcripts
from ..files.textfiles import reading, user_path
from ..messages.chat_files import Progress, ingest_chat
from . import results
from .connectors.folder import LocalFolder, path_name, read_file
from .intake import add_many, add_one
from .requests import checked
from .writer import DocumentWriter

_MESSAGE_FIELDS = ("at", "speaker", "role", "session", "agent", "metadata")
_OPENING_BYTES = 4096
_BATCH_FILES = 20
_BATCH_BYTES = 1 << 20


def is_chat(file: str | PathLike[str]) -> bool:
    """A pipe counts as one: what is read from it to find out would be lost."""
    path = user_path(file)
    if path.is_dir():
        return False
    if _is_chat(path.name) or (path.exists() and not path.is_file()):
        return True
    with reading(file) as (name, stream):
        return _is_chat(name, stream.read(_OPENING_BYTES))


def _is_chat(name: str, content: bytes = b"") -> bool:
    """In any Unicode encoding: without its byte order mark and zeros, JSON starts as ASCII."""
    opening = content[:_OPENING_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    return transcripts.is_chat(name, opening.decode("ascii", "replace"))


def ingest_file(
    writer: DocumentWriter,
    given: str | PathLike[str],
    fields: Mapping[str, Any],
    progress: Progress | None,
) -> results.FilesIngested:
    """A lone file's fault is raised. In a folder it is listed, and the rest go on."""
    checked(fields)
    path, notices = user_path(given), list[str]()
    report: Progress = progress or (lambda done, total: None)
    if path.is_dir():
        files, notices = _ingest_folder(writer, given, fields, report)
    elif is_chat(given):
        files = [_ingest_chat(writer, str(given), fields, progress)]
    else:
        report(0, 1)
        name = path_name(path.resolve())
        document = _document(name, read_file(path), fields)
        files = [results.file_change(name, add_one(writer, document, True, progress))]
    return results.FilesIngested(
        position=writer.namespace.head().position,
        files=sorted(files, key=lambda file: file.name),
        notices=list(dict.fromkeys(notices)),
    )


def _ingest_folder(
    writer: DocumentWriter, folder: str | PathLike[str], fields: Mapping[str, Any], report: Progress
) -> tuple[list[results.FileChange], list[str]]:
    if fields["id"] is not None or fields["title"] is not None:
        raise InvalidInput("An id or a title goes with one file, not with a folder.")
    items, _, _, problems = LocalFolder(folder, writer.namespace.home.folder).list("")
    files, notices = [_rejected(name, error) for name, error in problems], list[str]()

    def documents() -> Iterator[dict[str, Any]]:
        for item in items:
            report(len(files) - len(problems), len(items))
            try:
                if _is_chat(item.name) or _is_chat(item.name, content := item.read()):
                    files.append(_ingest_chat(writer, item.name, fields, None))
                else:
                    yield _document(item.id, content, fields)
            except (InvalidInput, Conflict) as error:
                files.append(_rejected(item.name, str(error)))

    for batch in batched_by_weight(documents(), _BATCH_FILES, _size, _BATCH_BYTES):
        added = add_many(writer, batch, wait=True)
        notices += added.notices
        files += map(results.file_change, (each["name"] for each in batch), added.documents)
    report(len(items), len(items))
    return files, notices if files else [f"{folder} holds no files, hidden ones aside."]


def _ingest_chat(
    writer: DocumentWriter, name: str, fields: Mapping[str, Any], progress: Progress | None
) -> results.FileChange:
    namespace, defaults = writer.namespace, {each: fields[each] for each in _MESSAGE_FIELDS}
    done = ingest_chat(namespace, writer.extractions, name, defaults, fields["encoding"], progress)
    return results.chat_change(name, done, namespace.name)


def _document(name: str, content: bytes, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Its id is its whole path, as `sync` has it."""
    return {**fields, "id": fields["id"] or name, "name": name, "content": content}


def _size(document: Mapping[str, Any]) -> int:
    return len(document["content"])


def _rejected(name: str, error: str) -> results.FileChange:
    return results.FileChange(name=name, outcome="rejected", error=error)

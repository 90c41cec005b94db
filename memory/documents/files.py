"""Ingesting a file or a folder: chat files as messages, and all others as documents."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from ...runtime.errors import Conflict, InvalidInput
from ..core.namespace import Namespace
from ..files import transcripts
from ..files.textfiles import reading, user_path
from ..messages.chat_files import Progress, ingest_chat
from . import results
from .connectors.folder import Folder, path_name, read_file
from .connectors.interface import Item
from .intake import add_many, add_one
from .requests import checked

if TYPE_CHECKING:
    from ..engine import Engine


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
    namespace: Namespace,
    given: str | PathLike[str],
    fields: Mapping[str, Any],
    progress: Progress | None,
) -> results.FilesIngested:
    """A lone file's fault is raised. In a folder it is listed, and the rest go on."""
    checked(fields)
    run, path = _Run(namespace.home, namespace.name, fields), user_path(given)
    report: Progress = progress or (lambda done, total: None)
    if path.is_dir():
        if fields["id"] is not None or fields["title"] is not None:
            raise InvalidInput("An id or a title goes with one file, not with a folder.")
        listing = Folder(given, namespace.home.folder).list("")
        run.files += [_rejected(name, error) for name, error in listing.problems]
        report(0, len(listing.items))
        for done, item in enumerate(listing.items, 1):
            run.add(item)
            report(done - len(run.batch), len(listing.items))
        run.store_batch()
        report(len(listing.items), len(listing.items))
        if not run.files:
            run.notices.append(f"{given} holds no files, hidden ones aside.")
    elif is_chat(given):
        run.add_chat(str(given), progress)
    else:
        report(0, 1)
        name = path_name(path.resolve())
        document = run.document(name, read_file(path))
        added = add_one(namespace, document, wait=True, progress=progress)
        run.files.append(results.file_change(name, added))
    return results.FilesIngested(
        position=namespace.head().position,
        files=sorted(run.files, key=lambda file: file.name),
        notices=list(dict.fromkeys(run.notices)),
    )


class _Run:
    def __init__(self, engine: "Engine", namespace: str, fields: Mapping[str, Any]) -> None:
        self._engine, self._namespace, self._fields = engine, namespace, fields
        self.files: list[results.FileChange] = []
        self.notices: list[str] = []
        self.batch: list[dict[str, Any]] = []

    def document(self, name: str, content: bytes) -> dict[str, Any]:
        """Its id is its whole path, as `sync` has it."""
        return {**self._fields, "id": self._fields["id"] or name, "name": name, "content": content}

    def add(self, item: Item) -> None:
        try:
            if _is_chat(item.name) or _is_chat(item.name, content := item.read()):
                self.add_chat(item.name, None)
            else:
                self.batch.append(self.document(item.id, content))
        except (InvalidInput, Conflict) as error:
            self.files.append(_rejected(item.name, str(error)))
        size = sum(len(each["content"]) for each in self.batch)
        if len(self.batch) == _BATCH_FILES or size >= _BATCH_BYTES:
            self.store_batch()

    def add_chat(self, name: str, progress: Progress | None) -> None:
        defaults, encoding = {f: self._fields[f] for f in _MESSAGE_FIELDS}, self._fields["encoding"]
        done = ingest_chat(
            self._engine.namespace(self._namespace),
            self._engine.extractions,
            name,
            defaults,
            encoding,
            progress,
        )
        self.files.append(results.chat_change(name, done, self._namespace))

    def store_batch(self) -> None:
        batch, self.batch = self.batch, []
        added = add_many(self._engine.namespace(self._namespace), batch, wait=True)
        self.notices += added.notices
        for fields, change in zip(batch, added.documents, strict=True):
            self.files.append(results.file_change(fields["name"], change))


def _rejected(name: str, error: str) -> results.FileChange:
    return results.FileChange(name=name, outcome="rejected", error=error)

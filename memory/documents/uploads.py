"""The files of uploads that wait for OCR or transcription."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...events.documents import DocumentQueued, document_event_id
from ...graph.rows import DocumentRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Unavailable
from ...runtime.files import file_name
from ..core.namespace import Namespace
from ..files import delivery

FOLDER = "uploads"
PLACE = re.compile(rf"{FOLDER}/[0-9a-f]{{24}}/[0-9a-f]{{16}}")
"""Of an upload, within the home."""

_ORPHAN_AGE_S = 600
"""A file is written just before its event. One that has none by now never will."""


def path_of(home: Path, namespace: str, upload: str) -> Path:
    return home / FOLDER / file_name(namespace) / upload


def keep(home: Path, namespace: str, upload: str, content: bytes) -> None:
    delivery.keep(home, path_of(home, namespace, upload), content)


def discard(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise Unavailable(f"Cannot remove {path}: {error.strerror}.") from error


def waiting(now: Snapshot) -> list[DocumentRow]:
    return sorted(now.select(DocumentRow, ("upload", ">", "")), key=lambda row: row.updated_at)


def files_of(home: Path, namespace: str) -> dict[str, Path]:
    return {path.name: path for path in path_of(home, namespace, "any").parent.glob("*")}


def sent_by(namespace: Namespace, position: int) -> Iterator[tuple[str, bytes]]:
    """The uploads that a copy of the log up to the position needs, for `adopt`."""
    for upload, path in sorted(files_of(namespace.home.folder, namespace.name).items()):
        if 0 < _queued_at(namespace, upload) <= position:
            with suppress(FileNotFoundError):  # It was read meanwhile.
                yield upload, path.read_bytes()


def adopt(namespace: Namespace, uploads: Iterable[tuple[str, bytes]]) -> None:
    """Keeps those that belong to commits which were copied here, and still wait."""
    for upload, content in uploads:
        if _queued_at(namespace, upload):
            keep(namespace.home.folder, namespace.name, upload, content)
    sweep(namespace)


def _queued_at(namespace: Namespace, upload: str) -> int:
    """0 if its event is not in the log, or was erased."""
    identity = document_event_id(upload)
    is_queued = isinstance(namespace.find([identity]).get(identity), DocumentQueued)
    return namespace.positions([identity])[identity] if is_queued else 0


def sweep(namespace: Namespace) -> None:
    """Removes the files for which no document waits: read, replaced, deleted or erased."""
    if not (files := files_of(namespace.home.folder, namespace.name)):
        return
    # Asked before the graph, so that an upload which is logged meanwhile counts as neither.
    logged = namespace.positions(list(map(document_event_id, files)))
    wanted = {row.upload for row in namespace.read(waiting)}
    for upload, path in files.items():
        is_settled = document_event_id(upload) in logged or _is_old(path)
        if upload not in wanted and is_settled:
            discard(path)


def _is_old(path: Path) -> bool:
    try:
        return path.stat().st_mtime < time.time() - _ORPHAN_AGE_S
    except FileNotFoundError:
        return False

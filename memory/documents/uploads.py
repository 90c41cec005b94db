"""The files of uploads that wait for OCR or transcription."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ...events.documents import document_event_id
from ...graph.rows import DocumentRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Unavailable
from ...runtime.files import create_private, file_name, sync_folder
from ..core.namespace import Namespace

FOLDER = "uploads"
PLACE = re.compile(rf"{FOLDER}/[0-9a-f]{{24}}/[0-9a-f]{{16}}")
"""Of an upload, within the home."""

_ORPHAN_AGE_S = 600
"""A file is written just before its event. One that has none by now never will."""


def path_of(home: Path, namespace: str, upload: str) -> Path:
    return home / FOLDER / file_name(namespace) / upload


def keep(home: Path, namespace: str, upload: str, content: bytes) -> None:
    path = path_of(home, namespace, upload)
    try:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, exist_ok=True)
        create_private(path)
        with path.open("r+b") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        discard(path)
        raise Unavailable(f"Cannot keep the upload in {home}: {error.strerror}.") from error
    for folder in (path.parent, path.parent.parent, home):
        sync_folder(folder)


def discard(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise Unavailable(f"Cannot remove {path}: {error.strerror}.") from error


def waiting(now: Snapshot) -> list[DocumentRow]:
    return sorted(now.select(DocumentRow, ("upload", ">", "")), key=lambda row: row.updated_at)


def files_of(home: Path, namespace: str) -> dict[str, Path]:
    return {path.name: path for path in path_of(home, namespace, "any").parent.glob("*")}


def all_files(home: Path) -> list[Path]:
    return sorted((home / FOLDER).glob("*/*"))


def copy_all(home: Path, folder: Path) -> None:
    for path in all_files(home):
        copy = folder / path.relative_to(home)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # It was read meanwhile.
            shutil.copyfile(path, copy)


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

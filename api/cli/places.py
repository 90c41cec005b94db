"""`hitherto ingest` for files, folders and URLs."""

import sys
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ...memory.documents.results import FileChange, FilesIngested, chat_change, file_change
from ...memory.facade import Memory
from ...memory.views.results import ChatIngested
from ...runtime.errors import Conflict, InvalidInput, Unavailable
from .commands import tell

_AS_IS = {"id": None, "title": None, "extract": True}


def ingest_places(
    memory: Memory,
    files: Sequence[str],
    urls: Sequence[str],
    shared: Mapping[str, Any],
    own: Mapping[str, Any],
) -> ChatIngested | FilesIngested:
    """`shared` goes for messages too, and `own` for documents alone."""
    from ...memory.documents.files import is_chat

    places = [(each, False) for each in files] + [(each, True) for each in urls]
    if len(places) > 1 and (own["id"] or own["title"]):
        raise InvalidInput("--id and --title go with one file or URL.")
    changes: list[FileChange] = []
    notices: list[str] = []
    for place, is_url in places:
        try:
            with _progress_bar() as progress:
                if is_url:
                    progress(0, 1)
                    changes.append(file_change(place, memory.add_url(place, **shared, **own)))
                    progress(1, 1)
                elif place == "-" and own != _AS_IS:
                    added = memory.add_document(sys.stdin.buffer, **shared, **own)
                    changes.append(file_change(place, added))
                elif place == "-" or is_chat(place):
                    if own["id"] or own["title"]:
                        raise InvalidInput("--id and --title do not go with a file of messages.")
                    source = sys.stdin.buffer if place == "-" else place
                    chat = memory.ingest_chat(source, progress=progress, **shared)
                    if len(places) == 1:
                        return chat
                    changes.append(chat_change(place, chat, memory.namespace))
                else:
                    done = memory.ingest_file(place, progress=progress, **shared, **own)
                    changes += done.files
                    notices += done.notices
        except (InvalidInput, Conflict, Unavailable) as error:
            if len(places) == 1:
                raise
            changes.append(FileChange(name=place, outcome="rejected", error=str(error)))
    _tell_of(changes)
    return FilesIngested(position=memory.position().position, files=changes, notices=notices)


def _tell_of(changes: Sequence[FileChange]) -> None:
    from .layout import plain

    for change in changes:
        if change.error:
            tell(f"Error: {plain(change.error)}")
        failure = change.document and change.document.error
        for notice in (*change.notices, *([failure] if failure else [])):
            tell(f"Note: {plain(change.name)}: {plain(notice)}")


@contextmanager
def _progress_bar() -> Generator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    )
    task = bar.add_task("Ingesting")

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()  # Not before the file has passed its checks.

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()

"""`hitherto ingest`: one text, or files, folders and URLs."""

import os
import re
import sys
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ... import results
from ...memory.documents.results import chat_change, file_change
from ...memory.facade import Memory
from ...memory.files.textfiles import parse_json
from ...results import FileChange
from ...runtime.errors import Conflict, InvalidInput, Unavailable
from .commands import source
from .output import tell

_AS_IS = {"id": None, "title": None, "extract": True}


def ingest(
    memory: Memory,
    text: str | None = None,
    file: Sequence[str] = (),
    url: Sequence[str] = (),
    id: str | None = None,
    title: str | None = None,
    no_extract: bool = False,
    claim: Sequence[str] = (),
    encoding: str | None = None,
    named_text: str | None = None,
    **labels: Any,
) -> results.Ingested | results.ChatIngested | results.FilesIngested:
    if named_text is not None and text is not None:
        raise InvalidInput("Give the text once: as an argument, or as --text.")
    text = text if named_text is None else named_text
    if (text is None) == (not file and not url):
        raise InvalidInput("Give either a text, or --file PATH or --url URL.")
    if text is not None and text != "-":
        if title or no_extract:
            raise InvalidInput("--title and --no-extract go with --file or --url.")
        _warn_if_a_place(text)
        claims = [parse_json("--claim", each) for each in claim] or None
        return memory.ingest(text, id=id, claims=claims, **labels)
    if claim:
        raise InvalidInput("--claim goes with one text. In a file, each message has its own.")
    own = {"id": id, "title": title, "extract": not no_extract}
    return _places(memory, ["-"] if text else file, url, labels | {"encoding": encoding}, own)


def _warn_if_a_place(text: str) -> None:
    """It is never opened: a script may pass on a stranger's words."""
    if re.fullmatch(r"https?://\S+", text):
        tell("Note: This stores the address as a message. To fetch the page, use --url.")
    elif os.path.lexists(text):  # Unlike pathlib, it takes a text that is too long for a name.
        tell("Note: This stores the name as a message. To read the file, use --file.")


def _places(
    memory: Memory,
    files: Sequence[str],
    urls: Sequence[str],
    shared: Mapping[str, Any],
    own: Mapping[str, Any],
) -> results.ChatIngested | results.FilesIngested:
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
                    chat = memory.ingest_chat(source(place), progress=progress, **shared)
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
    position = memory.position().position
    return results.FilesIngested(position=position, files=changes, notices=notices)


def _tell_of(changes: Sequence[FileChange]) -> None:
    from .tables.layout import plain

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

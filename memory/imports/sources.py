"""Other products' JSON, however it was handed over: a file, a stream, a ZIP or its folder."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, BinaryIO, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

from ...runtime.errors import InvalidInput, TooLarge
from ..core.checks import MAX_FILE_BYTES, located, parse
from ..core.home import Home
from ..core.moments import moment
from ..files.jsonfiles import objects_in
from ..files.textfiles import first_bytes, read_text, reading
from ..files.times import written_time

_HEADER = re.compile(r'\s*\{[^{}]*"hitherto_export"\s*:')
_HEADER_BYTES = 4_096
KNOWN = (
    "Import reads a Hitherto export or home, openclaw-supermemory's memory.db, a ChatGPT or Claude "
    "export, and Mem0's JSON. For other chat messages use `hitherto ingest --file`."
)

_CONVERSATIONS = re.compile(r"conversations([-_ ]?\(?\d+\)?)?\.json", re.IGNORECASE)
_LISTS = ("conversations", "results", "memories")
_JSON_START = re.compile(r"\s*[\[{]")

ExportItem = tuple[str, Any]
"""Where it stands, and a conversation or a memory."""
Label = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
"""An id, which some programs write as a number."""


class Foreign(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


F = TypeVar("F", bound=Foreign)


def chat_files_in(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if _CONVERSATIONS.fullmatch(path.name))
    except OSError as error:
        raise InvalidInput(f"Cannot read {folder}: {error.strerror}.") from error


def items_in_folder(folder: Path) -> Iterator[ExportItem]:
    if not (paths := chat_files_in(folder)):
        raise InvalidInput(f"{folder} has no conversations.json. {KNOWN}")
    for path in paths:
        with reading(path) as (name, stream):
            yield from items_in(name, stream)


def items_in_zip(name: str, stream: BinaryIO) -> Iterator[ExportItem]:
    """A large export numbers its files, and has pictures and recordings beside them."""
    try:
        with zipfile.ZipFile(stream) as archive:
            members = [
                member
                for member in sorted(archive.infolist(), key=lambda member: member.filename)
                if _CONVERSATIONS.fullmatch(PurePosixPath(member.filename.replace("\\", "/")).name)
            ]
            if not members:
                raise InvalidInput(
                    f"{name} holds no conversations.json. Unpack it, and import the file inside."
                )
            if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                raise TooLarge(
                    f"The conversations in {name} are over the limit of {MAX_FILE_BYTES >> 20} "
                    "MiB. Unpack it, and import them a file at a time."
                )
            for member in members:
                with archive.open(member) as packed:
                    content = io.BytesIO(packed.read(member.file_size))
                yield from items_in(f"{name}, {member.filename}", content)
    except InvalidInput:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InvalidInput(f"{name} cannot be unpacked ({error}). Download it again.") from error


def items_in(name: str, stream: BinaryIO) -> Iterator[ExportItem]:
    """One to a line, in a list, or in the list that an API's answer wraps; or pages of those."""
    text = read_text(name, stream, MAX_FILE_BYTES)
    if not text.strip():
        raise InvalidInput(f"{name} is empty.")
    if not _JSON_START.match(text):
        raise InvalidInput(f"{name} is not an export. {KNOWN}")
    return objects_in(name, text, _LISTS, depth=2)


def parse_at(where: str, model: type[F], item: object) -> F:
    try:
        return parse(model, item)
    except InvalidInput as error:
        raise located(error, where) from None


def time_at(home: Home, where: str, name: str, value: Any) -> datetime | None:
    """None if it is blank."""
    try:
        spelled = written_time(value, home.times.day_first) if value else None
        return None if spelled is None else moment(spelled, name, home.zone)
    except InvalidInput as error:
        raise located(error, where) from None


def is_export(stream: BinaryIO) -> bool:
    """Whether it starts as one of ours does, and not as another product's."""
    start = first_bytes(stream, _HEADER_BYTES)
    return bool(_HEADER.match(start.decode(json.detect_encoding(start), "replace")))

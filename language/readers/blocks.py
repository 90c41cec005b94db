"""What every reader takes and gives."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from ...runtime.errors import InvalidInput, Unavailable

MAX_DOCUMENT_BYTES = 200 << 20
MAX_DOCUMENT_CHARS = 30_000_000

DocumentType = Literal[
    "text",
    "markdown",
    "html",
    "pdf",
    "docx",
    "xlsx",
    "csv",
    "email",
    "mbox",
    "subtitles",
    "image",
    "audio",
]


class BadFile(InvalidInput):
    """Why a file cannot be read, as a clause."""


@contextmanager
def errors_naming(name: str) -> Generator[None]:
    """Makes a whole message of an `BadFile`, with the name of the file."""
    try:
        yield
    except BadFile as error:
        raise InvalidInput(f"Cannot read {name}: {error}.") from error


class ParserStopped(Unavailable):
    """Its process was ended from outside, through no fault of the file."""


class NeedsRecognition(Exception):
    """The file needs OCR or transcription, and the caller will not wait for that."""


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str | None = None
    """Of a text file that is neither Unicode nor says what it is."""
    ocr_languages: str = "eng"
    whisper_model: str | None = None
    recognise: bool = True


class Block(NamedTuple):
    """A heading, a paragraph, a row or a cue."""

    text: str
    level: int | None = None
    """Set for a heading, which closes those of its own level and higher numbers."""
    prose: bool = True
    """False for rows, code and quoted replies, from which no facts are drawn."""
    page: int | None = None
    row: int | None = None
    second: int | None = None
    at: datetime | None = None
    """Set where a part has a date of its own, as the messages of a mailbox do."""
    speaker: str | None = None


class ParsedFile(NamedTuple):
    blocks: list[Block]
    title: str | None = None
    at: datetime | None = None
    """The document's own date. Without an offset if the file gives none."""
    notices: tuple[str, ...] = ()
    """What was left out, and why."""


def check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARS:
        raise BadFile(f"it expands to over {MAX_DOCUMENT_CHARS:,} characters. Split it")


def iso_date(text: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(text).strip())
    except ValueError:
        return None

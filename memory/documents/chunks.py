"""From a request's content to the passages that become its chunks."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from ...events.claims import Role
from ...language.readers import chunks
from ...language.readers.blocks import (
    MAX_DOCUMENT_CHARS,
    Block,
    ParsedFile,
    ReadOptions,
)
from ...runtime.errors import InvalidInput, TooLarge
from ..core.episodes import without_recall
from .requests import DocumentRequest
from .settings import DocumentSettings

_OWN_WORDS = ("text", "markdown")


class CutChunk(NamedTuple):
    text: str
    lead: int
    depth: int
    block: Block


class Cut(NamedTuple):
    format: str
    title: str | None
    at: datetime | None
    """The document's own date."""
    role: Role
    passages: list[CutChunk]
    notices: list[str]


def cut(request: DocumentRequest, settings: DocumentSettings, zone: tzinfo, recognise: bool) -> Cut:
    """Raises `NeedsRecognition` if it takes OCR or transcription and `recognise` is false."""
    given = request.given
    options = ReadOptions(given.encoding, settings.ocr_languages, settings.whisper_model, recognise)
    format, reading = _read(request, options)
    title = given.title or reading.title or request.file_name
    passages: list[CutChunk] = []
    for chunk in chunks.chunks(reading.blocks):
        if (body := without_recall(chunk.body.text)).strip():
            block = chunk.body._replace(text=body, at=_aware(chunk.body.at, zone))
            text = chunk._replace(body=block).text(title or next(iter(chunk.headings), None))
            passages.append(
                CutChunk(text, max(len(text) - len(body), 0), len(chunk.headings), block)
            )
    role = role_of(request, format)
    return Cut(format, title, _aware(reading.at, zone), role, passages, list(reading.notices))


def role_of(request: DocumentRequest, format: str | None) -> Role:
    """What a page, a mail or a report says must never close what the user said."""
    given = request.given
    is_own = given.url is None and (format in _OWN_WORDS or given.speaker is not None)
    return given.role or ("user" if is_own else "tool")


def _read(request: DocumentRequest, options: ReadOptions) -> tuple[str, ParsedFile]:
    from ...language.readers.files import read

    if not isinstance(request.content, str):
        return read(request.content, request.name, options)
    if len(request.content) > MAX_DOCUMENT_CHARS:
        raise TooLarge(f"{request.name} has over {MAX_DOCUMENT_CHARS:,} characters. Split it.")
    if not (text := without_recall(request.content)).strip():
        return "text", ParsedFile([])
    try:
        return read(text, request.name, options)
    except InvalidInput as error:  # A string is text, whatever else it resembles.
        blocks = [Block(each) for each in text.split("\n\n") if each.strip()]
        return "text", ParsedFile(blocks, notices=(f"{error} It is stored as plain text.",))


def _aware(moment: datetime | None, zone: tzinfo) -> datetime | None:
    return moment.replace(tzinfo=zone) if moment and not moment.tzinfo else moment

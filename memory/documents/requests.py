"""A document as a caller gives it, checked."""

import hashlib
from collections.abc import Mapping
from datetime import datetime, tzinfo
from pathlib import PureWindowsPath
from typing import Annotated, Any, NamedTuple, cast

from pydantic import Field

from ...events.claims import Role
from ...language.readers.blocks import MAX_DOCUMENT_BYTES
from ...runtime.errors import InvalidInput, TooLarge
from ..core.bounded import Input
from ..core.checks import check_text, parse
from ..core.episodes import GivenTime, Text, check_metadata, fingerprint
from ..core.moments import moment

MAX_ID_CHARS = 2_048
MAX_UPLOAD_BYTES = MAX_DOCUMENT_BYTES + (1 << 19)
"""A file, and the form around it."""
NOT_CONTENT = (
    "content must be a string, bytes, or a file that is open for reading. "
    "A path goes to `Memory.ingest_file`."
)

_LONG = ("id", "name", "title", "url", "source", "stamp")
_SHORT = ("speaker", "session", "agent", "encoding")

Version = Annotated[int, Field(strict=True, ge=0)]


class DocumentLabels(Input):
    metadata: dict[str, Any] | None = Field(None, description="Stays as it was unless given.")
    source: Text | None = Field(None, description="Your name for where it comes from.")
    stamp: Text | None = Field(None, description="Your mark of its state there, such as an ETag.")


class DocumentInput(DocumentLabels):
    id: Text | None = Field(None, description="The same id makes a new version.")
    name: str | None = Field(None, description="Of its file.")
    title: Text | None = None
    url: str | None = Field(
        None, description="Where it comes from. Fetched if no content is given."
    )
    at: GivenTime | None = Field(None, description="By default its own date, or else now.")
    speaker: Text | None = None
    role: Role | None = Field(None, description="user for a plain or Markdown text, else tool.")
    session: Text | None = None
    agent: Text | None = None
    encoding: str | None = Field(None, description="Of a text file that is not Unicode.")
    extract: bool = Field(True, description="Whether to draw facts from it.")
    if_version: Version | None = Field(
        None, description="Refuse it unless this is its latest version. 0: unless there is none."
    )


NOT_SHAPING = {"id", "at", "if_version", *DocumentLabels.model_fields}
"""The fields that have no say in how the content is read."""


class DocumentRequest(NamedTuple):
    id: str
    given: DocumentInput
    content: str | bytes
    size: int
    at: datetime | None
    fingerprint: str

    @property
    def name(self) -> str:
        """For messages, and as a hint of the type."""
        given = self.given
        return given.name or (given.url or "").partition("?")[0] or given.id or "the document"

    @property
    def file_name(self) -> str | None:
        """Without its folders, whose words would match every search."""
        return PureWindowsPath(self.given.name or "").name or None


def check_id(id: object) -> str:
    if not (text := check_text(id, "id", MAX_ID_CHARS)).isprintable():
        raise InvalidInput("id must not hold line breaks or control characters.")
    if text != text.strip():
        raise InvalidInput("id must not start or end with a space.")
    return text


def checked(fields: Mapping[str, object]) -> DocumentInput:
    given = parse(DocumentInput, {k: v for k, v in fields.items() if v is not None})
    tidied: dict[str, object] = {}
    for name in (*_LONG, *_SHORT):
        if (text := getattr(given, name)) is not None and name != "id":
            limit = MAX_ID_CHARS if name in _LONG else 256
            tidied[name] = check_text(text, name, limit) if text.strip() else None
    if given.id is not None:
        check_id(given.id)
    if given.metadata is not None:
        tidied["metadata"] = check_metadata(given.metadata)
    return given.model_copy(update=tidied)


def request_of(fields: object, zone: tzinfo) -> DocumentRequest:
    if not isinstance(fields, Mapping):
        raise InvalidInput("A document must be an object with `content`.")
    rest = dict(cast(Mapping[str, object], fields))
    content = rest.pop("content", None)
    given = checked(rest)
    at = None if given.at is None else moment(given.at, "at", zone)
    content = _content(content, given.name or "The document")
    data = content.encode() if isinstance(content, str) else content
    if len(data) > MAX_DOCUMENT_BYTES:
        raise _too_large(given.name or "The document")
    digest = hashlib.sha256(data).hexdigest()
    shaping = given.model_dump(mode="json", exclude=NOT_SHAPING, exclude_defaults=True)
    mark = fingerprint([digest, isinstance(content, str), shaping])
    identity = check_id(given.id or given.url or f"d{digest[:20]}")
    return DocumentRequest(identity, given, content, len(data), at, mark)


def _content(content: object, name: str) -> str | bytes:
    if callable(read := getattr(content, "read", None)):
        try:
            content = read(MAX_DOCUMENT_BYTES + 1)
        except OSError as error:
            raise InvalidInput(f"Cannot read {name}: {error.strerror}.") from error
    if isinstance(content, bytes | bytearray):
        return bytes(content)
    if not isinstance(content, str):
        raise InvalidInput(NOT_CONTENT)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise _too_large(name)
    return check_text(content, "content", MAX_DOCUMENT_BYTES) if content.strip() else content


def _too_large(name: str) -> TooLarge:
    return TooLarge(f"{name} is over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB. Split it.")

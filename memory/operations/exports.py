"""A namespace as a file: every commit with its hash, record time and keys, and waiting uploads."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import closing
from hashlib import sha256
from typing import Any, BinaryIO, Literal

from pydantic import Field, JsonValue

from ...events.claims import Frozen
from ...events.commits import (
    Envelope,
    Head,
    SealingKey,
    canonical_json,
    chain,
    read_event,
    seal_content,
    unseal,
)
from ...events.edits import EditMade
from ...events.erasure import VOID, Erased, ErasedSoFar, Tombstone, erasure_event_id
from ...events.journal import OpenedCommit
from ...events.types import EpisodeRecorded, Event
from ...projector.verification import rehearse
from ...runtime.batches import Spool
from ...runtime.errors import Damaged, InvalidInput
from ...runtime.files import FORMAT
from ..core.checks import located, parse
from ..core.namespace import Namespace
from ..documents import uploads
from ..erasure.scrubber import Scrubber
from ..files.delivery import deliver
from ..files.textfiles import File, lines, parse_json
from .copies import append_missing

_File = tuple[str, bytes]
"""An upload's name and content."""


class _Header(Frozen):
    hitherto_export: Literal[1] = FORMAT
    namespace: str
    position: int
    hash: str


class _Labelled(Frozen):
    """An envelope's clear fields. They are hashed, so they travel and are not worked out again."""

    id: str
    type: str
    draws_on: tuple[str, ...]
    key_id: str


class _Event(_Labelled):
    content: JsonValue
    key: str


class _ErasedEvent(_Labelled):
    sealed: str
    """Nothing can open it, and without it the hash would not follow."""


class _Upload(Frozen):
    """A file that waits for OCR or transcription. Such lines stand before the commits."""

    upload: str = Field(pattern=r"^[0-9a-f]{16}$")
    sha256: str
    content: str
    """In Base64."""


class _Line(Frozen):
    position: int
    recorded_at: int
    hash: str
    api_key: str | None = None
    events: list[_Event | _ErasedEvent]


def export(namespace: Namespace, position: int, file: File) -> None:
    deliver(_export_lines(namespace, position), file)


def import_(
    scrubber: Scrubber, namespace: Namespace, name: str, stream: BinaryIO
) -> dict[str, int]:
    """Checks the whole file before it writes. Returns the position of each episode in it."""
    positions: dict[str, int] = {}
    erasures, last = ErasedSoFar(), 0
    home = namespace.home
    with (
        closing(Spool[OpenedCommit](home.folder)) as entries,
        closing(Spool[_File](home.folder)) as files,
    ):
        for item in _read_export(name, stream):
            if not isinstance(item, OpenedCommit):
                files.append(item)
                continue
            entries.append(item)
            last = item.commit.head.position
            for event in item.events:
                if isinstance(event, EpisodeRecorded):
                    positions[event.episode] = last
                elif isinstance(event, Erased):
                    erasures = erasures.and_then(event, last)
        try:
            as_read = (_as_it_will_read(each, erasures) for each in entries)
            rehearse(home.journal, namespace.name, as_read, last, home.folder)
        except Damaged as error:
            cause = repr(error.__cause__ or error)[:200]
            raise InvalidInput(
                f"{name} cannot be replayed ({cause}). Nothing was written."
            ) from error
        append_missing(entries, namespace)
        uploads.adopt(namespace, files)
    scrubber.finish(namespace.name)
    return positions


def _as_it_will_read(entry: OpenedCommit, erasures: ErasedSoFar) -> OpenedCommit:
    position = entry.commit.head.position
    events = (
        Tombstone(id=envelope.id) if erasures.cover(envelope.id, position) else event
        for envelope, event in zip(entry.commit.envelopes, entry.events, strict=True)
    )
    return entry._replace(events=tuple(events))


def _export_lines(namespace: Namespace, position: int) -> Iterator[bytes]:
    head = namespace.head_at(position) or Head()
    header = _Header(namespace=namespace.name, position=head.position, hash=head.hash)
    yield header.model_dump_json().encode() + b"\n"
    for upload, content in uploads.sent_by(namespace, position):
        digest, spelled = sha256(content).hexdigest(), b64encode(content).decode()
        yield _Upload(upload=upload, sha256=digest, content=spelled).model_dump_json().encode()
        yield b"\n"
    for commit, keys, _ in namespace.entries(0, position):
        events = list(map(_exported, commit.envelopes, keys))
        by = {"api_key": commit.api_key} if commit.api_key else {}
        yield canonical_json({**commit.head._asdict(), **by, "events": events}) + b"\n"


def _exported(envelope: Envelope, key: SealingKey) -> dict[str, object]:
    fields = envelope._asdict()
    if key.secret == VOID:
        return fields
    del fields["sealed"]
    content = json.loads(unseal(envelope, key.secret))
    return {**fields, "content": content, "key": b64encode(key.secret).decode()}


def _read_export(name: str, stream: BinaryIO) -> Iterator[OpenedCommit | _File]:
    header, head, seen = None, Head(), set[str]()
    for number, text in enumerate(lines(name, stream), 1):
        if not text.strip():
            continue
        if header is None:
            header = _header(name, text)
            continue
        fields = parse_json(name, text.rstrip(), number)
        try:
            if _is_upload(fields):
                yield _file(parse(_Upload, fields))
                continue
            entry = _entry(parse(_Line, fields), head, seen)
        except (ValueError, Damaged) as error:
            raise InvalidInput(f"{name}, line {number}: {error}") from error
        head = entry.commit.head
        yield entry
    if header is None:
        raise InvalidInput(f"{name} is empty.")
    if (head.position, head.hash) != (header.position, header.hash):
        raise InvalidInput(
            f"{name} is not whole: it ends at position {head.position}, and its first line "
            f"promises {header.position}."
        )


def _header(name: str, text: str) -> _Header:
    try:
        fields: Any = json.loads(text)
        found = fields["hitherto_export"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InvalidInput(
            f"{name} is not a Hitherto export. For chat messages use `hitherto ingest --file`."
        ) from None
    if isinstance(found, int) and found > FORMAT:
        raise InvalidInput(f"{name} has format {found}; upgrade Hitherto to import it.")
    try:
        return parse(_Header, fields)
    except InvalidInput as error:
        raise located(error, f"{name}, first line") from None


def _is_upload(fields: object) -> bool:
    return isinstance(fields, dict) and "upload" in fields


def _file(line: _Upload) -> _File:
    if sha256(content := b64decode(line.content)).hexdigest() != line.sha256:
        raise InvalidInput("the upload does not match its hash: it was changed after the export.")
    return line.upload, content


def _entry(line: _Line, before: Head, seen: set[str]) -> OpenedCommit:
    """Sealing the content again gives the original bytes, so the hash proves it unchanged."""
    if line.position != before.position + 1:
        raise InvalidInput(f"it has position {line.position}, not {before.position + 1}.")
    parts = list(map(_sealed_again, line.events))
    envelopes = [envelope for envelope, _, _ in parts]
    commit = chain(before, line.recorded_at, envelopes, line.api_key)
    if commit.head.hash != line.hash:
        raise InvalidInput(
            "the commit does not match its hash: it was changed after the export, if only in how "
            "a number is spelled."
        )
    for identity in (each for envelope in envelopes for each in (envelope.id, envelope.key_id)):
        if identity in seen:
            raise InvalidInput(f"{identity} comes twice.")
        seen.add(identity)
    for _, _, event in parts:
        _check(event, seen)
    return OpenedCommit(
        commit, tuple(key for _, key, _ in parts), tuple(event for _, _, event in parts)
    )


def _check(event: Event | Tombstone, seen: set[str]) -> None:
    """What another program could get wrong, and a replay would show only later."""
    match event:
        case Erased(number=number) if number != 1 and erasure_event_id(number - 1) not in seen:
            raise InvalidInput(f"erasure {number} does not follow erasure {number - 1}.")
        case EditMade() if lacking := event.lacks():
            raise InvalidInput(f"a {event.kind} edit needs {lacking}.")
        case _:
            pass


def _sealed_again(given: _Event | _ErasedEvent) -> tuple[Envelope, SealingKey, Event | Tombstone]:
    if isinstance(given, _ErasedEvent):
        return Envelope(**dict(given)), SealingKey(given.key_id, VOID), Tombstone(id=given.id)
    key, event = (
        SealingKey(given.key_id, b64decode(given.key)),
        read_event(canonical_json(given.content)),
    )
    envelope = seal_content(event, given.content, key)._replace(draws_on=given.draws_on)
    if (envelope.id, envelope.type) != (given.id, given.type):
        raise InvalidInput(f"{given.id} holds the content of {envelope.id}, a {envelope.type}.")
    return envelope, key, event

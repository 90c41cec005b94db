"""Sealing: each event is encrypted under a random key of its own, kept beside the log."""

import json
import secrets
from base64 import b64decode, b64encode
from functools import cache
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import JsonValue, TypeAdapter, ValidationError

from ..runtime.errors import Damaged
from ..runtime.priority import give_way
from .types import Event, draws_on, event_id

# A key seals one message, so a constant nonce is never used twice with it.
_NONCE = bytes(12)
_CANONICAL = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
)


class Envelope(NamedTuple):
    """An event as stored. All but `sealed` is in clear."""

    id: str
    type: str
    draws_on: tuple[str, ...]
    key_id: str
    sealed: str


class Key(NamedTuple):
    id: str
    secret: bytes


def canonical_json(value: object) -> bytes:
    return _CANONICAL.encode(value).encode()


def seal(event: Event) -> tuple[Envelope, Key]:
    give_way()
    random = secrets.token_bytes(44)
    key = Key(random[:12].hex(), random[12:])
    return seal_content(event, event.model_dump(mode="json", exclude_none=True), key), key


def seal_content(event: Event, content: JsonValue, key: Key) -> Envelope:
    """`content` is the JSON from which `event` reads. The same inputs give the same bytes."""
    identity = event_id(event)
    sealed = AESGCM(key.secret).encrypt(_NONCE, canonical_json(content), identity.encode())
    return Envelope(identity, event.type, draws_on(event), key.id, b64encode(sealed).decode())


def unseal(envelope: Envelope, secret: bytes) -> bytes:
    """The event's JSON."""
    give_way()
    try:
        return AESGCM(secret).decrypt(_NONCE, b64decode(envelope.sealed), envelope.id.encode())
    except (InvalidTag, ValueError) as error:
        raise Damaged(f"event {envelope.id} does not open with its key") from error


def read_event(content: bytes) -> Event:
    try:
        return _events().validate_json(content)
    except ValidationError as error:
        raise Damaged(
            "an event is not of a type and version that this Hitherto reads "
            f"({error.errors()[0]['msg']})"
        ) from error


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)

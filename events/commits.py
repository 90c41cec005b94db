"""A commit: the atomic unit of a namespace's log, chained to the one before by its hash.

Each of its events is sealed under a random key of its own, which is kept beside the log.
"""

import hashlib
import json
import secrets
from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import JsonValue, TypeAdapter, ValidationError

from ..runtime.errors import Damaged
from ..runtime.files import FORMAT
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


class SealingKey(NamedTuple):
    id: str
    secret: bytes


def canonical_json(value: object) -> bytes:
    return _CANONICAL.encode(value).encode()


def seal(event: Event) -> tuple[Envelope, SealingKey]:
    give_way()
    random = secrets.token_bytes(44)
    key = SealingKey(random[:12].hex(), random[12:])
    return seal_content(event, event.model_dump(mode="json", exclude_none=True), key), key


def seal_content(event: Event, content: JsonValue, key: SealingKey) -> Envelope:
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


class Head(NamedTuple):
    """A point in a namespace's log. The default is the empty log."""

    position: int = 0
    hash: str = ""
    recorded_at: int = 0


class Commit(NamedTuple):
    head: Head
    previous: str
    envelopes: tuple[Envelope, ...]
    body: bytes
    """The stored bytes, of which `head.hash` is the SHA-256."""
    api_key: str | None = None
    """The name of the key that made it."""


def chain(
    after: Head, now: int, envelopes: Sequence[Envelope], api_key: str | None = None
) -> Commit:
    """The commit that follows `after`. Record time rises even if the clock does not."""
    position, recorded_at = after.position + 1, max(now, after.recorded_at + 1)
    body = canonical_json(
        {
            "format": FORMAT,
            "position": position,
            "previous": after.hash,
            "recorded_at": recorded_at,
            "events": [envelope._asdict() for envelope in envelopes],
            **({} if api_key is None else {"api_key": api_key}),
        }
    )
    return Commit(
        Head(position, _hash(body), recorded_at), after.hash, tuple(envelopes), body, api_key
    )


def decode(body: bytes) -> Commit:
    try:
        fields = json.loads(body)
        if fields["format"] != FORMAT:
            raise Damaged(f"it has format {fields['format']}; upgrade Hitherto to read it")
        envelopes = tuple(
            Envelope(
                event["id"],
                event["type"],
                tuple(event["draws_on"]),
                event["key_id"],
                event["sealed"],
            )
            for event in fields["events"]
        )
        for each in envelopes:
            # `join` takes only text, and `encode` no lone surrogate.
            "".join((each.id, each.type, each.key_id, each.sealed, *each.draws_on)).encode()
        head = Head(int(fields["position"]), _hash(body), int(fields["recorded_at"]))
        return Commit(head, fields["previous"], envelopes, body, fields.get("api_key"))
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise Damaged(f"its bytes are not a commit ({error})") from error


def checked(body: bytes, head: Head, before: Head) -> Commit:
    """The commit in `body`, if that has the `head` that was noted for it, and follows `before`."""
    commit = decode(body)
    if commit.head != head:
        raise Damaged("its bytes do not match its hash")
    if commit.head.position != before.position + 1:
        raise Damaged(f"the commit is missing (the next one is {commit.head.position})")
    if commit.previous != before.hash:
        raise Damaged("it does not carry the hash of the commit before it")
    if commit.head.recorded_at <= before.recorded_at:
        raise Damaged("its record time does not follow that of the commit before it")
    return commit


def _hash(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()

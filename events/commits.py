"""A commit: the atomic unit of a namespace's log, chained to the one before by its hash."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from ..runtime.errors import Damaged
from ..runtime.files import FORMAT
from .sealing import Envelope, canonical_json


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


def check_link(before: Head, commit: Commit) -> None:
    if commit.head.position != before.position + 1:
        raise Damaged(f"the commit is missing (the next one is {commit.head.position})")
    if commit.previous != before.hash:
        raise Damaged("it does not carry the hash of the commit before it")
    if commit.head.recorded_at <= before.recorded_at:
        raise Damaged("its record time does not follow that of the commit before it")


def _hash(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()

"""API keys. Their events live in the reserved namespace."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from pydantic import AwareDatetime

from .claims import Versioned

KeyRole = Literal["read", "write", "operate", "analyst", "admin"]

_acting: ContextVar[str | None] = ContextVar("api_key", default=None)


class KeyCreated(Versioned):
    type: Literal["key_created"] = "key_created"
    name: str
    digest: str
    """The SHA-256 of the secret, which has too many random bits to be guessed from it."""
    role: KeyRole
    namespaces: tuple[str, ...]
    """Names, and prefixes that end in `*`."""
    expires: AwareDatetime | None = None
    rate: int
    """Calls a minute."""
    read_fields: tuple[str, ...] = ()
    """Each a `Type.field` or a `Type.*`. If there are any, the key reaches nothing else."""
    write_fields: tuple[str, ...] = ()


class KeyRevoked(Versioned):
    type: Literal["key_revoked"] = "key_revoked"
    name: str


def acting_key() -> str | None:
    """The name of the key on whose behalf this thread works."""
    return _acting.get()


@contextmanager
def acting_as(name: str | None) -> Generator[None]:
    """Each commit made meanwhile names this key."""
    token = _acting.set(name)
    try:
        yield
    finally:
        _acting.reset(token)

"""What a transport sends and receives. It knows one API's format, and decides nothing."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import httpx2

from ...events.claims import Usage
from ...runtime.network import names_loopback, needing_proxy

Json = dict[str, Any]
Stop = Literal["end", "length", "context", "refusal", "other"]


class Call(NamedTuple):
    system: Sequence[str]
    """Up to four texts, the steadiest first; each ends a cached prefix."""
    data: str
    schema: Json | None

    @property
    def size(self) -> int:
        """In bytes, which follow tokens better than characters do."""
        return sum(len(text.encode(errors="replace")) for text in (*self.system, self.data))


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    reasoning: str
    stop: Stop
    stop_detail: str
    """The reason for stopping, in the service's words."""
    usage: Usage
    context_tokens: int | None = None
    """The size of the model's context window, where the server lets that be known."""


class Key(NamedTuple):
    secret: str
    source: str
    """Where a user sets it."""
    is_required: bool = True

    @classmethod
    def from_variable(cls, name: str, *, is_required: bool = True) -> "Key":
        return cls(os.environ.get(name, "").strip(), name, is_required)


@dataclass(eq=False)
class ErrorReply(Exception):
    status: int
    message: str
    code: str
    headers: Mapping[str, str]


class Transport(Protocol):
    """Safe to share between threads."""

    server: str
    """What messages call it."""
    host: str
    key: Key

    def send(self, call: Call) -> Completion:
        """Raises ErrorReply, an error of httpx2, or whatever a malformed reply causes."""
        ...

    def close(self) -> None: ...


def http_client(url: str, through_proxy: Callable[[], httpx2.Client]) -> httpx2.Client:
    if names_loopback(url):
        return httpx2.Client(transport=httpx2.HTTPTransport())
    with needing_proxy():
        return through_proxy()


def whole_body(response: httpx2.Response) -> Json | None:
    """Some gateways answer in one piece, though they were asked for a stream."""
    if "event-stream" in response.headers.get("content-type", ""):
        return None
    response.read()
    return response.json()


def cut_short() -> httpx2.HTTPError:
    return httpx2.RemoteProtocolError("the answer broke off")

"""One structured call to Claude, and the ways in which it fails."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import anthropic
import httpx2
from anthropic.types import Message, OutputConfigParam, TextBlockParam
from pydantic import BaseModel, ValidationError

from ...events.claims import Usage
from ...runtime.network import names_loopback, needing_proxy
from .settings import ClaudeSettings

A = TypeVar("A", bound=BaseModel)

_MAX_WAIT_S = 30
_MAX_DETAIL_CHARS = 300
_STATUSES = {
    401: "Anthropic refused the key in ANTHROPIC_API_KEY",
    402: "The Anthropic account cannot pay",
    403: "The key in ANTHROPIC_API_KEY may not do this",
    404: "Anthropic knows no such model or address; check claude_model and claude_url",
    413: "The request was too large for Anthropic",
    429: "Anthropic's rate limit was reached",
    529: "Anthropic is overloaded",
}


@dataclass(frozen=True, slots=True)
class Reply(Generic[A]):
    answer: A
    usage: Usage


@dataclass(frozen=True, slots=True)
class Failed:
    kind: Literal["too long", "refused", "invalid", "service"]
    """`service` has nothing to do with what was asked, so the next call would fail as well."""
    reason: str
    usage: Usage


class Claude:
    """Safe to share between threads."""

    def __init__(self, settings: ClaudeSettings) -> None:
        self._settings = settings
        # Given explicitly, so that the SDK looks for no other credentials on the machine.
        self._key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
        self._client = anthropic.Anthropic(
            api_key=self._key or "missing",
            base_url=settings.claude_url,
            timeout=anthropic.Timeout(settings.claude_timeout_s, connect=10),
            max_retries=settings.claude_retries,
            http_client=_http_client(settings.claude_url or os.getenv("ANTHROPIC_BASE_URL", "")),
        )

    def ask(self, system: Sequence[str], data: str, shape: type[A]) -> Reply[A] | Failed:
        """`system` holds up to four texts, the steadiest first; each ends a cached prefix."""
        if not self._key:
            return Failed("service", "ANTHROPIC_API_KEY is not set.", Usage())
        if not re.fullmatch(r"[!-~]+", self._key):
            # The transport's own complaint would quote the key.
            return Failed("service", "ANTHROPIC_API_KEY holds characters that no key has.", Usage())
        output: OutputConfigParam = {
            "format": {"type": "json_schema", "schema": anthropic.transform_schema(shape)}
        }
        if self._settings.claude_effort:
            output["effort"] = self._settings.claude_effort
        try:
            message = self._client.messages.create(
                model=self._settings.claude_model,
                max_tokens=self._settings.claude_max_tokens,
                system=[_cached(text) for text in system],
                messages=[{"role": "user", "content": data}],
                output_config=output,
            )
            return _outcome(message, shape)
        except anthropic.APIError as error:
            is_large = isinstance(error, anthropic.ContentTooLargeError)
            return Failed("too long" if is_large else "service", self._explain(error), Usage())
        except (ValueError, AttributeError, TypeError) as error:
            # The SDK hands on whatever a proxy answers with 200, unchecked.
            cause = f"{type(error).__name__}: {error}"
            return Failed("service", f"The reply was no Anthropic message ({cause}).", Usage())

    def close(self) -> None:
        self._client.close()

    def _explain(self, error: anthropic.APIError) -> str:
        if isinstance(error, anthropic.APITimeoutError):
            return f"Anthropic did not answer in time ({self._settings.claude_timeout_s:g} s)."
        if isinstance(error, anthropic.APIStatusError):
            summary = _STATUSES.get(error.status_code, "Anthropic answered with an error")
            detail = str(error.api_message or error.message).replace(self._key, "[key]")
            return f"{summary} ({error.status_code}): {detail[:_MAX_DETAIL_CHARS]}"
        return f"Cannot reach Anthropic at {self._client.base_url.host}: {error.__cause__ or error}"


def _cached(text: str) -> TextBlockParam:
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


def _http_client(url: str) -> httpx2.Client:
    hooks = {"response": [_bound_wait]}
    if names_loopback(url):
        return httpx2.Client(event_hooks=hooks, transport=httpx2.HTTPTransport())
    with needing_proxy():
        return anthropic.DefaultHttpxClient(event_hooks=hooks)


def _bound_wait(response: httpx2.Response) -> None:
    """The SDK sleeps for as long as Retry-After says, even for hours."""
    seconds = response.headers.get("retry-after", "0")
    if not re.fullmatch(r"[0-9]+(\.[0-9]*)?", seconds) or float(seconds) > _MAX_WAIT_S:
        response.headers["x-should-retry"] = "false"


def _outcome(message: Message, shape: type[A]) -> Reply[A] | Failed:
    tokens, stop = message.usage, message.stop_reason
    cached = tokens.cache_read_input_tokens or 0
    usage = Usage(
        input_tokens=tokens.input_tokens + cached + (tokens.cache_creation_input_tokens or 0),
        cached_tokens=cached,
        output_tokens=tokens.output_tokens,
    )
    if stop in ("max_tokens", "model_context_window_exceeded"):
        return Failed("too long", f"Claude's answer was cut off ({stop}).", usage)
    if stop == "refusal":
        category = message.stop_details and message.stop_details.category
        return Failed("refused", f"Claude refused to answer ({category or 'no reason'}).", usage)
    if stop != "end_turn":
        return Failed("invalid", f"Claude stopped before the end of its answer ({stop}).", usage)
    text = "".join(block.text for block in message.content if block.type == "text")
    try:
        return Reply(shape.model_validate_json(text), usage)
    except ValidationError as error:
        # The reason is stored, so it repeats none of the answer, which may quote other episodes.
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        fault = f"does not fit the schema at {where}" if where else "is not the JSON asked for"
        return Failed("invalid", f"Claude's answer {fault}: {first['msg']}.", usage)

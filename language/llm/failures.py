"""The ways in which a call to a model fails, whichever transport carried it."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Literal

import httpx2

from ...events.claims import Usage
from ..extraction import Cause
from .settings import LlmSettings
from .transport import Call, Completion, ErrorReply, Transport

Kind = Literal[
    "limit", "passing", "lasting", "overflow", "too long", "timeout", "refused", "invalid"
]

_MAX_DETAIL_CHARS = 300
_QUOTE_CHARS = 20
_SMALLEST_CONTEXT = 1_024
_STATUSES = {
    401: "refused the key in {key}",
    402: "was not paid",
    403: "does not let the key in {key} do this",
    404: "knows no such model or address; check {service}_model and {service}_url",
    413: "found the request too large",
    429: "is at its rate limit",
    503: "is overloaded",
    529: "is overloaded",
}
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|prompt is too long|request too large|input token count",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|usage policy", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True, slots=True)
class Failed:
    """A smaller call may avoid `overflow` (the prompt does not fit), `too long` (the answer does
    not) and `timeout`. A call with other text may avoid `refused` and `invalid`."""

    kind: Kind
    reason: str
    usage: Usage = field(default_factory=Usage)
    wait_s: float | None = None
    """How long the service asked to be left alone."""

    @property
    def cause(self) -> Cause:
        return self.kind if self.kind in ("limit", "passing", "lasting") else "text"


def of_error(error: Exception, call: Call, via: Transport, settings: LlmSettings) -> Failed:
    match error:
        case ErrorReply(status=status):
            summary = _STATUSES.get(status, "answered with an error")
            summary = summary.format(key=via.key.source, service=settings.service)
            reason = f"{via.server} {summary} ({status}): {_detail(error, call, via)}"
            return Failed(_kind_of(error), reason, wait_s=_wait_in(error.headers))
        case httpx2.ReadTimeout():
            limit = f"{settings.service}_timeout_s is {settings.timeout_s:g}"
            return Failed("timeout", f"{via.server} did not answer in time ({limit}).")
        case httpx2.UnsupportedProtocol():
            return Failed("lasting", f"{settings.service}_url must be an http:// or https:// URL.")
        case httpx2.HTTPError() | OSError():
            return Failed("passing", f"Cannot reach {via.host}: {error}")
        case _:
            # An SDK hands on whatever a proxy answers with 200, unchecked.
            fault = f"no model's reply ({type(error).__name__}); check {settings.service}_url"
            return Failed("lasting", f"{via.server} sent {fault}.")


def of_completion(done: Completion, call: Call) -> Failed | None:
    if done.stop == "context" or _was_truncated(done, call):
        size = f" of {done.context_tokens:,} tokens" if done.context_tokens else ""
        advice = "Give it 16,000 or more (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384)."
        reason = f"The model's context window{size} is too small. {advice}"
        return Failed("overflow", reason, done.usage)
    if done.stop == "length" or _filled_the_context(done):
        return Failed("too long", "The model's answer was too long, and cut off.", done.usage)
    if done.stop == "refusal":
        return Failed("refused", f"The model refused to answer ({done.stop_detail}).", done.usage)
    if done.stop == "other":
        reason = f"The model stopped before the end of its answer ({done.stop_detail})."
        return Failed("invalid", reason, done.usage)
    return None


def is_unexplained(error: Exception) -> bool:
    """A plain "bad request" may be about the text, the schema or the account."""
    return (
        isinstance(error, ErrorReply)
        and error.status in (400, 422)
        and _kind_of(error) == "lasting"
    )


def _kind_of(error: ErrorReply) -> Kind:
    words = f"{error.code} {error.message}"
    if error.status == 413 or (error.status in (400, 422, 429, 500) and _OVERFLOW.search(words)):
        return "overflow"
    if error.status in (400, 403) and _FILTERED.search(words):
        return "refused"
    if "insufficient_quota" in words:
        return "lasting"
    if error.status in (429, 503, 529):
        return "limit"
    return "passing" if error.status in (408, 409) or error.status >= 500 else "lasting"


def _detail(error: ErrorReply, call: Call, via: Transport) -> str:
    """The reason is stored where erasure does not look for other episodes' words."""
    message = error.message.replace(via.key.secret, "[key]") if via.key.secret else error.message
    message = message[:_MAX_DETAIL_CHARS]
    parts = (message[at : at + _QUOTE_CHARS] for at in range(len(message) - _QUOTE_CHARS + 1))
    return "its message quotes the text." if any(part in call.data for part in parts) else message


def _wait_in(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) / per_second) < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0, moment.timestamp() - time.time())
    return None


def _filled_the_context(done: Completion) -> bool:
    """Some servers then forget the start of the prompt, and write on."""
    used = done.usage.input_tokens + done.usage.output_tokens
    return done.context_tokens is not None and used >= done.context_tokens


def _was_truncated(done: Completion, call: Call) -> bool:
    read = done.usage.input_tokens
    if _filled_the_context(done) and 2 * read > (done.context_tokens or 0):
        return True
    # No tokenizer needs much less than a token for each word.
    words = sum(len(_WORD.findall(text)) for text in (*call.system, call.data))
    return (read >= _SMALLEST_CONTEXT or done.context_tokens is not None) and 0 < read < 0.9 * words

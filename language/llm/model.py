"""One question to a language model, answered in a given shape, over either transport."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import httpx2
from pydantic import BaseModel

from ...events.claims import Usage
from ...runtime.errors import InvalidInput
from ...runtime.extras import needing_extra
from . import failures
from .failures import Failed
from .settings import LlmSettings
from .shapes import Malformed, Unreadable, in_words, read_answer, schema_of
from .transport import Call, Completion, ErrorReply, Transport

A = TypeVar("A", bound=BaseModel)

_MAX_WAIT_S = 30
_FIRST_WAIT_S = 0.5
_ROOM_KEPT_S = 900
"""After this long a large call is tried again, as the server may have been given more context."""
_NAMES_THE_SCHEMA = re.compile(r"response_format|schema|structured|grammar", re.IGNORECASE)
_MALFORMED = (ValueError, LookupError, AttributeError, TypeError)
_BYTES_PER_TOKEN = 3.5
_PROMPT_SHARE = 0.7
"""Of a context window. The rest is left for the answer."""


@dataclass(frozen=True, slots=True)
class Reply(Generic[A]):
    answer: A
    usage: Usage
    malformed: Sequence[Malformed] = ()


class _Manner(NamedTuple):
    """How a server is told the shape."""

    as_schema: bool = True
    in_prompt: bool = False


class LanguageModel:
    """Safe to share between threads. It remembers what it learns of its server."""

    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings
        self.name = f"{settings.service}:{settings.model}"
        try:
            self._transport = _open_transport(settings)
        except httpx2.InvalidURL as error:
            raise InvalidInput(f"{settings.service}_url is no URL. {error}") from None
        self._manners: dict[str, _Manner] = {}
        self._room, self._room_until = math.inf, 0.0

    @property
    def room(self) -> float:
        """How many bytes of prompt are likely to fit. It shrinks with each overflow."""
        return self._room if time.monotonic() < self._room_until else math.inf

    def ask(
        self, system: Sequence[str], data: str, shape: type[A], patience_s: float = _MAX_WAIT_S
    ) -> Reply[A] | Failed:
        """`system` holds up to three texts, the steadiest first; each ends a cached prefix.
        `patience_s` is the longest wait that it sits out before it repeats a call."""
        if fault := self._fault_of_key():
            return Failed("lasting", fault)
        schema = schema_of(shape)
        words, spent = in_words(schema), list[Usage]()
        manner = self._manners.get(words, _Manner())
        while True:
            told = [*system, words] if manner.in_prompt else system
            call = Call(told, data, schema if manner.as_schema else None)
            sent = self._send(call, spent, patience_s)
            if isinstance(sent, Exception):
                failed = failures.of_error(sent, call, self._transport, self.settings)
                if failures.is_unexplained(sent):
                    names_the_schema = call.schema and _NAMES_THE_SCHEMA.search(failed.reason)
                    if not names_the_schema and self._takes_other_text(call, spent, patience_s):
                        failed = replace(failed, kind="refused")
                    elif manner.as_schema:
                        manner = _Manner(as_schema=False, in_prompt=True)
                        continue
            elif not (failed := failures.of_completion(sent, call)):
                try:
                    answer, malformed = read_answer(sent, shape, schema)
                except Unreadable as fault:
                    if not manner.in_prompt:  # The server may have ignored the schema.
                        manner = manner._replace(in_prompt=True)
                        continue
                    failed = Failed("invalid", f"The model's answer {fault}.")
                else:
                    self._manners[words] = manner
                    return Reply(answer, Usage.total(spent), malformed)
            if failed.kind == "overflow":
                self._shrink_room(Call(system, data, None), sent)
            return replace(failed, usage=Usage.total(spent))

    def close(self) -> None:
        self._transport.close()

    def _fault_of_key(self) -> str | None:
        secret, source, is_required = self._transport.key
        if not secret:
            return f"{source} is not set." if is_required else None
        # The transport's own complaint would quote the key.
        is_plain = re.fullmatch(r"[!-~]+", secret)
        return None if is_plain else f"{source} holds characters that no key has."

    def _send(self, call: Call, spent: list[Usage], patience_s: float) -> Completion | Exception:
        """Sits out short waits. The SDKs' own retries would also repeat a call that timed out."""
        attempt = 0
        while True:
            try:
                done = self._transport.send(call)
            except (ErrorReply, httpx2.HTTPError, OSError, *_MALFORMED) as error:
                failed = failures.of_error(error, call, self._transport, self.settings)
                wait_s = failed.wait_s or min(_FIRST_WAIT_S * 2**attempt, patience_s)
                is_final = isinstance(error, ErrorReply) and (
                    error.headers.get("x-should-retry") == "false"
                )
                is_worth_it = failed.kind in ("limit", "passing") and wait_s <= patience_s
                if is_final or not is_worth_it or attempt == self.settings.retries:
                    return error
                time.sleep(wait_s)
                attempt += 1
            else:
                spent.append(done.usage)
                return done

    def _takes_other_text(self, call: Call, spent: list[Usage], patience_s: float) -> bool:
        """Tells a request that is bad for its text from one that any text would make bad."""
        harmless = Call(["This is a test. Give the shortest answer in JSON."], "{}", call.schema)
        return isinstance(self._send(harmless, spent, patience_s), Completion)

    def _shrink_room(self, call: Call, sent: Completion | Exception) -> None:
        tokens = sent.context_tokens if isinstance(sent, Completion) else None
        context = tokens * _BYTES_PER_TOKEN if tokens else math.inf
        smaller = call.size - len(call.data.encode(errors="replace")) / 2
        self._room = min(self.room, smaller, _PROMPT_SHARE * context)
        self._room_until = time.monotonic() + _ROOM_KEPT_S


def _open_transport(settings: LlmSettings) -> Transport:
    with needing_extra(settings.service):
        if settings.service == "claude":
            from .anthropic_api import AnthropicTransport

            return AnthropicTransport(settings)
        from .openai_api import OpenAITransport

        return OpenAITransport(settings)

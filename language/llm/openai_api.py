"""The transport to OpenAI's Chat Completions API, and to the servers that follow it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, cast

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk

from ...events.claims import Usage
from ...runtime.network import is_in_the_open
from .settings import LlmSettings
from .transport import (
    Call,
    Completion,
    ErrorReply,
    Json,
    Key,
    Stop,
    cut_short,
    http_client,
    whole_body,
)

_OPENAI = "https://api.openai.com/v1"
_STOPS: dict[str, Stop] = {"stop": "end", "length": "length", "content_filter": "refusal"}
_OPTIONAL = {
    "temperature": "temperature",
    "stream_options": "stream_options|include_usage",
    "max_tokens": "max_tokens|in the (completion|output)",
    "max_completion_tokens": "max_(completion_)?tokens",
}
"""The parameters that a call can do without, and the words in which servers object to them."""
_PLAIN_HEADERS = re.compile(r"host|accept.*|content-.*|connection|user-agent|x-stainless-.*")


class OpenAITransport:
    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        theirs = (os.getenv("OPENAI_BASE_URL") or _OPENAI).rstrip("/")
        self._url = url = (settings.url or theirs).rstrip("/")
        self.key = Key.from_variable("OPENAI_API_KEY", is_required=url == _OPENAI)
        if is_in_the_open(url):
            self.key = Key("", "OPENAI_API_KEY, which goes to a public host only over https", False)
        self._http = http_client(url, openai.DefaultHttpxClient)
        if url != theirs:  # The SDK's other variables are meant for its own address.
            self._http.event_hooks["request"].append(self._keep_own_headers)
        self._client = openai.OpenAI(
            api_key=self.key.secret or "none",
            base_url=url,
            timeout=openai.Timeout(settings.timeout_s, connect=10),
            max_retries=0,
            http_client=self._http,
        )
        self.host = self._client.base_url.netloc.decode()
        self.server = "OpenAI" if url == _OPENAI else f"The server at {self.host}"
        self._options: Json = {"stream_options": {"include_usage": True}}
        if url == _OPENAI:
            self._options["max_completion_tokens"] = settings.max_tokens
        else:  # Ollama ignores the newer name, and would sample at a temperature of 1.
            self._options |= {"max_tokens": settings.max_tokens, "temperature": 0.2}

    def send(self, call: Call) -> Completion:
        while True:
            options = self._options
            try:
                return self._send(call, options)
            except ErrorReply as error:
                self._options = _without_objections(options, error)

    def close(self) -> None:
        self._client.close()

    def _send(self, call: Call, options: Json) -> Completion:
        if call.schema:
            shape = {"name": "answer", "strict": True, "schema": call.schema}
            options = options | {"response_format": {"type": "json_schema", "json_schema": shape}}
        if self._settings.effort:
            options = options | {"reasoning_effort": self._settings.effort}
        try:
            with self._client.chat.completions.create(
                model=self._settings.model,
                # Many chat templates take only one system message.
                messages=[
                    {"role": "system", "content": "\n\n".join(call.system)},
                    {"role": "user", "content": call.data},
                ],
                stream=True,
                extra_body=options,
            ) as stream:
                whole = whole_body(stream.response)
                return self._completion(_chunks(stream) if whole is None else [whole])
        except openai.APIStatusError as error:
            raise _error(error.body, error.status_code, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise error.__cause__ or cut_short() from None
        except openai.APIError as error:
            raise _error(error.body) from None

    def _completion(self, chunks: list[Json]) -> Completion:
        if failed := next((chunk["error"] for chunk in chunks if chunk.get("error")), None):
            raise _error(failed)
        choices: list[Json] = [each for chunk in chunks for each in chunk["choices"][:1]]
        parts: list[Json] = [each.get("delta") or each.get("message") or {} for each in choices]
        finish = next((each["finish_reason"] for each in choices if each.get("finish_reason")), "")
        if finish in ("", "error"):
            raise cut_short()
        tokens: Json = next((c["usage"] for c in reversed(chunks) if c.get("usage")), Json())
        details: Json = tokens.get("prompt_tokens_details") or {}
        usage = Usage(
            input_tokens=tokens.get("prompt_tokens") or 0,
            cached_tokens=details.get("cached_tokens") or 0,
            output_tokens=tokens.get("completion_tokens") or 0,
        )

        def joined(field: str) -> str:
            return "".join(_text_of(part.get(field)) for part in parts)

        context = None
        if chunks[0].get("system_fingerprint") == "fp_ollama":
            context = self._context_of_ollama()
        elif finish == "length" and 0 < usage.output_tokens < self._settings.max_tokens / 2:
            # It stopped far short of its allowance, so the window was full.
            context = usage.input_tokens + usage.output_tokens
        return Completion(
            text=joined("content"),
            reasoning=joined("reasoning_content") or joined("reasoning"),
            stop="refusal" if joined("refusal") else _STOPS.get(finish, "other"),
            stop_detail="refusal" if joined("refusal") else finish,
            usage=usage,
            context_tokens=context,
        )

    def _context_of_ollama(self) -> int | None:
        """Ollama drops what does not fit without a word, but its own API tells how much fits."""
        names = (self._settings.model.lower(), f"{self._settings.model.lower()}:latest")
        with suppress(openai.APIError, ValueError, LookupError, TypeError):
            url = f"{self._url.removesuffix('/v1')}/api/ps"
            for loaded in self._client.get(url, cast_to=httpx2.Response).json()["models"]:
                if str(loaded["name"]).lower() in names:
                    return int(loaded["context_length"])
        return None

    def _keep_own_headers(self, request: httpx2.Request) -> None:
        """The SDK adds an organisation, a project and any headers that the environment names."""
        was_authorized = "authorization" in request.headers  # Not after a redirect to elsewhere.
        for name in list(request.headers):
            if not _PLAIN_HEADERS.fullmatch(name):
                del request.headers[name]
        if self.key.secret and was_authorized:
            request.headers["authorization"] = f"Bearer {self.key.secret}"


def _chunks(stream: Iterable[ChatCompletionChunk]) -> list[Json]:
    return [{"choices": []} | each.to_dict(exclude_none=True, warnings=False) for each in stream]


def _text_of(content: Any) -> str:
    """Some servers give a list of parts."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in cast(list[Json], content))
    return content or ""


def _error(
    body: Any, status: int | None = None, headers: httpx2.Headers | None = None
) -> ErrorReply:
    """An error inside a successful reply may carry its status as its code."""
    fields = cast(Json, body) if isinstance(body, dict) else {}
    code = str(fields.get("code") or fields.get("type") or "")
    status = status or (int(code) if re.fullmatch(r"[45]\d\d", code) else 500)
    return ErrorReply(status, str(fields.get("message") or cast(object, body)), code, headers or {})


def _without_objections(options: Json, error: ErrorReply) -> Json:
    """Raises the error again unless it objects to one of the options."""
    named = [name for name in options if re.search(_OPTIONAL[name], error.message)]
    if error.status not in (400, 422) or not named:
        raise error
    kept = {name: value for name, value in options.items() if name not in named}
    if "max_tokens" in named and "max_completion_tokens" in error.message:
        kept["max_completion_tokens"] = options["max_tokens"]
    return kept

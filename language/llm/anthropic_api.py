"""The transport to Anthropic's Messages API."""

import os
from collections.abc import Iterable

import anthropic
from anthropic.types import OutputConfigParam, RawMessageStreamEvent, TextBlockParam

from ...events.claims import Usage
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

_STOPS: dict[str, Stop] = {
    "end_turn": "end",
    "max_tokens": "length",
    "model_context_window_exceeded": "context",
    "refusal": "refusal",
}
_STATUSES_IN_A_STREAM = {
    "invalid_request_error": 400,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class AnthropicTransport:
    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self.server = "Anthropic"
        self.key = Key.from_variable("ANTHROPIC_API_KEY")
        url = settings.url or os.getenv("ANTHROPIC_BASE_URL", "")
        self._client = anthropic.Anthropic(
            # Given explicitly, so that the SDK looks for no other credentials on the machine.
            api_key=self.key.secret or "missing",
            base_url=settings.url,
            timeout=anthropic.Timeout(settings.timeout_s, connect=10),
            max_retries=0,
            http_client=http_client(url, anthropic.DefaultHttpxClient),
        )
        self.host = self._client.base_url.netloc.decode()

    def send(self, call: Call) -> Completion:
        output: Json = {"effort": self._settings.effort} if self._settings.effort else {}
        if call.schema:
            schema = anthropic.transform_schema(call.schema)
            output["format"] = {"type": "json_schema", "schema": schema}
        try:
            with self._client.messages.create(
                model=self._settings.model,
                max_tokens=self._settings.max_tokens,
                system=[_cached(text) for text in call.system],
                messages=[{"role": "user", "content": call.data}],
                output_config=OutputConfigParam(**output) or anthropic.omit,
                stream=True,
            ) as stream:
                message = whole_body(stream.response)
                return _completion(_joined(stream) if message is None else message)
        except anthropic.APIStatusError as error:
            status, code = error.status_code, str(error.type)
            status = _STATUSES_IN_A_STREAM.get(code, 500) if status == 200 else status
            said = str(error.api_message or error.message)
            raise ErrorReply(status, said, code, error.response.headers) from None
        except anthropic.APIConnectionError as error:
            raise error.__cause__ or cut_short() from None

    def close(self) -> None:
        self._client.close()


def _cached(text: str) -> TextBlockParam:
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


def _joined(events: Iterable[RawMessageStreamEvent]) -> Json:
    """The message, with a block for each piece of its text."""
    message: Json = {"content": [], "usage": {}}
    for event in (each.to_dict(exclude_none=True, warnings=False) for each in events):
        part: Json = event
        match part["type"]:
            case "message_start":
                message["usage"] |= part["message"]["usage"]
            case "content_block_start":
                message["content"].append(part["content_block"])
            case "content_block_delta":
                message["content"].append(part["delta"])
            case "message_delta":
                message |= part["delta"]
                message["usage"] |= part["usage"]
            case _:
                pass
    if "stop_reason" not in message:
        raise cut_short()
    return message


def _completion(message: Json) -> Completion:
    tokens, stop = message["usage"], message["stop_reason"]
    cached = tokens.get("cache_read_input_tokens") or 0
    details: Json = message.get("stop_details") or {}
    return Completion(
        text="".join(block.get("text", "") for block in message["content"]),
        reasoning="".join(block.get("thinking", "") for block in message["content"]),
        stop=_STOPS.get(stop, "other"),
        stop_detail=str(details.get("category") or stop),
        usage=Usage(
            input_tokens=tokens["input_tokens"]
            + cached
            + (tokens.get("cache_creation_input_tokens") or 0),
            cached_tokens=cached,
            output_tokens=tokens["output_tokens"],
        ),
    )

"""A loopback stand-in for the Anthropic API, to be reached through the real SDK.

    with ScriptedClaude() as claude:
        claude.install(monkeypatch)  # Makes it the extractor, with its address and key.
        claude.queue(claims(claim("I live in Oslo", "Nia", "home", "Oslo")), failure(529))

Each request takes the next reply in the queue, and `otherwise` once that is empty. A reply may be
a function from the `Request` to a reply.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "scripted-key"
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def system(self):
        """The instructions and the steering."""
        if "system" not in self.body:
            return self.body["messages"][0]["content"]
        return "\n".join(block["text"] for block in self.body["system"])

    @property
    def schema(self):
        if "response_format" in self.body:
            return self.body["response_format"]["json_schema"]["schema"]
        return self.body.get("output_config", {}).get("format", {}).get("schema")

    @property
    def data(self):
        """The JSON in the user's message. The extractor's has `known`, `earlier` and `turns`."""
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def texts(self):
        return [turn["text"] for turn in self.data["turns"]]

    def known(self, value):
        """The index of the known claim with this value."""
        return next(known["index"] for known in self.data["known"] if known["value"] == value)


@dataclass(frozen=True)
class Reply:
    body: dict | str
    status: int = 200
    headers: dict = field(default_factory=dict)

    @classmethod
    def streaming(cls, *events):
        named = (f"event: {each['type']}\n" if "type" in each else "" for each in events)
        lines = (f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(named, events, strict=True))
        return cls("".join(lines), headers={"content-type": "text/event-stream"})


def claim(quote, subject, attribute, value, **fields):
    """One claim, as the model proposes it. `dates` takes (role, words) or (role, words, tense)."""
    dates = [
        {"role": role, "words": words, "tense": tense[0] if tense else "past"}
        for role, words, *tense in fields.pop("dates", ())
    ]
    return {
        "turn": 0,
        "quote": quote,
        "subject": subject,
        "attribute": attribute,
        "value": value,
        "mode": "set",
        "polarity": "positive",
        "category": "person",
        "text": f"{subject}'s {attribute} is {value}.",
        "entities": [],
        "dates": dates,
        "updates": None,
        "extends": [],
        "contradicts": [],
        "relies_on": [],
    } | fields


def claims(*proposed, **options):
    return answer({"claims": proposed}, **options)


def answer(content, *, stop_reason="end_turn", thoughts="", tokens=(100, 0, 20), **fields):
    """`content` is text, or data to send as JSON. `tokens` are uncached, cached and output."""
    text = content if isinstance(content, str) else json.dumps(content)
    names = ("input_tokens", "cache_read_input_tokens", "output_tokens")
    thinking = {"type": "thinking", "thinking": thoughts, "signature": "scripted"}
    return Reply(
        {
            "id": "msg_scripted",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [thinking, {"type": "text", "text": text}],
            "stop_reason": stop_reason,
            "usage": dict(zip(names, tokens, strict=True)),
        }
        | fields
    )


def cut_off(**options):
    return answer('{"claims": [{"turn": 0, "quo', stop_reason="max_tokens", **options)


def refusal(**options):
    details = {"type": "refusal", "category": "general_harms", "explanation": None}
    return answer("", stop_reason="refusal", stop_details=details, **options)


def failure(status, message=None, *, retry_after_s=None):
    """It is retried only if `retry_after_s` is given, so that one failure is one call."""
    error = {
        "type": _ERROR_TYPES.get(status, "api_error"),
        "message": message or f"Scripted {status}.",
    }
    wait = {"retry-after": str(retry_after_s)} if retry_after_s else {"x-should-retry": "false"}
    return Reply({"type": "error", "error": error}, status, wait)


class ScriptedClaude:
    def __init__(self):
        self.requests = []
        self.otherwise = failure(500)
        self._queue = deque()
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def install(self, monkeypatch):
        monkeypatch.setenv("HITHERTO_EXTRACTOR", "claude")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", self.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")

    def queue(self, *replies):
        self._queue.extend(replies)

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            if request.headers.get("authorization") != f"Bearer {KEY}":
                return failure(401)
            reply = self._queue.popleft() if self._queue else self.otherwise
        reply = reply(request) if callable(reply) else reply
        return self.on_the_wire(reply) if request.body.get("stream") else reply

    def on_the_wire(self, reply):
        """A message goes as a stream of events."""
        if not (isinstance(reply.body, dict) and "content" in reply.body):
            return reply
        message, (thinking, text) = reply.body, reply.body["content"]
        opening = {"content": [], "stop_reason": None}
        opening["usage"] = message["usage"] | {"output_tokens": 1}
        parts = text["text"][:5], text["text"][5:]
        deltas = ({"delta": {"type": "text_delta", "text": part}} for part in parts)
        ending = {name: message.get(name) for name in ("stop_reason", "stop_details")}
        tokens = {"output_tokens": message["usage"]["output_tokens"]}
        return Reply.streaming(
            {"type": "message_start", "message": message | opening},
            {"type": "content_block_start", "index": 0, "content_block": thinking},
            {"type": "content_block_start", "index": 1, "content_block": text | {"text": ""}},
            *({"type": "content_block_delta", "index": 1, **delta} for delta in deltas),
            {"type": "message_delta", "delta": ending, "usage": tokens},
            {"type": "message_stop"},
        )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.script.reply_to(Request(self.path, headers, body))
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in ({"content-type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def change(quote, id, turn=0, delete=False, clear=(), **values):
    pairs = [{"field": name, "value": value} for name, value in values.items()]
    return {
        "turn": turn,
        "quote": quote,
        "id": id,
        "delete": delete,
        "values": pairs,
        "clear": clear,
    }


def records(types=("Exam", "Student", "sits"), **changed):
    return answer({"claims": [], "records": {name: changed.get(name, []) for name in types}})

"""Claude Code's hook: recalls before a turn, and stores the turn after it.

It runs on every prompt, so it recalls from a server with only the standard library. It never fails:
Claude Code takes the exit status 2 as an order to drop the prompt, or to keep talking.
"""

import argparse
import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import quote, urlsplit

from ...runtime.batches import batched
from ...runtime.errors import Conflict, HithertoError, InvalidInput, NotFound, Unavailable
from .. import default_namespace
from ..codes import error_of
from ..redaction import redacted
from . import turns

if TYPE_CHECKING:
    from ...memory.facade import Memory

_TIMEOUT_S = 5
_CAPTURE_TIMEOUT_S = 60
"""The first capture compiles the list of secrets, and with no server each one extracts too."""
_BATCH = 20
"""The latest messages are always sent, since hooks may overtake each other."""
_QUERY_CHARS = 2_000
_CONTEXT_TOKENS = 1_500
"""At most 6,000 characters. Claude Code swaps more than 10,000 for a preview."""

Json = dict[str, Any]
Open = Callable[[], "_RemoteTarget | _LocalTarget"]


def main(arguments: Sequence[str]) -> None:
    """`hitherto hook`, without the rest of the command line."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("--namespace", "-n", default=default_namespace())
    parser.add_argument("--home")
    parser.add_argument("--json", action="store_true")  # Every command takes it.

    def target() -> _RemoteTarget | _LocalTarget:
        given = parser.parse_args(arguments)
        if url := os.environ.get("HITHERTO_URL"):
            return _RemoteTarget(url, given.namespace)
        from ...memory.facade import Memory

        return _LocalTarget(Memory(given.home, given.namespace))

    _answer(target)


def run(memory: "Memory") -> None:
    """The same, for a command that has opened the home already."""
    url = os.environ.get("HITHERTO_URL")
    _answer(lambda: _RemoteTarget(url, memory.namespace) if url else _LocalTarget(memory))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InvalidInput(f"hitherto hook: {message}.")


class _LocalTarget:
    def __init__(self, memory: "Memory") -> None:
        self._memory = memory
        self.close, self.find = memory.close, memory.episode

    def context(self, query: str) -> str:
        return self._memory.context(query, max_tokens=_CONTEXT_TOKENS).text

    def store(self, episodes: list[Json]) -> None:
        self._memory.ingest_batch(episodes)


class _RemoteTarget:
    def __init__(self, url: str, namespace: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InvalidInput("HITHERTO_URL must be like http://127.0.0.1:8642.")
        connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._connection = connect(parts.netloc.rpartition("@")[2], timeout=_timeout_s(_TIMEOUT_S))
        self._path = f"{parts.path.rstrip('/')}/v1/namespaces/{quote(namespace, safe='')}"
        self.close = self._connection.close

    def context(self, query: str) -> str:
        return self._send("context", query=query, max_tokens=_CONTEXT_TOKENS)["text"]

    def store(self, episodes: list[Json]) -> None:
        self._send("episodes/batch", episodes=episodes, wait=False)

    def find(self, episode: str) -> object:
        return self._send(f"episodes/{quote(episode, safe='')}")

    def _send(self, route: str, **body: object) -> Json:
        verb, sent = ("POST", json.dumps(body)) if body else ("GET", None)
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get("HITHERTO_API_KEY", "").strip():
            if not (key.isascii() and key.isprintable()):  # Or `http.client` would quote it.
                raise HithertoError("HITHERTO_API_KEY holds characters that no key has.")
            headers["Authorization"] = f"Bearer {key}"
        try:
            self._connection.request(verb, f"{self._path}/{route}", sent, headers)
            response = self._connection.getresponse()
            content = response.read()
        except TimeoutError as error:
            raise Unavailable(f"No answer within {self._connection.timeout:g} s.") from error
        except OSError as error:
            raise Unavailable(f"The server at HITHERTO_URL cannot be reached: {error}.") from error
        if response.status == 200:
            return json.loads(content)
        if response.getheader("Content-Type") != "application/problem+json":
            raise HithertoError(f"HTTP {response.status}.")
        raise error_of(json.loads(content), response.status)


def _answer(target: Open) -> None:
    outputs: list[Json] = []

    def work(event: Json) -> None:
        try:
            if handle := _HANDLERS.get(event["hook_event_name"]):
                with ExitStack() as stack:
                    outputs.append(handle(lambda: stack.enter_context(closing(target())), event))
        except Exception as error:
            outputs.append(_warning(error))

    try:
        event = _event()
        is_recall = event["hook_event_name"] == "UserPromptSubmit"
        timeout_s = _timeout_s(_TIMEOUT_S if is_recall else _CAPTURE_TIMEOUT_S)
    except InvalidInput as error:
        return _print(_warning(error))
    worker = threading.Thread(target=work, args=(event,), daemon=True)
    worker.start()
    worker.join(timeout_s)
    if not worker.is_alive():
        return _print(outputs[0] if outputs else {})
    _print(outputs[0] if outputs else _warning(Unavailable(f"No answer within {timeout_s:g} s.")))
    os._exit(0)  # An orderly exit would wait for whatever hangs.


def _event() -> Json:
    with suppress(ValueError, TypeError, KeyError):
        event = json.loads(sys.stdin.buffer.read())
        if isinstance(event["hook_event_name"], str):
            return event
    raise InvalidInput("The standard input is not the JSON of a Claude Code hook.")


def _timeout_s(default: float) -> float:
    if not (given := os.environ.get("HITHERTO_HOOK_TIMEOUT_S")):
        return default
    with suppress(ValueError):
        if 0 < float(given) <= 600:
            return float(given)
    raise InvalidInput(f"HITHERTO_HOOK_TIMEOUT_S must be seconds, up to 600, not {given!r}.")


def _recall(opened: Open, event: Json) -> Json:
    query = turns.spoken(_field(event, "prompt"))
    if len(query) > _QUERY_CHARS:  # The question stands before or after what was pasted.
        query = f"{query[: _QUERY_CHARS // 2]} {query[1 - _QUERY_CHARS // 2 :]}"
    if not query or not (text := opened().context(query)):
        return {}
    return {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": text}}


def _capture(opened: Open, event: Json) -> Json:
    # Before the home is opened, which takes long enough for the next turn to begin.
    episodes = turns.episodes(
        Path(_field(event, "transcript_path")),
        event.get("last_assistant_message") or "",
        _field(event, "session_id"),
        os.environ.get("HITHERTO_SPEAKER"),
    )
    opened, missing, output = cache(opened), list[list[Json]](), Json()
    for batch in batched(episodes, _BATCH):
        with suppress(NotFound):
            if missing and opened().find(missing[-1][0]["id"]):
                break
        missing.append(batch[::-1])
    # Oldest first, so that all before a stored message is stored, even if this is cut short.
    for batch in reversed(missing):
        output |= _store(opened(), [each | {"text": redacted(each["text"])} for each in batch])
    return output


def _store(memory: _RemoteTarget | _LocalTarget, episodes: list[Json]) -> Json:
    with suppress(Conflict, InvalidInput):
        memory.store(episodes)
        return {}
    # A batch is all or none, and one message must not keep the others out.
    output: Json = {}
    for episode in episodes:
        try:
            # It was erased since, or stored from the session that this one resumes. It stays so.
            with suppress(Conflict):
                memory.store([episode])
        except InvalidInput as error:
            output = {"systemMessage": f"Hitherto could not store {episode['id']}. {error}"}
    return output


def _field(event: Json, name: str) -> str:
    if not isinstance(value := event.get(name), str):
        raise InvalidInput(f"The {event['hook_event_name']} event has no {name}.")
    return value


_HANDLERS = {"UserPromptSubmit": _recall, "Stop": _capture, "SessionEnd": _capture}


def _warning(error: Exception) -> Json:
    """Shown to the user, and not to the model."""
    cause = error if isinstance(error, HithertoError) else f"{type(error).__name__}: {error}"
    return {"systemMessage": f"Hitherto skipped this turn. {cause}"}


def _print(output: Json) -> None:
    if output:
        print(json.dumps(output), flush=True)

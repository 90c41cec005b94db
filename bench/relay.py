"""Stands where an OpenAI-compatible server would, and has its requests answered through files.

A request to `URL/NAME/v1` is written to `NAME-07.request.json`, numbered in order. Its long, steady
part (the instructions and the answer's schema) is in a file of its own, which the request names.
The relay then waits for `NAME-07.answer.json`, which a model writes that sees that request alone.
An answer to the very same request is used again, so a finished run can be repeated for nothing.
"""

import hashlib
import json
import threading
import time
from collections import Counter
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness.prompts import size

Answerer = Callable[[str, dict[str, Any]], str]
"""From a request's name, such as `ola-07`, and its body, to the text of its answer."""


def through_files(folder: Path) -> Answerer:
    def answer(name: str, body: dict[str, Any]) -> str:
        system, *others = body["messages"]
        steady = f"{system['content']}\n\n{json.dumps(body.get('response_format'))}\n"
        instructions = f"instructions-{hashlib.sha256(steady.encode()).hexdigest()[:8]}.txt"
        (folder / instructions).write_text(steady, encoding="utf-8")
        text = json.dumps({"instructions": instructions, "messages": others}, ensure_ascii=False)
        request, reply = folder / f"{name}.request.json", folder / f"{name}.answer.json"
        if not request.exists() or request.read_text(encoding="utf-8") != text:
            reply.unlink(missing_ok=True)
            request.write_text(text, encoding="utf-8")
        while not (reply.exists() and (written := reply.read_text(encoding="utf-8").strip())):
            time.sleep(0.2)
        return written

    folder.mkdir(parents=True, exist_ok=True)
    return answer


class Relay(ThreadingHTTPServer):
    """Serves on loopback from a thread. Tokens are counted by the harness's tokenizer."""

    daemon_threads = True

    def __init__(self, answerer: Answerer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answerer, self.calls = answerer, Counter[str]()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def settings(self, name: str) -> dict[str, Any]:
        """For a `Memory`, whose calls must come one at a time."""
        return {
            "extractor": "openai",
            "openai_url": f"http://127.0.0.1:{self.server_port}/{name}/v1",
            "openai_model": "relay",
            "openai_timeout_s": 86_400,
        }


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        name = self.path.split("/")[1]
        self.server.calls[name] += 1
        text = self.server.answerer(f"{name}-{self.server.calls[name]:02}", body)
        asked = [each["content"] for each in body["messages"]]
        read = sum(map(size, [*asked, json.dumps(body.get("response_format"))]))
        usage = {"prompt_tokens": read, "completion_tokens": size(text)}
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "finish_reason": "stop", "message": message, "delta": message}
        reply = json.dumps({"id": name, "model": "relay", "choices": [choice], "usage": usage})
        streams = body.get("stream")
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {reply}\n\ndata: [DONE]\n\n" if streams else reply).encode())

    def log_message(self, *arguments: Any) -> None:
        pass

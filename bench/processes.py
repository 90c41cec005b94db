"""The `hitherto` command as processes to kill, starve and load."""

import http.client
import json
import multiprocessing
import os
import re
import resource
import sys
import threading
import time
from collections.abc import Mapping
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any
from uuid import uuid4

ROOT = Path(__file__).resolve().parent.parent
HANG_S = 120
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["__main__", "hitherto.api.cli.app", "hitherto.api.server", "hitherto.language.local"]
)
# Starting a process reads the exit codes of all others, and each can be read only once.
_EXIT_CODES = threading.Lock()


class Command:
    """Forked with its imports done, so that a kill at a random moment lands in its work."""

    def __init__(
        self, home: Path, scratch: Path, *arguments: str, file_limit: int | None = None
    ) -> None:
        self._output = scratch / f"{uuid4().hex}.txt"
        self._output.touch()
        self._process = _FORKS.Process(
            target=_become_the_command, args=(home, self._output, arguments, file_limit)
        )
        with _EXIT_CODES:
            self._process.start()
        self.pid = self._process.pid

    @property
    def output(self) -> str:
        return self._output.read_text(encoding="utf-8", errors="replace")

    def wait(self, timeout_s: float = HANG_S) -> int | None:
        """Its exit code, or None if it still runs."""
        wait([self._process.sentinel], timeout_s)
        with _EXIT_CODES:
            return self._process.exitcode

    def kill(self) -> int | None:
        if self.wait(0) is None:
            self._process.kill()
        return self.wait()

    def port(self) -> int:
        """Of `hitherto serve`, once it listens."""
        deadline = time.monotonic() + HANG_S
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+) ", self.output)):
            if self.wait(0.02) is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{self.output}")
        return int(found[1])


class Client:
    """One connection, and light: a load's clients share their cores with the server."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=HANG_S)

    def send(
        self, path: str, body: Mapping[str, Any] | None = None, key: str | None = None
    ) -> tuple[int, str]:
        headers = {"Content-Type": "application/json"}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        if body is None:
            self._connection.request("GET", path, headers=headers)
        else:
            self._connection.request("POST", path, json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        return response.status, response.read().decode()

    def close(self) -> None:
        self._connection.close()


def keep_to_local_parts() -> None:
    """Thousands of generated requests must reach neither a paid model nor a real log."""
    for name in list(os.environ):
        if name.startswith(("HITHERTO_", "ANTHROPIC_", "OPENAI_")):
            del os.environ[name]
    os.environ["HITHERTO_EMBEDDINGS"] = "none"


def report(figures: Mapping[str, object], problems: list[str]) -> None:
    """Prints the outcome as JSON, and exits with 1 if there is a problem."""
    print(json.dumps({**figures, "problems": problems[:50]}, indent=1))
    sys.exit(1 if problems else 0)


def _become_the_command(
    home: Path, output: Path, arguments: tuple[str, ...], file_limit: int | None
) -> None:
    from hitherto.api.cli import main

    with output.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if file_limit is not None:
        _, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, hard))
    os.environ["HITHERTO_HOME"] = str(home)
    sys.argv = ["hitherto", *arguments]
    main()

"""Commands that run until they are stopped, or that an agent's own program starts."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from enum import StrEnum, auto
from typing import Any

from ... import results
from ...memory.facade import Memory
from .commands import Command, Flag
from .output import tell

_logger = logging.getLogger("hitherto")


class _Level(StrEnum):
    info = auto()
    warning = auto()
    error = auto()


def _serve(
    memory: Memory,
    host: str = "127.0.0.1",
    port: int = 8642,
    projector: bool = True,
    drain_s: float = 0,
    log_level: _Level = _Level.info,
) -> None:
    from ..server import serve

    chores: list[Callable[..., object]] = [Memory.dream_nightly, Memory.finish_erasures]
    with _service(memory, log_level) as stop, ThreadPoolExecutor() as pool:
        for chore in (*chores, *([Memory.project] if projector else [])):
            pool.submit(chore, memory, until=stop).add_done_callback(_report_failure)
        try:
            serve(memory, host, port, tell, stop, drain_s)
        finally:
            stop.set()


def _project(
    memory: Memory, once: bool = False, log_level: _Level = _Level.info
) -> results.Namespaces | None:
    if once:
        return memory.project()
    with _service(memory, log_level) as stop:
        tell("Projecting. Stop with Ctrl-C.")
        memory.project(until=stop)
    return None


def _mcp(memory: Memory) -> None:
    from ..mcp.server import serve_stdio

    with suppress(KeyboardInterrupt):
        serve_stdio(memory)
    memory.wind_down()


def _hook(memory: Memory) -> None:
    from ..agents.hook import run

    run(memory)


@contextmanager
def _service(memory: Memory, log_level: str) -> Generator[threading.Event]:
    """An event that a request to terminate sets, so that the process closes what it opened."""
    from ..json_logs import logging_as_json

    stop = threading.Event()
    with ExitStack() as stack:
        stack.callback(os.umask, os.umask(0o077))
        before = signal.signal(signal.SIGTERM, lambda number, frame: stop.set())
        stack.callback(signal.signal, signal.SIGTERM, before)
        stack.enter_context(logging_as_json(log_level))
        # Closed here, so that background work is still logged as JSON while it ends.
        stack.callback(memory.close)
        stack.callback(memory.wind_down)
        with suppress(KeyboardInterrupt):
            yield stop


def _report_failure(chore: Future[Any]) -> None:
    if error := chore.exception():
        _logger.error("Background work has stopped.", exc_info=error)


_LOG_LEVEL = Flag(
    "--log-level", "info logs each request.", case_sensitive=False, envvar="HITHERTO_LOG_LEVEL"
)

COMMANDS = [
    Command(
        "serve",
        _serve,
        "Serve the HTTP API for all namespaces, and dream each night.\n\n"
        "Logs go to the standard output, as JSON lines.",
        "serve",
        "serve --port 9000",
        host=Flag("--host ADDRESS", "The address to listen on."),
        port=Flag("--port N", "0 takes a free one.", min=0, max=65535),
        projector=Flag("--projector/--no-projector", "Run a projector in this process."),
        drain_s=Flag(
            "--drain-s SECONDS", "After SIGTERM, serve this long as not ready.", min=0, max=600
        ),
        log_level=_LOG_LEVEL,
    ),
    Command(
        "mcp",
        _mcp,
        "Serve one namespace to an MCP client, on the standard input and output.\n\n"
        "Claude Code takes it with `claude mcp add hitherto -- hitherto mcp`. For MCP over HTTP, "
        "run `hitherto serve` and use /mcp.",
        "mcp --namespace work",
    ),
    Command(
        "hook",
        _hook,
        "Recall before a Claude Code turn, and store the turn after it.\n\n"
        "Name it as the hook for UserPromptSubmit and for Stop. It reads the event from the "
        "standard input. It uses the home, or else the server at HITHERTO_URL with "
        "HITHERTO_API_KEY.",
        "hook --namespace work < event.json",
    ),
    Command(
        "project",
        _project,
        "Keep the graph of every namespace in step with the log.\n\n"
        "Several projectors share the work.",
        "project",
        "project --once",
        once=Flag("--once", "Catch up, then exit."),
        log_level=_LOG_LEVEL,
    ),
]

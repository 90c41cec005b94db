"""Commands that run until they are stopped."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from enum import StrEnum, auto
from typing import Annotated, Any

import typer

from ...memory import serving
from ...memory.facade import Memory
from ...memory.views import results
from .commands import Command, tell

_logger = logging.getLogger("hitherto")


class _Level(StrEnum):
    info = auto()
    warning = auto()
    error = auto()


LogLevel = Annotated[
    _Level,
    typer.Option(case_sensitive=False, envvar="HITHERTO_LOG_LEVEL", help="info logs each request."),
]


def serve(
    memory: Memory,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8642,
    projector: Annotated[bool, typer.Option(help="Run a projector in this process.")] = True,
    drain_s: Annotated[
        float,
        typer.Option(
            min=0, max=600, metavar="SECONDS", help="After SIGTERM, serve this long as not ready."
        ),
    ] = 0,
    log_level: LogLevel = _Level.info,
) -> None:
    """Serve the HTTP API for all namespaces, and dream each night.

    Logs go to the standard output, as JSON lines.

    Examples:
      hitherto serve
      hitherto serve --port 9000
    """
    from ..server import serve

    chores: list[Callable[..., object]] = [serving.dream_nightly, serving.follow_erasures]
    with _service(memory, log_level) as stop, ThreadPoolExecutor() as pool:
        for chore in (*chores, *([Memory.project] if projector else [])):
            pool.submit(chore, memory, until=stop).add_done_callback(_report_failure)
        try:
            serve(memory, host, port, tell, stop, drain_s)
        finally:
            stop.set()


def project(
    memory: Memory,
    once: Annotated[bool, typer.Option("--once", help="Catch up, then exit.")] = False,
    log_level: LogLevel = _Level.info,
) -> results.Namespaces | None:
    """Keep the graph of every namespace in step with the log.

    Several projectors share the work.

    Examples:
      hitherto project
      hitherto project --once
    """
    if once:
        return memory.project()
    with _service(memory, log_level) as stop:
        tell("Projecting. Stop with Ctrl-C.")
        memory.project(until=stop)
    return None


@contextmanager
def _service(memory: Memory, log_level: str) -> Generator[threading.Event]:
    """An event that a request to terminate sets, so that the process closes what it opened."""
    from ...memory.operations.json_logs import logging_as_json

    stop = threading.Event()
    with ExitStack() as stack:
        stack.callback(os.umask, os.umask(0o077))
        before = signal.signal(signal.SIGTERM, lambda number, frame: stop.set())
        stack.callback(signal.signal, signal.SIGTERM, before)
        stack.enter_context(logging_as_json(log_level))
        # Closed here, so that background work is still logged as JSON while it ends.
        stack.callback(memory.close)
        stack.callback(serving.wind_down, memory)
        with suppress(KeyboardInterrupt):
            yield stop


def _report_failure(chore: Future[Any]) -> None:
    if error := chore.exception():
        _logger.error("Background work has stopped.", exc_info=error)


COMMANDS: list[Command] = [serve, project]

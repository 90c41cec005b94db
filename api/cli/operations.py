"""Commands for operators: set-up, serving, the log, replay, export and import."""

import logging
import signal
import sys
import threading
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from ...memory import results
from ...memory.facade import Memory
from .commands import Command, KnownAt, Limit, tell


def init(memory: Memory) -> results.Initialized:
    """Make the home folder and fetch the embedding model.

    Other commands do this when they need to, so it is optional.

    Examples:
      hitherto init
    """
    return memory.init()


def serve(
    memory: Memory,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8642,
    projector: Annotated[bool, typer.Option(help="Run a projector in this process.")] = True,
) -> None:
    """Serve the HTTP API for all namespaces.

    Examples:
      hitherto serve
      hitherto serve --port 9000
    """
    from ..http.app import serve

    with suppress(KeyboardInterrupt), _until_stopped() as stop, ThreadPoolExecutor() as pool:
        chores = [pool.submit(memory.project, until=stop)] if projector else []
        for chore in chores:
            chore.add_done_callback(_report_failure)
        try:
            serve(memory, host, port, tell)
        finally:
            stop.set()


def project(
    memory: Memory,
    once: Annotated[bool, typer.Option("--once", help="Catch up, then exit.")] = False,
) -> results.Namespaces | None:
    """Keep the graph of every namespace in step with the log.

    Several projectors share the work.

    Examples:
      hitherto project
      hitherto project --once
    """
    if once:
        return memory.project()
    with suppress(KeyboardInterrupt), _until_stopped() as stop:
        tell("Projecting. Stop with Ctrl-C.")
        memory.project(until=stop)
    return None


def log(memory: Memory, limit: Limit = 20, known_at: KnownAt = None) -> results.Log:
    """Show the latest commits, newest first.

    Examples:
      hitherto log
      hitherto log --known-at 120 --limit 5
    """
    return memory.log(limit=limit, known_at=known_at)


def digest(memory: Memory, known_at: KnownAt = None) -> results.Digest:
    """Print one hash of all that is believed.

    Examples:
      hitherto digest --known-at 2026-03-01
    """
    return memory.digest(known_at=known_at)


def rebuild(
    memory: Memory,
    into: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A separate home to build in.")
    ] = None,
    known_at: Annotated[
        str | None, typer.Option(metavar="TIME|POSITION", help="Stop there. Needs --into.")
    ] = None,
) -> results.Digest:
    """Build the graph afresh from the log.

    Examples:
      hitherto rebuild
      hitherto rebuild --known-at 2 --into ./as-it-was
    """
    return memory.rebuild(into=into, known_at=known_at)


def verify(memory: Memory) -> results.Verified:
    """Check the log's chain, and the graph against a fresh replay.

    Exits with 1 if a check fails.

    Examples:
      hitherto verify --namespace ana
    """
    return memory.verify()


def export(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard output.")] = "-",
    known_at: KnownAt = None,
) -> results.Digest | None:
    """Write a namespace's whole log as JSON Lines.

    Examples:
      hitherto export ana.jsonl --namespace ana
      hitherto export | gzip > default.jsonl.gz
    """
    written = memory.export(sys.stdout.buffer if path == "-" else path, known_at=known_at)
    return None if path == "-" else written


def import_(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard input.")],
) -> results.Digest:
    """Read an export into a namespace.

    The namespace must be empty, or hold an earlier part of the same history.

    Examples:
      hitherto import ana.jsonl --namespace ana
    """
    return memory.import_(sys.stdin.buffer if path == "-" else path)


def namespaces(memory: Memory) -> results.Namespaces:
    """List the namespaces that have been written to.

    Examples:
      hitherto namespaces
    """
    return memory.namespaces()


@contextmanager
def _until_stopped() -> Generator[threading.Event]:
    """An event that a request to terminate sets, so that the process closes what it opened."""
    stop = threading.Event()
    before = signal.signal(signal.SIGTERM, lambda number, frame: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGTERM, before)


def _report_failure(chore: Future[Any]) -> None:
    if error := chore.exception():
        logging.getLogger("hitherto").error("Background work has stopped.", exc_info=error)


COMMANDS: list[Command] = [
    init,
    serve,
    project,
    log,
    digest,
    rebuild,
    verify,
    export,
    import_,
    namespaces,
]

"""Commands that back up a whole home, and restore one."""

import signal
import sys
from collections.abc import Generator
from contextlib import contextmanager
from typing import Annotated

import typer

from ...memory.facade import Memory
from ...memory.operations.results import Backup
from .commands import Command, check_whole_home


def backup(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard output.")],
    ledger_only: Annotated[
        bool, typer.Option("--ledger-only", help="Only the list of erasures and revocations.")
    ] = False,
) -> Backup | None:
    """Write every namespace, the API keys and the settings to one file.

    Servers and other writers may keep running.

    Examples:
      hitherto backup monday.zip
      hitherto backup ledger.json --ledger-only
    """
    check_whole_home(memory)
    with _tidy_when_stopped():
        taken = memory.backup(sys.stdout.buffer if path == "-" else path, ledger_only=ledger_only)
    return None if path == "-" else taken


def restore(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard input.")],
    ledger: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="A newer ledger or backup, or the old home."),
    ] = None,
) -> Backup:
    """Read a backup into a home, and build its graph.

    The home must be empty, or hold an earlier part of the same history. Later erasures and
    revocations are applied if the home or --ledger knows of them.

    Examples:
      hitherto restore monday.zip --home ./restored
      hitherto restore monday.zip --home ./restored --ledger ledger.json
    """
    check_whole_home(memory)
    with _tidy_when_stopped():
        return memory.restore(sys.stdin.buffer if path == "-" else path, ledger=ledger)


@contextmanager
def _tidy_when_stopped() -> Generator[None]:
    """SIGTERM would leave the scratch copy of the log, keys and all, where no erasure reaches."""
    before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


COMMANDS: list[Command] = [backup, restore]

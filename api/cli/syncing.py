"""The command that keeps documents in step with their source."""

import re
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, NoReturn

import typer

from ...memory.documents.results import Synced
from ...memory.facade import Memory
from ...runtime.errors import InvalidInput, Unavailable
from .commands import Command, tell

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def sync(
    memory: Memory,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="A folder, a feed's URL, s3://BUCKET/PREFIX or imaps://USER@HOST/FOLDER. "
            "[default: each of the `sync_sources` setting]",
        ),
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(metavar="PAUSE", help="Repeat until stopped: 30s, 15m, 2h or 1d apart."),
    ] = None,
    again: Annotated[
        bool,
        typer.Option("--again", help="Read everything anew, also what was erased or deleted here."),
    ] = False,
    delete_missing: Annotated[
        bool,
        typer.Option("--delete-missing", help="Delete what is gone, even if that is most of it."),
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the text files that are not Unicode.")
    ] = None,
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="The S3 server, if it is not Amazon's.")
    ] = None,
    secret_variable: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The variable that holds the mailbox's password, the bucket's secret key or the "
            "feed's private URL.",
        ),
    ] = None,
) -> Synced:
    """Add, revise and delete documents until they match their source.

    A file that fails does not stop the rest, and the exit status is then 1. Secrets come from
    variables: HITHERTO_IMAP_PASSWORD, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.

    Examples:
      hitherto sync ~/notes
      hitherto sync https://example.org/feed.xml --every 15m
      hitherto sync s3://reports/2026/ --endpoint https://s3.example.org
      hitherto sync imaps://ana@mail.example.org/INBOX
    """
    once = partial(
        memory.sync,
        source,
        encoding=encoding,
        endpoint=endpoint,
        secret_variable=secret_variable,
        progress=_show_progress if sys.stderr.isatty() else None,
    )
    if every is None:
        return once(again=again, delete_missing=delete_missing)
    if again:
        raise InvalidInput("--again is for one run. With --every it would undo every erasure.")
    if delete_missing:
        raise InvalidInput("--delete-missing is for one run. With --every nobody confirms a loss.")
    return _repeat(once, _pause_s(every))


def _repeat(once: Callable[[], Synced], pause_s: float) -> NoReturn:
    """A mistake in the command ends the first round. Later failures may pass, so it goes on."""
    from .layout import plain
    from .sync_tables import lines

    has_run = False
    while True:
        try:
            done = once()
            report = [*lines(done), *(f"Note: {notice}" for notice in done.notices)]
        except (InvalidInput, Unavailable) as error:
            if isinstance(error, InvalidInput) and not has_run:
                raise
            report = [f"Error: {error}"]
        for line in report:
            tell(f"{datetime.now(UTC):%Y-%m-%d %H:%M:%SZ} {plain(line).plain}")
        has_run = True
        time.sleep(pause_s)


def _pause_s(every: str) -> int:
    if not (found := re.fullmatch(r"([1-9]\d{0,4}) ?([smhd])", every.strip().lower())):
        raise InvalidInput(f"--every takes a pause such as 30s, 15m, 2h or 1d, not {every!r}.")
    return int(found[1]) * _SECONDS[found[2]]


def _show_progress(done: int, total: int) -> None:
    if done % 10 == 1 or done == total:
        line = f"{done:,} of {total:,}" if done < total else ""
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


COMMANDS: list[Command] = [sync]

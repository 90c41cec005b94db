"""`hitherto sync`: once, or again and again."""

import re
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, NoReturn

from ...memory.facade import Memory
from ...results import Synced
from ...runtime.errors import InvalidInput, Unavailable
from .output import tell

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def sync(memory: Memory, every: str | None = None, **given: Any) -> Synced:
    once = partial(memory.sync, progress=_show_progress if sys.stderr.isatty() else None, **given)
    if every is None:
        return once()
    if given["again"]:
        raise InvalidInput("--again is for one run. With --every it would undo every erasure.")
    if given["delete_missing"]:
        raise InvalidInput("--delete-missing is for one run. With --every nobody confirms a loss.")
    return _repeat(once, _pause_s(every))


def _repeat(once: Callable[[], Synced], pause_s: float) -> NoReturn:
    """A mistake in the command ends the first round. Later failures may pass, so it goes on."""
    from .tables.documents import sync_lines
    from .tables.layout import plain

    has_run = False
    while True:
        try:
            done = once()
            report = [*sync_lines(done), *(f"Note: {notice}" for notice in done.notices)]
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

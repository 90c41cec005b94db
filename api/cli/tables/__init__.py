"""Each result as a person reads it."""

import io
import sys
from collections.abc import Iterable, Sequence
from typing import cast

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table

from . import documents, edits, facts, records, summaries, upkeep
from .layout import PLACE_FLAGS, Part, field_table, plain

_PIPE_COLUMNS = 1_000
"""So wide that a line stays whole for `grep`."""


def show(result: BaseModel, place_flags: Sequence[str]) -> None:
    PLACE_FLAGS.set(place_flags)
    # A terminal that lacks a character shows its code rather than a traceback.
    cast("io.TextIOWrapper", sys.stdout).reconfigure(errors="backslashreplace")
    console = Console(width=None if sys.stdout.isatty() else _PIPE_COLUMNS)
    for number, part in enumerate(_parts(result)):
        if number and isinstance(part, Table):
            console.print()
        # A line is not broken, so that a command in it can be pasted.
        is_line = isinstance(part, str)
        console.print(plain(part) if is_line else part, soft_wrap=is_line)


def _parts(result: BaseModel) -> Iterable[Part]:
    # `facts` comes last, as it takes `Written`, on which others are built.
    for tables in (summaries, documents, records, edits, upkeep, facts):
        if (parts := tables.parts(result)) is not None:
            return parts
    return [field_table(result.model_dump(mode="json", exclude={"notices"}))]

"""What a command prints, and where. Tables wait to be imported, as `--json` does without them."""

import logging
import sys
from collections import deque
from collections.abc import Container, Generator
from contextlib import contextmanager

from pydantic import BaseModel

from ... import results
from ...memory.facade import Memory
from ...memory.settings import find_home
from .. import default_namespace


def tell(message: str) -> None:
    """For what is not the result, so that the standard output stays fit for a pipe."""
    print(message, file=sys.stderr, flush=True)


@contextmanager
def logged_aloud() -> Generator[Container[str]]:
    """The latest warnings that reached the terminal, because nothing else takes the log."""
    told: deque[str] = deque(maxlen=100)

    def keep(record: logging.LogRecord) -> bool:
        told.append(record.getMessage())
        return True

    terminal = logging.lastResort or logging.NullHandler()
    terminal.addFilter(keep)
    try:
        yield told
    finally:
        terminal.removeFilter(keep)


def report(
    memory: Memory, result: BaseModel, as_json: bool = False, told: Container[str] = ()
) -> None:
    if as_json:
        sys.stdout.buffer.write(result.model_dump_json().encode() + b"\n")
    else:
        from .tables import show

        namespace = () if memory.namespace == default_namespace() else ("-n", memory.namespace)
        home = () if memory.home == find_home(None) else ("--home", str(memory.home))
        show(result, (*namespace, *home))
    sys.stdout.flush()
    for notice in getattr(result, "notices", ()):
        if notice not in told:
            tell(f"Note: {notice}")


def has_failures(result: BaseModel) -> bool:
    match result:
        case results.Verified() | results.ModelChecked():
            return not result.ok
        case results.Health():
            return result.status != "ok"
        case results.RecordsWritten():
            return bool(result.rejected)
        case results.FilesIngested():
            return any(file.outcome == "rejected" for file in result.files)
        case results.Synced():
            return any(source.failures for source in result.sources)
        case _:
            return False


def has_pending(result: results.BatchIngested) -> bool:
    return any(episode.status == "pending" for episode in result.episodes)

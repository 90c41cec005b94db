"""Logs as JSON lines that hold no memory content.

Any exception's message may quote what it was working on, and so may any library's log line. So
only words from code that never sees content get through; the rest is named by its place.
"""

import json
import logging
import sys
import threading
import traceback
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import PurePath
from typing import TextIO

from pydantic import ValidationError

from ..runtime.errors import Damaged, Unavailable

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_ROOT = __name__.partition(".")[0]
_STORAGE = ("runtime.", "events.", "graph.neo4j.", "projector.", "memory.operations.backups.")
"""Their outages and damage are told by files, servers, positions and event ids."""
_LOADERS = ("language.models.hub", "language.models.transformer")
"""They fail before a model has seen any text."""
_QUOTABLE = tuple(f"{_ROOT}.{name}" for name in (*_STORAGE, *_LOADERS))
_MAX_CAUSES = 5


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat("T", "milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["exceptions"] = [
                {"type": type(each).__qualname__, "stack": _stack(each)} for each in _chain(error)
            ]
        return json.dumps({name: value for name, value in line.items() if value is not None})


class _Output(logging.StreamHandler[TextIO]):
    def handleError(self, record: logging.LogRecord) -> None:
        """The usual report would print the record's arguments and exceptions in full."""
        with suppress(OSError):
            print(f"A log line was lost ({type(sys.exception()).__name__}).", file=sys.stderr)


@contextmanager
def logging_as_json(level: str) -> Generator[None]:
    """Sends all that the process logs to the standard output; of libraries, warnings and worse."""
    root, ours, handler = logging.getLogger(), logging.getLogger("hitherto"), _Output(sys.stdout)
    handler.setLevel(level.upper())
    handler.setFormatter(JsonLines())
    level_before, hook_before = ours.level, threading.excepthook
    root.addHandler(handler)
    ours.setLevel(level.upper())
    logging.captureWarnings(True)
    threading.excepthook = lambda crash: ours.error("A thread failed.", exc_info=crash.exc_value)
    try:
        yield
    finally:
        threading.excepthook = hook_before
        logging.captureWarnings(False)
        ours.setLevel(level_before)
        root.removeHandler(handler)


def describe(error: BaseException) -> str:
    """Its message if that cannot hold content, or else its type."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    origin = frames[-1].f_globals.get("__name__", "") if frames else ""
    if not (isinstance(error, Unavailable | Damaged) and origin.startswith(_QUOTABLE)):
        return type(error).__name__
    told = str(error)
    for cause in _chain(error):
        told = told.replace(repr(cause), type(cause).__name__)
        # Pydantic's complaints quote their input.
        for problem in cause.errors() if isinstance(cause, ValidationError) else ():
            told = told.replace(problem["msg"], problem["type"])
    return told


def _message(record: logging.LogRecord) -> str:
    if record.name == "uvicorn.error":
        return str(record.msg).strip()  # Its wording is fixed, and its arguments are left out.
    if record.name.partition(".")[0] != "hitherto":
        return f"Logged at {_place(record.pathname, record.lineno, record.funcName)}."
    if not record.args or isinstance(record.args, Mapping):
        return str(record.msg)
    return record.msg % tuple(map(_argument, record.args))


def _argument(value: object) -> object:
    if isinstance(value, BaseException):
        return describe(value)
    # What a model's service said of a request follows a colon, and may quote it.
    return value.partition(": ")[0] if isinstance(value, str) else value


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_MAX_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _stack(error: BaseException) -> list[str]:
    return [
        _place(frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]


def _place(file: str, line: int, function: str) -> str:
    return f"{'/'.join(PurePath(file).parts[-2:])}:{line} in {function}"

"""Text as people save it: with or without a byte order mark, in any Unicode encoding."""

import io
import json
import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, cast

from ...language.readers.blocks import errors_naming
from ...language.readers.characters import decode, decode_lines
from ...runtime.errors import InvalidInput, TooLarge

File = str | PathLike[str] | BinaryIO

_SEAM = re.compile("^\ufeff", re.MULTILINE)
"""Files that were joined together keep a byte order mark where each began."""


def user_path(path: str | PathLike[str]) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:  # It names no user, so the tilde is part of the name.
        return Path(path)


@contextmanager
def reading(file: File) -> Generator[tuple[str, BinaryIO]]:
    """The file's name for messages, and its bytes."""
    if not isinstance(file, str | PathLike):
        name = getattr(file, "name", None)
        yield name if isinstance(name, str) else "the input", file
        return
    try:
        stream = user_path(file).open("rb")
    except OSError as error:
        raise InvalidInput(f"Cannot read {file}: {error.strerror}.") from error
    with stream:
        yield str(file), stream


def read_text(name: str, stream: BinaryIO, max_bytes: int, encoding: str | None = None) -> str:
    if (stream.seekable() and _remaining(stream) > max_bytes) or len(
        data := stream.read(max_bytes + 1)
    ) > max_bytes:
        raise TooLarge(f"{name} is over the limit of {max_bytes >> 20} MiB. Split it.")
    with errors_naming(name):
        return _SEAM.sub("", re.sub(r"\r\n?", "\n", decode(data, encoding)))


def lines(name: str, stream: BinaryIO) -> Iterator[str]:
    with errors_naming(name):
        yield from (line.removeprefix("\ufeff") for line in decode_lines(stream))


def parse_json(name: str, text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise not_json(name, error, first_line) from error


def not_json(name: str, error: Exception, first_line: int = 1) -> InvalidInput:
    if isinstance(error, json.JSONDecodeError):
        line = first_line + error.lineno - 1
        cause = f"{error.msg.removesuffix(' at').removesuffix(' starting')} at column {error.colno}"
        return InvalidInput(f"{name}, line {line}: not valid JSON ({cause}).")
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
    return InvalidInput(f"{name}, line {first_line}: not valid JSON ({cause}).")


def _remaining(stream: BinaryIO) -> int:
    start = stream.tell()
    end = stream.seek(0, io.SEEK_END)
    stream.seek(start)
    return end - start


@contextmanager
def rewindable(stream: BinaryIO, folder: Path) -> Generator[BinaryIO]:
    if stream.seekable():
        yield stream
        return
    with TemporaryFile(dir=folder) as spool:
        shutil.copyfileobj(stream, spool)
        spool.seek(0)
        yield cast(BinaryIO, spool)


def first_bytes(stream: BinaryIO, count: int) -> bytes:
    stream.seek(0)
    start = stream.read(count)
    stream.seek(0)
    return start

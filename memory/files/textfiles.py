"""Text as people save it: with or without a byte order mark, in any Unicode encoding."""

import codecs
import io
import json
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from ...runtime.errors import InvalidInput, TooLarge

File = str | PathLike[str] | BinaryIO

_UNDECODED = re.compile("[\udc80-\udcff]")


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
    return "".join(lines(name, io.BytesIO(data), encoding))


def lines(name: str, stream: BinaryIO, encoding: str | None = None) -> Iterator[str]:
    """From the start of a seekable stream. Every kind of line ending becomes a line feed."""
    stream.seek(0)
    chosen = encoding or json.detect_encoding(stream.read(4))
    stream.seek(0)
    try:
        codecs.lookup(chosen)
        text = io.TextIOWrapper(stream, chosen, errors="surrogateescape")
    except (LookupError, ValueError) as error:
        raise InvalidInput(f"{chosen!r} is not a text encoding.") from error
    number = 0
    try:
        for number, line in enumerate(text, 1):
            if _UNDECODED.search(line):
                raise _undecodable(name, number, chosen)
            # Files that were joined together keep a byte order mark at each seam.
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise _undecodable(name, number + 1, chosen) from error
    finally:
        if not stream.closed:
            text.detach()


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


def _undecodable(name: str, line: int, encoding: str) -> InvalidInput:
    # Legacy encodings cannot be told apart reliably, and a wrong guess would be stored for good.
    return InvalidInput(
        f"{name}, line {line}: the text is not in the {encoding.upper()} encoding. Save the file "
        "as UTF-8, or name its encoding to ingest it (--encoding cp1252, say)."
    )

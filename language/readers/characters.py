"""Bytes to text, and text to one form whatever program saved it."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from ...runtime.priority import give_way
from ...runtime.unicode import normalized
from .blocks import BadFile

_LINE_END = re.compile("\r+\n|[\r\x0b\x0c\x85\u2028\u2029]")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe\ud800-\udfff]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_SPACES = re.compile("[\xa0\u2000-\u200a\u202f]")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•◦▪‣\uf0b7]|\d{1,3}[.)])\s")
_WRAPPED_CHARS = 50


def decode(data: bytes, encoding: str | None = None) -> str:
    """Legacy encodings cannot be told apart reliably, so one must be named.

    Unicode outranks the name: a folder may mix both, and a saved copy keeps its old label.
    """
    try:
        named = encoding and codecs.lookup(encoding).name
        return data.decode(named if named and not _is_unicode(data) else json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise _undecodable(error, 0, encoding) from error
    except (LookupError, ValueError) as error:
        raise BadFile(f"{encoding!r} is not a text encoding") from error


def decode_lines(stream: BinaryIO) -> Iterator[str]:
    """For a Unicode file that is too long to hold. It starts a seekable stream again."""
    stream.seek(0)
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    text, count = io.TextIOWrapper(stream, encoding), 0
    try:
        for line in text:
            count += 1
            yield line
    except UnicodeDecodeError as error:
        raise _undecodable(error, count, None) from error
    finally:
        if not stream.closed:
            text.detach()


def declared_encoding(label: str | None) -> str | None:
    """The legacy encoding that a page or an e-mail means by a label, as browsers take it."""
    try:
        name = codecs.lookup(label or "").name
    except (LookupError, ValueError):
        return None
    if name.startswith(("utf-8", "utf-16", "utf-32")):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name


def opening(data: bytes, size: int) -> str:
    """The first characters, good enough to tell the format by."""
    text = data[:size].decode(json.detect_encoding(data), errors="replace")
    return _LINE_END.sub("\n", text).lstrip("\ufeff")


def clean(text: str) -> str:
    give_way()
    text = _COLOUR_CODE.sub("", _LINE_END.sub("\n", text))
    text = _SPACES.sub(" ", _UNSEEN.sub("", text))
    text = _LIGATURES.sub(lambda found: normalized("NFKC", found[0]), text)
    return normalized("NFC", text)


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def is_list_item(line: str) -> bool:
    return _LIST_ITEM.match(line) is not None


def unwrapped(paragraph: str) -> str:
    """Joins the lines that a margin broke, and keeps the breaks of lists and addresses."""
    pieces: list[str] = []
    before = ""
    for line in filter(None, map(one_line, paragraph.split("\n"))):
        runs_on = len(before) >= _WRAPPED_CHARS or line[0].islower()
        pieces += (" " if runs_on and not is_list_item(line) else "\n", line)
        before = line
    return "".join(pieces[1:])


def _is_unicode(data: bytes) -> bool:
    """Plain ASCII does not count, because ISO-2022-JP is written in it."""
    if json.detect_encoding(data) != "utf-8":
        return True
    return not data.isascii() and data.decode(errors="ignore").encode() == data


def _undecodable(error: UnicodeDecodeError, lines_before: int, named: str | None) -> BadFile:
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    encoding = error.encoding if error.encoding.startswith("utf") else str(named)
    return BadFile(
        f"line {line} is not in the {encoding.upper()} encoding. Save the file as UTF-8, or name "
        "its encoding (--encoding cp1252, say)"
    )

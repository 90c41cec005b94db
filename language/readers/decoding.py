"""Bytes to text, and text to one form whatever program saved it."""

import json
import re

from ...runtime.unicode import normalized
from .blocks import Unreadable

_LINE_END = re.compile("\r+\n|[\r\x0b\x0c\x85\u2028\u2029]")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe\ud800-\udfff]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_SPACES = re.compile("[\xa0\u2000-\u200a\u202f]")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•◦▪‣\uf0b7]|\d{1,3}[.)])\s")
_WRAPPED_CHARS = 50


def decode(data: bytes, encoding: str | None) -> str:
    """Legacy encodings cannot be told apart reliably, so one must be named.

    Unicode outranks the name: a folder may mix both, and a saved copy keeps its old label.
    """
    chosen = _unicode_encoding(data) or (None if _is_utf8(data) else encoding) or "utf-8"
    try:
        text = data.decode(chosen)
    except LookupError as error:
        raise Unreadable(f"{chosen!r} is not a text encoding") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise Unreadable(
            f"line {line} is not in the {chosen.upper()} encoding. Save the file as UTF-8, or "
            "name its encoding (--encoding cp1252, say)"
        ) from error
    return clean(text)


def opening(data: bytes, size: int) -> str:
    """The first characters, good enough to tell the format by."""
    text = data[:size].decode(_unicode_encoding(data) or "utf-8", errors="replace")
    return _LINE_END.sub("\n", text).lstrip("\ufeff")


def clean(text: str) -> str:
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


def _unicode_encoding(data: bytes) -> str | None:
    found = json.detect_encoding(data[:4])
    return None if found == "utf-8" else found


def _is_utf8(data: bytes) -> bool:
    try:
        return not data.decode().isascii()
    except UnicodeError:
        return False

"""Splits Cypher into tokens, and refuses what two engines might split differently."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from ...runtime.errors import InvalidInput

Kind = Literal["space", "string", "quoted", "number", "parameter", "word", "mark"]

_QUOTED = r"`(?:[^`\\]|``)*+`"
_NUMBER = r"(?:0x[0-9a-fA-F]++|0o[0-7]++|[0-9][0-9_]*+(?:\.[0-9]++)?+(?:[eE][+-]?[0-9]++)?+)(?!\w)"
_WORD = r"[^\W\d]\w*+"
_TOKEN = re.compile(
    rf"""(?P<space>\s++|//[^\r\n]*+|/\*.*?\*/)
    |(?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    |(?P<quoted>{_QUOTED})
    |(?P<number>{_NUMBER})
    |(?P<parameter>\$(?:{_WORD}|{_QUOTED}|[0-9]++(?!\w)))
    |(?P<word>{_WORD})
    |(?P<mark>(?!/\*)(?:\.\.|[-+*/%^=<>!~&|?$.,:;()\[\]{{}}]))""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?=u+(.{4})|U(.{8}))", re.DOTALL)
_DELIMITERS = {ord(mark) for mark in "'\"\\"}


class Token(NamedTuple):
    kind: Kind
    text: str

    @property
    def name(self) -> str:
        """Of a word or a parameter, without its dollar sign and backticks."""
        text = self.text.removeprefix("$")
        return text[1:-1].replace("``", "`") if text.startswith("`") else text


def tokens(query: str) -> Iterator[Token]:
    """Comments come back as blanks of the same shape: the engines disagree on where one ends."""
    offset = 0
    while offset < len(query):
        found = _TOKEN.match(query, offset)
        if found is None:
            raise InvalidInput(f"{_place(query, offset)}: {_fault(query[offset : offset + 2])}")
        kind, text = cast("Kind", found.lastgroup), found[0]
        if kind == "string" and _hides_a_delimiter(text):
            raise InvalidInput(
                f"{_place(query, offset)}: a Unicode escape may not stand for a quotation mark or "
                "a backslash. Put a backslash before the character itself."
            )
        yield Token(kind, re.sub(r"[^\n]", " ", text) if kind == "space" else text)
        offset = found.end()


def _hides_a_delimiter(string: str) -> bool:
    """Neo4j resolves Unicode escapes before it looks for a string's end, and ladybug after."""
    for escape in _ESCAPE.finditer(string):
        try:
            if int(escape[1] or escape[2], 16) in _DELIMITERS:
                return True
        except ValueError:
            continue  # It is no escape, as in 'C:\\users'.
    return False


def _place(query: str, offset: int) -> str:
    line, column = query.count("\n", 0, offset) + 1, offset - query.rfind("\n", 0, offset)
    return f"The query, line {line}, column {column}"


def _fault(start: str) -> str:
    if start == "/*":
        return "this comment is never closed."
    if start[0] in "'\"":
        return "this string is never closed."
    if start[0] == "`":
        return "this name in backticks is never closed, or holds a backslash."
    if start[0].isdigit():
        return "a number runs into a word."
    return f"{start[0]!r} may stand only inside a string."

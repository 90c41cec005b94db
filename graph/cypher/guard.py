"""Lets through only what reads the graph, and refuses what two engines might split differently.

Neither engine can be left to do this. In read-only mode both still read files, ladybug writes
them, and Neo4j fetches URLs, shows its settings and ends other users' transactions.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple, cast

from ...runtime.errors import InvalidInput, TooLarge
from ...runtime.unicode import normalized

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
_OPENERS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "CALL", "RETURN")
# Commands that can only open a statement (GRANT, STOP, INSTALL, EXPORT...) need no entry.
_REFUSED = {
    word: why
    for why, words in {
        "writes": "CREATE INSERT MERGE SET REMOVE DELETE DETACH NODETACH FOREACH DROP ALTER",
        "reaches files or the network": "LOAD COPY",
        "reaches the server's administration": "USE SHOW TERMINATE TRANSACTIONS",
    }.items()
    for word in words.split()
}
PROCEDURES = (
    "db.labels",
    "db.relationshipTypes",
    "db.propertyKeys",
    "db.schema.visualization",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "show_tables",
    "show_connection",
    "show_functions",
    "table_info",
)
_CLOCK_FUNCTIONS = "truncate realtime statement transaction"
_FUNCTIONS = {
    f"{namespace}.{name}"
    for namespace, names in {
        **dict.fromkeys(("date", "time", "localtime", "localdatetime"), _CLOCK_FUNCTIONS),
        "datetime": f"{_CLOCK_FUNCTIONS} fromepoch fromepochmillis",
        "duration": "between inmonths indays inseconds",
        "point": "distance withinbbox",
        "vector.similarity": "cosine euclidean",
        "coll": "distinct flatten indexof max min sort",
    }.items()
    for name in names.split()
}
_NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_MAX_DEPTH = 32
"""Far deeper, one parser crashes and the other works on past any timeout."""


class CypherToken(NamedTuple):
    kind: Kind
    text: str

    @property
    def name(self) -> str:
        """Of a word or a parameter, without its dollar sign and backticks."""
        text = self.text.removeprefix("$")
        return text[1:-1].replace("``", "`") if text.startswith("`") else text


def tokens(query: str) -> Iterator[CypherToken]:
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
        yield CypherToken(kind, re.sub(r"[^\n]", " ", text) if kind == "space" else text)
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


_EDGE = CypherToken("space", "")


class CheckedQuery(NamedTuple):
    text: str
    """What to run: the query without its comments, so that the engine sees what was checked."""
    parameters: frozenset[str]


def checked(query: str) -> CheckedQuery:
    """Raises `InvalidInput` for a query that could do more than read the graph."""
    everything = list(tokens(query))
    found = [token for token in everything if token.kind != "space"]
    if found and found[-1].text == ";":
        found.pop()
    if any(token.text == ";" for token in found):
        raise InvalidInput("Send one statement at a time.")
    if any(depth > _MAX_DEPTH for depth in accumulate(_NESTING.get(t.text, 0) for t in found)):
        raise TooLarge(f"The query's brackets are nested more than {_MAX_DEPTH} deep.")
    padded = [_EDGE, *found, _EDGE, _EDGE]
    for index in range(1, len(found) + 1):
        _check_word(padded, index)
    if _keyword(padded[1]) not in _OPENERS:
        raise InvalidInput(f"Cypher is read-only here: start with one of {', '.join(_OPENERS)}.")
    return CheckedQuery(
        "".join(token.text for token in everything if token.text != ";"),
        frozenset(token.name for token in found if token.kind == "parameter"),
    )


def _check_word(found: Sequence[CypherToken], index: int) -> None:
    before, token, after = found[index - 1 : index + 2]
    if token.kind not in ("word", "quoted"):
        return
    if before.text == "." and found[index - 2].kind in ("word", "quoted"):
        return  # A property, or a later part of a name that has been checked whole.
    name, end = _dotted_name(found, index)
    is_procedure = _keyword(before) == "CALL" and name.lower() in map(str.lower, PROCEDURES)
    is_allowed = is_procedure or "." not in name or name.lower() in _FUNCTIONS
    if found[end].text == "(" and not is_allowed:
        raise InvalidInput(f"The function {name} is not among those known only to read.")
    if before.text in (".", ":") or after.text == ":":
        return  # A property, a label or a map's key.
    word = _keyword(token)
    if word in _REFUSED:
        raise InvalidInput(
            f"Cypher is read-only here, and {word} {_REFUSED[word]}. If it is a name of yours, "
            "put it in backticks."
        )
    if word == "CALL" and after.text not in ("{", "("):
        procedure, _ = _dotted_name(found, index + 1)
        if procedure.lower() not in map(str.lower, PROCEDURES):
            raise InvalidInput(
                f"CALL {procedure} is refused. The procedures on offer: {', '.join(PROCEDURES)}."
            )


def _dotted_name(found: Sequence[CypherToken], start: int) -> tuple[str, int]:
    """The name that starts there, and the index of the token after it."""
    end = start + 1
    while found[end].text == "." and found[end + 1].kind in ("word", "quoted"):
        end += 2
    return ".".join(token.name for token in found[start:end:2]), end


def _keyword(token: CypherToken) -> str:
    return normalized("NFKC", token.text).upper() if token.kind == "word" else ""

"""What we add to SQLite's SQL: the clock, booleans, and the order of times."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress

from ..analysis.queries import Query, QueryRows, capped

BY_TIME = "by_time"
BOOLEAN = "HITHERTO_BOOLEAN"

Step = tuple[str, Sequence[Sequence[object]]]
"""A statement, and the rows to run it with."""


class CopyConnection(sqlite3.Connection):
    as_of: list[str]
    """Holds what `as_of()` gives."""


def connect() -> CopyConnection:
    """To an empty database in memory."""
    connection = sqlite3.connect(
        ":memory:",
        isolation_level=None,
        check_same_thread=False,
        detect_types=sqlite3.PARSE_DECLTYPES,
        # A cached statement would not pass the authorizer again.
        cached_statements=0,
        factory=CopyConnection,
    )
    moment = connection.as_of = [""]
    connection.create_function("as_of", 0, lambda: moment[0], deterministic=True)
    connection.create_collation(BY_TIME, _by_time)
    connection.execute("PRAGMA trusted_schema = ON")
    return connection


def answer(connection: CopyConnection, query: Query) -> QueryRows:
    with closing(connection.execute(query.text, query.parameters)) as rows:
        columns = [column[0] for column in rows.description or ()]
        return capped(columns, rows, query.limit, lambda value: value)


def _boolean(stored: bytes) -> object:
    """A UNION may put other values in a boolean column. They come as text, whatever they were."""
    if stored in (b"0", b"1"):
        return stored == b"1"
    text = stored.decode(errors="replace")
    for number in (int, float):
        with suppress(ValueError):
            if str(found := number(text)) == text:
                return found
    return text


# A declared type is the only way to tell a boolean from a number. The name is ours alone.
sqlite3.register_converter(BOOLEAN, _boolean)


def _by_time(one: str, other: str) -> int:
    """As text, a time with no fraction of a second would come after those with one."""
    if len(one) != len(other):
        one, other = (f"{t[:-1]}.000000Z" if t[19:] == "Z" else t for t in (one, other))
    return (one > other) - (one < other)

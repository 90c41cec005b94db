"""The child process that runs callers' SQL. It holds one copy, and can reach nothing else."""

import re
import sqlite3

from ...runtime.children import Reply, cap_memory, serve
from ..analysis.queries import MAX_ANSWER_BYTES, Query
from . import dialect

_MAX_VALUE_BYTES = MAX_ANSWER_BYTES >> 1
_MAX_COLUMNS = 600
_HARMLESS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE}
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_QUOTED = re.compile(
    r"""'[^']*'?|`[^`]*`?|\[[^]]*]?|--[^\n]*|/\*.*?(?:\*/|\Z)|((?:"[^"]*")+)""", re.S
)
"""A string, a name or a comment. The group is a name in double quotes."""

Asked = tuple[Query, str, dict[str, tuple[str, bool]]]
"""A query, its `as_of`, and for each of SQLite's tables our name and whether it is up to date."""


class Worker:
    def __init__(self) -> None:
        self._connection = dialect.connect()

    def answer(self, job: bytes | list[dialect.Step] | Asked) -> Reply:
        """Takes a copy, changes to it, or a query. If that reads a table that is not up to date,
        the reply `needs` all that it reads."""
        if isinstance(job, bytes):
            self._load(job)
            return {}
        if isinstance(job, list):
            self._change(job)
            return {}
        query, as_of, tables = job
        read: set[str] = set()
        refused: list[int] = []

        def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ:
                read.add((first or "").lower())
            elif action not in _HARMLESS and (
                action != sqlite3.SQLITE_FUNCTION or second in _UNSAFE_FUNCTIONS
            ):
                refused.append(action)
                return sqlite3.SQLITE_DENY
            return sqlite3.SQLITE_OK

        connection = self._connection
        connection.as_of[0] = as_of
        connection.set_authorizer(authorize)
        cap_memory()
        try:
            connection.execute(f"EXPLAIN {_strict(query.text)}", query.parameters).close()
            needs = dict(tables[name] for name in read & tables.keys())
            if not all(needs.values()):
                return {"needs": list(needs)}
            return dialect.answer(connection, query)._asdict()
        except sqlite3.Error as error:
            return {"error": str(error), "writes": bool(refused)}

    def _change(self, steps: list[dialect.Step]) -> None:
        self._connection.set_authorizer(None)
        with self._connection as connection:
            connection.execute("BEGIN")
            for step in steps:
                connection.executemany(*step)

    def _load(self, image: bytes) -> None:
        self._connection.close()
        connection = self._connection = dialect.connect()
        connection.deserialize(image)
        # Or a large sort would escape the cap on memory, into a file.
        connection.execute("PRAGMA temp_store = MEMORY")
        # Opened now, because their first use changes the schema, which no query may do.
        connection.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, _MAX_COLUMNS)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1_000)


def _strict(text: str) -> str:
    """SQLite takes an unknown name in double quotes for a string, and Python 3.11 cannot turn that
    off. In backticks it is an error."""

    def requoted(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        name = found[1][1:-1].replace('""', '"').replace("`", "``")
        return f" `{name}` "

    return _QUOTED.sub(requoted, text)


if __name__ == "__main__":
    serve(Worker().answer)

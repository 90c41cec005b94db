"""Runs a query on a copy of the tables that it reads. It can reach nothing else."""

import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection, Generator, Sequence
from contextlib import closing, contextmanager

from ...events.errors import InvalidInput
from ...events.records import Schema
from ..answers import MAX_ANSWER_BYTES, Answer, Query, capped
from ..rows import FactRow, RecordRow
from ..snapshot import Snapshot
from . import tables
from .copies import Copy, difference

_STEPS_BETWEEN_CLOCKS = 5_000
_MAX_VALUE_BYTES = MAX_ANSWER_BYTES >> 4
_MAX_COLUMNS = 600
_HARMLESS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE}
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_CLOCK = "as_of"
_QUOTED = re.compile(
    r"""'[^']*'?|`[^`]*`?|\[[^]]*]?|--[^\n]*|/\*.*?(?:\*/|\Z)|((?:"[^"]*")+)""", re.S
)
"""A string, a name or a comment. The group is a name in double quotes."""
_NEAR = re.compile(r'near "(.*)": syntax error')

_Rows = Sequence[RecordRow] | Sequence[FactRow]
Changes = dict[str, tuple[_Rows, _Rows]]
"""For each table, the rows that go and the rows that come."""


class Mirror(Copy):
    def __init__(self, schema: Schema, facts: bool = True) -> None:
        super().__init__()
        made = tables.of_schema(schema, facts)
        self._tables = {table.name: table for table in made}
        self._positions: dict[str, int] = {}
        """Of the tables that have been filled."""
        moment = self._moment = [""]
        self.connection.create_function(_CLOCK, 0, lambda: moment[0], deterministic=True)
        self.connection.create_collation(tables.BY_TIME, tables.by_time)
        self.connection.execute("PRAGMA trusted_schema = ON")
        for statement in (each for table in made for each in table.definition()):
            self.connection.execute(statement)
        # Opened now, because their first use changes the schema, which no query may do.
        self.connection.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")

    def run(self, snapshot: Snapshot, as_of: int, query: Query) -> Answer:
        self._moment[0] = tables.instant(as_of)
        with self._confined(query) as read:
            self.connection.execute(f"EXPLAIN {_strict(query.text)}", query.parameters).close()
        names = {name for name in self._tables if name + tables.HISTORY in read}
        self._bring_to(snapshot, names)
        with (
            self._confined(query),
            closing(self.connection.execute(query.text, query.parameters)) as rows,
        ):
            columns = [column[0] for column in rows.description or ()]
            return capped(columns, rows, query.limit, lambda value: value)

    @contextmanager
    def _confined(self, query: Query) -> Generator[set[str]]:
        """Gives the names of the tables that statements in the block read."""
        read: set[str] = set()
        refused: list[int] = []
        deadline = time.monotonic() + query.timeout_s

        def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ:
                read.update(self._histories(first or ""))
            elif action not in _HARMLESS and (
                action != sqlite3.SQLITE_FUNCTION or second in _UNSAFE_FUNCTIONS
            ):
                refused.append(action)
                return sqlite3.SQLITE_DENY
            return sqlite3.SQLITE_OK

        connection = self.connection
        connection.set_authorizer(authorize)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CLOCKS)
        length = connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES * 8)
        connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, _MAX_COLUMNS)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1_000)
        try:
            yield read
        except (sqlite3.Error, ValueError, OverflowError, MemoryError) as error:
            if time.monotonic() > deadline:
                raise query.timed_out() from None
            raise self._explained(error, bool(refused)) from None
        finally:
            connection.set_authorizer(None)
            connection.set_progress_handler(None, 0)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, length)

    def _histories(self, name: str) -> list[str]:
        """SQLite may give a table's name as the query spelled it."""
        known = (each + tables.HISTORY for each in self._tables)
        return [each for each in known if each.lower() == name.lower()]

    def _explained(self, error: Exception, refused: bool) -> InvalidInput:
        cause = str(error).rstrip(".")
        if refused or "because it is a view" in cause:
            return InvalidInput("SQL here is read-only: give one SELECT statement.")
        if cause.startswith("no such table"):
            cause += f". The tables are: {', '.join(self._tables)}"
        elif cause.startswith("no such column"):
            cause += ". If that was meant as text, put it in single quotes"
        elif (near := _NEAR.fullmatch(cause)) and self._is_a_name(near[1]):
            cause += f'. If that name is an SQL keyword, it needs double quotes: "{near[1]}"'
        return InvalidInput(f"The query cannot run: {cause}.")

    def _is_a_name(self, word: str) -> bool:
        names = (name for table in self._tables.values() for name in (table.name, *table.columns))
        return word.lower() in map(str.lower, names)

    def _bring_to(self, snapshot: Snapshot, names: Collection[str]) -> None:
        behind: dict[int | None, list[str]] = defaultdict(list)
        for name in names:
            if (position := self._positions.get(name)) != snapshot.position:
                behind[position].append(name)
        for position, some in behind.items():
            with self.changing() as connection:
                for name, (gone, come) in self._changes(snapshot, some, position).items():
                    table = self._tables[name]
                    ends = ((cells[0], cells[-2]) for cells in map(table.cells, gone))
                    connection.executemany(table.deletion(), ends)
                    connection.executemany(table.insertion(), map(table.cells, come))
                    for statement in table.indexes() if position is None else ():
                        connection.execute(statement)
                    self._positions[name] = snapshot.position

    def _changes(self, snapshot: Snapshot, names: Collection[str], position: int | None) -> Changes:
        found: Changes = {}
        types = set(names) - {tables.FACTS}
        if tables.FACTS in names:
            is_new = position is None
            found[tables.FACTS] = (
                ([], snapshot.select(FactRow))
                if is_new
                else difference(snapshot, FactRow, position)
            )
        if position is None:
            found |= {name: ([], snapshot.having(RecordRow, "type", [name])) for name in types}
        elif types:
            gone, come = difference(snapshot, RecordRow, position)
            for name in types:
                found[name] = (
                    [r for r in gone if r.type == name],
                    [r for r in come if r.type == name],
                )
        return found


def _strict(text: str) -> str:
    """SQLite takes an unknown name in double quotes for a string, and Python 3.11 cannot turn that
    off. In backticks it is an error."""

    def requoted(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        name = found[1][1:-1].replace('""', '"').replace("`", "``")
        return f" `{name}` "

    return _QUOTED.sub(requoted, text)

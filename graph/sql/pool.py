"""Callers' SQL, run in child processes that keep their copy between queries."""

import re
import sqlite3
import threading
from collections.abc import Generator, Hashable
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial

from ...events.records import Schema
from ...runtime.caches import Caches, ViewCache
from ...runtime.children import Child, Reply, place
from ...runtime.errors import InvalidInput, Unavailable
from ..analysis.queries import Query, QueryRows
from ..records import schema_at, schema_row
from ..snapshot import Snapshot
from . import dialect, tables
from .copies import NarrowedCopy, TableCopy

_CopyKey = tuple[str, int, Hashable]
"""A copy's namespace, generation and shape."""

_LOAD_TIMEOUT_S = 60
_NEAR = re.compile(r'near "(.*)": syntax error')


class _SqlChild(Child):
    def __init__(self) -> None:
        super().__init__(f"{__package__}.worker")
        self.key: _CopyKey | None = None
        self.positions: dict[str, int | None] = {}
        """Of each table in the copy that it holds."""
        self.names: set[str] = set()
        """Of the tables and their columns, in lower case."""

    def load(self, key: _CopyKey, copy: TableCopy, snapshot: Snapshot, names: list[str]) -> None:
        """Brings those tables to the snapshot, in the parent's copy and here."""
        is_alike = self.key == key and self.positions == copy.positions
        steps = copy.bring_to(snapshot, names)
        job = steps if is_alike and steps is not None else copy.connection.serialize()
        self.key = None
        reply = {"error": "it took too long"}
        with suppress(TimeoutError):
            reply = self.ask(job, _LOAD_TIMEOUT_S)
        if reply:
            self.close()
            raise Unavailable(f"Cannot copy the tables for the query: {reply['error']}")
        self.key, self.positions, self.names = key, dict(copy.positions), copy.names

    def run(self, position: int, as_of: int, query: Query) -> Reply:
        histories = {
            (name + tables.HISTORY).lower(): (name, reached == position)
            for name, reached in self.positions.items()
        }
        try:
            return self.ask((query, tables.instant(as_of), histories), query.timeout_s)
        except TimeoutError:
            raise query.timed_out() from None

    def explained(self, reply: Reply) -> InvalidInput:
        cause = reply["error"].rstrip(".")
        if reply.get("writes") or "because it is a view" in cause:
            return InvalidInput("SQL here is read-only: give one SELECT statement.")
        if cause.startswith("no such table"):
            cause += f". The tables are: {', '.join(self.positions)}"
        elif cause.startswith("no such column"):
            cause += ". If that was meant as text, put it in single quotes"
        elif (near := _NEAR.fullmatch(cause)) and near[1].lower() in self.names:
            cause += f'. If that name is an SQL keyword, it needs double quotes: "{near[1]}"'
        return InvalidInput(f"The query cannot run: {cause}.")


class SqlPool(ViewCache[TableCopy]):
    """It starts a child only when all are busy, so there are no more than may run at once.

    `narrowed` is the schema of a caller who may see only some fields.
    """

    def __init__(self, caches: Caches) -> None:
        super().__init__(caches)
        self._idle: list[_SqlChild] = []
        self._busy: set[_SqlChild] = set()
        self._moving = threading.Lock()

    def select(
        self, snapshot: Snapshot, narrowed: Schema | None, table: str, as_of: int, query: Query
    ) -> QueryRows:
        """A query of our own on one table, which needs no child."""
        with self._copy(snapshot, narrowed) as copy:
            copy.bring_to(snapshot, [table])
            copy.connection.as_of[0] = tables.instant(as_of)
            return dialect.answer(copy.connection, query)

    def run(
        self, snapshot: Snapshot, narrowed: Schema | None, as_of: int, query: Query
    ) -> QueryRows:
        if not hasattr(sqlite3.Connection, "serialize"):
            raise Unavailable("SQL needs a SQLite that can serialize, as 3.36 and later can.")
        key = snapshot.namespace, snapshot.generation, _shape(snapshot, narrowed)
        with place(snapshot.namespace, query.timeout_s), self._reader(key) as reader:
            reply: Reply = {"needs": []}
            if reader.key == key:
                reply = reader.run(snapshot.position, as_of, query)
            while "needs" in reply:
                with self._copy(snapshot, narrowed) as copy:
                    reader.load(key, copy, snapshot, reply["needs"])
                reply = reader.run(snapshot.position, as_of, query)
            if "error" in reply:
                raise reader.explained(reply)
        return QueryRows(**reply)

    def purge(self, namespace: str) -> None:
        """Ends every child, since one may still have bytes of a copy that it held before."""
        super().purge(namespace)
        self._end_children()

    def close(self) -> None:
        super().close()
        self._end_children()

    def _end_children(self) -> None:
        """A busy one ends with its query."""
        with self._moving:
            idle, self._idle = self._idle, []
            self._busy.clear()
        for reader in idle:
            reader.close()

    def _copy(
        self, snapshot: Snapshot, narrowed: Schema | None
    ) -> AbstractContextManager[TableCopy]:
        if narrowed is None:
            make = partial(TableCopy, schema_at(snapshot))
        else:
            make = partial(NarrowedCopy, narrowed)
        return self.lend(snapshot.namespace, snapshot.generation, make, _shape(snapshot, narrowed))

    @contextmanager
    def _reader(self, key: _CopyKey) -> Generator[_SqlChild]:
        with self._moving:
            self._idle = [each for each in self._idle if each.is_alive]
            fitting = [each for each in self._idle if each.key == key] or self._idle
            if reader := fitting[0] if fitting else None:
                self._idle.remove(reader)
            self._busy.add(reader := reader or _SqlChild())
        try:
            yield reader
        finally:
            with self._moving:
                if is_kept := reader in self._busy:
                    self._busy.remove(reader)
                    self._idle.append(reader)
            if not is_kept:
                reader.close()


def _shape(snapshot: Snapshot, narrowed: Schema | None) -> Hashable:
    return schema_row(snapshot).version, narrowed and narrowed.model_dump_json()

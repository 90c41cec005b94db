"""The embedded graph: one table for each kind of row, in a disposable SQLite file."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby, islice, product
from pathlib import Path
from typing import TypeVar

from ..runtime.sqlite import Replaced, chunks, connect, healing, marks
from .lookups import seek_for
from .rows import R, Row
from .store import Changes, Checkpoint, Counts, Scalar, Selection, Version, new_generation
from .tables import PROJECTION, TABLES

T = TypeVar("T")

_FIRST_PAGE = 5_000
_BULK_CACHE_KIB = 256 << 10
_OPEN = 1 << 62
"""The `until` of a row that is still believed. Unlike NULL, it sorts after the closed ones."""


def _columns(fields: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in fields)


def _schema() -> list[str]:
    statements = [
        f"""CREATE TABLE checkpoint (/* Projection {PROJECTION} */ namespace TEXT PRIMARY KEY,
            position INTEGER NOT NULL, hash TEXT NOT NULL, generation INTEGER NOT NULL)""",
    ]
    for kind, table in TABLES.items():
        name = table.name
        statements.append(
            f"CREATE TABLE {name} (namespace, since, until, {_columns(kind._fields)})"
        )
        # Each index is partial, so that SQLite takes it only for a query on its own field.
        others = (each for each in table.lookups if each != table.key[: len(each)])
        for fields in (table.key, *others):
            statements.append(
                f"CREATE INDEX {name}_by_{'_'.join(fields)} ON {name} "
                f'(namespace, {_columns(fields)}, until) WHERE "{fields[0]}" IS NOT NULL'
            )
        statements += [
            f"CREATE INDEX {name}_opened ON {name} (namespace, since)",
            f"CREATE INDEX {name}_closed ON {name} (namespace, until) WHERE until < {_OPEN}",
        ]
    return statements


class SqliteStore:
    def __init__(self, path: Path, refill: Callable[[str, int], object] | None = None) -> None:
        """A damaged file is replaced by an empty one. `refill` then brings a namespace back up
        to a position, so that a read under way still gets its rows."""
        self._database = connect(path, _schema(), durable=False)
        self._refill = refill

    @property
    def edition(self) -> int:
        """Rises when the file is replaced."""
        return self._database.edition

    def checkpoint(self, namespace: str) -> Checkpoint:
        return self._read(namespace, 0, lambda connection: _checkpoint(connection, namespace))

    def select(self, namespace: str, position: int, wanted: Selection[R]) -> list[R]:
        kind, _, order, descending, limit = wanted
        direction = " DESC" if descending else ""
        tail = " ORDER BY " + ", ".join(f'"{name}"{direction}' for name in order) if order else ""
        walked = None
        if limit is not None:
            tail += f" LIMIT {limit:d}"
            if order and (seek := seek_for(wanted)) and seek.is_ordered:
                walked = order[0]

        def fetch(connection: sqlite3.Connection) -> list[R]:
            rows: list[R] = []
            for source, parameters in _sources(namespace, position, wanted, walked):
                query = f"SELECT {_columns(kind._fields)} {source}{tail}"
                rows += [kind(*row) for row in connection.execute(query, parameters)]
            return rows

        return wanted.arranged(self._read(namespace, position, fetch))

    def count(self, namespace: str, position: int, wanted: Selection[R], by: str | None) -> Counts:
        group = f'"{by}"' if by else "NULL"

        def fetch(connection: sqlite3.Connection) -> Counts:
            counts: Counter[Scalar | None] = Counter()
            for source, parameters in _sources(namespace, position, wanted):
                query = f"SELECT {group}, count(*) {source} GROUP BY 1"
                counts.update(dict(connection.execute(query, parameters)))
            return dict(counts)

        return self._read(namespace, position, fetch)

    def versions(
        self, namespace: str, kind: type[R], after: int, upto: int
    ) -> Iterator[Version[R]]:
        """Damage that lies past the first page raises `Replaced`, on which a read starts over."""

        def begin() -> tuple[list[Version[R]], Iterator[Version[R]]]:
            self._read(namespace, upto, lambda connection: None)
            rest = self._versions(namespace, kind, after, upto)
            return list(islice(rest, _FIRST_PAGE)), rest

        for part in healing(begin):
            yield from part

    def apply(
        self, namespace: str, before: Checkpoint, hash: str, *commits: Changes
    ) -> Checkpoint | None:
        def write() -> Checkpoint | None:
            with self._database.write() as connection:
                if _checkpoint(connection, namespace) != before:
                    return None
                for position, changes in enumerate(commits, before.position + 1):
                    _close(connection, namespace, changes.closed, position)
                    opened = (Version(row, position, None) for row in changes.opened)
                    _insert(connection, namespace, opened)
                generation = before.generation or new_generation()
                after = Checkpoint(before.position + len(commits), hash, generation)
                _move(connection, namespace, after)
                return after

        return healing(write)

    def replace(
        self, namespace: str, position: int, hash: str, versions: Iterable[Version[Row]]
    ) -> None:
        try:
            with self._database.write() as connection, _roomy(connection):
                for table in TABLES.values():
                    clear = f"DELETE FROM {table.name} WHERE namespace = ?"
                    connection.execute(clear, (namespace,))
                _insert(connection, namespace, versions)
                _move(connection, namespace, Checkpoint(position, hash, new_generation()))
        except Replaced:
            if not self._refill:
                raise
            self._refill(namespace, position)  # `versions` is spent, and the log gives the same.

    def scrub(self, namespace: str) -> list[str]:
        """Leaves no byte of a replaced row in the file."""
        self._database.scrub()
        return []

    def close(self) -> None:
        self._database.close()

    def _read(self, namespace: str, position: int, fetch: Callable[[sqlite3.Connection], T]) -> T:
        """Whoever names a position has seen the graph reach it, but perhaps in an earlier file."""

        def attempt() -> T:
            with self._database.read() as connection:
                refill = self._refill if position and self.edition > 1 else None
                if not refill or _checkpoint(connection, namespace).position >= position:
                    return fetch(connection)
            refill(namespace, position)
            with self._database.read() as connection:
                return fetch(connection)

        return healing(attempt)

    def _versions(
        self, namespace: str, kind: type[R], after: int, upto: int
    ) -> Iterator[Version[R]]:
        select = (
            f"SELECT since, CASE WHEN until <= :upto THEN until END, {_columns(kind._fields)} "
            f"FROM {TABLES[kind].name} WHERE namespace = :namespace AND "
        )
        closed = (
            f"until < {_OPEN} AND until > :after AND until <= :upto AND +since <= :after "
            "ORDER BY +since, rowid"
        )
        opened = "since > :after AND since <= :upto ORDER BY since, rowid"
        parameters = {"namespace": namespace, "after": after, "upto": upto}
        with self._database.read() as connection:
            for clause in (closed, opened) if after else (opened,):
                with closing(connection.execute(select + clause, parameters)) as rows:
                    for row in rows:
                        yield Version(kind(*row[2:]), row[0], row[1])


@contextmanager
def _roomy(connection: sqlite3.Connection) -> Generator[None]:
    """Index keys are hashes, so with the usual 2 MB a bulk write spills a page for each row."""
    ((usual,),) = connection.execute("PRAGMA cache_size")
    connection.execute(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA cache_size = {usual}")


def _sources(
    namespace: str, position: int, wanted: Selection[R], walked: str | None = None
) -> Iterator[tuple[str, list[Scalar]]]:
    """FROM and WHERE clauses with their parameters: several if an `in` list is long.

    `walked` is a field whose index gives the wanted order. SQLite would rather take another
    field's range and sort all of it.
    """
    choices: list[list[tuple[str, Sequence[Scalar]]]] = []
    for condition in wanted.where:
        is_rival = walked not in (None, condition[0]) and condition[1] not in ("=", "in")
        column = f'{"+" if is_rival else ""}"{condition[0]}"'
        if condition[1] == "in":
            pieces = chunks(list(set(condition[2])))
            choices.append([(f"{column} IN ({marks(len(piece))})", piece) for piece in pieces])
        else:
            choices.append([(f"{column} {condition[1]} ?", [condition[2]])])
    # The unary plus keeps the planner from a range that selects almost everything.
    believed = "namespace = ? AND +since <= ? AND until > ?"
    table = TABLES[wanted.kind].name
    for terms in product(*choices):
        clause = " AND ".join([believed, *(text for text, _ in terms)])
        values = [value for _, piece in terms for value in piece]
        yield f"FROM {table} WHERE {clause}", [namespace, position, position, *values]


def _close(
    connection: sqlite3.Connection, namespace: str, rows: Iterable[Row], position: int
) -> None:
    for row in rows:
        table = TABLES[type(row)]
        key = " AND ".join(f'"{name}" = ?' for name in table.key)
        connection.execute(
            f"UPDATE {table.name} SET until = ? WHERE namespace = ? AND {key} AND until = {_OPEN}",
            (position, namespace, *(getattr(row, name) for name in table.key)),
        )


def _insert(
    connection: sqlite3.Connection, namespace: str, versions: Iterable[Version[Row]]
) -> None:
    for kind, run in groupby(versions, key=lambda version: type(version.row)):
        connection.executemany(
            f"INSERT INTO {TABLES[kind].name} VALUES ({marks(len(kind._fields) + 3)})",
            ((namespace, since, until or _OPEN, *row) for row, since, until in run),
        )


def _checkpoint(connection: sqlite3.Connection, namespace: str) -> Checkpoint:
    query = "SELECT position, hash, generation FROM checkpoint WHERE namespace = ?"
    rows = connection.execute(query, (namespace,)).fetchall()
    return Checkpoint(*rows[0]) if rows else Checkpoint()


def _move(connection: sqlite3.Connection, namespace: str, checkpoint: Checkpoint) -> None:
    connection.execute("REPLACE INTO checkpoint VALUES (?, ?, ?, ?)", (namespace, *checkpoint))

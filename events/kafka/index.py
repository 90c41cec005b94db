"""Where things are in the topics. It is disposable, and holds no content and no sealing key."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...runtime.sqlite import chunks, connect, marks
from ..commits import Head
from .broker import Place

_SCHEMA = (
    """CREATE TABLE progress (
        topic TEXT, partition INTEGER, offset INTEGER NOT NULL, mark TEXT NOT NULL,
        PRIMARY KEY (topic, partition)) WITHOUT ROWID""",
    """CREATE TABLE commits (
        namespace TEXT, position INTEGER, hash TEXT NOT NULL, recorded_at INTEGER NOT NULL,
        offsets TEXT NOT NULL, size INTEGER NOT NULL,
        PRIMARY KEY (namespace, position)) WITHOUT ROWID""",
    "CREATE INDEX commits_by_time ON commits (namespace, recorded_at)",
    """CREATE TABLE heads (
        namespace TEXT PRIMARY KEY, position INTEGER NOT NULL, partition INTEGER NOT NULL,
        offset INTEGER NOT NULL) WITHOUT ROWID""",
    "CREATE INDEX heads_by_offset ON heads (partition, offset)",
    """CREATE TABLE events (
        namespace TEXT, id TEXT, position INTEGER NOT NULL,
        PRIMARY KEY (namespace, id)) WITHOUT ROWID""",
    "CREATE TABLE pieces (name BLOB PRIMARY KEY, offset INTEGER NOT NULL) WITHOUT ROWID",
)
_PAGE_COMMITS = 500


class Progress(NamedTuple):
    offset: int = 0
    """The first that is not indexed."""
    mark: str = ""
    """Tells the record before `offset` from any other, if there is one to tell."""


class Located(NamedTuple):
    head: Head
    offsets: Sequence[int]
    size: int


class Winner(NamedTuple):
    namespace: str
    commit: Located
    event_ids: Sequence[str]


class Index:
    """A piece is a record that is looked up by name: a key, or an early part of a commit."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._database = connect(path, _SCHEMA, durable=False)

    def progress(self, place: Place) -> Progress:
        query = "SELECT offset, mark FROM progress WHERE topic = ? AND partition = ?"
        return next((Progress(*row) for row in self._rows(query, *place)), Progress())

    def head(self, namespace: str) -> Head:
        return self._head("ORDER BY position DESC", namespace) or Head()

    def head_at(self, namespace: str, position: int) -> Head | None:
        return self._head("AND position = ?", namespace, position)

    def head_when(self, namespace: str, moment: int) -> Head:
        latest = "AND recorded_at <= ? ORDER BY recorded_at DESC"
        return self._head(latest, namespace, moment) or Head()

    def grown(self, partition: int, since_offset: int) -> dict[str, int]:
        query = "SELECT namespace, position FROM heads WHERE partition = ? AND offset >= ?"
        return dict(self._rows(query, partition, since_offset))

    def positions(self, namespace: str, event_ids: Collection[str]) -> dict[str, int]:
        query = "SELECT id, position FROM events WHERE namespace = ? AND id"
        return self._among(query, event_ids, namespace)

    def pieces(self, names: Collection[bytes]) -> dict[bytes, int]:
        return self._among("SELECT name, offset FROM pieces WHERE name", names)

    def pieces_from(self, first: bytes, beyond: bytes) -> dict[bytes, int]:
        query = "SELECT name, offset FROM pieces WHERE name >= ? AND name < ?"
        return dict(self._rows(query, first, beyond))

    def commits(self, namespace: str, after: int, upto: int) -> list[Located]:
        query = """SELECT position, hash, recorded_at, offsets, size FROM commits
            WHERE namespace = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?"""
        rows = self._rows(query, namespace, after, upto, _PAGE_COMMITS)
        return [Located(Head(*head), json.loads(offsets), size) for *head, offsets, size in rows]

    def advance(
        self,
        place: Place,
        start: int,
        reached: Progress,
        pieces: dict[bytes, int | None],
        winners: Iterable[Winner] = (),
    ) -> None:
        """Does nothing unless the index stands at `start`: another process may have been first.
        A piece at None is gone."""
        with self._database.write() as connection:
            connection.execute("INSERT OR IGNORE INTO progress VALUES (?, ?, 0, '')", place)
            moved = connection.execute(
                """UPDATE progress SET offset = ?, mark = ?
                WHERE topic = ? AND partition = ? AND offset = ?""",
                (*reached, *place, start),
            )
            if not moved.rowcount:
                return
            kept = [piece for piece in pieces.items() if piece[1] is not None]
            gone = [(name,) for name, offset in pieces.items() if offset is None]
            connection.executemany("REPLACE INTO pieces VALUES (?, ?)", kept)
            connection.executemany("DELETE FROM pieces WHERE name = ?", gone)
            for namespace, (head, offsets, size), event_ids in winners:
                connection.execute(
                    "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?)",
                    (namespace, *head, json.dumps(offsets), size),
                )
                connection.execute(
                    "REPLACE INTO heads VALUES (?, ?, ?, ?)",
                    (namespace, head.position, place.partition, offsets[-1]),
                )
                connection.executemany(
                    "INSERT OR IGNORE INTO events VALUES (?, ?, ?)",
                    [(namespace, identity, head.position) for identity in event_ids],
                )

    def close(self) -> None:
        self._database.close()

    def _head(self, clause: str, *parameters: str | int) -> Head | None:
        query = (
            f"SELECT position, hash, recorded_at FROM commits WHERE namespace = ? {clause} LIMIT 1"
        )
        return next((Head(*row) for row in self._rows(query, *parameters)), None)

    def _among(self, query: str, values: Collection[object], *before: object) -> dict[Any, int]:
        return {
            name: number
            for chunk in chunks(list(values))
            for name, number in self._rows(f"{query} IN ({marks(len(chunk))})", *before, *chunk)
        }

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._database.read() as connection:
            return connection.execute(query, parameters).fetchall()

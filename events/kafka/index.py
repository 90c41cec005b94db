"""Where things are in the topics. It is disposable, and holds no content and no sealing key."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...runtime.sqlite import connect
from ..commits import Head
from ..log import PAGE_COMMITS
from ..sqlite_log import CommitTables
from .broker import TopicPlace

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


class TopicIndex(CommitTables):
    """A piece is a record that is looked up by name: a key, or an early part of a commit."""

    def __init__(self, path: Path) -> None:
        self.path = path
        super().__init__(connect(path, _SCHEMA, durable=False))

    def progress(self, place: TopicPlace) -> Progress:
        query = "SELECT offset, mark FROM progress WHERE topic = ? AND partition = ?"
        return next((Progress(*row) for row in self._database.rows(query, *place)), Progress())

    def grown(self, partition: int, since_offset: int) -> dict[str, int]:
        query = "SELECT namespace, position FROM heads WHERE partition = ? AND offset >= ?"
        return dict(self._database.rows(query, partition, since_offset))

    def pieces(self, names: Collection[bytes]) -> dict[bytes, int]:
        return self._database.pairs("SELECT name, offset FROM pieces WHERE name IN", names)

    def pieces_from(self, first: bytes, beyond: bytes) -> dict[bytes, int]:
        query = "SELECT name, offset FROM pieces WHERE name >= ? AND name < ?"
        return dict(self._database.rows(query, first, beyond))

    def commits(self, namespace: str, after: int, upto: int) -> list[Located]:
        query = """SELECT position, hash, recorded_at, offsets, size FROM commits
            WHERE namespace = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?"""
        rows = self._database.rows(query, namespace, after, upto, PAGE_COMMITS)
        return [Located(Head(*head), json.loads(offsets), size) for *head, offsets, size in rows]

    def advance(
        self,
        place: TopicPlace,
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

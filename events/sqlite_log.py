"""The embedded log: commits and their keys in one SQLite file, synced at every commit."""

from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from secrets import token_hex
from typing import Any

from ..runtime.files import FORMAT
from ..runtime.sqlite import Database, chunks, connect, marks
from .commits import Commit, Head, Key
from .log import PAGE_BYTES, Follower, Stored

_SCHEMA = (
    """CREATE TABLE commits (
        namespace TEXT NOT NULL, position INTEGER NOT NULL, hash TEXT NOT NULL,
        recorded_at INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (namespace, position))""",
    "CREATE INDEX commits_by_time ON commits (namespace, recorded_at)",
    """CREATE TABLE events (
        namespace TEXT, id TEXT, position INTEGER NOT NULL,
        PRIMARY KEY (namespace, id)) WITHOUT ROWID""",
    """CREATE TABLE keys (
        namespace TEXT, id TEXT, secret BLOB NOT NULL,
        PRIMARY KEY (namespace, id)) WITHOUT ROWID""",
)
_HEADS = "SELECT namespace, max(position) FROM commits GROUP BY namespace"
_PAGE_COMMITS = 500


class SqliteLog:
    def __init__(self, path: Path) -> None:
        self._database = connect(path, _SCHEMA, version=FORMAT, durable=True)

    def identity(self) -> str:
        """Made when first asked for."""
        with self._database.write() as connection:
            connection.execute(f"CREATE TABLE IF NOT EXISTS identity AS SELECT '{token_hex(16)}'")
            return connection.execute("SELECT * FROM identity").fetchall()[0][0]

    def namespaces(self) -> list[str]:
        return sorted(self.heads())

    def heads(self) -> dict[str, int]:
        with self._database.read() as connection:
            return dict(connection.execute(_HEADS))

    def follow(self, team: str) -> Follower:
        return _WholeLogFollower(self._database)

    def head(self, namespace: str) -> Head:
        return self._head("ORDER BY position DESC", namespace) or Head()

    def head_at(self, namespace: str, position: int) -> Head | None:
        return self._head("AND position = ?", namespace, position)

    def head_when(self, namespace: str, moment: int) -> Head:
        latest = "AND recorded_at <= ? ORDER BY recorded_at DESC"
        return self._head(latest, namespace, moment) or Head()

    def positions(
        self, namespace: str, event_ids: Collection[str], as_far_as: Head | None = None
    ) -> dict[str, int]:
        return self._by_id("SELECT id, position FROM events", namespace, event_ids)

    def secrets(self, namespace: str, key_ids: Collection[str]) -> dict[str, bytes]:
        return self._by_id("SELECT id, CAST(secret AS BLOB) FROM keys", namespace, key_ids)

    def append(self, namespace: str, commit: Commit, keys: Sequence[Key]) -> bool:
        with self._database.write() as connection:
            claimed = connection.execute(
                "INSERT INTO commits VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                (namespace, *commit.head, commit.body),
            )
            if not claimed.rowcount:
                return False
            connection.executemany(
                "INSERT INTO events VALUES (?, ?, ?)",
                [(namespace, envelope.id, commit.head.position) for envelope in commit.envelopes],
            )
            connection.executemany(
                "INSERT INTO keys VALUES (?, ?, ?)", [(namespace, *key) for key in keys]
            )
            return True

    def read(self, namespace: str, after: int, upto: int) -> list[Stored]:
        query = """SELECT position, hash, recorded_at, CAST(body AS BLOB) FROM commits
            WHERE namespace = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?"""
        page: list[Stored] = []
        size = 0
        with (
            self._database.read() as connection,
            closing(connection.execute(query, (namespace, after, upto, _PAGE_COMMITS))) as rows,
        ):
            for *head, body in rows:
                page.append(Stored(Head(*head), body))
                size += len(body)
                if size >= PAGE_BYTES:
                    break
        return page

    def key_ids(self, namespace: str, before: str) -> set[str]:
        with self._database.read() as connection:
            rows = connection.execute("SELECT id FROM keys WHERE namespace = ?", (namespace,))
            return {identity for (identity,) in rows}

    def destroy(self, namespace: str, key_ids: Collection[str]) -> list[str]:
        with self._database.write() as connection:
            connection.executemany(
                "DELETE FROM keys WHERE namespace = ? AND id = ?",
                [(namespace, identity) for identity in key_ids],
            )
        self._database.scrub()
        return []

    def close(self) -> None:
        self._database.close()

    def _head(self, clause: str, *parameters: str | int) -> Head | None:
        query = (
            f"SELECT position, hash, recorded_at FROM commits WHERE namespace = ? {clause} LIMIT 1"
        )
        with self._database.read() as connection:
            rows = connection.execute(query, parameters).fetchall()
        return Head(*rows[0]) if rows else None

    def _by_id(self, select: str, namespace: str, ids: Collection[str]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        with self._database.read() as connection:
            for chunk in chunks(list(ids)):
                query = f"{select} WHERE namespace = ? AND id IN ({marks(len(chunk))})"
                found.update(connection.execute(query, (namespace, *chunk)))
        return found


class _WholeLogFollower:
    """The file is one partition, so every follower's share is all of it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._told = 0

    def grown(self, *, everything: bool = False) -> dict[str, int]:
        newer = "SELECT namespace, position FROM commits WHERE rowid > ? ORDER BY rowid"
        with self._database.read() as connection:
            ((last,),) = connection.execute("SELECT max(rowid) FROM commits")
            if everything or not self._told:
                found = dict(connection.execute(_HEADS))
            else:
                found = dict(connection.execute(newer, (self._told,)))
        self._told = last or 0
        return found

    def close(self) -> None:
        pass

"""The embedded log: commits and their keys in one SQLite file, synced at every commit."""

from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from secrets import token_hex

from ..runtime.files import FORMAT
from ..runtime.sqlite import Database, connect
from .commits import Commit, Head, SealingKey
from .log import PAGE_BYTES, PAGE_COMMITS, Follower, Log, StoredCommit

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


class CommitTables:
    """Looks into the tables `commits` and `events`, which Kafka's local index has too."""

    def __init__(self, database: Database) -> None:
        self._database = database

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
        query = "SELECT id, position FROM events WHERE namespace = ? AND id IN"
        return self._database.pairs(query, event_ids, namespace)

    def close(self) -> None:
        self._database.close()

    def _head(self, clause: str, *parameters: str | int) -> Head | None:
        query = "SELECT position, hash, recorded_at FROM commits WHERE namespace = ?"
        rows = self._database.rows(f"{query} {clause} LIMIT 1", *parameters)
        return Head(*rows[0]) if rows else None


class SqliteLog(CommitTables, Log):
    def __init__(self, path: Path) -> None:
        super().__init__(connect(path, _SCHEMA, version=FORMAT, durable=True))

    def identity(self) -> str:
        """Made when first asked for."""
        with self._database.write() as connection:
            connection.execute(f"CREATE TABLE IF NOT EXISTS identity AS SELECT '{token_hex(16)}'")
            return connection.execute("SELECT * FROM identity").fetchall()[0][0]

    def heads(self) -> dict[str, int]:
        return dict(self._database.rows(_HEADS))

    def follow(self, team: str) -> Follower:
        return _WholeLogFollower(self._database)

    def secrets(self, namespace: str, key_ids: Collection[str]) -> dict[str, bytes]:
        query = "SELECT id, CAST(secret AS BLOB) FROM keys WHERE namespace = ? AND id IN"
        return self._database.pairs(query, key_ids, namespace)

    def append(self, namespace: str, commit: Commit, keys: Sequence[SealingKey]) -> bool:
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

    def read(self, namespace: str, after: int, upto: int) -> list[StoredCommit]:
        query = """SELECT position, hash, recorded_at, CAST(body AS BLOB) FROM commits
            WHERE namespace = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?"""
        page: list[StoredCommit] = []
        size = 0
        with (
            self._database.read() as connection,
            closing(connection.execute(query, (namespace, after, upto, PAGE_COMMITS))) as rows,
        ):
            for *head, body in rows:
                page.append(StoredCommit(Head(*head), body))
                size += len(body)
                if size >= PAGE_BYTES:
                    break
        return page

    def key_ids(self, namespace: str, before: str) -> set[str]:
        rows = self._database.rows("SELECT id FROM keys WHERE namespace = ?", namespace)
        return {identity for (identity,) in rows}

    def destroy(self, namespace: str, key_ids: Collection[str]) -> list[str]:
        with self._database.write() as connection:
            connection.executemany(
                "DELETE FROM keys WHERE namespace = ? AND id = ?",
                [(namespace, identity) for identity in key_ids],
            )
        self._database.scrub()
        return []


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

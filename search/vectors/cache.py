"""The vectors of each namespace's texts: a disposable cache in front of the model."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from ...language.models.calibration import Calibration
from ...language.models.embedding import Embedder, Recipe
from ...runtime.sqlite import Database, chunks, connect, healed, marks

_SCHEMA = [
    """CREATE TABLE vector (namespace TEXT NOT NULL, model TEXT NOT NULL,
        digest BLOB NOT NULL, vector BLOB NOT NULL)""",
    "CREATE UNIQUE INDEX vector_by_text ON vector (namespace, model, digest)",
    "CREATE TABLE model (tag TEXT PRIMARY KEY, recipe TEXT NOT NULL, calibration TEXT NOT NULL)",
    """CREATE TABLE progress (namespace TEXT PRIMARY KEY, generation INTEGER NOT NULL,
        model TEXT NOT NULL, position INTEGER NOT NULL)""",
]
_DROP_ROWS = 20_000


class Origin(NamedTuple):
    """Where texts come from. The generation is read before they are."""

    namespace: str
    generation: int


class VectorCache:
    """Keyed by a digest of the text, so it outlives a rebuild. Threads and processes share it."""

    def __init__(self, path: Path, generation_of: Callable[[str], int]) -> None:
        self._path = path
        self._generation_of = generation_of
        self._lock = threading.Lock()
        self._database: Database | None = None

    @healed
    def get(self, namespace: str, tag: str, texts: Collection[str]) -> dict[str, bytes]:
        """The vectors of those texts that have one."""
        by_digest = {_digest(text): text for text in texts}
        found: dict[str, bytes] = {}
        with self._open().read() as connection:
            for digests in chunks(sorted(by_digest)):
                rows = connection.execute(
                    "SELECT digest, vector FROM vector "
                    f"WHERE namespace = ? AND model = ? AND digest IN ({marks(len(digests))})",
                    (namespace, tag, *digests),
                )
                found.update((by_digest[digest], vector) for digest, vector in rows)
        return found

    def fill(
        self, origin: Origin, texts: Collection[str], embedder: Embedder, *, keep: bool = True
    ) -> dict[str, bytes]:
        """The vectors of all the texts, made where they were missing."""
        namespace, tag = origin.namespace, embedder.tag
        found = self.get(namespace, tag, texts)
        missing = list(set(texts) - found.keys())
        made = {t: row.tobytes() for t, row in zip(missing, embedder.embed(missing), strict=True)}
        if made and keep:
            rows = [(namespace, tag, _digest(text), vector) for text, vector in made.items()]
            self._store(origin, rows)
        return found | made

    def is_current(self, origin: Origin) -> bool:
        return self._generation_of(origin.namespace) == origin.generation

    def keep_only(self, namespace: str, texts: Iterable[str]) -> None:
        """Destroys the namespace's vectors of all other texts, whichever model made them."""
        if not self._path.exists():
            return
        self._delete_but(namespace, set(map(_digest, texts)))
        self._open().scrub()

    @healed
    def namespaces(self) -> list[str]:
        with self._open().read() as connection:
            return _distinct(connection, "SELECT min(namespace) FROM vector WHERE namespace > ?")

    @healed
    def tags(self, namespace: str) -> list[str]:
        """The models of which the namespace has vectors."""
        query = "SELECT min(model) FROM vector WHERE namespace = ? AND model > ?"
        with self._open().read() as connection:
            return _distinct(connection, query, namespace)

    @healed
    def count(self, namespace: str, tag: str) -> int:
        query = "SELECT count(*) FROM vector WHERE namespace = ? AND model = ?"
        with self._open().read() as connection:
            return connection.execute(query, (namespace, tag)).fetchone()[0]

    @healed
    def drop_others(self, namespace: str, tag: str) -> None:
        """A few at a time, so that no write waits long."""
        of_model = "WHERE namespace = ? AND model = ?"
        some = f"SELECT rowid FROM vector {of_model} LIMIT {_DROP_ROWS}"
        while others := set(self.tags(namespace)) - {tag}:
            other = (namespace, others.pop())
            with self._open().write() as connection:
                connection.execute(f"DELETE FROM progress {of_model}", other)
                connection.execute(f"DELETE FROM vector WHERE rowid IN ({some})", other)

    @healed
    def progress(self, origin: Origin, tag: str) -> int:
        """The position up to which every text is known to have a vector."""
        query = "SELECT position FROM progress WHERE namespace = ? AND generation = ? AND model = ?"
        with self._open().read() as connection:
            row = connection.execute(query, (*origin, tag)).fetchone()
        return row[0] if row else 0

    @healed
    def note_progress(self, origin: Origin, tag: str, position: int) -> None:
        with self._open().write() as connection:
            if self.is_current(origin):
                row = (*origin, tag, position)
                connection.execute("REPLACE INTO progress VALUES (?, ?, ?, ?)", row)

    @healed
    def model(self, tag: str) -> tuple[Recipe, Calibration] | None:
        query = "SELECT recipe, calibration FROM model WHERE tag = ?"
        with self._open().read() as connection:
            row = connection.execute(query, (tag,)).fetchone()
        return (Recipe(*json.loads(row[0])), Calibration(*json.loads(row[1]))) if row else None

    @healed
    def add_model(self, tag: str, recipe: Recipe, calibration: Calibration) -> Calibration:
        """Returns the first calibration that any process stored, since all must use the same."""
        with self._open().write() as connection:
            ((stored,),) = connection.execute(
                "INSERT INTO model VALUES (?, ?, ?) "
                "ON CONFLICT (tag) DO UPDATE SET tag = tag RETURNING calibration",
                (tag, json.dumps(recipe), json.dumps(calibration)),
            )
        return Calibration(*json.loads(stored))

    def close(self) -> None:
        with self._lock:
            if self._database is not None:
                self._database.close()
                self._database = None

    @healed
    def _store(self, origin: Origin, rows: list[tuple[str, str, bytes, bytes]]) -> None:
        with self._open().write() as connection:
            # An erasure changes the generation and then purges. So under the write lock,
            # either the change shows here or the purge is still to come.
            if self.is_current(origin):
                connection.executemany("INSERT OR IGNORE INTO vector VALUES (?, ?, ?, ?)", rows)

    @healed
    def _delete_but(self, namespace: str, kept: set[bytes]) -> None:
        with self._open().write() as connection:
            rows = connection.execute(
                "SELECT rowid, digest FROM vector WHERE namespace = ?", (namespace,)
            )
            gone = [(row,) for row, digest in rows if digest not in kept]
            connection.executemany("DELETE FROM vector WHERE rowid = ?", gone)
            connection.execute("DELETE FROM progress WHERE namespace = ?", (namespace,))

    def _open(self) -> Database:
        with self._lock:
            if self._database is None:
                self._database = connect(self._path, _SCHEMA, durable=False)
            return self._database


def _distinct(connection: sqlite3.Connection, next_after: str, *given: str) -> list[str]:
    """Hops along the index, where DISTINCT would read all of it."""
    values = [""]
    while (value := connection.execute(next_after, (*given, values[-1])).fetchone()[0]) is not None:
        values.append(value)
    return values[1:]


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()

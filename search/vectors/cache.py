"""The vectors of each namespace's texts: a disposable cache in front of the model."""

import hashlib
import json
import threading
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ...graph.rows import EpisodeRow, FactRow
from ...graph.store import GraphStore
from ...language.models.calibration import Calibration
from ...language.models.embedder import Embedder, Recipe
from ...runtime.caches import Cache, Caches
from ...runtime.sqlite import Database, chunks, connect, healed, marks
from ..index.texts import embedded_text

_SCHEMA = [
    """CREATE TABLE vector (namespace TEXT NOT NULL, model TEXT NOT NULL,
        digest BLOB NOT NULL, vector BLOB NOT NULL)""",
    "CREATE UNIQUE INDEX vector_by_text ON vector (namespace, model, digest)",
    "CREATE TABLE model (tag TEXT PRIMARY KEY, recipe TEXT NOT NULL, calibration TEXT NOT NULL)",
    """CREATE TABLE progress (namespace TEXT PRIMARY KEY, generation INTEGER NOT NULL,
        model TEXT NOT NULL, position INTEGER NOT NULL)""",
]
_OF_MODEL = "WHERE namespace = ? AND model = ?"
_DROP_ROWS = 20_000


class GraphGeneration(NamedTuple):
    """Where texts come from. It is read before they are."""

    namespace: str
    number: int


class VectorCache(Cache):
    """Keyed by a digest of the text, so it outlives a rebuild. Threads and processes share it."""

    def __init__(self, caches: Caches, graph: GraphStore) -> None:
        super().__init__(caches)
        self._path = caches.home / "vectors.db"
        self._graph = graph
        self._lock = threading.Lock()
        self._database: Database | None = None

    def get(self, namespace: str, tag: str, texts: Iterable[str]) -> dict[str, bytes]:
        """The vectors of those texts that have one."""
        by_digest = {_digest(text): text for text in texts}
        found: dict[str, bytes] = {}
        for digests in chunks(sorted(by_digest)):
            query = f"SELECT digest, vector FROM vector {_OF_MODEL} AND digest IN"
            rows = self._select(f"{query} ({marks(len(digests))})", namespace, tag, *digests)
            found.update((by_digest[digest], vector) for digest, vector in rows)
        return found

    def fill(
        self,
        generation: GraphGeneration,
        texts: Collection[str],
        embedder: Embedder,
        *,
        keep: bool = True,
    ) -> dict[str, bytes]:
        """The vectors of all the texts, made where they were missing."""
        namespace, tag = generation.namespace, embedder.tag
        found = self.get(namespace, tag, texts)
        missing = list(set(texts) - found.keys())
        made = {t: row.tobytes() for t, row in zip(missing, embedder.embed(missing), strict=True)}
        if made and keep:
            rows = [(namespace, tag, _digest(text), vector) for text, vector in made.items()]
            self._store(generation, "INSERT OR IGNORE INTO vector", rows)
        return found | made

    def is_current(self, generation: GraphGeneration) -> bool:
        return self._graph.checkpoint(generation.namespace).generation == generation.number

    def purge(self, namespace: str) -> None:
        """Destroys the vector of each text that the graph no longer holds, under every model."""
        if self._path.exists():
            upto = self._graph.checkpoint(namespace).position
            kept = texts_between(self._graph, namespace, 0, upto)
            self._delete_but(namespace, set(map(_digest, kept)))
            self._open().scrub()

    def namespaces(self) -> list[str]:
        return self._distinct("SELECT min(namespace) FROM vector WHERE namespace > ?")

    def tags(self, namespace: str) -> list[str]:
        """The models of which the namespace has vectors."""
        query = "SELECT min(model) FROM vector WHERE namespace = ? AND model > ?"
        return self._distinct(query, namespace)

    def count(self, namespace: str, tag: str) -> int:
        return self._select(f"SELECT count(*) FROM vector {_OF_MODEL}", namespace, tag)[0][0]

    @healed
    def drop_others(self, namespace: str, tag: str) -> None:
        """A few at a time, so that no write waits long."""
        some = f"SELECT rowid FROM vector {_OF_MODEL} LIMIT {_DROP_ROWS}"
        while others := set(self.tags(namespace)) - {tag}:
            other = (namespace, others.pop())
            with self._open().write() as connection:
                connection.execute(f"DELETE FROM progress {_OF_MODEL}", other)
                connection.execute(f"DELETE FROM vector WHERE rowid IN ({some})", other)

    def progress(self, generation: GraphGeneration, tag: str) -> int:
        """The position up to which every text is known to have a vector."""
        query = "SELECT position FROM progress WHERE namespace = ? AND generation = ? AND model = ?"
        rows = self._select(query, *generation, tag)
        return rows[0][0] if rows else 0

    def note_progress(self, generation: GraphGeneration, tag: str, position: int) -> None:
        self._store(generation, "REPLACE INTO progress", [(*generation, tag, position)])

    def model(self, tag: str) -> tuple[Recipe, Calibration] | None:
        for row in self._select("SELECT recipe, calibration FROM model WHERE tag = ?", tag):
            return Recipe(*json.loads(row[0])), Calibration(*json.loads(row[1]))
        return None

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
    def _select(self, query: str, *values: object) -> list[Any]:
        with self._open().read() as connection:
            return connection.execute(query, values).fetchall()

    def _distinct(self, next_after: str, *given: str) -> list[str]:
        """Hops along the index, where DISTINCT would read all of it."""
        values = [""]
        while (value := self._select(next_after, *given, values[-1])[0][0]) is not None:
            values.append(value)
        return values[1:]

    @healed
    def _store(self, generation: GraphGeneration, verb: str, rows: Sequence[Any]) -> None:
        with self._open().write() as connection:
            # An erasure changes the generation and then purges. So under the write lock,
            # either the change shows here or the purge is still to come.
            if self.is_current(generation):
                connection.executemany(f"{verb} VALUES (?, ?, ?, ?)", rows)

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


def texts_between(graph: GraphStore, namespace: str, after: int, upto: int) -> list[str]:
    """What is embedded for the rows that were opened in (`after`, `upto`]."""
    return [
        embedded_text(version.row)
        for kind in (EpisodeRow, FactRow)
        for version in graph.versions(namespace, kind, after, upto)
        if version.since > after
    ]


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()

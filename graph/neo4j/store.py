"""The graph on Neo4j: every version of every row, and the analyst's view of the latest."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from cachetools import LRUCache
from neo4j import Session
from neo4j.exceptions import Neo4jError

from ...events.log import Log
from ...runtime.errors import Unavailable
from ..draft import Batch
from ..lookups import seek_for
from ..rows import R, Row
from ..snapshot import Snapshot
from ..store import Changes, Checkpoint, Counts, Selection, Version, new_generation
from ..tables import TABLES
from . import bulk, layout, marker, writes
from .connection import Admit, Neo4jConnection
from .reads import RowReader, Swapped, settled_state
from .row_cache import RowCache
from .settings import Neo4jSettings
from .spare_generations import SpareGenerations
from .view_changes import view_changes

T = TypeVar("T")

_MAX_KNOWN_NAMESPACES = 64


class Neo4jStore:
    """Connects when first used. A read may come from a generation that another process has just
    replaced, until the next `checkpoint` shows that."""

    edition = 1

    def __init__(self, settings: Neo4jSettings, admit: Admit | None = None) -> None:
        self._connection = Neo4jConnection(settings, layout.schema(), admit)
        self._spares = SpareGenerations(self._connection)
        self._known = LRUCache[str, RowCache](_MAX_KNOWN_NAMESPACES)
        """Read and written under the lock."""
        self._lock = threading.Lock()

    def checkpoint(self, namespace: str) -> Checkpoint:
        return self._refresh(namespace).checkpoint

    def select(self, namespace: str, position: int, wanted: Selection[R]) -> list[R]:
        seek, kind, limit = seek_for(wanted), wanted.kind, wanted.limit

        def fetch(reader: RowReader, known: RowCache) -> list[R]:
            if seek is None:
                return wanted.arranged(reader.scan(position, wanted))
            if (field := seek.lookup.text) is not None:
                rows, unknown = known.having(position, kind, field, seek.texts)
                if not unknown:
                    return wanted.arranged(wanted.among(rows))
                if len(wanted.where) == 1 and not wanted.order:
                    rest = Selection(kind, [(field, "in", unknown)], limit=limit)
                    more = reader.seek(position, rest, seek._replace(texts=unknown))
                    if limit is None or len(more) < limit:
                        known.learn(position, kind, field, unknown, more)
                    return (rows + more)[:limit]
            return reader.seek(position, wanted, seek)

        return self._read(namespace, position, kind, fetch) or []

    def count(self, namespace: str, position: int, wanted: Selection[R], by: str | None) -> Counts:
        seek, kind = seek_for(wanted), wanted.kind
        fields = {condition[0] for condition in wanted.where} | ({by} if by else set[str]())
        if (seek and seek.lookup.text) or not fields <= layout.layout_of(kind).copies.keys():
            rows = self.select(namespace, position, wanted)
            return dict(Counter(getattr(row, by) if by else None for row in rows))
        counts = self._read(namespace, position, kind, lambda r, _: r.count(position, wanted, by))
        return counts or {}

    def versions(
        self, namespace: str, kind: type[R], after: int, upto: int
    ) -> Iterator[Version[R]]:
        read = partial(self._read, namespace, upto, kind)
        if after >= upto:
            return
        if after:
            yield from read(lambda reader, _: reader.closed(kind, after, upto)) or ()
            if (opened := self._at(namespace, upto).versions(kind, after, upto)) is not None:
                yield from opened
                return
        first = layout.serial(kind, after + 1)
        while first is not None:
            page, first = read(lambda r, _, at=first: r.opened(kind, at, upto)) or ((), None)
            yield from page

    def apply(
        self, namespace: str, before: Checkpoint, hash: str, *commits: Changes
    ) -> Checkpoint | None:
        known = self._at(namespace, before.position)
        if known.checkpoint != before and (known := self._refresh(namespace)).checkpoint != before:
            return None
        batch = Batch(Snapshot(self, namespace, before.position), commits)
        after = Checkpoint(batch.after.position, hash, before.generation or new_generation())
        versions = batch.versions()
        tables = known.tables | {TABLES[kind].name for kind in versions.opened}
        known.infer(batch.after)
        entities = partial(writes.stored_entities, self._connection, namespace, after.generation)
        try:
            view = view_changes(batch.after, entities)
        except Exception:
            # What it read may have been another projector's newer work, or half a swap.
            if self.checkpoint(namespace) == before:
                raise
            return None
        if not writes.apply(self._connection, namespace, versions, view, before, after, tables):
            return None
        known.advance(batch.after, versions, after, tables)
        return after

    def replace(
        self, namespace: str, position: int, hash: str, versions: Iterable[Version[Row]]
    ) -> None:
        self._spares.tidy()
        checkpoint = Checkpoint(position, hash, new_generation())
        empty = Snapshot(self, namespace, 0)
        old = bulk.swap_in(self._connection, self._spares, empty, checkpoint, versions)
        self._refresh(namespace)
        if old:
            self._spares.delete(old)

    def scrub(self, namespace: str) -> list[str]:
        self._spares.outlast(namespace)
        return [
            "No Neo4j query finds it, but Neo4j's own files and transaction logs keep deleted "
            "text until the graph is rebuilt into a fresh database: see docs/erasure.md."
        ]

    def read_session(self) -> AbstractContextManager[Session]:
        """A READ-mode session. Failing to reach Neo4j is `Unavailable`; a statement's own errors
        come through as the driver's."""
        return self._connection.read_session()

    def check_admission(self) -> None:
        self._connection.check_admission()

    def check_commits(self, name: str, log: Log) -> None:
        self.check_admission()
        marker.check_commits(name, log, lambda text, given: self._connection.run(text, **given))

    def is_rebuilding(self) -> bool:
        """Whether the analyst's view may hold a namespace twice, or a part of it."""
        found = self._spares.exist()
        self._spares.tidy_soon()
        return found

    def close(self) -> None:
        self._spares.close()
        self._connection.close()

    def _read(
        self,
        namespace: str,
        position: int,
        kind: type[Row],
        fetch: Callable[[RowReader, RowCache], T],
    ) -> T | None:
        """What `fetch` finds in one generation; None if that has no rows of the kind."""
        known = self._at(namespace, position)
        while TABLES[kind].name in known.tables:
            checkpoint = known.checkpoint
            try:
                return fetch(RowReader(self._connection, namespace, checkpoint), known)
            except Swapped:
                known = self._refresh(namespace)
            except Unavailable as error:
                # Reading a node that is being deleted is an error in Neo4j.
                if not isinstance(error.__cause__, Neo4jError):
                    raise
                known = self._refresh(namespace)
                if known.checkpoint.generation == checkpoint.generation:
                    raise
        return None

    def _held(self, namespace: str) -> RowCache | None:
        with self._lock:
            return self._known.get(namespace)

    def _at(self, namespace: str, position: int) -> RowCache:
        known = self._held(namespace)
        if known is None or known.checkpoint.position < position:
            return self._refresh(namespace)
        return known

    def _refresh(self, namespace: str) -> RowCache:
        while True:
            held = self._held(namespace)
            was = held and held.checkpoint
            found = self._fetch_checkpoint(namespace, held)
            with self._lock:
                now = self._known.get(namespace)
                if now and now.checkpoint == found.checkpoint:
                    return now
                if now is held and was == (held and held.checkpoint):
                    self._known[namespace] = found
                    return found
                # Another thread learned something meanwhile. Within a generation either will do;
                # across two, only asking again tells which is the newer.
                if now and now.checkpoint.generation == found.checkpoint.generation:
                    return max(now, found, key=lambda known: known.checkpoint.position)

    def _fetch_checkpoint(self, namespace: str, held: RowCache | None) -> RowCache:
        known = layout.state_of(held.checkpoint, held.tables) if held else ""
        state = settled_state(self._connection, namespace, known)
        self._spares.tidy_soon()
        return (
            RowCache(*layout.read_state(namespace, state)) if state else RowCache(Checkpoint(), ())
        )

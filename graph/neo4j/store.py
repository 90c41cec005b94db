"""The graph on Neo4j: every version of every row, and the analyst's view of the latest."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from cachetools import LRUCache
from neo4j import Session
from neo4j.exceptions import Neo4jError

from ...events.log import Log
from ...runtime.errors import Unavailable
from ..draft import Batch
from ..rows import R, Row
from ..selection import Condition, Scalar, Seek, arranged, meeting, seek_for
from ..snapshot import Snapshot
from ..store import Changes, Checkpoint, Version, new_generation
from ..tables import TABLES
from . import bulk, layout, marker, writes
from .connection import Admit, Connection
from .reads import Reader, Swapped, settled_state
from .row_cache import Known
from .settings import Neo4jSettings
from .spare_generations import Spares
from .view_changes import view_changes

T = TypeVar("T")

_MAX_KNOWN_NAMESPACES = 64


class Neo4jStore:
    """Connects when first used. A read may come from a generation that another process has just
    replaced, until the next `checkpoint` shows that."""

    edition = 1

    def __init__(self, settings: Neo4jSettings, admit: Admit | None = None) -> None:
        self._connection = Connection(settings, layout.schema(), admit)
        self._spares = Spares(self._connection)
        self._known = LRUCache[str, Known](_MAX_KNOWN_NAMESPACES)
        """Read and written under the lock."""
        self._lock = threading.Lock()

    def checkpoint(self, namespace: str) -> Checkpoint:
        return self._refresh(namespace).checkpoint

    def select(
        self,
        namespace: str,
        position: int,
        kind: type[R],
        *where: Condition,
        order: Sequence[str] = (),
        descending: bool = False,
        limit: int | None = None,
    ) -> list[R]:
        seek = seek_for(kind, where, order)

        def fetch(reader: Reader, known: Known) -> list[R]:
            if seek is None:
                return arranged(reader.scan(position, kind, where), order, descending, limit)
            if (field := seek.lookup.text) is not None:
                rows, unknown = known.having(position, kind, field, seek.texts)
                if not unknown:
                    return arranged(meeting(rows, where), order, descending, limit)
                if len(where) == 1 and not order:
                    rest = Seek(seek.lookup, unknown, seek.low, seek.high, is_ordered=False)
                    wanted: Condition = (field, "in", unknown)
                    more = reader.seek(position, kind, rest, [wanted], (), False, limit)
                    if limit is None or len(more) < limit:
                        known.learn(position, kind, field, unknown, more)
                    return (rows + more)[:limit]
            return reader.seek(position, kind, seek, where, order, descending, limit)

        return self._read(namespace, position, kind, fetch) or []

    def count(
        self,
        namespace: str,
        position: int,
        kind: type[Row],
        *where: Condition,
        by: str | None = None,
    ) -> dict[Scalar | None, int]:
        seek, copies = seek_for(kind, where, ()), layout.layout_of(kind).copies
        fields = {condition[0] for condition in where} | ({by} if by else set[str]())
        if (seek and seek.lookup.text) or not fields <= copies.keys():
            rows = self.select(namespace, position, kind, *where)
            return dict(Counter(getattr(row, by) if by else None for row in rows))
        count = self._read(
            namespace, position, kind, lambda r, _: r.count(position, kind, where, by)
        )
        return count or {}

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
        after = Checkpoint(batch.position, hash, before.generation or new_generation())
        tables = known.tables | {TABLES[kind].name for kind, rows in batch.opened.items() if rows}
        known.infer(batch)
        entities = partial(writes.stored_entities, self._connection, namespace, after.generation)
        try:
            view = view_changes(batch, entities)
        except Exception:
            # What it read may have been another projector's newer work, or half a swap.
            if self.checkpoint(namespace) == before:
                raise
            return None
        if not writes.apply(self._connection, batch, view, before, after, tables):
            return None
        known.advance(batch, after, tables)
        return after

    def replace(
        self, namespace: str, position: int, hash: str, versions: Iterable[Version[Row]]
    ) -> None:
        self._spares.tidy()
        checkpoint = Checkpoint(position, hash, new_generation())
        old = bulk.swap_in(self._connection, self._spares, namespace, checkpoint, versions)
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
        self, namespace: str, position: int, kind: type[Row], fetch: Callable[[Reader, Known], T]
    ) -> T | None:
        """What `fetch` finds in one generation; None if that has no rows of the kind."""
        known = self._at(namespace, position)
        while TABLES[kind].name in known.tables:
            checkpoint = known.checkpoint
            try:
                return fetch(Reader(self._connection, namespace, checkpoint), known)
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

    def _held(self, namespace: str) -> Known | None:
        with self._lock:
            return self._known.get(namespace)

    def _at(self, namespace: str, position: int) -> Known:
        known = self._held(namespace)
        if known is None or known.checkpoint.position < position:
            return self._refresh(namespace)
        return known

    def _refresh(self, namespace: str) -> Known:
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

    def _fetch_checkpoint(self, namespace: str, held: Known | None) -> Known:
        known = layout.state_of(held.checkpoint, held.tables) if held else ""
        state = settled_state(self._connection, namespace, known)
        self._spares.tidy_soon()
        return Known(*layout.read_state(namespace, state)) if state else Known(Checkpoint(), ())

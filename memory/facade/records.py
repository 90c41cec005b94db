"""The methods of `Memory` that handle schemas and typed records, and run SQL and Cypher."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

from ...graph.snapshot import Snapshot
from ...runtime.errors import Forbidden
from ..access.fields import sight_of
from ..access.keys import why_no_cypher
from ..access.roles import STRING_IS_TEXT, needs
from ..core.checks import check_page
from ..core.moments import KnownAt, Time
from ..files.textfiles import File
from ..queries.sql import sql
from ..records import reads, results, schemas, writes
from ..records.reads import lineage
from ..records.tables import Tables
from ..views.results import Table, Written
from .handle import Handle

T = TypeVar("T")
RecordName = str | int | Mapping[str, Any]
"""A record's id, the value of its one-field key, or its key's fields."""


class RecordMethods(Handle):
    @needs("operate")
    def set_schema(
        self,
        schema: Annotated[File, STRING_IS_TEXT],
        *,
        rename: Mapping[str, str] | None = None,
        convert: Collection[str] = (),
        clear: Collection[str] = (),
        drop: Collection[str] = (),
        rekey: Collection[str] = (),
        dry_run: bool = False,
    ) -> results.SchemaChange:
        """Takes XMD text, or a `Path` or binary stream that holds it. Additions just apply. The
        other arguments are the plan for the rest, and name `Type` or `Type.field` as it is now."""
        from ..records.xmd import given_schema

        plan = schemas.checked_migration(
            rename, convert=convert, clear=clear, drop=drop, rekey=rekey
        )
        return schemas.set_schema(self._namespace, given_schema(schema), plan, dry_run)

    @needs("read", fields=True)
    def schema(
        self, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.SchemaDetail:
        return self._read_tables(as_of, known_at, schemas.detail)

    @needs("write", fields=True)
    def write_records(
        self,
        records: Iterable[Mapping[str, Any]],
        *,
        at: Time | None = None,
        speaker: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        episode: str | None = None,
        if_position: int | None = None,
    ) -> results.RecordsWritten:
        """Each has `type` and `values`, and perhaps `id`, `key` or `delete`. The sound ones land in
        one commit. A retry with the same `episode` id counts once."""
        by = writes.WriteOptions(at, speaker, agent, session, episode, if_position, self._key)
        return writes.write(self._namespace, records, by)

    @needs("write", fields=True)
    def load_records(
        self,
        file: File,
        *,
        type: str | None = None,
        encoding: str | None = None,
        at: Time | None = None,
        speaker: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        episode: str | None = None,
        if_position: int | None = None,
    ) -> results.RecordsWritten:
        """Writes a file of CSV, JSON or JSON Lines. With `type`, each row is a record's values."""
        from ..records.files import load

        by = writes.WriteOptions(at, speaker, agent, session, episode, if_position, self._key)
        return load(self._namespace, file, type, encoding, by)

    @needs("read", fields=True)
    def record(
        self,
        type: str,
        name: RecordName,
        *,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.RecordDetail:
        return self._read_tables(as_of, known_at, lambda tables: reads.get(tables, type, name))

    @needs("read", fields=True)
    def records(
        self,
        type: str,
        where: Mapping[str, Any] | None = None,
        *,
        limit: int = 100,
        cursor: str | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Records:
        """A page, in the order of their keys. `where` is as in `{"plan": "pro", "seats >": 5}`."""
        check_page(limit, "limit")
        after = None if cursor is None else reads.RecordCursor.parse(cursor)
        page = partial(reads.listed, type=type, where=where or {}, limit=limit, after=after)
        return self._read_tables(as_of, after.position if after else known_at, page)

    @needs("read", fields=True)
    def lineage(
        self,
        type: str,
        name: RecordName,
        *,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Lineage:
        """Each value that a record's fields have held, and the episode, words and writer of it."""
        look = partial(lineage, type=type, name=name, scheduled=as_of is None)
        return self._read_tables(as_of, known_at, look)

    @needs("read", fields=True)
    def sql(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        limit: int = 1_000,
        timeout_s: float = 10,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> Table:
        """Runs a SELECT, in SQLite's dialect, on a table for each record type and on `facts`."""
        return self._read_tables(
            as_of, known_at, lambda tables: sql(tables, query, parameters, limit, timeout_s)
        )

    @needs("analyst")
    def cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        limit: int = 1_000,
        timeout_s: float = 10,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> Table:
        """Runs a read-only query, with `$namespace`, `$as_of` and `$known_at` as parameters.

        On Neo4j it sees every namespace, and only the latest position.
        """
        from ..queries.cypher import cypher

        storage = self._engine.storage
        if self._key and (reason := why_no_cypher(self._key, storage.cypher_sees_every_namespace)):
            raise Forbidden(reason)
        return cypher(
            self._namespace, storage, query, parameters, limit, timeout_s, as_of, known_at
        )

    @needs("read")
    def export_graph(
        self,
        file: File,
        *,
        format: Literal["graphml", "csv"] = "graphml",
        known_at: KnownAt | None = None,
    ) -> Written:
        """Writes the graph for other tools: GraphML, or a zip of CSV tables."""
        from ..queries.graph_files import export_graph

        position = self._position(known_at)
        export_graph(self._namespace, position, file, format)
        return Written(position=position)

    def _read_tables(
        self, as_of: Time | None, known_at: KnownAt | None, look: Callable[[Tables], T]
    ) -> T:
        def on_tables(graph: Snapshot, then: int) -> T:
            sight = sight_of(self._namespace.home, graph, self._key)
            return look(Tables(self._namespace, self._engine.copies, graph, sight, then))

        return self._read(as_of, known_at, on_tables)

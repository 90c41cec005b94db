"""A namespace's records as one caller sees them at one moment."""

from dataclasses import dataclass

from ...events.records import Schema
from ...graph.analysis.queries import Query, QueryRows
from ...graph.snapshot import Snapshot
from ...graph.sql.pool import SqlPool
from ..access.fields import Sight
from ..core.namespace import Namespace


@dataclass(frozen=True)
class Tables:
    namespace: Namespace
    copies: SqlPool
    graph: Snapshot
    sight: Sight
    as_of: int

    def run(self, query: Query) -> QueryRows:
        """A caller's query, under the caps on time and memory."""
        return self.copies.run(self.graph, self._narrowed, self.as_of, query)

    def select(self, table: str, query: Query) -> QueryRows:
        """A query of our own on one table, which needs no caps."""
        return self.copies.select(self.graph, self._narrowed, table, self.as_of, query)

    @property
    def _narrowed(self) -> Schema | None:
        return self.sight.schema if self.sight.is_narrowed else None

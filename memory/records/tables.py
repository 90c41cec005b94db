"""A namespace's records as one caller sees them at one moment."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from ...graph.analysis.queries import Answer, Query
from ...graph.records import schema_row
from ...graph.snapshot import Snapshot
from ...graph.sql.mirror import Mirror, NarrowMirror
from ...graph.sql.pool import Pool
from ..access.fields import Sight
from ..core.namespace import Namespace


@dataclass(frozen=True)
class Tables:
    namespace: Namespace
    copies: Pool
    graph: Snapshot
    sight: Sight
    as_of: int

    def run(self, query: Query) -> Answer:
        """A caller's query, under the caps on time and memory."""
        return self.copies.run(self.graph, *self._mirror(), self.as_of, query)

    def select(self, table: str, query: Query) -> Answer:
        """A query of our own on one table, which needs no caps."""
        with self.copies.lent(self.graph, *self._mirror()) as mirror:
            return mirror.select(self.graph, table, self.as_of, query)

    def _mirror(self) -> tuple[Hashable, Callable[[], Mirror]]:
        """Its shape, and how to make it."""
        version, schema = schema_row(self.graph).version, self.sight.schema
        if self.sight.is_narrowed:
            return (version, schema.model_dump_json()), lambda: NarrowMirror(schema)
        return version, lambda: Mirror(schema)

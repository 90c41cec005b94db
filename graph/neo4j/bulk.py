"""Writing a whole generation beside the live one, and swapping it in."""

import logging
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ...runtime.errors import Unavailable
from ..analysis import property_graph
from ..draft import Draft
from ..rows import (
    AliasRow,
    DoubtedRow,
    EditRow,
    FactRow,
    LinkRow,
    MentionRow,
    RecordRow,
    Row,
    SourceRow,
)
from ..snapshot import Snapshot
from ..store import Checkpoint, Version
from ..tables import TABLES
from . import writes
from .connection import Neo4jConnection
from .spare_generations import SpareGenerations

_WRITERS = 3
_PIECE_ITEMS = 2_000
_PIECE_CHARS = 4 << 20
_BEHIND_EDGES = (SourceRow, DoubtedRow, MentionRow, AliasRow, LinkRow, EditRow, RecordRow)
"""The rows that give entities, records and edges, which are written last."""
_SWAP = f"""{writes.LOCK_CHECKPOINT}
MATCH (s:HithertoSpare {{generation: $generation}})
SET s.renewed = timestamp()
WITH c, s, c.generation AS old WHERE s.building
{writes.MOVE_CHECKPOINT}
DELETE s
FOREACH (generation IN [each IN [old] WHERE each <> 0] |
    CREATE (:HithertoSpare {{generation: generation, namespace: $namespace, building: false,
        renewed: timestamp()}}))
RETURN old"""

_logger = logging.getLogger("hitherto")


def swap_in(
    connection: Neo4jConnection,
    spares: SpareGenerations,
    empty: Snapshot,
    checkpoint: Checkpoint,
    versions: Iterable[Version[Row]],
) -> int:
    """Returns the generation that was live before, or 0. The caller deletes it. `empty` is the
    namespace at position 0."""
    namespace, generation = empty.namespace, checkpoint.generation
    writes.provide_checkpoint(connection, namespace)
    spares.begin(namespace, generation)
    try:
        with spares.leased(generation):
            tables = _build(connection, empty, generation, versions)
        parameters = writes.checkpoint_parameters(namespace, checkpoint, tables)
        if swapped := connection.run(_SWAP, **parameters):
            return swapped[0][0]
        raise Unavailable(
            f"The rebuild of namespace {namespace} stalled and was given up. Run it again."
        )
    except BaseException:
        try:
            spares.discard(namespace, generation)
        except Unavailable as error:
            _logger.warning("The unfinished graph will be deleted later: %s", error)
        raise


def _build(
    connection: Neo4jConnection, empty: Snapshot, generation: int, versions: Iterable[Version[Row]]
) -> set[str]:
    """Returns the names of the tables that have rows."""
    encode, kept = writes.RowEncoder(generation), Draft(empty)
    kinds: set[type[Row]] = set()
    with ThreadPoolExecutor(_WRITERS, thread_name_prefix="hitherto-rebuild") as pool:
        rows = _Pieces(pool, connection, generation, writes.CREATE_ROWS, "rows", _WRITERS)
        nodes = _Pieces(pool, connection, generation, writes.CREATE_NODES, "created", _WRITERS)
        # Edges lock their ends, so two pieces at once could deadlock.
        edges = _Pieces(pool, connection, generation, writes.JOIN, "joined", 1)
        refiled = _Pieces(pool, connection, generation, writes.REFILE, "refiled", 1)
        for version in versions:
            row, properties = version.row, encode(version)
            kinds.add(type(row))
            rows.add(properties, len(properties["row"]))
            if version.until is None:
                if isinstance(row, _BEHIND_EDGES) or (isinstance(row, FactRow) and row.ended_by):
                    kept.add([row])
                if type(row) in property_graph.LABELS:
                    node = property_graph.node_of(empty.namespace, row, {})
                    nodes.add(writes.node_parameter(generation, node), len(properties["row"]))
        for node in property_graph.gathered_nodes(kept):
            chars = 2 * len(str(node.properties.get("text") or node.properties["id"]))
            nodes.add(writes.node_parameter(generation, node), chars)
        nodes.finish()
        # The facts were sent before the aliases were known.
        entity_of = property_graph.entities_of_aliases(kept)
        for fact, key, _ in kept.having(MentionRow, "entity", entity_of):
            refiled.add(writes.refiling_parameter(fact, key, entity_of[key]), len(key))
        refiled.finish()
        for edge in sorted(property_graph.named_edges(kept)):
            edges.add(writes.edge_parameter(edge), len(edge.target))
        rows.finish()
        edges.finish()
    return {TABLES[kind].name for kind in kinds}


class _Pieces:
    """Runs a statement on its items a piece at a time, while the caller makes the next."""

    def __init__(
        self,
        pool: ThreadPoolExecutor,
        connection: Neo4jConnection,
        generation: int,
        statement: str,
        parameter: str,
        at_once: int,
    ) -> None:
        def send(items: list[Any]) -> Future[Any]:
            return pool.submit(
                connection.run, statement, generation=generation, **{parameter: items}
            )

        self._send = send
        self._at_once = at_once
        self._sent: deque[Future[Any]] = deque()
        self._items: list[Any] = []
        self._chars = 0

    def add(self, item: object, chars: int) -> None:
        self._items.append(item)
        self._chars += chars
        if len(self._items) >= _PIECE_ITEMS or self._chars >= _PIECE_CHARS:
            self._flush()

    def finish(self) -> None:
        if self._items:
            self._flush()
        while self._sent:
            self._sent.popleft().result()

    def _flush(self) -> None:
        if len(self._sent) >= self._at_once:
            self._sent.popleft().result()
        self._sent.append(self._send(self._items))
        self._items, self._chars = [], 0

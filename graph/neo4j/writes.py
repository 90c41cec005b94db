"""The statements that write rows and the analyst's view of them.

A view node has the analyst's label and `HithertoView`. We find it by the second alone, so a
user's own `Fact` or `Entity` is never touched.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from ...events.times import to_micros
from ..analysis.property_graph import EDGES, NODES, Edge, Node
from ..draft import RowVersions
from ..rows import Row
from ..store import Checkpoint, Version
from ..tables import TABLES
from .connection import Neo4jConnection
from .layout import OPEN, beginning, checksum, key, properties, serial, state_of
from .marker import IS_OURS
from .view_changes import ViewChanges

_LABEL_NUMBERS = {label: checksum(label) for label in NODES}


def _find(name: str, at: int) -> str:
    """Matches the view node whose address starts at that place in `each`."""
    return (
        f"MATCH ({name}:HithertoView) USING INDEX {name}:HithertoView(_generation, _key) "
        f"WHERE {name}._generation = $generation AND {name}._key = each[{at}] "
        f"AND {name}.id = each[{at + 1}]"
    )


LOCK_CHECKPOINT = """
MATCH (c:HithertoCheckpoint {namespace: $namespace})
SET c.locked = true REMOVE c.locked
WITH c"""
"""Reads are not repeatable in Neo4j, so the lock comes before any comparison."""
MOVE_CHECKPOINT = "SET c.position = $position, c.generation = $generation, c.state = $state"
"""`state` repeats the others, as a reader could see half of a change to several properties."""
CREATE_ROWS = "UNWIND $rows AS each CREATE (n:HithertoRow) SET n = each"
# The driver takes 70 microseconds to send a datetime, so they go as numbers.
_SET_TIMES = "FOREACH (t IN each[2] | SET n[t[0]] = datetime.fromepoch(t[1], t[2]))"
CREATE_NODES = (
    f"UNWIND $created AS each CREATE (n:HithertoView:$(each[0])) SET n = each[1] {_SET_TIMES}"
)
JOIN = (
    f"UNWIND $joined AS each {_find('a', 1)} WITH each, a {_find('b', 3)} "
    "CREATE (a)-[:$(each[0])]->(b)"
)
REFILE = (
    f"UNWIND $refiled AS each {_find('n', 0)} AND n.subject_id = each[2] SET n.subject_id = each[3]"
)

_CLOSE_ROWS = f"""UNWIND $closed AS each
MATCH (n:HithertoRow) USING INDEX n:HithertoRow(key0, until)
WHERE n.key0 = each.key AND n.until = {OPEN} AND n.generation = $generation
    AND n.opened >= each.first AND n.opened < each.closed AND left(n.row, each.size) IN each.rows
SET n.until = each.until, n.closed = each.closed"""
_CUT = (
    f"UNWIND $cut AS each {_find('a', 1)} WITH each, a {_find('b', 3)} "
    "WITH each, a, b MATCH (a)-[edge]->(b) WHERE type(edge) = each[0] DELETE edge"
)
_DELETE = f"UNWIND $deleted AS each {_find('n', 0)} DETACH DELETE n"
_UPDATE = f"UNWIND $updated AS each {_find('n', 3)} SET n = each[1] {_SET_TIMES}"
_APPLY = "\n".join(
    [
        LOCK_CHECKPOINT,
        "WHERE c.position = $before.position AND c.generation = $before.generation",
        f"AND {IS_OURS}",
        MOVE_CHECKPOINT,
        "WITH 1 AS moved",
        *(
            f"CALL () {{ {part} }}"
            for part in (_CLOSE_ROWS, CREATE_ROWS, _CUT, _DELETE, _UPDATE, CREATE_NODES, JOIN)
        ),
        "RETURN moved",
    ]
)


def provide_checkpoint(connection: Neo4jConnection, namespace: str) -> None:
    """Makes an empty one if there is none."""
    # The server may have been emptied unnoticed, and only the constraint keeps a MERGE from racing.
    connection.run_with_schema(
        "MERGE (c:HithertoCheckpoint {namespace: $namespace}) "
        "ON CREATE SET c.position = 0, c.generation = 0, c.state = $empty",
        namespace=namespace,
        empty=state_of(Checkpoint(), ()),
    )


def apply(
    connection: Neo4jConnection,
    namespace: str,
    versions: RowVersions,
    view: ViewChanges,
    before: Checkpoint,
    after: Checkpoint,
    tables: Collection[str],
) -> bool:
    """One statement, and so one transaction. False if the checkpoint is not `before`."""
    if not before.generation:
        provide_checkpoint(connection, namespace)
    generation, encode = after.generation, RowEncoder(after.generation)
    moved = connection.run(
        _APPLY,
        **checkpoint_parameters(namespace, after, tables),
        before=before._asdict(),
        feeder=connection.feeder,
        closed=_closings(generation, versions),
        rows=[encode(version) for of_kind in versions.opened.values() for version in of_kind],
        cut=[edge_parameter(edge) for edge in view.cut],
        deleted=[_address(label, identity) for label, identity in view.deleted],
        updated=[
            [*node_parameter(generation, node), *_address(node.label, str(node.properties["id"]))]
            for node in view.updated
        ],
        created=[node_parameter(generation, node) for node in view.created],
        joined=[edge_parameter(edge) for edge in view.joined],
    )
    if not moved:
        connection.check_admission()
    return bool(moved)


def stored_entities(
    connection: Neo4jConnection, namespace: str, generation: int, ids: Iterable[str]
) -> dict[str, Node]:
    ((found,),) = connection.run(
        f"UNWIND $wanted AS each {_find('n', 0)} RETURN collect([n.id, n.name, n.aliases])",
        generation=generation,
        wanted=[_address("Entity", identity) for identity in ids],
    )
    return {
        values[0]: Node("Entity", dict(zip(NODES["Entity"], (namespace, *values), strict=True)))
        for values in found
    }


class RowEncoder:
    """Numbers the rows of each kind and commit in the order in which they come."""

    def __init__(self, generation: int) -> None:
        self._generation = generation
        self._next: dict[tuple[type[Row], int], int] = {}

    def __call__(self, version: Version[Row]) -> dict[str, Any]:
        row, since, until = version
        commit = (type(row), since)
        opened = self._next.get(commit) or serial(*commit)
        self._next[commit] = opened + 1
        return properties(self._generation, row, opened, until)


def checkpoint_parameters(
    namespace: str, checkpoint: Checkpoint, tables: Collection[str]
) -> dict[str, Any]:
    return checkpoint._asdict() | {"namespace": namespace, "state": state_of(checkpoint, tables)}


def node_parameter(generation: int, node: Node) -> list[Any]:
    """The label, the properties that are not times, and each time's name, seconds and nanos."""
    number = checksum(str(node.properties["id"]), _LABEL_NUMBERS[node.label])
    values: dict[str, Any] = {"_generation": generation, "_key": number}
    times: list[list[Any]] = []
    for name, value in node.properties.items():
        if isinstance(value, datetime):
            seconds, micros = divmod(to_micros(value), 1_000_000)
            times.append([name, seconds, micros * 1_000])
        elif value is not None:
            values[name] = value
    return [node.label, values, times]


def edge_parameter(edge: Edge) -> list[Any]:
    source, target = EDGES[edge.type]
    return [edge.type, *_address(source, edge.source), *_address(target, edge.target)]


def refiling_parameter(fact: str, alias: str, entity: str) -> list[Any]:
    """For `REFILE`, which gives the fact that entity if the alias is its subject."""
    return [*_address("Fact", fact), alias, entity]


def _address(label: str, identity: str) -> list[Any]:
    # One id has another checksum under each label, so the two together name one node.
    return [checksum(identity, _LABEL_NUMBERS[label]), identity]


def _closings(generation: int, versions: RowVersions) -> list[dict[str, Any]]:
    """Grouped by index key, as all the sources of a fact have the same."""
    groups: dict[tuple[type[Row], int, int, int], list[str]] = defaultdict(list)
    for kind, closed in versions.closed.items():
        for row, until in closed.items():
            start, text = beginning(row), getattr(row, TABLES[kind].key[0])
            groups[kind, key(generation, kind, text), until, len(start)].append(start)
    return [
        {"key": number, "first": serial(kind, 0), "closed": serial(kind, until)}
        | {"until": until, "size": size, "rows": rows}
        for (kind, number, until, size), rows in groups.items()
    ]

"""The files and statements that load the analyst's graph into ladybug.

They are CSV, because ladybug crashes on a `COPY` from a large parameter.
"""

import csv
import secrets
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from pathlib import Path

from ..analysis import property_graph
from ..snapshot import Snapshot

_TYPES = {
    "text": "STRING",
    "texts": "STRING[]",
    "boolean": "BOOLEAN",
    "number": "DOUBLE",
    "datetime": "TIMESTAMP",
}
_CSV = "(header=false, parallel=false, auto_detect=false)"

SCHEMA = [
    *(
        f"CREATE NODE TABLE {label}("
        + "".join(f"`{name}` {_TYPES[kind]}, " for name, kind in properties.items())
        + "PRIMARY KEY(id))"
        for label, properties in property_graph.NODES.items()
    ),
    *(f"CREATE REL TABLE {kind}(FROM {a} TO {b})" for kind, (a, b) in property_graph.EDGES.items()),
]


def stage(snapshot: Snapshot, folder: Path) -> list[str]:
    """Writes the files, and returns the statements to run in that folder."""
    # It stands for null and parts a list's items. No stored text can hold it.
    mark = secrets.token_hex(12)
    statements = list(SCHEMA)
    for label, nodes in groupby(property_graph.nodes(snapshot), key=lambda node: node.label):
        rows = ([_cell(value, mark) for value in node.properties.values()] for node in nodes)
        _write(folder / f"{label}.csv", rows)
        statements.append(_copy(label, list(property_graph.NODES[label].values()), mark))
    for kind, edges in groupby(property_graph.edges(snapshot), key=lambda edge: edge.type):
        _write(folder / f"{kind}.csv", ((edge.source, edge.target) for edge in edges))
        statements.append(_copy(kind, ["text", "text"], mark))
    return statements


def _write(path: Path, rows: Iterable[Iterable[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)


def _cell(value: property_graph.Value, mark: str) -> str:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat()
    if isinstance(value, list):
        return mark.join(value)
    return mark if value is None else str(value)


def _copy(table: str, kinds: list[property_graph.PropertyType], mark: str) -> str:
    headers = ", ".join(f"c{index} STRING" for index in range(len(kinds)))
    values = ", ".join(
        f"{_read(f'c{index}', kind, mark)} AS v{index}" for index, kind in enumerate(kinds)
    )
    load = f"LOAD WITH HEADERS ({headers}) FROM '{table}.csv' {_CSV} RETURN {values}"
    return f"COPY {table} FROM ({load})"


def _read(column: str, kind: property_graph.PropertyType, mark: str) -> str:
    text = f"coalesce({column}, '')"
    if kind == "texts":
        return f"list_filter(string_split({text}, '{mark}'), item -> item <> '')"
    return f"CAST(nullif({text}, '{mark}') AS {_TYPES[kind]})"

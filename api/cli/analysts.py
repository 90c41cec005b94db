"""Commands for analysts."""

import io
import sys
from collections.abc import Callable
from typing import Annotated, Any, Literal, cast

import typer

from ...memory.core.checks import MAX_REQUEST_BYTES
from ...memory.facade import Memory
from ...memory.files.textfiles import read_text
from ...memory.views import results
from ..arguments import text_pairs
from .commands import AsOf, Command, KnownAt, tell

QueryText = Annotated[str, typer.Argument(metavar="QUERY", help="- is the standard input.")]
Parameters = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=TEXT", help="A parameter, or a JSON object. May be repeated."),
]
Rows = Annotated[int, typer.Option(metavar="N", help="At most this many rows.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="Give up after this.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print the rows as CSV.")]


def sql(
    memory: Memory,
    query: QueryText,
    parameter: Parameters = None,
    limit: Rows = 1_000,
    timeout_s: Timeout = 10,
    csv: AsCsv = False,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Table | None:
    """Query typed records and facts with read-only SQL.

    Examples:
      hitherto sql 'SELECT plan, count(*) FROM Customer GROUP BY plan' --as-of 2026-03-01
      hitherto sql 'SELECT text FROM facts WHERE subject = :who' --parameter who=Nadia --csv
    """
    options = {"limit": limit, "timeout_s": timeout_s, "as_of": as_of, "known_at": known_at}
    return _answered(memory.sql, query, parameter, options, csv)


def cypher(
    memory: Memory,
    query: QueryText,
    parameter: Parameters = None,
    limit: Rows = 1_000,
    timeout_s: Timeout = 10,
    csv: AsCsv = False,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Table | None:
    """Query the graph with read-only Cypher.

    $namespace, $as_of and $known_at are filled in. On Neo4j a query sees every namespace, and
    only the latest position.

    Examples:
      hitherto cypher 'MATCH (f:Fact {namespace: $namespace}) RETURN f.text LIMIT 5'
      hitherto cypher 'MATCH (f:Fact {subject: $who}) RETURN f.text' --parameter who=Nadia --csv
    """
    options = {"limit": limit, "timeout_s": timeout_s, "as_of": as_of, "known_at": known_at}
    return _answered(memory.cypher, query, parameter, options, csv)


def export_graph(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard output.")] = "-",
    format: Annotated[
        Literal["graphml", "csv"] | None,
        typer.Option(help="csv is a zip of tables. [default: csv for a .zip, else graphml]"),
    ] = None,
    known_at: KnownAt = None,
) -> results.Written | None:
    """Write the graph for other tools, as GraphML or CSV.

    Examples:
      hitherto export-graph memory.graphml
      hitherto export-graph tables.zip --known-at 2026-03-01
    """
    format = format or ("csv" if path.lower().endswith(".zip") else "graphml")
    file = sys.stdout.buffer if path == "-" else path
    written = memory.export_graph(file, format=format, known_at=known_at)
    return None if path == "-" else written


def _answered(
    run: Callable[..., results.Table],
    query: str,
    parameter: list[str] | None,
    options: dict[str, Any],
    csv: bool,
) -> results.Table | None:
    if query == "-":
        query = read_text("the query", sys.stdin.buffer, MAX_REQUEST_BYTES)
    table = run(query, text_pairs(parameter, "--parameter"), **options)
    if not csv:
        return table
    from ...memory.querying.graph_files import write_table

    cast("io.TextIOWrapper", sys.stdout).reconfigure(encoding="utf-8", newline="")
    write_table(table, sys.stdout)
    for notice in table.notices:
        tell(f"Note: {notice}")
    return None


COMMANDS: list[Command] = [sql, cypher, export_graph]

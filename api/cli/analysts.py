"""Commands for analysts."""

import io
import sys
from typing import Annotated, Any, Literal, cast

import typer

from ...events.errors import InvalidInput
from ...memory import results
from ...memory.checks import MAX_REQUEST_BYTES
from ...memory.facade import Memory
from ...memory.textfiles import parse_json, read_text
from .commands import AsOf, Command, KnownAt, tell


def cypher(
    memory: Memory,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="- is the standard input.")],
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="A parameter, or a JSON object. May be repeated."),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="At most this many rows.")] = 1_000,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Give up after this.")] = 10,
    csv: Annotated[bool, typer.Option("--csv", help="Print the rows as CSV.")] = False,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Table | None:
    """Query the graph with read-only Cypher.

    $namespace, $as_of and $known_at are filled in. On Neo4j a query sees every namespace.

    Examples:
      hitherto cypher 'MATCH (f:Fact {namespace: $namespace}) RETURN f.text LIMIT 5'
      hitherto cypher 'MATCH (f:Fact {subject: $who}) RETURN f.text' --param who=Nadia --csv
    """
    if query == "-":
        query = read_text("the query", sys.stdin.buffer, MAX_REQUEST_BYTES)
    table = memory.cypher(
        query, _parameters(param), limit=limit, timeout_s=timeout, as_of=as_of, known_at=known_at
    )
    if not csv:
        return table
    from ...memory.analysis import write_table

    cast("io.TextIOWrapper", sys.stdout).reconfigure(encoding="utf-8", newline="")
    write_table(table, sys.stdout)
    for notice in table.notices:
        tell(f"Note: {notice}")
    return None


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
    if format == "csv" and path.lower().endswith(".csv"):
        raise InvalidInput("The CSV export is a zip of several tables: end its name with .zip.")
    file = sys.stdout.buffer if path == "-" else path
    written = memory.export_graph(file, format=format, known_at=known_at)
    return None if path == "-" else written


def _parameters(options: list[str] | None) -> dict[str, Any]:
    """Text stays text, because a fact's value is text even when it looks like a number."""
    pairs: dict[str, Any] = {}
    for option in options or ():
        name, equals, text = option.partition("=")
        if option.lstrip().startswith("{"):
            pairs |= parse_json("--param", option)
        elif name and equals:
            pairs[name] = text
        else:
            raise InvalidInput(f"--param takes NAME=TEXT or a JSON object, not {option!r}.")
    return pairs


COMMANDS: list[Command] = [cypher, export_graph]

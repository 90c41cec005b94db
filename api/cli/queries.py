"""Commands on schemas and typed records, and for SQL and Cypher."""

import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

from ... import results
from ...memory.core.checks import MAX_REQUEST_BYTES
from ...memory.facade import Memory
from ...memory.files.textfiles import read_text
from ...runtime.errors import InvalidInput
from ..arguments import conditions, record_name, text_pairs
from .commands import SOURCE, TARGET, Command, Flag
from .output import tell


def _write_record(
    memory: Memory,
    type: str,
    values: list[str] | None = None,
    id: str | None = None,
    key: str | None = None,
    delete: bool = False,
    **writer: Any,
) -> results.RecordsWritten:
    given = {name: None if v == "" else v for name, v in text_pairs(values, "A value").items()}
    record = {"type": type, "values": given, "id": id, "key": key, "delete": delete}
    written = memory.write_records([record], **writer)
    for rejected in written.rejected:
        raise InvalidInput(rejected.reason)
    return written


def _query(name: str, method: Callable[..., results.Table], *help: str) -> Command:
    def run(memory: Memory, query: str, csv: bool = False, **given: Any) -> results.Table | None:
        if query == "-":
            query = read_text("the query", sys.stdin.buffer, MAX_REQUEST_BYTES)
        table = method(memory, query, **given)
        if not csv:
            return table
        from ...memory.queries.graph_files import write_table

        cast("io.TextIOWrapper", sys.stdout).reconfigure(encoding="utf-8", newline="")
        write_table(table, sys.stdout)
        for notice in table.notices:
            tell(f"Note: {notice}")
        return None

    return Command(
        name,
        method,
        *help,
        through=run,
        query=Flag("QUERY", "- is the standard input."),
        parameters=Flag(
            "--parameter NAME=TEXT",
            "A parameter, or a JSON object. May be repeated.",
            read=partial(text_pairs, name="--parameter"),
        ),
        limit=Flag("--limit N", "At most this many rows."),
        timeout_s=Flag("--timeout-s SECONDS", "Give up after this."),
        csv=Flag("--csv", "Print the rows as CSV."),
    )


def _export_graph(
    memory: Memory, format: Literal["graphml", "csv"] | None = None, **given: Any
) -> results.Written:
    is_zip = str(given["file"]).lower().endswith(".zip")
    return memory.export_graph(format=format or ("csv" if is_zip else "graphml"), **given)


def _step(name: str, meaning: str) -> Flag:
    return Flag(f"--{name} TYPE[.FIELD]", f"{meaning} May be repeated.")


_TYPE = Flag("TYPE")
_NAME = Flag("NAME", "Its id, its key's value, or its key as JSON.", read=record_name)
_WRITER: dict[str, Any] = {
    "at": Flag("--at TIME", "From when it holds. [default: now]"),
    "speaker": Flag("--speaker NAME", "Who writes it."),
    "agent": Flag("--agent ID"),
    "session": Flag("--session ID"),
    "episode": Flag("--episode ID", "An id, with which a retry counts once."),
    "if_position": Flag("--if-position N", "Write only if the log is still at this position."),
}

COMMANDS = [
    Command(
        "schema set",
        Memory.set_schema,
        "Set the namespace's schema from an XMD file.",
        "schema set crm.yml",
        "schema set crm.yml --rename Customer.plan=tier --dry-run",
        schema=Flag(
            "PATH",
            "- is the standard input.",
            read=lambda path: sys.stdin.buffer if path == "-" else Path(path),
        ),
        rename=Flag(
            "--rename TYPE[.FIELD]=NEW",
            "May be repeated.",
            read=partial(text_pairs, name="--rename"),
        ),
        convert=_step("convert", "Convert its values to its new type."),
        clear=_step("clear", "Convert, and clear what does not fit."),
        drop=_step("drop", "Let it go."),
        rekey=_step("rekey", "Let its keys change."),
    ),
    Command(
        "schema show", Memory.schema, "Show the namespace's schema.", "schema show --known-at 3"
    ),
    Command(
        "records write",
        Memory.write_records,
        "Create, update, rename or delete one record or link.",
        "records write Customer name=Acme plan=pro",
        'records write Customer --key Acme "name=Acme Labs"',
        'records write looks_after manager=Ana customer="Acme Labs" --delete',
        through=_write_record,
        type=_TYPE,
        values=Flag("FIELD=VALUE", "FIELD= clears it. JSON works too."),
        id=Flag("--id ID", "The record's id."),
        key=Flag("--key NAME", "Its present key, to rename it.", read=record_name),
        delete=Flag("--delete", "Delete it, or unlink."),
        **_WRITER,
    ),
    Command(
        "records load",
        Memory.load_records,
        "Write the records of a CSV, JSON or JSON Lines file. Exits with 1 if any was rejected.",
        "records load customers.csv --type Customer",
        "records load changes.json --at 2026-03-01",
        file=SOURCE,
        type=Flag("--type TYPE", "Of every row. CSV needs it."),
        **_WRITER,
    ),
    Command(
        "records show",
        Memory.record,
        "Show one record.",
        "records show Customer Acme --as-of 2026-03-01",
        type=_TYPE,
        name=_NAME,
    ),
    Command(
        "records list",
        Memory.records,
        "List the records of a type.",
        "records list Customer --where plan=pro --where 'seats>=5'",
        type=_TYPE,
        where=Flag(
            "--where CONDITION", "FIELD= finds empty ones. May be repeated.", read=conditions
        ),
    ),
    Command(
        "records lineage",
        Memory.lineage,
        "Show each value that a record's fields have held, and where it came from.",
        "records lineage Customer Acme",
        type=_TYPE,
        name=_NAME,
    ),
    _query(
        "sql",
        Memory.sql,
        "Query typed records and facts with read-only SQL.",
        "sql 'SELECT plan, count(*) FROM Customer GROUP BY plan' --as-of 2026-03-01",
        "sql 'SELECT text FROM facts WHERE subject = :who' --parameter who=Nadia --csv",
    ),
    _query(
        "cypher",
        Memory.cypher,
        "Query the graph with read-only Cypher.\n\n"
        "$namespace, $as_of and $known_at are filled in. On Neo4j a query sees every namespace, "
        "and only the latest position.",
        "cypher 'MATCH (f:Fact {namespace: $namespace}) RETURN f.text LIMIT 5'",
        "cypher 'MATCH (f:Fact {subject: $who}) RETURN f.text' --parameter who=Nadia --csv",
    ),
    Command(
        "export-graph",
        Memory.export_graph,
        "Write the graph for other tools, as GraphML or CSV.",
        "export-graph memory.graphml",
        "export-graph tables.zip --known-at 2026-03-01",
        through=_export_graph,
        file=TARGET,
        format=Flag("--format", "csv is a zip of tables. [default: csv for a .zip, else graphml]"),
    ),
]

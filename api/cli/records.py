"""Commands on schemas and typed records."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ...memory.facade import Memory
from ...memory.records import results
from ...memory.views.results import Asked
from ...runtime.errors import InvalidInput
from ..arguments import conditions, record_name, text_pairs
from .commands import AsOf, Command, KnownAt, Limit

Type = Annotated[str, typer.Argument(metavar="TYPE")]
Name = Annotated[
    str, typer.Argument(metavar="NAME", help="Its id, its key's value, or its key as JSON.")
]
At = Annotated[str | None, typer.Option(metavar="TIME", help="From when it holds. [default: now]")]
Speaker = Annotated[str | None, typer.Option(metavar="NAME", help="Who writes it.")]
Label = Annotated[str | None, typer.Option(metavar="ID")]
Episode = Annotated[
    str | None, typer.Option(metavar="ID", help="An id, with which a retry counts once.")
]
IfPosition = Annotated[
    int | None, typer.Option(metavar="N", help="Write only if the log is still at this position.")
]


def _paths(meaning: str) -> Any:
    return typer.Option(metavar="TYPE[.FIELD]", help=f"{meaning} May be repeated.")


def schema_set(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard input.")],
    rename: Annotated[
        list[str] | None, typer.Option(metavar="TYPE[.FIELD]=NEW", help="May be repeated.")
    ] = None,
    convert: Annotated[list[str] | None, _paths("Convert its values to its new type.")] = None,
    clear: Annotated[list[str] | None, _paths("Convert, and clear what does not fit.")] = None,
    drop: Annotated[list[str] | None, _paths("Let it go.")] = None,
    rekey: Annotated[list[str] | None, _paths("Let its keys change.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
) -> results.SchemaChange:
    """Set the namespace's schema from an XMD file.

    Examples:
      hitherto schema set crm.yml
      hitherto schema set crm.yml --rename Customer.plan=tier --dry-run
    """
    return memory.set_schema(
        sys.stdin.buffer if path == "-" else Path(path),
        rename=text_pairs(rename, "--rename"),
        convert=convert or (),
        clear=clear or (),
        drop=drop or (),
        rekey=rekey or (),
        dry_run=dry_run,
    )


def schema_show(
    memory: Memory, as_of: AsOf = None, known_at: KnownAt = None
) -> results.SchemaDetail:
    """Show the namespace's schema.

    Examples:
      hitherto schema show --known-at 3
    """
    return memory.schema(as_of=as_of, known_at=known_at)


def records_write(
    memory: Memory,
    type: Type,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FIELD=VALUE]...", help="FIELD= clears it. JSON works too."),
    ] = None,
    id: Annotated[str | None, typer.Option(help="The record's id.")] = None,
    key: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its present key, to rename it.")
    ] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete it, or unlink.")] = False,
    at: At = None,
    speaker: Speaker = None,
    agent: Label = None,
    session: Label = None,
    episode: Episode = None,
    if_position: IfPosition = None,
) -> results.RecordsWritten:
    """Create, update, rename or delete one record or link.

    Examples:
      hitherto records write Customer name=Acme plan=pro
      hitherto records write Customer --key Acme "name=Acme Labs"
      hitherto records write looks_after manager=Ana customer="Acme Labs" --delete
    """
    given = {name: None if v == "" else v for name, v in text_pairs(values, "A value").items()}
    record = {"type": type, "values": given, "id": id, "key": key and record_name(key)}
    written = memory.write_records(
        [record | {"delete": delete}],
        at=at,
        speaker=speaker,
        agent=agent,
        session=session,
        episode=episode,
        if_position=if_position,
    )
    for rejected in written.rejected:
        raise InvalidInput(rejected.reason)
    return written


def records_load(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard input.")],
    type: Annotated[str | None, typer.Option(help="Of every row. CSV needs it.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If it is not Unicode: cp1252, say.")
    ] = None,
    at: At = None,
    speaker: Speaker = None,
    agent: Label = None,
    session: Label = None,
    episode: Episode = None,
    if_position: IfPosition = None,
) -> results.RecordsWritten:
    """Write the records of a CSV, JSON or JSON Lines file. Exits with 1 if any was rejected.

    Examples:
      hitherto records load customers.csv --type Customer
      hitherto records load changes.json --at 2026-03-01
    """
    return memory.load_records(
        sys.stdin.buffer if path == "-" else path,
        type=type,
        encoding=encoding,
        at=at,
        speaker=speaker,
        agent=agent,
        session=session,
        episode=episode,
        if_position=if_position,
    )


def records_show(
    memory: Memory, type: Type, name: Name, as_of: AsOf = None, known_at: KnownAt = None
) -> results.RecordDetail:
    """Show one record.

    Examples:
      hitherto records show Customer Acme --as-of 2026-03-01
    """
    return memory.record(type, record_name(name), as_of=as_of, known_at=known_at)


def records_list(
    memory: Memory,
    type: Type,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help="FIELD= finds empty ones. May be repeated."),
    ] = None,
    limit: Limit = 100,
    cursor: Annotated[str | None, typer.Option(help="Where the last page ended.")] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Records:
    """List the records of a type.

    Examples:
      hitherto records list Customer --where plan=pro --where 'seats>=5'
    """
    return memory.records(
        type, conditions(where), limit=limit, cursor=cursor, as_of=as_of, known_at=known_at
    )


def records_lineage(
    memory: Memory, type: Type, name: Name, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Lineage:
    """Show each value that a record's fields have held, and where it came from.

    Examples:
      hitherto records lineage Customer Acme
    """
    return memory.lineage(type, record_name(name), as_of=as_of, known_at=known_at)


def ask(
    memory: Memory,
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    top_k: Annotated[int, typer.Option(metavar="N", help="How much evidence to find.")] = 20,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> Asked:
    """Answer a question with Claude. Without it, show the evidence.

    Examples:
      hitherto ask "Which customers on Pro are overdue?"
    """
    return memory.ask(question, top_k=top_k, as_of=as_of, known_at=known_at)


COMMANDS: list[Command] = [ask]
SCHEMA_COMMANDS: list[Command] = [schema_set, schema_show]
RECORDS_COMMANDS: list[Command] = [
    records_write,
    records_load,
    records_show,
    records_list,
    records_lineage,
]

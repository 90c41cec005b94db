"""Commands that remember and correct."""

import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from ...events.claims import Role
from ...events.errors import InvalidInput
from ...memory import results
from ...memory.facade import Memory
from .commands import AsOf, Command, KnownAt, Metadata
from .values import claim_list, metadata_pairs

At = Annotated[str | None, typer.Option(metavar="TIME", help="When it was said. [default: now]")]
Speaker = Annotated[str | None, typer.Option(metavar="NAME", help='Who "I" is.')]
RoleOption = Annotated[
    Role | None, typer.Option(help="An assistant or a tool never closes a user's fact.")
]


def ingest(
    memory: Memory,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", show_default=False)] = None,
    file: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Text, JSON or JSON Lines; - is the standard input."),
    ] = None,
    at: At = None,
    speaker: Speaker = None,
    role: RoleOption = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="The conversation.")] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="ID", help="The agent that heard it.")
    ] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="With an id, a retry counts once.")
    ] = None,
    metadata: Metadata = None,
    claim: Annotated[
        list[str] | None,
        typer.Option(metavar="JSON", help="A claim; then no extractor runs. May be repeated."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file's, if it is not Unicode.")
    ] = None,
) -> results.Ingested | results.FileIngested:
    """Remember a text, or a file of chat messages.

    A file that was cut short is resumed by running the command again.

    Examples:
      hitherto ingest "The project deadline is March 20." --at 2026-02-10
      hitherto ingest "I moved to Lisbon last week." --speaker Ana --session onboarding
      hitherto ingest --file chat.jsonl --agent kit
      hitherto ingest "Upgraded" --claim '{"subject": "Ana", "attribute": "plan", "value": "Pro"}'
    """
    given: dict[str, Any] = {"at": at, "speaker": speaker, "role": role, "session": session}
    given |= {"agent": agent, "metadata": metadata_pairs(metadata)}
    if text is not None and text != "-" and file is None:
        return memory.ingest(text, id=id, claims=claim_list(claim), **given)
    if (text is None) == (file is None):
        raise InvalidInput("Give either a text or --file PATH.")
    if id is not None or claim:
        raise InvalidInput(
            "--id and --claim go with one text. In a file, each message has its own."
        )
    with _progress_bar() as progress:
        source = sys.stdin.buffer if file in (None, "-") else file
        return memory.ingest_file(source, encoding=encoding, progress=progress, **given)


def extract(
    memory: Memory,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    at: At = None,
    speaker: Speaker = None,
    role: RoleOption = None,
    schema: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A draft XMD schema to try.")
    ] = None,
) -> results.Extracted:
    """Show what ingest would make of a text, and store nothing.

    Examples:
      hitherto extract "I've worked at Corvid Labs since November." --speaker Ana --at 2026-02-10
    """
    return memory.extract(text, at=at, speaker=speaker, role=role, schema=schema)


def retry(memory: Memory) -> results.BatchIngested:
    """Extract the episodes that are pending or failed.

    Examples:
      hitherto retry
    """
    return memory.retry()


def retract(
    memory: Memory,
    episode: Annotated[str, typer.Argument(metavar="EPISODE")],
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Kept in the log.")] = None,
) -> results.Retracted:
    """Withdraw an episode, and reopen what it had closed.

    An earlier --known-at still shows it.

    Examples:
      hitherto retract e5d1c0a7b3f2e4d69 --reason "That was another project"
    """
    return memory.retract(episode, reason=reason)


def alias_add(
    memory: Memory,
    alias: Annotated[str, typer.Argument(metavar="ALIAS")],
    entity: Annotated[str, typer.Argument(metavar="ENTITY")],
) -> results.Written:
    """Make ALIAS another name of ENTITY. Their timelines become one.

    Examples:
      hitherto alias add Sally Sarah
    """
    return memory.add_alias(alias, entity)


def alias_remove(
    memory: Memory, alias: Annotated[str, typer.Argument(metavar="ALIAS")]
) -> results.Written:
    """Make ALIAS an entity of its own again.

    Examples:
      hitherto alias remove Sally
    """
    return memory.remove_alias(alias)


def alias_list(memory: Memory, as_of: AsOf = None, known_at: KnownAt = None) -> results.Aliases:
    """List the aliases.

    Examples:
      hitherto alias list
    """
    return memory.aliases(as_of=as_of, known_at=known_at)


@contextmanager
def _progress_bar() -> Generator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    )
    task = bar.add_task("Ingesting")

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()  # Not before the file has passed its checks.

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


COMMANDS: list[Command] = [ingest, extract, retry, retract]
ALIAS_COMMANDS: list[Command] = [alias_add, alias_remove, alias_list]

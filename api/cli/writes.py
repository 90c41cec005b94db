"""Commands that remember and correct."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from ...events.claims import Role
from ...memory.documents.results import FilesIngested
from ...memory.facade import Memory
from ...memory.files.textfiles import parse_json
from ...memory.views import results
from ...runtime.errors import InvalidInput
from ..arguments import metadata_pairs
from .commands import AsOf, Command, KnownAt, Metadata, tell
from .dreams import Author
from .places import ingest_places

At = Annotated[
    str | None,
    typer.Option("--at", "--date", metavar="TIME", help="When it was said. [default: now]"),
]
Speaker = Annotated[str | None, typer.Option(metavar="NAME", help='Who "I" is.')]
RoleOption = Annotated[
    Role | None, typer.Option(help="An assistant or a tool never closes a user's fact.")
]


def ingest(
    memory: Memory,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", show_default=False)] = None,
    file: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file or a folder, or - for stdin. May be repeated."),
    ] = None,
    url: Annotated[
        list[str] | None,
        typer.Option("--url", metavar="URL", help="A page or a file to fetch. May be repeated."),
    ] = None,
    at: At = None,
    speaker: Speaker = None,
    role: RoleOption = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="The conversation.")] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="ID", help="The agent that heard it.")
    ] = None,
    id: Annotated[
        str | None,
        typer.Option("--id", metavar="ID", help="A retry counts once; a document gets a version."),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Of a document.")] = None,
    no_extract: Annotated[
        bool, typer.Option("--no-extract", help="Make documents searchable, and draw no facts.")
    ] = False,
    metadata: Metadata = None,
    claim: Annotated[
        list[str] | None,
        typer.Option(metavar="JSON", help="A claim; then no extractor runs. May be repeated."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file's, if it is not Unicode.")
    ] = None,
    named_text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="The text, as an option.")
    ] = None,
) -> results.Ingested | results.ChatIngested | FilesIngested:
    """Remember a text, files, folders or web pages.

    JSON and JSON Lines are read as chat messages, and all else as documents. Run the command again
    to resume, or to store what has changed. If some files cannot be read, the rest go on and the
    exit status is 1.

    Examples:
      hitherto ingest "The project deadline is March 20." --at 2026-02-10
      hitherto ingest "I moved to Lisbon last week." --speaker Ana --session onboarding
      hitherto ingest --file chat.jsonl --agent kit
      hitherto ingest --file handbook.pdf --file ~/notes --url https://example.com/faq
      hitherto ingest "Upgraded" --claim '{"subject": "Ana", "attribute": "plan", "value": "Pro"}'
    """
    if named_text is not None and text is not None:
        raise InvalidInput("Give the text once: as an argument, or as --text.")
    text = text if named_text is None else named_text
    given: dict[str, Any] = {"at": at, "speaker": speaker, "role": role, "session": session}
    given |= {"agent": agent, "metadata": metadata_pairs(metadata)}
    if (text is None) == (not file and not url):
        raise InvalidInput("Give either a text, or --file PATH or --url URL.")
    if text is not None and text != "-":
        if title or no_extract:
            raise InvalidInput("--title and --no-extract go with --file or --url.")
        _warn_if_a_place(text)
        claims = [parse_json("--claim", each) for each in claim] if claim else None
        return memory.ingest(text, id=id, claims=claims, **given)
    if claim:
        raise InvalidInput("--claim goes with one text. In a file, each message has its own.")
    given |= {"encoding": encoding}
    own = {"id": id, "title": title, "extract": not no_extract}
    return ingest_places(memory, ["-"] if text else file or [], url or [], given, own)


def _warn_if_a_place(text: str) -> None:
    """It is never opened: a script may pass on a stranger's words."""
    if re.fullmatch(r"https?://\S+", text):
        tell("Note: This stores the address as a message. To fetch the page, use --url.")
    elif os.path.lexists(text):  # Unlike pathlib, it takes a text that is too long for a name.
        tell("Note: This stores the name as a message. To read the file, use --file.")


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
    """Read the uploads that wait, and extract the episodes that are pending or failed.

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


def aliases_add(
    memory: Memory,
    alias: Annotated[str, typer.Argument(metavar="ALIAS")],
    entity: Annotated[str, typer.Argument(metavar="ENTITY")],
    author: Author = None,
) -> results.Written:
    """Make ALIAS another name of ENTITY. Their timelines become one.

    Examples:
      hitherto aliases add Sally Sarah
    """
    return memory.add_alias(alias, entity, author=author)


def aliases_remove(
    memory: Memory, alias: Annotated[str, typer.Argument(metavar="ALIAS")], author: Author = None
) -> results.Written:
    """Make ALIAS an entity of its own again.

    Examples:
      hitherto aliases remove Sally
    """
    return memory.remove_alias(alias, author=author)


def aliases_list(memory: Memory, as_of: AsOf = None, known_at: KnownAt = None) -> results.Aliases:
    """List the aliases.

    Examples:
      hitherto aliases list
    """
    return memory.aliases(as_of=as_of, known_at=known_at)


COMMANDS: list[Command] = [ingest, extract, retry, retract]
ALIAS_COMMANDS: list[Command] = [aliases_add, aliases_remove, aliases_list]

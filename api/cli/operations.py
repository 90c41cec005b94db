"""Commands for operators: set-up, options, the log, replay, export and import."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ...memory.core.options import Configured
from ...memory.facade import Memory
from ...memory.files.textfiles import user_path
from ...memory.imports.results import Imported
from ...memory.imports.sources import chat_files_in
from ...memory.operations.health import Health
from ...memory.views import results
from ...runtime.errors import InvalidInput
from .commands import Command, KnownAt, Limit, check_whole_home


def init(memory: Memory) -> results.Initialised:
    """Make the home folder and fetch the embedding model.

    Other commands do this when they need to, so it is optional.

    Examples:
      hitherto init
    """
    return memory.init()


def configure(
    memory: Memory,
    steering: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Instructions for the Claude extractor.")
    ] = None,
    dreaming: Annotated[bool | None, typer.Option(help="Whether dreams run here.")] = None,
    bucket: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=DESCRIPTION", help="A profile's topic; NAME= removes it."),
    ] = None,
    organisation: Annotated[
        bool, typer.Option("--organisation", help="The steering for all namespaces.")
    ] = False,
) -> Configured:
    """Show or change a namespace's options.

    Examples:
      hitherto configure --steering "Keep what customers say about billing."
      hitherto configure --no-dreaming --namespace benchmark
      hitherto configure --bucket "health=allergies, medicines and doctors"
    """
    buckets = None
    if bucket:
        if not all("=" in each for each in bucket):
            raise InvalidInput("--bucket takes NAME=DESCRIPTION.")
        merged = memory.options().buckets | dict(each.split("=", 1) for each in bucket)
        buckets = {name: description for name, description in merged.items() if description}
    return memory.configure(
        steering=steering, dreaming=dreaming, buckets=buckets, organisation=organisation
    )


def log(
    memory: Memory,
    limit: Limit = 20,
    max_events: Annotated[
        int | None, typer.Option(metavar="N", help="Only so many of each commit.")
    ] = None,
    known_at: KnownAt = None,
) -> results.Log:
    """Show the latest commits, newest first.

    Examples:
      hitherto log
      hitherto log --known-at 120 --limit 5
    """
    return memory.log(limit=limit, max_events=max_events, known_at=known_at)


def digest(memory: Memory, known_at: KnownAt = None) -> results.Digest:
    """Print one hash of all that is believed.

    Examples:
      hitherto digest --known-at 2026-03-01
    """
    return memory.digest(known_at=known_at)


def rebuild(
    memory: Memory,
    all_namespaces: Annotated[bool, typer.Option("--all-namespaces", help="Every one.")] = False,
    into: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A separate, embedded home to build in.")
    ] = None,
    into_namespace: Annotated[
        str | None, typer.Option(metavar="NAME", help="A new, read-only namespace to build in.")
    ] = None,
    known_at: Annotated[
        str | None,
        typer.Option(metavar="TIME|POSITION", help="Stop there. Needs a home or namespace."),
    ] = None,
) -> results.Digest | results.Digests:
    """Build the graph afresh from the log.

    Examples:
      hitherto rebuild --all-namespaces
      hitherto rebuild --known-at 2 --into ./as-it-was
      hitherto rebuild --known-at 2026-03-01 --into-namespace default.march
    """
    if not all_namespaces:
        return memory.rebuild(into=into, into_namespace=into_namespace, known_at=known_at)
    if into_namespace is not None or known_at is not None:
        raise InvalidInput("--known-at and --into-namespace are for one namespace at a time.")
    return memory.rebuild_all(into=into)


def verify(memory: Memory) -> results.Verified:
    """Check the log's chain, and the graph against a fresh replay.

    Exits with 1 if a check fails.

    Examples:
      hitherto verify --namespace ana
    """
    return memory.verify()


def export(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard output.")] = "-",
    known_at: KnownAt = None,
) -> results.Digest | None:
    """Write a namespace's whole log as JSON Lines.

    Examples:
      hitherto export ana.jsonl --namespace ana
      hitherto export | gzip > default.jsonl.gz
    """
    written = memory.export(sys.stdout.buffer if path == "-" else path, known_at=known_at)
    return None if path == "-" else written


def import_(
    memory: Memory,
    path: Annotated[str, typer.Argument(metavar="PATH", help="- is the standard input.")],
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who the user is, in chats and in Mem0.")
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this user_id, from Mem0.")
    ] = None,
) -> Imported | results.Digests:
    """Read an export, ours or another product's, or all the namespaces of an embedded home.

    It reads openclaw-supermemory's memory.db, ChatGPT's and Claude's exports, and Mem0's JSON, with
    their dates. A second import adds only what is new. For our own export, the namespace must be
    empty, or hold an earlier part of the same history.

    Examples:
      hitherto import ana.jsonl --namespace ana
      hitherto import ~/.supermemory/memory.db
      hitherto import chatgpt-export.zip --speaker Ana
      hitherto --kafka 127.0.0.1:9092 import ~/.hitherto
    """
    if path == "-" or not (folder := user_path(path)).is_dir() or chat_files_in(folder):
        return memory.import_(sys.stdin.buffer if path == "-" else path, speaker=speaker, user=user)
    if speaker is not None or user is not None:
        raise InvalidInput("--speaker and --user are for other products' exports.")
    check_whole_home(memory)
    return memory.import_home(path)


def health(memory: Memory) -> Health:
    """Show the projector's lag, failed extractions and any outage, over all namespaces.

    Exits with 1 unless the status is ok.

    Examples:
      hitherto health
    """
    return memory.health()


def namespaces(memory: Memory) -> results.Namespaces:
    """List the namespaces that have been written to.

    Examples:
      hitherto namespaces
    """
    return memory.namespaces()


COMMANDS: list[Command] = [
    init,
    configure,
    log,
    digest,
    rebuild,
    verify,
    export,
    import_,
    namespaces,
    health,
]

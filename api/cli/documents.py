"""Commands on documents. `ingest` adds them."""

import sys
from typing import Annotated

import typer

from ...memory.documents import results
from ...memory.facade import Memory
from ...memory.files.textfiles import user_path
from ...runtime.errors import InvalidInput, NotFound
from ..arguments import metadata_pairs
from .commands import AsOf, Command, KnownAt, Limit, Metadata

Id = Annotated[str, typer.Argument(metavar="ID", help="Or the path of a file that was ingested.")]


def documents_list(
    memory: Memory,
    prefix: Annotated[str | None, typer.Option(metavar="TEXT", help="The start of ids.")] = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="A synced source.")] = None,
    limit: Limit = 100,
    cursor: Annotated[str | None, typer.Option(metavar="TEXT", help="From the last page.")] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Documents:
    """List the documents, each with its status.

    Examples:
      hitherto documents list
      hitherto documents list --prefix https:// --as-of 2026-03-01
    """
    return memory.documents(
        prefix=prefix, source=source, limit=limit, cursor=cursor, as_of=as_of, known_at=known_at
    )


def documents_show(
    memory: Memory,
    id: Id,
    text: Annotated[bool, typer.Option("--text", help="Print its text and nothing else.")] = False,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.DocumentDetail | None:
    """Show a document's status, chunks and facts.

    Examples:
      hitherto documents show handbook.pdf
      hitherto documents show handbook.pdf --text --as-of 2026-03-01
    """
    found = memory.document(id_of(memory, id), as_of=as_of, known_at=known_at)
    if not text:
        return found
    if sys.stdout.isatty():
        from .layout import plain

        print(*(plain(line) for line in found.text.splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(found.text.encode())
    return None


def documents_versions(
    memory: Memory, id: Id, known_at: KnownAt = None
) -> results.DocumentVersions:
    """List a document's versions.

    Examples:
      hitherto documents versions handbook.pdf
    """
    return memory.document_versions(id_of(memory, id), known_at=known_at)


def documents_update(memory: Memory, id: Id, metadata: Metadata = None) -> results.DocumentAdded:
    """Replace a document's metadata.

    Examples:
      hitherto documents update handbook.pdf --metadata team=people
    """
    if not metadata:
        raise InvalidInput("Give --metadata KEY=VALUE, or --metadata '{}' to clear it.")
    return memory.update_document(id_of(memory, id), metadata=metadata_pairs(metadata) or {})


def documents_delete(
    memory: Memory,
    id: Id,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="[default: now]")] = None,
) -> results.DocumentDeleted:
    """End a document, and the facts that only it supports.

    An earlier --as-of still finds it. `hitherto erase --document ID` destroys it.

    Examples:
      hitherto documents delete handbook.pdf
    """
    return memory.delete_document(id_of(memory, id), at=at)


def id_of(memory: Memory, given: str) -> str:
    """A file's id is its whole path, which nobody wants to type."""
    from ...memory.documents.connectors.folder import path_name

    path = user_path(given)
    # In a folder, a link is known by its own name.
    for id in (given, path_name(path.parent.resolve() / path.name), path_name(path.resolve())):
        try:
            memory.document_versions(id)
        except (NotFound, InvalidInput):
            continue
        return id
    return given


COMMANDS: list[Command] = [
    documents_list,
    documents_show,
    documents_versions,
    documents_update,
    documents_delete,
]

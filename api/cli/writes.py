"""Commands that take things in: texts, files, sources and other products' exports."""

import sys
from pathlib import Path
from typing import Any, BinaryIO

from ... import results
from ...memory.facade import Memory
from ...memory.files.textfiles import user_path
from ...memory.imports.sources import chat_files_in
from ...runtime.errors import InvalidInput, NotFound
from .. import default_namespace
from .commands import SOURCE, Command, Flag
from .ingest import ingest
from .output import has_pending
from .sync import sync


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


def check_whole_home(memory: Memory) -> None:
    """Whoever names one namespace does not mean to reach them all."""
    if memory.namespace != default_namespace():
        raise InvalidInput("This takes every namespace. For one, use `export` and `import` FILE.")


def _import(
    memory: Memory, file: str | BinaryIO, **given: Any
) -> results.Imported | results.Digests:
    if not isinstance(file, str) or not user_path(file).is_dir() or chat_files_in(user_path(file)):
        return memory.import_(file, **given)
    if given:
        raise InvalidInput("--speaker and --user are for other products' exports.")
    check_whole_home(memory)
    return memory.import_home(file)


def _show(memory: Memory, text: bool = False, **given: Any) -> results.DocumentDetail | None:
    found = memory.document(**given)
    if not text:
        return found
    if sys.stdout.isatty():
        from .tables.layout import plain

        print(*(plain(line) for line in found.text.splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(found.text.encode())
    return None


def _update(memory: Memory, **given: Any) -> results.DocumentAdded:
    if "metadata" not in given:
        raise InvalidInput("Give --metadata KEY=VALUE, or --metadata '{}' to clear it.")
    return memory.update_document(**given)


_ID = Flag("ID", "Or the path of a file that was ingested.", find=id_of)
_SAID: dict[str, Any] = {
    "text": Flag("TEXT"),
    "at": Flag("--at --date TIME", "When it was said. [default: now]"),
    "speaker": Flag("--speaker NAME", 'Who "I" is.'),
    "role": Flag("--role", "An assistant or a tool never closes a user's fact."),
}

COMMANDS = [
    Command(
        "ingest",
        Memory.ingest,
        "Remember a text, files, folders or web pages.\n\n"
        "JSON and JSON Lines are read as chat messages, and all else as documents. Run the command "
        "again to resume, or to store what has changed. If some files cannot be read, the rest go "
        "on and the exit status is 1.",
        'ingest "The project deadline is March 20." --at 2026-02-10',
        'ingest "I moved to Lisbon last week." --speaker Ana --session onboarding',
        "ingest --file chat.jsonl --agent kit",
        "ingest --file handbook.pdf --file ~/notes --url https://example.com/faq",
        """ingest "Upgraded" --claim '{"subject": "Ana", "attribute": "plan", "value": "Pro"}'""",
        through=ingest,
        file=Flag("--file PATH", "A file or a folder, or - for stdin. May be repeated."),
        url=Flag("--url URL", "A page or a file to fetch. May be repeated."),
        session=Flag("--session ID", "The conversation."),
        agent=Flag("--agent ID", "The agent that heard it."),
        id=Flag("--id ID", "A retry counts once; a document gets a version."),
        title=Flag("--title TEXT", "Of a document."),
        no_extract=Flag("--no-extract", "Make documents searchable, and draw no facts."),
        claim=Flag("--claim JSON", "A claim; then no extractor runs. May be repeated."),
        named_text=Flag("--text TEXT", "The text, as an option."),
        **_SAID,
    ),
    Command(
        "extract",
        Memory.extract,
        "Show what ingest would make of a text, and store nothing.",
        'extract "I\'ve worked at Corvid Labs since November." --speaker Ana --at 2026-02-10',
        schema=Flag("--schema PATH", "A draft XMD schema to try.", kind=Path),
        **_SAID,
    ),
    Command(
        "retry",
        Memory.retry,
        "Read the uploads that wait, and extract the episodes that are pending or failed.\n\n"
        "The exit status is 1 if any stay pending, as in a pause.",
        "retry",
        fails=has_pending,
    ),
    Command(
        "sync",
        Memory.sync,
        "Add, revise and delete documents until they match their source.\n\n"
        "A file that fails does not stop the rest, and the exit status is then 1. Secrets come "
        "from variables: HITHERTO_IMAP_PASSWORD, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
        "sync ~/notes",
        "sync https://example.org/feed.xml --every 15m",
        "sync s3://reports/2026/ --endpoint https://s3.example.org",
        "sync imaps://ana@mail.example.org/INBOX",
        through=sync,
        source=Flag(
            "SOURCE",
            "A folder, a feed's URL, s3://BUCKET/PREFIX or imaps://USER@HOST/FOLDER. "
            "[default: each of the `sync_sources` setting]",
        ),
        every=Flag("--every PAUSE", "Repeat until stopped: 30s, 15m, 2h or 1d apart."),
        again=Flag("--again", "Read everything anew, also what was erased or deleted here."),
        delete_missing=Flag("--delete-missing", "Delete what is gone, even if that is most of it."),
        endpoint=Flag("--endpoint URL", "The S3 server, if it is not Amazon's."),
        secret_variable=Flag(
            "--secret-variable NAME",
            "The variable that holds the mailbox's password, the bucket's secret key or the "
            "feed's private URL.",
        ),
    ),
    Command(
        "import",
        Memory.import_,
        "Read an export, ours or another product's, or all the namespaces of an embedded home.\n\n"
        "It reads openclaw-supermemory's memory.db, ChatGPT's and Claude's exports, and Mem0's "
        "JSON, with their dates. A second import adds only what is new. For our own export, the "
        "namespace must be empty, or hold an earlier part of the same history.",
        "import ana.jsonl --namespace ana",
        "import ~/.supermemory/memory.db",
        "import chatgpt-export.zip --speaker Ana",
        "--kafka 127.0.0.1:9092 import ~/.hitherto",
        through=_import,
        file=SOURCE,
        speaker=Flag("--speaker NAME", "Who the user is, in chats and in Mem0."),
        user=Flag("--user ID", "Only this user_id, from Mem0."),
    ),
    Command(
        "documents list",
        Memory.documents,
        "List the documents, each with its status.",
        "documents list",
        "documents list --prefix https:// --as-of 2026-03-01",
        prefix=Flag("--prefix TEXT", "The start of ids."),
        source=Flag("--source NAME", "A synced source."),
    ),
    Command(
        "documents show",
        Memory.document,
        "Show a document's status, chunks and facts.",
        "documents show handbook.pdf",
        "documents show handbook.pdf --text --as-of 2026-03-01",
        through=_show,
        id=_ID,
        text=Flag("--text", "Print its text and nothing else."),
    ),
    Command(
        "documents versions",
        Memory.document_versions,
        "List a document's versions.",
        "documents versions handbook.pdf",
        id=_ID,
    ),
    Command(
        "documents update",
        Memory.update_document,
        "Replace a document's metadata.",
        "documents update handbook.pdf --metadata team=people",
        through=_update,
        id=_ID,
    ),
    Command(
        "documents delete",
        Memory.delete_document,
        "End a document, and the facts that only it supports.\n\n"
        "An earlier --as-of still finds it. `hitherto erase --document ID` destroys it.",
        "documents delete handbook.pdf",
        id=_ID,
        at=Flag("--at TIME", "[default: now]"),
    ),
]

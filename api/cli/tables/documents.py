"""Documents, syncs and imports as a person reads them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from pydantic import BaseModel
from rich.table import Table

from .... import results
from ....memory.views.citations import spots_of
from .layout import Cell, Part, fact_table, next_page, suggest, table, when, with_details

_LISTED_FILES = 30
_SHOWN_CHUNKS = 50


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case results.FilesIngested():
            return _ingested(result)
        case results.DocumentAdded():
            return [f"{result.outcome.capitalize()}: {_line(result.document)}."]
        case results.DocumentDeleted():
            return [f"Deleted {result.id} at position {result.position}. Its history stays."]
        case results.Documents():
            more = next_page(result.next)
            return [_list(result.documents), *more] if result.documents else ["No documents."]
        case results.DocumentVersions():
            return [_list(result.versions)]
        case results.DocumentDetail():
            return _detail(result)
        case results.Synced():
            return sync_lines(result)
        case results.Imported():
            return _imported(result)
        case _:
            return None


def _ingested(result: results.FilesIngested) -> Iterator[Part]:
    """What was refused goes to the standard error, with its cause."""
    changed = [file for file in result.files if file.outcome not in ("unchanged", "rejected")]
    for file in changed[:_LISTED_FILES]:
        what = _line(file.document) if file.document else f"{file.name} (chat)"
        new = "new chunks" if file.document else "new messages"
        yield f"{file.outcome.capitalize()}: {what}, {new}: {file.episodes_added}."
    if len(changed) > _LISTED_FILES:
        yield f"And {len(changed) - _LISTED_FILES} more."
    counts = Counter(file.outcome for file in result.files)
    totals = (f"{outcome.capitalize()}: {count}." for outcome, count in sorted(counts.items()))
    yield " ".join((*totals, f"Position: {result.position}."))


def _line(document: results.Document) -> str:
    status = "" if document.status == "done" else f", {document.status}"
    return f"{document.id} ({document.format or 'unread'}, version {document.version}{status})"


def _list(documents: Iterable[results.Document]) -> Table:
    def row(each: results.Document) -> tuple[Cell, ...]:
        valid = (
            f"{when(each.at)} to {when(each.valid_to)}"
            if each.valid_to
            else f"from {when(each.at)}"
        )
        return (
            with_details(each.title, [each.id]) if each.title else each.id,
            each.format or "",
            str(each.version),
            str(each.chunk_count),
            with_details(each.status, [each.error]) if each.error else each.status,
            valid,
        )

    return table(("Document", "Type", "Version", "Chunks", "Status", "Valid"), map(row, documents))


def _detail(result: results.DocumentDetail) -> Iterator[Part]:
    yield _list([result.document])
    if result.document.metadata:
        yield f"Metadata: {json.dumps(result.document.metadata, ensure_ascii=False)}"
    rows = [
        [with_details(each.text, [f"episode {each.id}", *each.headings[-1:], *spots_of(each)])]
        for each in result.chunks[:_SHOWN_CHUNKS]
    ]
    if rows:
        yield table([""], rows, "Chunks")
    if len(result.chunks) > _SHOWN_CHUNKS:
        yield f"And {len(result.chunks) - _SHOWN_CHUNKS} more: add --text or --json."
    if result.facts:
        yield fact_table(result.facts, "Facts")


def sync_lines(result: results.Synced) -> Iterator[str]:
    for done in result.sources:
        yield (
            f"{done.source}: {done.added} added, {done.revised} revised, "
            f"{done.deleted} deleted, {done.unchanged} unchanged, {len(done.failures)} failed."
        )
        if done.kept_out:
            yield (
                f"Kept out: {done.kept_out}, erased or deleted here and unchanged at the source. "
                "--again brings them back."
            )
        yield from (f"Failed: {failure.error}" for failure in done.failures)


def _imported(result: results.Imported) -> list[Part]:
    aliases = f" Aliases added: {result.aliases:,}." if result.aliases else ""
    failed = [f"Extractions that failed: {result.failed:,}. Run `{suggest('retry')}`."]
    return [
        f"Episodes added from {result.product}: {result.added:,}. Already stored: "
        f"{result.already_stored:,}.{aliases} Position {result.position}.",
        f"Digest: {result.digest}",
        *(failed if result.failed else ()),
    ]

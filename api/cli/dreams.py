"""Commands that edit memory, and audit, review and revert the edits."""

import sys
from typing import Annotated

import typer

from ...events.edits import EditKind, EditStatus
from ...memory.edits import results
from ...memory.facade import Memory
from ...memory.files.jsonfiles import read_objects
from .commands import Command, KnownAt, Limit

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show it, and change nothing.")]
Author = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Who asks, for the audit trail. [default: operator]"),
]
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Kept in the log.")]
Run = Annotated[str | None, typer.Argument(metavar="DREAM", show_default=False)]
EditIds = Annotated[
    list[str] | None, typer.Option("--edit", metavar="ID", help="Only this edit. May be repeated.")
]
Fact = Annotated[str, typer.Argument(metavar="FACT")]


def dream_run(
    memory: Memory,
    dry_run: DryRun = False,
    now: Annotated[
        str | None, typer.Option(metavar="TIME", help="The moment to take for the present.")
    ] = None,
) -> results.Dreamt:
    """Consolidate what changed since the last run.

    Examples:
      hitherto dream run --dry-run
    """
    return memory.dream(dry_run=dry_run, now=now)


def dream_list(memory: Memory, limit: Limit = 20, known_at: KnownAt = None) -> results.Dreams:
    """List the latest runs.

    Examples:
      hitherto dream list
    """
    return memory.dreams(limit=limit, known_at=known_at)


def dream_show(
    memory: Memory,
    dream: Run = None,
    kind: Annotated[EditKind | None, typer.Option(help="Only this kind.")] = None,
    status: Annotated[EditStatus | None, typer.Option(help="proposed is the review queue.")] = None,
    entity: Annotated[str | None, typer.Option(metavar="NAME", help="Only about it.")] = None,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Only by them.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Made then or later.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Made by then.")] = None,
    limit: Limit = 1_000,
    cursor: Annotated[str | None, typer.Option(help="Where the last page ended.")] = None,
    known_at: KnownAt = None,
) -> results.Edits:
    """Show the edits of a run, or of all runs.

    Examples:
      hitherto dream show 5d1c0a7b3f2e4d69
      hitherto dream show --kind merge_facts --entity Sarah --since 2026-03-01
      hitherto dream show --status proposed
    """
    return memory.edits(
        dream=dream,
        kind=kind,
        status=status,
        entity=entity,
        author=author,
        since=since,
        until=until,
        limit=limit,
        cursor=cursor,
        known_at=known_at,
    )


def dream_revert(
    memory: Memory,
    dream: Run = None,
    edits: EditIds = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Every run and alias since then.")
    ] = None,
    reason: Reason = None,
    author: Author = None,
    dry_run: DryRun = False,
) -> results.Reverted:
    """Undo a run, some edits, or every run and alias since a time. Later writes are kept.

    Examples:
      hitherto dream revert 5d1c0a7b3f2e4d69 --dry-run
      hitherto dream revert --edit 3f9a1c07be52d846 --edit 81b2e07c55d9a3f0
      hitherto dream revert --since 2026-03-01
    """
    return memory.revert(
        dream, edits=edits, since=since, reason=reason, author=author, dry_run=dry_run
    )


def dream_approve(
    memory: Memory,
    dream: Run = None,
    edits: EditIds = None,
    reason: Reason = None,
    author: Author = None,
) -> results.Decided:
    """Apply edits that wait for review.

    Examples:
      hitherto dream approve --edit 3f9a1c07be52d846
    """
    return memory.approve(dream, edits=edits, reason=reason, author=author)


def dream_decline(
    memory: Memory,
    dream: Run = None,
    edits: EditIds = None,
    reason: Reason = None,
    author: Author = None,
) -> results.Decided:
    """Refuse edits that wait for review. They are not proposed again.

    Examples:
      hitherto dream decline 5d1c0a7b3f2e4d69
    """
    return memory.decline(dream, edits=edits, reason=reason, author=author)


def dream_edit(
    memory: Memory,
    file: Annotated[
        str, typer.Argument(metavar="PATH", help="JSON or JSON Lines; - is the standard input.")
    ],
    author: Author = None,
    dry_run: DryRun = False,
) -> results.Dreamt:
    """Make your own merges, rewordings and derivations, as one run.

    Examples:
      hitherto dream edit edits.jsonl --dry-run
      echo '{"kind": "merge_attributes", "name": "city", "into": "home"}' | hitherto dream edit -
    """
    edits = read_objects(sys.stdin.buffer if file == "-" else file, "edits")
    return memory.edit(edits, author=author, dry_run=dry_run)


def reprocess(
    memory: Memory,
    episodes: Annotated[
        list[str] | None, typer.Argument(metavar="EPISODE", show_default=False)
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this conversation.")
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Hold the new claims for `dream approve`.")
    ] = False,
    author: Author = None,
    dry_run: DryRun = False,
) -> results.Dreamt:
    """Extract episodes again, by default all, with today's extractor and steering.

    `hitherto dream revert` undoes it.

    Examples:
      hitherto reprocess --session onboarding --dry-run
      hitherto --extractor claude reprocess --review
    """
    return memory.reprocess(
        episodes or None, session=session, author=author, review=review, dry_run=dry_run
    )


def pin(memory: Memory, fact: Fact, author: Author = None) -> results.Marked:
    """Keep a fact from fading, and from dreams' edits.

    Examples:
      hitherto pin 3f9a1c07be52d846
    """
    return memory.pin(fact, author=author)


def unpin(memory: Memory, fact: Fact, author: Author = None) -> results.Marked:
    """Let a pinned fact fade again.

    Examples:
      hitherto unpin 3f9a1c07be52d846
    """
    return memory.unpin(fact, author=author)


def forget(
    memory: Memory,
    facts: Annotated[list[str] | None, typer.Argument(metavar="FACT", show_default=False)] = None,
    query: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The current facts that have all these words."),
    ] = None,
    top_k: Limit = 10,
    reason: Reason = None,
    author: Author = None,
    dry_run: DryRun = False,
) -> results.Marked:
    """Take facts out of recall. History keeps them.

    Examples:
      hitherto forget 3f9a1c07be52d846
      hitherto forget --query "Ana's landlord" --dry-run
    """
    return memory.forget(
        facts or None, query=query, top_k=top_k, reason=reason, author=author, dry_run=dry_run
    )


COMMANDS: list[Command] = [pin, unpin, forget, reprocess]
DREAM_COMMANDS: list[Command] = [
    dream_run,
    dream_list,
    dream_show,
    dream_revert,
    dream_approve,
    dream_decline,
    dream_edit,
]

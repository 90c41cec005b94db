"""Commands that destroy content."""

import sys
from typing import Annotated, Any

import typer

from ...memory.erasure import results
from ...memory.facade import Memory
from ...runtime.errors import InvalidInput
from .commands import Command, Limit, tell
from .documents import id_of


def erase(
    memory: Memory,
    episodes: Annotated[
        list[str] | None, typer.Argument(metavar="[EPISODE]...", show_default=False)
    ] = None,
    document: Annotated[
        str | None, typer.Option(metavar="ID", help="All its versions. Or an ingested file's path.")
    ] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Every episode and record that mentions it.")
    ] = None,
    everything: Annotated[bool, typer.Option("--everything", help="The whole namespace.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show a preview.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase without asking.")] = False,
) -> results.Erasure:
    """Destroy content and all that came of it, in history too.

    It cannot be undone, so it shows a preview and asks first.

    Examples:
      hitherto erase --entity "Ana Silva" --dry-run
      hitherto erase e5d1c0a7b3f2e4d69 --yes
      hitherto erase --everything --namespace ana
    """
    document = document and id_of(memory, document)
    what: dict[str, Any] = {"document": document, "entity": entity, "everything": everything}
    if not (yes or dry_run):
        preview = memory.erase(episodes or None, dry_run=True, **what)
        if preview.events or preview.copies:
            _confirm(preview, memory.namespace)
    return memory.erase(episodes or None, dry_run=dry_run, **what)


def erasures(
    memory: Memory,
    limit: Limit = 20,
    finish: Annotated[
        bool, typer.Option("--finish", help="First scrub this home, in all namespaces.")
    ] = False,
) -> results.Erasures:
    """List a namespace's erasures.

    Examples:
      hitherto erasures
      hitherto erasures --finish
    """
    if finish:
        memory.finish_erasures()
    return memory.erasures(limit=limit)


def _confirm(preview: results.Erasure, namespace: str) -> None:
    from contextlib import redirect_stdout

    from .tables import show

    with redirect_stdout(sys.stderr):
        show(preview)
    for notice in preview.notices:
        tell(f"Note: {notice}")
    if not sys.stdin.isatty():
        raise InvalidInput("Nothing was erased. To go ahead, add --yes.")
    if not typer.confirm(f"Erase this from namespace {namespace} for good?", err=True):
        raise InvalidInput("Nothing was erased.")


COMMANDS: list[Command] = [erase, erasures]

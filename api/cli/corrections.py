"""Commands that put memory right: they retract, edit, revert and erase."""

import sys
from contextlib import redirect_stdout
from typing import Any

import typer

from ... import results
from ...memory.facade import Memory
from ...memory.files.jsonfiles import read_objects
from ...runtime.errors import InvalidInput
from .commands import Command, Flag, source
from .output import report
from .writes import id_of


def _erase(
    memory: Memory, dry_run: bool = False, yes: bool = False, **what: Any
) -> results.Erasure:
    if not (yes or dry_run):
        preview = memory.erase(dry_run=True, **what)
        if preview.events or preview.copies:
            with redirect_stdout(sys.stderr):
                report(memory, preview)
            if not sys.stdin.isatty():
                raise InvalidInput("Nothing was erased. To go ahead, add --yes.")
            question = f"Erase this from namespace {memory.namespace} for good?"
            if not typer.confirm(question, err=True):
                raise InvalidInput("Nothing was erased.")
    return memory.erase(dry_run=dry_run, **what)


def _erasures(memory: Memory, finish: bool = False, **given: Any) -> results.Erasures:
    if finish:
        memory.finish_erasures()
    return memory.erasures(**given)


_RUN = Flag("DREAM")
_EDITS = Flag("--edit ID", "Only this edit. May be repeated.")

COMMANDS = [
    Command(
        "retract",
        Memory.retract,
        "Withdraw an episode, and reopen what it had closed.\n\n"
        "An earlier --known-at still shows it.",
        'retract e5d1c0a7b3f2e4d69 --reason "That was another project"',
        episode=Flag("EPISODE"),
    ),
    Command(
        "forget",
        Memory.forget,
        "Take facts out of recall. History keeps them.",
        "forget 3f9a1c07be52d846",
        'forget --query "Ana\'s landlord" --dry-run',
        facts=Flag("FACT"),
        query=Flag("--query TEXT", "The current facts that have all these words."),
    ),
    Command(
        "settle",
        Memory.settle,
        "Say whether a fact still holds. `hitherto facts --doubted` lists those in doubt.",
        "settle 3f9a1c07be52d846 --holds",
        'settle 3f9a1c07be52d846 --ended --reason "She has moved"',
        holds=Flag("--holds/--ended", "Drop its doubts, or close it."),
        at=Flag("--at TIME", "When it ended. [default: when it was first doubted, or now]"),
        ended_by=Flag("--ended-by EPISODE", "What replaced it. Retracting that undoes this."),
    ),
    Command(
        "pin",
        Memory.pin,
        "Keep a fact from fading, and from dreams' edits.",
        "pin 3f9a1c07be52d846",
    ),
    Command("unpin", Memory.unpin, "Let a pinned fact fade again.", "unpin 3f9a1c07be52d846"),
    Command(
        "aliases add",
        Memory.add_alias,
        "Make ALIAS another name of ENTITY. Their timelines become one.",
        "aliases add Sally Sarah",
        alias=Flag("ALIAS"),
        entity=Flag("ENTITY"),
    ),
    Command(
        "aliases remove",
        Memory.remove_alias,
        "Make ALIAS an entity of its own again.",
        "aliases remove Sally",
        alias=Flag("ALIAS"),
    ),
    Command("aliases list", Memory.aliases, "List the aliases.", "aliases list"),
    Command(
        "reprocess",
        Memory.reprocess,
        "Extract episodes again, by default all, with today's extractor and steering.\n\n"
        "`hitherto dream revert` undoes it.",
        "reprocess --session onboarding --dry-run",
        "--extractor claude reprocess --review",
        episodes=Flag("EPISODE"),
        review=Flag("--review", "Hold the new claims for `dream approve`."),
    ),
    Command(
        "dream run",
        Memory.dream,
        "Consolidate what changed since the last run.",
        "dream run --dry-run",
        now=Flag("--now TIME", "The moment to take for the present."),
    ),
    Command("dream list", Memory.dreams, "List the latest runs.", "dream list"),
    Command(
        "dream show",
        Memory.edits,
        "Show the edits of a run, or of all runs.",
        "dream show 5d1c0a7b3f2e4d69",
        "dream show --kind merge_facts --entity Sarah --since 2026-03-01",
        "dream show --status proposed",
        dream=_RUN,
        kind=Flag("--kind", "Only this kind."),
        status=Flag("--status", "proposed is the review queue."),
        author=Flag("--author NAME", "Only by them."),
        since=Flag("--since TIME", "Made then or later."),
        until=Flag("--until TIME", "Made by then."),
    ),
    Command(
        "dream revert",
        Memory.revert,
        "Undo a run, some edits, or every run and alias since a time. Later writes are kept.",
        "dream revert 5d1c0a7b3f2e4d69 --dry-run",
        "dream revert --edit 3f9a1c07be52d846 --edit 81b2e07c55d9a3f0",
        "dream revert --since 2026-03-01",
        dream=_RUN,
        edits=_EDITS,
        since=Flag("--since TIME", "Every run and alias since then."),
    ),
    Command(
        "dream approve",
        Memory.approve,
        "Apply edits that wait for review.",
        "dream approve --edit 3f9a1c07be52d846",
        dream=_RUN,
        edits=_EDITS,
    ),
    Command(
        "dream decline",
        Memory.decline,
        "Refuse edits that wait for review. They are not proposed again.",
        "dream decline 5d1c0a7b3f2e4d69",
        dream=_RUN,
        edits=_EDITS,
    ),
    Command(
        "dream edit",
        Memory.edit,
        "Make your own merges, rewordings and derivations, as one run.",
        "dream edit edits.jsonl --dry-run",
        """dream edit - <<< '{"kind": "merge_attributes", "name": "city", "into": "home"}'""",
        edits=Flag(
            "PATH",
            "JSON or JSON Lines; - is the standard input.",
            kind=str,
            read=lambda path: read_objects(source(path), "edits"),
        ),
    ),
    Command(
        "erase",
        Memory.erase,
        "Destroy content and all that came of it, in history too.\n\n"
        "It cannot be undone, so it shows a preview and asks first.",
        'erase --entity "Ana Silva" --dry-run',
        "erase e5d1c0a7b3f2e4d69 --yes",
        "erase --everything --namespace ana",
        through=_erase,
        episodes=Flag("EPISODE"),
        document=Flag("--document ID", "All its versions. Or an ingested file's path.", find=id_of),
        entity=Flag("--entity NAME", "Every episode and record that mentions it."),
        everything=Flag("--everything", "The whole namespace."),
        yes=Flag("--yes -y", "Erase without asking."),
    ),
    Command(
        "erasures",
        Memory.erasures,
        "List a namespace's erasures.",
        "erasures",
        "erasures --finish",
        through=_erasures,
        finish=Flag("--finish", "First scrub this home, in all namespaces."),
    ),
]

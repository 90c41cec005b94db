"""Commands for operators: set-up, options and keys; then checks, replay and backups."""

import signal
import sys
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ... import results
from ...memory.facade import Memory
from ...runtime.errors import InvalidInput
from .. import default_namespace
from .commands import SOURCE, TARGET, Command, Flag, target
from .writes import check_whole_home


def _configure(memory: Memory, bucket: list[str] | None = None, **given: Any) -> results.Configured:
    if bucket:
        if not all("=" in each for each in bucket):
            raise InvalidInput("--bucket takes NAME=DESCRIPTION.")
        merged = memory.options().buckets | dict(each.split("=", 1) for each in bucket)
        given["buckets"] = {
            name: description for name, description in merged.items() if description
        }
    return memory.configure(**given)


def _create_key(memory: Memory, all_namespaces: bool = False, **given: Any) -> results.KeyMade:
    if all_namespaces:
        if "namespaces" in given or memory.namespace != default_namespace():
            raise InvalidInput("Give --all-namespaces or some namespaces, not both.")
        given["namespaces"] = ["*"]
    return memory.create_key(**given)


def _rebuild(
    memory: Memory, all_namespaces: bool = False, **given: Any
) -> results.Digest | results.Digests:
    if not all_namespaces:
        return memory.rebuild(**given)
    if given.keys() - {"into"}:
        raise InvalidInput("--known-at and --into-namespace are for one namespace at a time.")
    return memory.rebuild_all(**given)


def _backup(memory: Memory, **given: Any) -> results.Backup:
    with _whole_home(memory):
        return memory.backup(**given)


def _restore(memory: Memory, **given: Any) -> results.Backup:
    with _whole_home(memory):
        return memory.restore(**given)


@contextmanager
def _whole_home(memory: Memory) -> Generator[None]:
    check_whole_home(memory)
    # SIGTERM would leave the scratch copy of the log, keys and all, where no erasure reaches.
    before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


ADMINISTRATION = [
    Command(
        "init",
        Memory.init,
        "Make the home folder and fetch the embedding model.\n\n"
        "Other commands do this when they need to, so it is optional.",
        "init",
    ),
    Command(
        "check-model",
        Memory.check_model,
        "Try the configured language model on five built-in examples, and store nothing.\n\n"
        "Exits with 1 unless the model is good enough.",
        "check-model",
    ),
    Command(
        "configure",
        Memory.configure,
        "Show or change a namespace's options.",
        'configure --steering "Keep what customers say about billing."',
        "configure --no-dreaming --namespace benchmark",
        'configure --bucket "health=allergies, medicines and doctors"',
        through=_configure,
        steering=Flag("--steering TEXT", "Instructions for a model that extracts."),
        dreaming=Flag("--dreaming/--no-dreaming", "Whether dreams run here."),
        bucket=Flag("--bucket NAME=DESCRIPTION", "A profile's topic; NAME= removes it."),
        organisation=Flag("--organisation", "The steering for all namespaces."),
    ),
    Command(
        "keys create",
        Memory.create_key,
        "Make a key and show its secret, once. From then on the server needs a key.",
        "keys create admin --role admin --all-namespaces",
        "keys create acme-bot --role write --namespaces 'acme:*' --expires 2030-01-01",
        "keys create billing -n crm --read-field Customer.name --read-field Customer.balance",
        through=_create_key,
        name=Flag("NAME"),
        role=Flag("--role", "What it may do."),
        namespaces=Flag(
            "--namespaces NAME|PREFIX*", "Its namespaces. May be repeated. [default: --namespace]"
        ),
        all_namespaces=Flag("--all-namespaces", "The same as --namespaces '*'."),
        expires=Flag("--expires TIME", "A bare date means the end of that day."),
        rate=Flag("--rate N", "Calls a minute."),
        read_fields=Flag(
            "--read-field TYPE.FIELD", "Only such fields, or TYPE.*. May be repeated."
        ),
        write_fields=Flag("--write-field TYPE.FIELD", "The same, to write as well."),
    ),
    Command(
        "keys list",
        Memory.list_keys,
        "List every key that was ever made, without its secret.",
        "keys list",
    ),
    Command(
        "keys revoke",
        Memory.revoke_key,
        "Revoke a key. Running servers refuse it at once.",
        "keys revoke acme-bot",
        name=Flag("NAME"),
    ),
    Command(
        "namespaces",
        Memory.namespaces,
        "List the namespaces that have been written to.",
        "namespaces",
    ),
    Command("stats", Memory.stats, "Count episodes, facts and entities.", "stats --namespace ana"),
    Command(
        "health",
        Memory.health,
        "Show the projector's lag, failed extractions, and any pause or outage in the home.\n\n"
        "Exits with 1 unless the status is ok.",
        "health",
    ),
]

RECOVERY = [
    Command(
        "verify",
        Memory.verify,
        "Check the log's chain, and the graph against a fresh replay.\n\n"
        "Exits with 1 if a check fails.",
        "verify --namespace ana",
    ),
    Command(
        "digest",
        Memory.digest,
        "Print one hash of all that is believed.",
        "digest --known-at 2026-03-01",
    ),
    Command(
        "rebuild",
        Memory.rebuild,
        "Build the graph afresh from the log.",
        "rebuild --all-namespaces",
        "rebuild --known-at 2 --into ./as-it-was",
        "rebuild --known-at 2026-03-01 --into-namespace default.march",
        through=_rebuild,
        all_namespaces=Flag("--all-namespaces", "Every one."),
        into=Flag("--into DIR", "A separate, embedded home to build in.", kind=Path),
        into_namespace=Flag("--into-namespace NAME", "A new, read-only namespace to build in."),
        known_at=Flag("--known-at TIME|POSITION", "Stop there. Needs a home or namespace."),
    ),
    Command(
        "export",
        Memory.export,
        "Write a namespace's whole log as JSON Lines.",
        "export ana.jsonl --namespace ana",
        "export | gzip > default.jsonl.gz",
        file=TARGET,
    ),
    Command(
        "backup",
        Memory.backup,
        "Write every namespace, the API keys and the settings to one file.\n\n"
        "Servers and other writers may keep running.",
        "backup monday.zip",
        "backup ledger.json --ledger-only",
        through=_backup,
        file=Flag("PATH", "- is the standard output.", read=target),
        ledger_only=Flag("--ledger-only", "Only the list of erasures and revocations."),
    ),
    Command(
        "restore",
        Memory.restore,
        "Read a backup into a home, and build its graph.\n\n"
        "The home must be empty, or hold an earlier part of the same history. Later erasures and "
        "revocations are applied if the home or --ledger knows of them.",
        "restore monday.zip --home ./restored",
        "restore monday.zip --home ./restored --ledger ledger.json",
        through=_restore,
        file=SOURCE,
        ledger=Flag("--ledger PATH", "A newer ledger or backup, or the old home."),
    ),
]

"""A ledger as an operator carries it, and how a restore applies it."""

from collections.abc import Callable, Collection
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime

from ....events.api_keys import KeyRevoked
from ....events.claims import Frozen
from ....events.journal import Journal
from ....events.log import RESERVED
from ....events.sqlite_log import SqliteLog
from ....events.times import from_micros
from ....runtime.errors import Damaged
from ...access.keyring import Keyring
from ...core.home import Home
from ...core.namespace import Namespace
from ...erasure.erase import ErasureJob
from ...erasure.ledger import (
    Removal,
    origin_of,
    removals_in_home,
    removals_in_log,
    successor,
)
from ...erasure.scrubber import Scrubber
from ...erasure.targets import Target
from ...storage import LOG_FILE

LEDGER_FILE = "ledger.json"

_RANDOM = ("edit:", "document:")


class LedgerFile(Frozen):
    hitherto_ledger: Literal[1]
    complete_at: AwareDatetime | None
    """It lacks none that came before. None if it was made without a log."""
    origins: list[str]
    """The hashes of its namespaces' first commits."""
    removals: list[Removal]

    def encoded(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


def ledger_of(
    journal: Journal | None, more: Collection[Removal], at: datetime | None
) -> LedgerFile:
    found, origins = set(more), {each.origin for each in more}
    if journal:
        for namespace in journal.log.namespaces():
            found.update(removals_in_log(journal, namespace))
            origins.add(origin_of(journal.log, namespace))
    ordered = sorted(found, key=lambda each: (each.recorded_at, each.namespace))
    return LedgerFile(hitherto_ledger=1, complete_at=at, origins=sorted(origins), removals=ordered)


def ledger_of_home(home: Path, clock: Callable[[], int]) -> LedgerFile:
    """Its log may be what was lost."""
    noted, now = removals_in_home(home), from_micros(clock())
    if (home / LOG_FILE).is_file():
        with suppress(Damaged), closing(SqliteLog(home / LOG_FILE)) as log:
            return ledger_of(Journal(log, clock), noted, now)
    return ledger_of(None, noted, None)


def revoke_again(home: Home, known: Collection[Removal]) -> int:
    """Returns how many keys it revoked."""
    held, reserved = Keyring(home).held(), Namespace(home, RESERVED)
    names = {
        name
        for each in concerning(reserved, known)
        for name in each.ids
        if name in held and not held[name].revoked_at and held[name].created_at < each.recorded_at
    }
    if names:
        reserved.append([KeyRevoked(name=name) for name in sorted(names)])
    return len(names)


def erase_as_known(
    scrubber: Scrubber, namespace: Namespace, known: Collection[Removal]
) -> list[str] | None:
    """Repeats them all as one erasure, and returns its notices. None if nothing was left to erase.

    Each takes only what was recorded before it: a log that was once restored without it may have
    used an id again. The ids of edits and of documents' versions are never used again.
    """
    if not (due := concerning(namespace, known)):
        return None
    head, erasures = namespace.head(), namespace.erasures()
    readable = {
        envelope.id: commit.head.recorded_at
        for commit in namespace.home.journal.commits(namespace.name, 0, head.position)
        for envelope in commit.envelopes
        if envelope.type not in ("erased", "namespace_frozen")
        and not erasures.cover(envelope.id, commit.head.position)
    }
    emptied_at = max((each.recorded_at for each in due if each.scope == "namespace"), default=0)
    if readable and max(readable.values()) < emptied_at:
        return ErasureJob(scrubber, namespace, Target("namespace")).run(dry_run=False).notices
    # What was written since rests on the schema and the options.
    ids = {
        identity
        for identity, at in readable.items()
        if at < emptied_at and not identity.startswith(("schema:", "option:"))
    }
    for each in due:
        held = readable.keys() & each.ids
        ids.update(id for id in held if id.startswith(_RANDOM) or readable[id] < each.recorded_at)
    if not ids:
        return None
    # What was made again may have gone for good in a later erasure.
    gone = {id for each in due for id in each.ids}
    again = {id for each in due if each.recorded_at > emptied_at for id in each.made_again}

    def lives_on(id: str) -> bool:
        while id in again:
            id = successor(id)
        return id not in gone

    relabelled = frozenset(filter(lives_on, ids & again))
    # Traced anew, a rewording that went for its reason would take the one that overruled it.
    last = max(readable.values())
    traced = frozenset(
        id
        for each in due
        for id in each.ids
        if id in ids and id not in relabelled and id.startswith("edit:") and last < each.recorded_at
    )
    followed = frozenset(ids - relabelled - traced)
    target = Target("episodes", events=followed, relabelled=relabelled, traced=traced)
    notices = ErasureJob(scrubber, namespace, target).run(dry_run=False).notices
    more = namespace.erasures().events - erasures.events - ids
    if edits := sorted(id.removeprefix("edit:") for id in more if id.startswith("edit:")):
        notices.append(
            f"In namespace {namespace}, these edits were erased too, as they quote or repeat what "
            f"went: {', '.join(edits)}."
        )
    return notices


def concerning(namespace: Namespace, known: Collection[Removal]) -> list[Removal]:
    origin = origin_of(namespace.home.log, namespace.name)
    return [each for each in known if (each.namespace, each.origin) == (namespace.name, origin)]

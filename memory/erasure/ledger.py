"""The ledger of erasures and revocations, which outlasts the log so that a restore can repeat them.

It holds only what envelopes show in clear: names of namespaces and keys, ids, hashes and times.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import takewhile
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from ...events.api_keys import KeyRevoked
from ...events.claims import Frozen
from ...events.erasure import Erased, Scope, erasure_event_id
from ...events.journal import Journal, OpenedCommit
from ...events.log import RESERVED, Log
from ...runtime.errors import Damaged
from ..core.namespace import Namespace
from ..files.delivery import keep

_FOLDER = "erasures/ledger"


class Removal(Frozen):
    namespace: str
    origin: str
    """The hash of the namespace's first commit, which tells it from another of that name."""
    recorded_at: int
    scope: Scope | Literal["key"]
    ids: tuple[str, ...]
    """The erased events, or the revoked key's name. Empty for a whole namespace."""
    made_again: tuple[str, ...] = ()
    """Of those, the ones that lost only a reason, an author or metadata."""


def successor(event: str) -> str:
    """The id of an event once it is made again, by which a restore can tell that it was."""
    return f"{event.partition(':')[0]}:{sha256(event.encode()).hexdigest()[:16]}"


def origin_of(log: Log, namespace: str) -> str:
    first = log.head_at(namespace, 1)
    return first.hash if first else ""


def erasure_commits(journal: Journal, namespace: str, first: int = 1) -> Iterator[OpenedCommit]:
    """From the newest back to the one with that number."""
    numbers = range(max(first, 1), journal.erasures(namespace).count + 1)
    positions = journal.log.positions(namespace, list(map(erasure_event_id, numbers))).values()
    for position in sorted(positions, reverse=True):
        yield from journal.read(namespace, position - 1, position)


def removals_in_log(journal: Journal, namespace: str) -> Iterator[Removal]:
    """Newest first."""
    head, origin = journal.log.head(namespace), origin_of(journal.log, namespace)
    every = (next(journal.read(namespace, at - 1, at)) for at in range(head.position, 0, -1))
    commits = every if namespace == RESERVED else erasure_commits(journal, namespace)
    for commit, _, events in commits:
        beside = {envelope.id for envelope in commit.envelopes}
        for event in events:
            if isinstance(event, Erased | KeyRevoked):
                ids = event.events if isinstance(event, Erased) else (event.name,)
                yield Removal(
                    namespace=namespace,
                    origin=origin,
                    recorded_at=commit.head.recorded_at,
                    scope=event.scope if isinstance(event, Erased) else "key",
                    ids=ids,
                    made_again=tuple(each for each in ids if successor(each) in beside),
                )


def removals_in_home(home: Path) -> list[Removal]:
    return list(map(_read, (home / _FOLDER).glob("*.json")))


def note_removals(namespace: Namespace) -> None:
    """Copies to the home those of the log's that are newer than the last it has."""
    home, logged = namespace.home.folder, removals_in_log(namespace.home.journal, namespace.name)
    keep_removals(home, takewhile(lambda removal: not _path(home, removal).exists(), logged))


def keep_removals(home: Path, removals: Iterable[Removal]) -> None:
    """Oldest first, so that a crash leaves no gap."""
    for removal in sorted(removals, key=lambda each: each.recorded_at):
        if not (path := _path(home, removal)).exists():
            keep(home, path, removal.model_dump_json().encode())


def _read(path: Path) -> Removal:
    try:
        return Removal.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise Damaged(
            f"{path} cannot be read. Delete it to go on without that erasure or revocation."
        ) from error


def _path(home: Path, removal: Removal) -> Path:
    identity = f"{removal.namespace} {removal.origin} {removal.recorded_at}"
    return home / _FOLDER / f"{sha256(identity.encode()).hexdigest()[:24]}.json"

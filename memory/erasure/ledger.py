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
from ...events.journal import Journal
from ...events.log import RESERVED, Log
from ...runtime.errors import Damaged, Unavailable
from ..core.namespace import Namespace
from ..files.delivery import deliver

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


def in_log(journal: Journal, namespace: str) -> Iterator[Removal]:
    """Newest first."""
    log = journal.log
    head, origin = log.head(namespace), origin_of(log, namespace)
    positions: Iterable[int] = range(1, head.position + 1)
    if namespace != RESERVED:
        numbers = range(1, journal.erasures(namespace).count + 1)
        positions = log.positions(namespace, list(map(erasure_event_id, numbers))).values()
    for position in sorted(positions, reverse=True):
        (entry,) = journal.read(namespace, position - 1, position)
        beside = {envelope.id for envelope in entry.commit.envelopes}
        for event in entry.events:
            if isinstance(event, Erased | KeyRevoked):
                ids = event.events if isinstance(event, Erased) else (event.name,)
                yield Removal(
                    namespace=namespace,
                    origin=origin,
                    recorded_at=entry.commit.head.recorded_at,
                    scope=event.scope if isinstance(event, Erased) else "key",
                    ids=ids,
                    made_again=tuple(each for each in ids if successor(each) in beside),
                )


def in_home(home: Path) -> Iterator[Removal]:
    for path in (home / _FOLDER).glob("*.json"):
        try:
            yield Removal.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise Damaged(
                f"{path} cannot be read. Delete it to go on without that erasure or revocation."
            ) from error


def note(namespace: Namespace) -> None:
    """Copies to the home those of the log's that are newer than the last it has."""
    home, logged = namespace.home.folder, in_log(namespace.home.journal, namespace.name)
    keep(home, takewhile(lambda removal: not _path(home, removal).exists(), logged))


def keep(home: Path, removals: Iterable[Removal]) -> None:
    """Oldest first, so that a crash leaves no gap."""
    for removal in sorted(removals, key=lambda each: each.recorded_at):
        path = _path(home, removal)
        try:
            for folder in (path.parent.parent, path.parent):
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Unavailable(f"Cannot write {path}: {error.strerror}.") from error
        if not path.exists():
            deliver([removal.model_dump_json().encode()], path)


def _path(home: Path, removal: Removal) -> Path:
    identity = f"{removal.namespace} {removal.origin} {removal.recorded_at}"
    return home / _FOLDER / f"{sha256(identity.encode()).hexdigest()[:24]}.json"

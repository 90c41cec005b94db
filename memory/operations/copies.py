"""Copying logs, commit by commit: to a past point, to another home, or between back ends."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from ...events.commits import Commit
from ...events.erasure import FROZEN
from ...events.journal import Entry, Journal
from ...events.log import RESERVED, Log
from ...events.types import NamespaceFrozen, event_id
from ...runtime.errors import Conflict, InvalidInput
from ..core.checks import check_namespace
from ..core.namespace import Namespace
from ..engine import Engine
from ..erasure.copies import follow_source
from ..erasure.scrubber import finish
from ..storage import LOG_FILE, embedded
from ..views.results import Digest, Digests
from . import replay


def into_home(namespace: Namespace, position: int, folder: Path) -> Digest:
    with closing(_embedded(namespace.home, folder)) as target:
        _copy_upto(namespace.home, namespace.name, position, target.journal.log, namespace.name)
        finish(target.namespace(namespace.name))
        return replay.digest_at(target.namespace(namespace.name), position)


def into_namespace(namespace: Namespace, position: int, name: str) -> Digest:
    """The copy ends with one more commit, which makes it read-only."""
    frozen, log = NamespaceFrozen(source=namespace.name), namespace.home.journal.log
    if check_namespace(name) == namespace.name:
        raise InvalidInput("Rebuild into a namespace other than this one.")
    if not position:
        raise InvalidInput(f"Namespace {namespace} holds nothing to copy at that point.")
    for ending in log.positions(namespace.name, [FROZEN]).values():
        position = min(position, ending - 1)  # A copy of a copy gets an ending of its own.
    is_done = log.positions(name, [event_id(frozen)]) == {event_id(frozen): position + 1}
    if not (is_done and log.head_at(name, position) == log.head_at(namespace.name, position)):
        _copy_upto(namespace.home, namespace.name, position, log, name)
        namespace.home.journal.append(name, [frozen])
    follow_source(namespace.home, namespace.name, name, position)
    return replay.digest_at(namespace.home.namespace(name), position + 1)


def all_into_home(engine: Engine, folder: Path) -> Digests:
    with closing(_embedded(engine, folder)) as target:
        return _copy_all(engine, target)


def all_from_home(engine: Engine, folder: Path) -> Digests:
    if not (folder / LOG_FILE).is_file():
        raise InvalidInput(f"{folder} is not an embedded home: it has no {LOG_FILE}.")
    with closing(_embedded(engine, folder)) as source:
        return _copy_all(source, engine)


def append_missing(entries: Iterable[Entry], log: Log, namespace: str) -> None:
    """Those that the log holds already come first, so a conflict is found before any write."""
    stored = log.head(namespace).position
    for commit, keys, _ in entries:
        if commit.head.position <= stored or not log.append(namespace, commit, keys):
            _expect(log, namespace, commit)


def copy(source: Journal, namespace: str, upto: int, log: Log, name: str) -> None:
    """Reads all the commits before it writes any."""
    stored = log.head(name).position
    for commit, _, _ in source.read(namespace, 0, upto):
        if commit.head.position <= stored:
            _expect(log, name, commit)
    append_missing(source.read(namespace, min(stored, upto), upto), log, name)


def _embedded(engine: Engine, folder: Path) -> Engine:
    if folder.resolve() == engine.folder.resolve() and not engine.storage.log_is_shared:
        raise InvalidInput(f"{folder} is this home. Name a separate one.")
    return Engine(folder, embedded(engine.settings))


def _copy_all(source: Engine, target: Engine) -> Digests:
    origin, log = source.journal, target.journal.log
    heads = {name: origin.log.head(name).position for name in origin.log.namespaces()}
    for name, position in heads.items():
        if shared := min(position, log.head(name).position):
            _expect(log, name, next(origin.read(name, shared - 1, shared)).commit)
    # API keys first, and the graph last: it admits only a log that holds all its namespaces.
    for name in sorted(heads, key=lambda each: each != RESERVED):
        copy(origin, name, heads[name], log, name)
    for name in heads:
        finish(target.namespace(name))
    return replay.digests(target, heads)


def _copy_upto(source: Engine, namespace: str, position: int, log: Log, name: str) -> None:
    """Leaves `name` with exactly the commits up to `position`."""
    if (ahead := log.head(name).position) > position:
        raise Conflict(
            f"The target already holds namespace {name} up to position {ahead}. "
            "Rebuild into an empty one."
        )
    copy(source.journal, namespace, position, log, name)


def _expect(log: Log, namespace: str, commit: Commit) -> None:
    if log.head_at(namespace, commit.head.position) != commit.head:
        raise Conflict(
            f"Namespace {namespace} has a history of its own, which differs at position "
            f"{commit.head.position}. Choose a namespace that is empty."
        )

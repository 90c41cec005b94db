"""Copying logs, commit by commit: to a past point, to another home, or between back ends."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from ...events.commits import Commit
from ...events.erasure import FROZEN
from ...events.journal import Journal, OpenedCommit
from ...events.log import RESERVED
from ...events.types import NamespaceFrozen
from ...runtime.errors import Conflict, InvalidInput
from ..core.checks import check_namespace
from ..core.home import Home
from ..core.namespace import Namespace
from ..documents import uploads
from ..erasure.frozen_copies import follow_source
from ..erasure.scrubber import Scrubber
from ..storage import LOG_FILE
from ..views.results import Digest, Digests
from . import replay


@dataclass(frozen=True)
class Copier:
    scrubber: Scrubber
    open_other: Callable[[Path], AbstractContextManager[Scrubber]]
    """Opens a separate, embedded home. Whichever takes commits must scrub what they erase."""

    def into_home(self, namespace: Namespace, position: int, folder: Path) -> Digest:
        with self.open_other(folder) as other:
            _copy_upto(namespace, position, copy := Namespace(other.home, namespace.name))
            other.finish(copy.name)
            uploads.adopt(copy, uploads.sent_by(namespace, position))
            return replay.digest_at(copy, position)

    def into_namespace(self, namespace: Namespace, position: int, name: str) -> Digest:
        """The copy ends with one more commit, which makes it read-only."""
        if (copy := Namespace(namespace.home, check_namespace(name))) == namespace:
            raise InvalidInput("Rebuild into a namespace other than this one.")
        if not position:
            raise InvalidInput(f"Namespace {namespace} holds nothing to copy at that point.")
        for ending in namespace.positions([FROZEN]).values():
            position = min(position, ending - 1)  # A copy of a copy gets an ending of its own.
        is_done = copy.positions([FROZEN]) == {FROZEN: position + 1}
        if not (is_done and copy.head_at(position) == namespace.head_at(position)):
            _copy_upto(namespace, position, copy)
            copy.append([NamespaceFrozen(source=namespace.name)])
        follow_source(self.scrubber, namespace, copy, position)
        return replay.digest_at(copy, position + 1)

    def all_into_home(self, folder: Path) -> Digests:
        with self.open_other(folder) as other:
            return _copy_all(self.scrubber.home, other)

    def all_from_home(self, folder: Path) -> Digests:
        if not (folder / LOG_FILE).is_file():
            raise InvalidInput(f"{folder} is not an embedded home: it has no {LOG_FILE}.")
        with self.open_other(folder) as other:
            return _copy_all(other.home, self.scrubber)


def append_missing(entries: Iterable[OpenedCommit], target: Namespace) -> None:
    """Those that it holds already come first, so a conflict is found before any write."""
    stored = target.head().position
    for commit, keys, _ in entries:
        if commit.head.position <= stored or not target.home.log.append(target.name, commit, keys):
            _expect(target, commit)


def copy_commits(source: Journal, namespace: str, upto: int, target: Namespace) -> None:
    """Reads all the commits before it writes any."""
    stored = target.head().position
    for commit, _, _ in source.read(namespace, 0, upto):
        if commit.head.position <= stored:
            _expect(target, commit)
    append_missing(source.read(namespace, min(stored, upto), upto), target)


def _copy_all(source: Home, scrubber: Scrubber) -> Digests:
    target = scrubber.home
    heads = {name: source.log.head(name).position for name in source.log.namespaces()}
    for name, position in heads.items():
        if shared := min(position, target.log.head(name).position):
            _expect(Namespace(target, name), Namespace(source, name).entry(shared).commit)
    # API keys first, and the graph last: it admits only a log that holds all its namespaces.
    for name in sorted(heads, key=lambda each: each != RESERVED):
        copy_commits(source.journal, name, heads[name], Namespace(target, name))
    copied = {name: Namespace(target, name) for name in sorted(heads.keys() - {RESERVED})}
    for name, copy in copied.items():
        scrubber.finish(name)
        uploads.adopt(copy, uploads.sent_by(Namespace(source, name), heads[name]))
    return Digests(namespaces={n: replay.digest_at(copy, heads[n]) for n, copy in copied.items()})


def _copy_upto(source: Namespace, position: int, target: Namespace) -> None:
    """Leaves the target with exactly the commits up to `position`."""
    if (ahead := target.head().position) > position:
        raise Conflict(
            f"The target already holds namespace {target} up to position {ahead}. "
            "Rebuild into an empty one."
        )
    copy_commits(source.home.journal, source.name, position, target)


def _expect(target: Namespace, commit: Commit) -> None:
    if target.head_at(commit.head.position) != commit.head:
        raise Conflict(
            f"Namespace {target} has a history of its own, which differs at position "
            f"{commit.head.position}. Choose a namespace that is empty."
        )

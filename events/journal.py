"""Events in and out of a log: sealing, chaining and checking, the same on every back end."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..runtime.errors import Conflict, Damaged, Unavailable
from ..runtime.sqlite import UnreadableDatabase
from ..runtime.threads import NamespaceLocks
from .api_keys import acting_key
from .commits import (
    Commit,
    Envelope,
    Head,
    SealingKey,
    chain,
    checked,
    decode,
    read_event,
    seal,
    unseal,
)
from .erasure import FROZEN, VOID, Erased, ErasedSoFar, Tombstone, erasure_event_id
from .log import Log
from .types import Event, event_id

_CONTENTION_TIMEOUT_S = 30
_NONE = ErasedSoFar()


class OpenedCommit(NamedTuple):
    """A commit, opened."""

    commit: Commit
    keys: tuple[SealingKey, ...]
    events: tuple[Event | Tombstone, ...]


class DrawsOnErased(Conflict):
    """An event would repeat content that was erased after it was made."""


class Journal:
    def __init__(self, log: Log, clock: Callable[[], int]) -> None:
        self.log = log
        self._clock = clock
        self._writers = NamespaceLocks()
        self._erasures: dict[str, ErasedSoFar] = {}

    def append(
        self,
        namespace: str,
        events: Sequence[Event],
        check: Callable[[Head], None] = lambda head: None,
    ) -> Head:
        """Commits those of `events` whose ids are new, atomically, and returns the head.

        `check` raises if the events must not follow the given head. It runs again whenever
        another writer wins the position.
        """
        sealed, stored_after = _sealed(events), None
        erases = any(isinstance(event, Erased) for event in events)
        with self._writers[namespace]:
            deadline = time.monotonic() + _CONTENTION_TIMEOUT_S
            while time.monotonic() < deadline:
                head = self.log.head(namespace)
                # Looked up before the check, so that the check sees every event skipped here.
                present = self.log.positions(namespace, [*sealed, FROZEN], as_far_as=head)
                if FROZEN in present and not erases:
                    raise Conflict(
                        f"Namespace {namespace} is a read-only copy. Nothing was written."
                    )
                check(head)
                erasures = self.erasures(namespace)
                if stored_after not in (None, erasures.count):
                    sealed = _sealed(events)  # An erasure destroys the keys of lost commits.
                stored_after = erasures.count
                fresh = [pair for identity, pair in sealed.items() if identity not in present]
                if not fresh:
                    return self.log.head(namespace)
                envelopes = [envelope for envelope, _ in fresh]
                if erasures.count:
                    self._check_sources(namespace, head, envelopes, erasures)
                commit = chain(head, self._clock(), envelopes, acting_key())
                if self.log.append(namespace, commit, [key for _, key in fresh]):
                    return commit.head
        raise Unavailable(f"Other writers kept namespace {namespace} busy. Nothing was written.")

    def read(self, namespace: str, after: int, upto: int) -> Iterator[OpenedCommit]:
        """The commits in (`after`, `upto`]. Raises `Damaged` at the first that fails a check."""
        try:
            for page in self._pages(namespace, after, upto):
                for entry in self._open_page(namespace, page):
                    yield entry
                    after += 1
        except UnreadableDatabase as error:
            if upto == after + 1:
                raise _damage(namespace, upto, str(error).removesuffix(".")) from error
            # A bad page of the file fails a whole run of commits, so that run is read one by one.
            for position in range(after + 1, upto + 1):
                yield from self.read(namespace, position - 1, position)

    def commits(self, namespace: str, after: int, upto: int) -> Iterator[Commit]:
        """As `read`, without opening their events."""
        for page in self._pages(namespace, after, upto):
            yield from page

    def find(self, namespace: str, event_ids: Sequence[str]) -> dict[str, Event | Tombstone]:
        """Those of the events that are in the log, by id."""
        positions = self.log.positions(namespace, event_ids)
        return {
            envelope.id: event
            for position in set(positions.values())
            for entry in self.read(namespace, position - 1, position)
            for envelope, event in zip(entry.commit.envelopes, entry.events, strict=True)
            if envelope.id in positions
        }

    def api_keys(self, namespace: str, positions: Iterable[int]) -> dict[int, str | None]:
        """The name of the key that made each of the commits. No event is opened."""
        return {
            position: decode(stored.body).api_key
            for position in set(positions)
            for stored in self.log.read(namespace, position - 1, position)
        }

    def erasures(self, namespace: str) -> ErasedSoFar:
        """At least those up to the last head that the log has returned."""
        known = self._erasures.get(namespace, _NONE)
        while found := self.log.positions(
            namespace, [erasure_event_id(known.count + 1)], as_far_as=Head()
        ):
            (position,) = found.values()
            known = known.and_then(self._erasure_at(namespace, position), position)
            self._erasures[namespace] = known
        return known

    def _erasure_at(self, namespace: str, position: int) -> Erased:
        # The other events of its commit may have been erased since, so they are left shut.
        page = self.log.read(namespace, position - 1, position)
        try:
            envelopes = [each for stored in page for each in decode(stored.body).envelopes]
            for envelope in (each for each in envelopes if each.type == "erased"):
                key = _key(envelope, self.log.secrets(namespace, [envelope.key_id]))
                if isinstance(event := read_event(unseal(envelope, key.secret)), Erased):
                    return event
        except Damaged as error:
            raise _damage(namespace, position, str(error)) from error
        raise _damage(namespace, position, "the erasure that it held is missing")

    def _check_sources(
        self, namespace: str, head: Head, envelopes: Iterable[Envelope], erasures: ErasedSoFar
    ) -> None:
        sources = {each for envelope in envelopes for each in envelope.draws_on}
        for source, position in self.log.positions(namespace, sources, as_far_as=head).items():
            if erasures.cover(source, position):
                raise DrawsOnErased(
                    f"This rests on {source.replace(':', ' ', 1)}, which was erased. "
                    "Nothing was written."
                )

    def _pages(self, namespace: str, after: int, upto: int) -> Iterator[list[Commit]]:
        """Gives the commits before the first that fails a check, and then raises."""
        before = self.log.head_at(namespace, after) if after else Head()
        if before is None:
            raise _damage(namespace, after, "the commit is missing")
        while before.position < upto:
            page, sound = self.log.read(namespace, before.position, upto), list[Commit]()
            if not page:
                raise _damage(namespace, before.position + 1, "the commit is missing")
            for stored in page:
                try:
                    sound.append(checked(stored.body, stored.head, before))
                except Damaged as error:
                    yield sound
                    raise _damage(namespace, before.position + 1, str(error)) from error
                before = stored.head
            yield sound

    def _open_page(self, namespace: str, commits: Sequence[Commit]) -> Iterator[OpenedCommit]:
        secrets = self.log.secrets(namespace, [e.key_id for c in commits for e in c.envelopes])
        # Asked second: a key is destroyed only after the event that explains its loss.
        erasures = self.erasures(namespace)
        for commit in commits:
            try:
                keys = tuple(
                    SealingKey(envelope.key_id, VOID)
                    if erasures.count and erasures.cover(envelope.id, commit.head.position)
                    else _key(envelope, secrets)
                    for envelope in commit.envelopes
                )
                events = tuple(map(_opened, commit.envelopes, keys))
            except Damaged as error:
                raise _damage(namespace, commit.head.position, str(error)) from error
            yield OpenedCommit(commit, keys, events)


def _opened(envelope: Envelope, key: SealingKey) -> Event | Tombstone:
    if key.secret == VOID:
        return Tombstone(id=envelope.id)
    return read_event(unseal(envelope, key.secret))


def _sealed(events: Iterable[Event]) -> dict[str, tuple[Envelope, SealingKey]]:
    return {event_id(event): seal(event) for event in events}


def _key(envelope: Envelope, secrets: Mapping[str, bytes]) -> SealingKey:
    if envelope.key_id not in secrets:
        raise Damaged(f"the key of event {envelope.id} is missing")
    return SealingKey(envelope.key_id, secrets[envelope.key_id])


def _damage(namespace: str, position: int, cause: str) -> Damaged:
    return Damaged(
        f"The log of namespace {namespace} cannot be read at position {position}: {cause}."
    )

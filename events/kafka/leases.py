"""Leases among all the homes on one log.

Each is a record in the keys' topic, whose order settles who was first, and whose compaction drops
the ones that have ended. Its name can be no key's, so readers of the log pass over it.
"""

import secrets
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import AbstractContextManager, contextmanager, suppress

from pydantic import BaseModel

from ...runtime.errors import HithertoError
from ...runtime.leases import among, digest
from .broker import TopicPlace
from .reader import TopicReader
from .records import TopicRecord, partition_of

_TERM_S = 30
_RENEWALS_PER_TERM = 3


class _Lease(BaseModel):
    digests: list[str]
    until: float
    """By its holder's clock."""
    since: int | None = None
    """The offset of its first record, which that record cannot know."""


class KafkaLeases:
    def __init__(self, reading: Callable[[], AbstractContextManager[TopicReader]]) -> None:
        self._reading = reading

    def held(self, namespace: str, ids: Collection[str]) -> set[str]:
        return _covered(ids, self._leases(namespace).values())

    @contextmanager
    def take(self, namespace: str, ids: Collection[str]) -> Generator[set[str]]:
        name = _prefix(namespace) + secrets.token_hex(8).encode()
        try:
            since = self._send(namespace, [_record(name, ids)])
            leases = self._leases(namespace)
            earlier = (lease for lease in leases.values() if (lease.since or 0) < since)
            free = set(ids) - _covered(ids, earlier)
            if len(free) < len(ids):
                self._send(namespace, [_record(name, free, since)])
            if lapsed := [each for each, lease in leases.items() if lease.until <= time.time()]:
                self._send(namespace, [TopicRecord(each, None) for each in lapsed])
            with _repeated(lambda: self._send(namespace, [_record(name, free, since)])):
                yield free
        finally:
            with suppress(HithertoError):  # It lapses.
                self._send(namespace, [TopicRecord(name, None)])

    def _send(self, namespace: str, records: list[TopicRecord]) -> int:
        with self._reading() as reader:
            return reader.broker.send(_place(reader, namespace), records)[0].offset

    def _leases(self, namespace: str) -> dict[bytes, _Lease]:
        prefix = _prefix(namespace)
        with self._reading() as reader:
            place = _place(reader, namespace)
            reader.catch_up([place.partition])
            offsets = reader.index.pieces_from(prefix, prefix + b"\xff")
            values = reader.values(place, offsets.values())
        found = {
            n: _Lease.model_validate_json(values[o]) for n, o in offsets.items() if o in values
        }
        for name, lease in found.items():
            lease.since = offsets[name] if lease.since is None else lease.since
        return found


def _prefix(namespace: str) -> bytes:
    return f"lease {namespace} ".encode()


def _place(reader: TopicReader, namespace: str) -> TopicPlace:
    return TopicPlace(reader.topics.keys, partition_of(namespace, reader.topics.partitions))


def _record(name: bytes, ids: Iterable[str], since: int | None = None) -> TopicRecord:
    lease = _Lease(digests=list(map(digest, ids)), until=time.time() + _TERM_S, since=since)
    return TopicRecord(name, lease.model_dump_json().encode())


def _covered(ids: Iterable[str], leases: Iterable[_Lease]) -> set[str]:
    now = time.time()
    return among(ids, {each for lease in leases if lease.until > now for each in lease.digests})


@contextmanager
def _repeated(renew: Callable[[], object]) -> Generator[None]:
    ended = threading.Event()

    def keep_renewing() -> None:
        while not ended.wait(_TERM_S / _RENEWALS_PER_TERM):
            with suppress(HithertoError):
                renew()

    thread = threading.Thread(target=keep_renewing, name="hitherto-lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()  # Or a last renewal could follow the release.

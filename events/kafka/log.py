"""The log on Kafka: a topic of commits, a compacted topic of keys, and a local index of both."""

import math
import threading
import time
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate
from pathlib import Path

from ...runtime.errors import Conflict, HithertoError, OutcomeUnknown, Unavailable
from ...runtime.sqlite import healed
from ..commits import Commit, Head, SealingKey
from ..log import PAGE_BYTES, Follower, Log, StoredCommit
from .broker import Broker, TopicPlace
from .clients import KafkaEndpoint, Refused
from .follower import GroupFollower
from .index import TopicIndex
from .leases import KafkaLeases
from .reader import TopicReader
from .records import NUDGE, commit_records, destruction, key_name, key_record, partition_of
from .settings import KafkaSettings
from .topics import check_history, checked_topics

_CHECK_EVERY_S = 30
_FAILURE_HOLDS_S = 0.25


class KafkaLog(Log):
    def __init__(
        self, settings: KafkaSettings, home: Path, admit: Callable[[str], None] = lambda _: None
    ) -> None:
        """Refuses unsafe topics. A broker that is down is no reason not to start: each call
        tries it again, and says so.

        `admit` may refuse the topics, by their identity, before anything is made for them. It gets
        an empty one if they do not exist."""
        self._admit = admit
        self._settings = settings
        self._home = home
        self._endpoint = KafkaEndpoint(settings)
        self._reader: TopicReader | None = None
        self._told: dict[str, int] = {}
        """The position of each head that was last returned."""
        self._checking = threading.Lock()
        self._checked_at = -math.inf
        self._nudged_at = time.monotonic()
        self._failure = (-math.inf, HithertoError())
        try:
            self._connected()
        except Refused:
            raise
        except Unavailable:
            pass

    def identity(self) -> str:
        return self._connected().topics.identity

    @healed
    def heads(self) -> dict[str, int]:
        with self._reading() as reader:
            partitions = range(reader.topics.partitions)
            reader.catch_up(partitions)
            return dict(head for each in partitions for head in reader.index.grown(each, 0).items())

    def follow(self, team: str) -> Follower:
        return GroupFollower(self._reading, f"{self._settings.kafka_topic}-projectors-{team}")

    def leases(self) -> KafkaLeases:
        return KafkaLeases(self._reading)

    @healed
    def head(self, namespace: str) -> Head:
        with self._reading() as reader:
            head = _current(reader, namespace).head(namespace)
        if head.position:
            self._told[namespace] = head.position
        return head

    @healed
    def head_at(self, namespace: str, position: int) -> Head | None:
        with self._reading() as reader:
            indexed = reader.index.head_at(namespace, position)
            return indexed or _current(reader, namespace).head_at(namespace, position)

    @healed
    def head_when(self, namespace: str, moment: int) -> Head:
        with self._reading() as reader:
            return _current(reader, namespace).head_when(namespace, moment)

    @healed
    def positions(
        self, namespace: str, event_ids: Collection[str], as_far_as: Head | None = None
    ) -> dict[str, int]:
        with self._reading() as reader:
            # A new index may be short of a head that the old one gave, and so miss a retry's id
            # or an erasure.
            told = max(as_far_as.position, self._told.get(namespace, 0)) if as_far_as else 0
            if as_far_as is None or (told and not reader.index.head_at(namespace, told)):
                _current(reader, namespace)
            return reader.index.positions(namespace, event_ids)

    @healed
    def append(self, namespace: str, commit: Commit, keys: Sequence[SealingKey]) -> bool:
        with self._reading() as reader:
            if reader.index.head_at(namespace, commit.head.position):
                return False
            place = _place(reader, reader.topics.commits, namespace)
            *early, last = commit_records(namespace, commit, reader.topics.partitions)
            _store_keys(reader, namespace, keys)
            if early:
                reader.broker.send(place, early)
            try:
                (sent,) = reader.broker.send(place, [last])
                reader.read_up_to(place, sent.offset + 1)
                return reader.index.head_at(namespace, commit.head.position) == commit.head
            except Refused:
                raise
            except Unavailable as error:
                raise OutcomeUnknown(f"{error} The write may or may not be stored.") from error

    @healed
    def read(self, namespace: str, after: int, upto: int) -> list[StoredCommit]:
        with self._reading() as reader:
            located = reader.index.commits(namespace, after, upto)
            located = located or _current(reader, namespace).commits(namespace, after, upto)
            sizes_before = accumulate((commit.size for commit in located), initial=0)
            page = [c for c, size in zip(located, sizes_before, strict=False) if size < PAGE_BYTES]
            place = _place(reader, reader.topics.commits, namespace)
            values = reader.values(place, [offset for c in page for offset in c.offsets])
            # A record that has vanished shows as a commit that does not match its hash.
            return [
                StoredCommit(c.head, b"".join(values.get(o, b"") for o in c.offsets)) for c in page
            ]

    @healed
    def secrets(self, namespace: str, key_ids: Collection[str]) -> dict[str, bytes]:
        with self._reading() as reader:
            found = _indexed_secrets(reader, namespace, key_ids)
            if missing := set(key_ids) - found.keys():
                _current(reader, namespace)
                found |= _indexed_secrets(reader, namespace, missing)
            return found

    @healed
    def key_ids(self, namespace: str, before: str) -> set[str]:
        with self._reading() as reader:
            start = key_name(namespace, "")
            offsets = _current(reader, namespace).pieces_from(start, start + b"\xff")
            last = offsets[key_name(namespace, before)]
            return {name[len(start) :].decode() for name, at in offsets.items() if at < last}

    @healed
    def destroy(self, namespace: str, key_ids: Collection[str]) -> list[str]:
        with self._reading() as reader:
            place = _place(reader, reader.topics.keys, namespace)
            stored = reader.index.pieces([key_name(namespace, each) for each in key_ids])
            sent = reader.broker.send(place, destruction(stored))
            reader.read_up_to(place, sent[-1].offset + 1)
        lag_s, has_small_segments = reader.topics.compaction
        kept = (
            f"Kafka keeps the destroyed keys until it compacts {place.topic}, which is due within"
        )
        if has_small_segments:
            return [f"{kept} {lag_s} s."]
        due_s = lag_s + self._settings.kafka_compaction_s + _CHECK_EVERY_S
        return [
            f"{kept} {due_s} s while a server or projector runs. If none does, they last "
            f"until the first write to this namespace after {lag_s} s."
        ]

    def close(self) -> None:
        if self._reader:
            self._reader.broker.close()
            self._reader.index.close()

    @contextmanager
    def _reading(self) -> Generator[TopicReader]:
        reader = self._connected()
        try:
            yield reader
        except Unavailable:
            # What comes back after an outage may be another cluster.
            self._checked_at = -math.inf
            raise

    def _connected(self) -> TopicReader:
        asked_at = time.monotonic()
        if self._reader and asked_at < self._checked_at + _CHECK_EVERY_S:
            return self._reader
        with self._checking:
            if self._reader and asked_at < self._checked_at + _CHECK_EVERY_S:
                return self._reader
            # Callers that waited share one failure, or each would add its own timeout.
            failed_at, failure = self._failure
            if asked_at < failed_at + _FAILURE_HOLDS_S:
                raise type(failure)(str(failure))
            try:
                self._reader = self._checked()
            except HithertoError as error:
                self._failure = (time.monotonic(), error)
                raise
            self._checked_at = time.monotonic()
            return self._reader

    def _checked(self) -> TopicReader:
        if reader := self._reader:
            reader.topics = checked_topics(
                self._endpoint, self._settings, reader.topics, self._admit
            )
            self._nudge(reader)
            return reader
        topics = checked_topics(self._endpoint, self._settings, None, self._admit)
        broker = Broker(self._endpoint, topics.places())
        with ExitStack() as unless_done:
            unless_done.callback(broker.close)
            check_history(broker, topics)
            index = TopicIndex(self._home / f"kafka-{topics.identity}.db")
            unless_done.pop_all()
        return TopicReader(broker, topics, index)

    def _nudge(self, reader: TopicReader) -> None:
        """Segments too large to fill must end by age, also those of a quiet partition."""
        topics, now = reader.topics, time.monotonic()
        is_due = now >= self._nudged_at + self._settings.kafka_compaction_s
        if is_due and not topics.compaction.has_small_segments:
            with suppress(Unavailable):  # Reads may still work, and the next check tries again.
                for partition in range(topics.partitions):
                    reader.broker.send(TopicPlace(topics.keys, partition), [NUDGE])
                self._nudged_at = now


def _place(reader: TopicReader, topic: str, namespace: str) -> TopicPlace:
    return TopicPlace(topic, partition_of(namespace, reader.topics.partitions))


def _current(reader: TopicReader, namespace: str) -> TopicIndex:
    reader.catch_up([partition_of(namespace, reader.topics.partitions)])
    return reader.index


def _indexed_secrets(
    reader: TopicReader, namespace: str, key_ids: Collection[str]
) -> dict[str, bytes]:
    ids = {key_name(namespace, key_id): key_id for key_id in key_ids}
    offsets = reader.index.pieces(ids)
    values = reader.values(_place(reader, reader.topics.keys, namespace), offsets.values())
    return {ids[name]: values[offset] for name, offset in offsets.items() if offset in values}


def _store_keys(reader: TopicReader, namespace: str, keys: Sequence[SealingKey]) -> None:
    """A writer that lost its position comes again with keys that are stored already."""
    stored = _indexed_secrets(reader, namespace, [key.id for key in keys])
    if any(stored.get(key.id, key.secret) != key.secret for key in keys):
        raise Conflict(f"Namespace {namespace} holds another key with the same id.")
    if records := [key_record(namespace, key) for key in keys if key.id not in stored]:
        place = _place(reader, reader.topics.keys, namespace)
        sent = reader.broker.send(place, records)
        start, end = sent[0].offset, sent[-1].offset + 1
        if end - start == len(sent):
            reader.note_keys(place, start, end, sent)

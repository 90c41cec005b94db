"""Reads the topics into the index, and fetches again what the index points at."""

import hashlib
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence

from cachetools import FIFOCache

from ...runtime.errors import Damaged, Unavailable
from ..commits import Head, decode
from .broker import Broker, TopicPlace
from .index import Located, Progress, TopicIndex, Winner
from .records import TopicRecord, label_of, partition_of
from .topics import Topics

_RECENT_BYTES = 16 << 20
_BYTES_PER_ENTRY = 250
_WORTH_READING_THROUGH = 30
"""Unwanted records between two wanted ones that cost less than a second request."""


class TopicReader:
    def __init__(self, broker: Broker, topics: Topics, index: TopicIndex) -> None:
        self.broker = broker
        self.topics = topics
        self.index = index
        self._recent = FIFOCache[tuple[TopicPlace, int], bytes](
            _RECENT_BYTES, lambda value: min(len(value) + _BYTES_PER_ENTRY, _RECENT_BYTES)
        )
        """The latest records, in memory alone: a write is read again at once, to be projected."""
        self._remembering = threading.Lock()
        self._turns = {place: threading.Lock() for place in topics.places()}

    def catch_up(self, partitions: Iterable[int]) -> None:
        """Indexes all that was acknowledged before this call."""
        topics = (self.topics.commits, self.topics.keys)
        places = [TopicPlace(topic, partition) for partition in partitions for topic in topics]
        # Looked up first, since another process may take the index past the answer.
        indexed = {place: self.index.progress(place).offset for place in places}
        for place, end in self.broker.ends(places).items():
            if end < indexed[place]:
                raise self._diverged(place)
            if end > indexed[place]:
                self.read_up_to(place, end)

    def read_up_to(self, place: TopicPlace, end: int) -> None:
        while (before := self.index.progress(place)).offset < end:
            if self._turns[place].acquire(timeout=self.broker.endpoint.timeout_s):
                try:
                    self._read_page(place, end)
                finally:
                    self._turns[place].release()
            elif self.index.progress(place) == before:
                raise Unavailable(f"{self.broker.endpoint.name} is not sending its records.")

    def note_keys(
        self, place: TopicPlace, start: int, end: int, records: Sequence[TopicRecord]
    ) -> None:
        """`records` are all that the keys' partition holds in [`start`, `end`)."""
        self._remember(place, records)
        pieces = {r.key: None if r.value is None else r.offset for r in records}
        self.index.advance(place, start, Progress(end), pieces)

    def values(self, place: TopicPlace, offsets: Collection[int]) -> dict[int, bytes]:
        """Those of the records that still exist."""
        with self._remembering:
            found = {o: self._recent[place, o] for o in offsets if (place, o) in self._recent}
        missing = set(offsets) - found.keys()
        for start, end in _runs(sorted(missing)):
            while start < end:
                records, start = self.broker.fetch(place, start, end)
                wanted = [record for record in records if record.offset in missing]
                self._remember(place, wanted)
                found |= {r.offset: r.value for r in wanted if r.value is not None}
        return found

    def _remember(self, place: TopicPlace, records: Iterable[TopicRecord]) -> None:
        with self._remembering:
            self._recent.update(
                ((place, r.offset), r.value) for r in records if r.value is not None
            )

    def _read_page(self, place: TopicPlace, end: int) -> None:
        start, mark = self.index.progress(place)
        if start >= end:
            return
        # The last record is read again, to be sure that this is the history we indexed.
        records, reached = self.broker.fetch(place, start - 1 if mark else start, end)
        if place.topic == self.topics.keys:
            self.note_keys(place, start, reached, records)
            return
        if mark and not (records and _mark(records.pop(0)) == mark):
            raise self._diverged(place)
        self._remember(place, records)
        parts: dict[bytes, int | None] = {}
        winners = list(self._winners(place, records, parts))
        mark = _mark(records[-1]) if records and records[-1].offset == reached - 1 else ""
        self.index.advance(place, start, Progress(reached, mark), parts, winners)

    def _winners(
        self, place: TopicPlace, records: Sequence[TopicRecord], parts: dict[bytes, int | None]
    ) -> Iterator[Winner]:
        """The rule of every reader: a commit counts if it is whole when its last record arrives,
        and follows its namespace's head. Early parts are noted in `parts`."""
        heads: dict[str, Head] = {}
        for record in records:
            label, namespace = label_of(record), record.key.decode(errors="replace")
            if not label or partition_of(namespace, self.topics.partitions) != place.partition:
                continue
            if label.part != label.parts:
                parts[_part_name(namespace, label.hash, label.part)] = record.offset
                continue
            if namespace not in heads:
                heads[namespace] = self.index.head(namespace)
            if not label.follows(heads[namespace]):
                continue
            names = [_part_name(namespace, label.hash, part) for part in range(1, label.part)]
            noted = self.index.pieces(names)
            offsets = [o for name in names if (o := parts.get(name, noted.get(name))) is not None]
            earlier = self.values(place, offsets)
            body = b"".join([*(earlier.get(o, b"") for o in offsets), record.value or b""])
            if label.describes(body):
                heads[namespace] = label.head
                located = Located(label.head, [*offsets, record.offset], len(body))
                yield Winner(namespace, located, _event_ids(body))

    def _diverged(self, place: TopicPlace) -> Damaged:
        return Damaged(
            f"Partition {place.partition} of {place.topic} no longer holds the records that were "
            "read from it: the topic was replaced or lost data. To go on with what it holds now, "
            f"stop Hitherto, delete {self.index.path}* and run `hitherto rebuild --all-namespaces`."
        )


def _runs(offsets: Sequence[int]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for offset in offsets:
        is_near = runs and offset - runs[-1][1] <= _WORTH_READING_THROUGH
        runs.append((runs.pop()[0] if is_near else offset, offset + 1))
    return runs


def _part_name(namespace: str, commit_hash: str, part: int) -> bytes:
    return f"{namespace} {commit_hash} {part}".encode()


def _mark(record: TopicRecord) -> str:
    return hashlib.sha256(record.key + record.label).hexdigest()


def _event_ids(body: bytes) -> list[str]:
    try:
        return [envelope.id for envelope in decode(body).envelopes]
    except Damaged:
        # It holds its position all the same, and stops its namespace when it is read.
        return []

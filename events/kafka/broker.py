"""Asking for offsets, fetching and sending. No call waits past the timeout."""

# pyright: reportMissingTypeStubs=false

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import KafkaTimeoutError
from kafka.structs import TopicPartition

from .clients import ClientPool, KafkaEndpoint, connect
from .records import TopicRecord

T = TypeVar("T")

_HEADER = "hitherto"
_KNOCK_AFTER_MS = 500
_PAGE_RECORDS = 5_000
_PAGE_BYTES = 4 << 20


class TopicPlace(NamedTuple):
    topic: str
    partition: int


class RecordPage(NamedTuple):
    records: list[TopicRecord]
    end: int
    """The offset from which to go on."""


class Broker:
    def __init__(self, endpoint: KafkaEndpoint, places: Sequence[TopicPlace]) -> None:
        self.endpoint = endpoint
        self._places = [TopicPartition(*place) for place in places]
        self._consumers = ClientPool(
            endpoint, self._new_consumer, lambda consumer: consumer.close()
        )
        self._producers = ClientPool(endpoint, self._new_producer, _abandon)

    def starts(self, places: Sequence[TopicPlace]) -> dict[TopicPlace, int]:
        with self._consumers.lent() as consumer:
            return self._offsets(consumer.beginning_offsets, places)

    def ends(self, places: Sequence[TopicPlace]) -> dict[TopicPlace, int]:
        with self._consumers.lent() as consumer:
            return self._offsets(consumer.end_offsets, places)

    def fetch(self, place: TopicPlace, start: int, end: int) -> RecordPage:
        """A modest page of [`start`, `end`), which the partition must have reached."""
        wanted = TopicPartition(*place)
        records: list[TopicRecord] = []
        size = 0
        with self._consumers.lent() as consumer:

            def poll(wait_ms: int) -> list[Any]:
                polled = consumer.poll(wait_ms, min(end - start, _PAGE_RECORDS))
                if not polled and consumer.position(wanted, wait_ms) == start:
                    raise KafkaTimeoutError(f"no records came from {place.topic}")
                return polled.get(wanted, [])

            consumer.seek(wanted, start)
            consumer.resume(wanted)
            while start < end and len(records) < _PAGE_RECORDS and size < _PAGE_BYTES:
                polled = self._patiently(poll)
                start = polled[-1].offset + 1 if polled else consumer.position(wanted, 0)
                for each in polled:
                    if each.offset < end:
                        label = dict(each.headers).get(_HEADER) or b""
                        records.append(TopicRecord(each.key or b"", each.value, label, each.offset))
                        size += len(each.value or b"")
            consumer.pause(wanted)
        return RecordPage(records, min(start, end))

    def send(self, place: TopicPlace, records: Sequence[TopicRecord]) -> list[TopicRecord]:
        """The records with their offsets, once the replicas have them. After a failure, any of
        them may still land."""
        with self._producers.lent() as producer:
            futures: list[Any] = []
            for key, value, label, _ in records:
                headers = [(_HEADER, label)] if label else []
                futures.append(producer.send(place.topic, value, key, headers, place.partition))
            offsets = [self._landed(future) for future in futures]
        return [r._replace(offset=offset) for r, offset in zip(records, offsets, strict=True)]

    def close(self) -> None:
        self._consumers.close()
        self._producers.close()

    def _offsets(
        self, ask: Callable[..., Any], places: Sequence[TopicPlace]
    ) -> dict[TopicPlace, int]:
        asked = [TopicPartition(*place) for place in places]
        found = self._patiently(lambda wait_ms: ask(asked, wait_ms))
        return {place: found[place] for place in places}

    def _landed(self, future: Any) -> int:
        return self._patiently(lambda wait_ms: future.get(wait_ms / 1000)).offset

    def _patiently(self, attempt: Callable[[int], T]) -> T:
        """Waits for a slow broker, but not for one that is gone."""
        deadline = time.monotonic() + self.endpoint.timeout_s
        wait_ms = _KNOCK_AFTER_MS
        while True:
            try:
                return attempt(wait_ms)
            except KafkaTimeoutError:
                wait_ms = min(wait_ms * 2, int((deadline - time.monotonic()) * 1000))
                if wait_ms <= 0:
                    raise KafkaTimeoutError(f"no answer in {self.endpoint.timeout_s:g} s") from None
                self.endpoint.knock()

    def _new_consumer(self) -> Any:
        consumer = connect(
            self.endpoint,
            KafkaConsumer,
            allow_auto_create_topics=False,
            auto_offset_reset="none",
            enable_auto_commit=False,
            enable_incremental_fetch_sessions=False,
            # A fetch that waited would hold up the next request on its connection.
            fetch_max_wait_ms=0,
            max_partition_fetch_bytes=128 << 10,
            metrics_enabled=False,
        )
        # Assigning them one at a time would cost a request for metadata at each change.
        consumer.assign(self._places)
        for place in self._places:
            consumer.seek(place, 0)
        consumer.pause(*self._places)
        return consumer

    def _new_producer(self) -> Any:
        return connect(
            self.endpoint,
            KafkaProducer,
            acks="all",
            allow_auto_create_topics=False,
            # A record that lands twice loses to itself, so the broker need keep no state for us.
            enable_idempotence=False,
            max_in_flight_requests_per_connection=1,
            batch_size=64 << 10,
            max_block_ms=int(self.endpoint.timeout_s * 1000),
            metrics_enabled=False,
        )


def _abandon(producer: Any) -> None:
    try:
        producer.close(timeout=0)
    except KafkaTimeoutError:
        # It gives up closing while records are unsent, and would go on trying to send them.
        producer._sender.force_close()

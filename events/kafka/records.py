"""Commits and keys as Kafka records, and the rule that picks the winner of a position."""

import hashlib
import secrets
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from ..commits import Commit, Head, SealingKey

PART_BYTES = 512 << 10
SEGMENT_BYTES = 1 << 20
"""Of the keys' topic. Kafka allows none smaller."""


class TopicRecord(NamedTuple):
    key: bytes
    value: bytes | None
    """None is a tombstone."""
    label: bytes = b""
    offset: int = -1


class Label(BaseModel):
    """The header of each record of a commit. The rule rests on it and not on the commit's own
    format, so that readers of every version pick the same winners."""

    position: int
    hash: str
    recorded_at: int = Field(lt=1 << 63)
    previous: str
    part: int = Field(ge=1, lt=1 << 16)
    parts: int
    partitions: int
    """How many the topic had."""

    @property
    def head(self) -> Head:
        return Head(self.position, self.hash, self.recorded_at)

    def follows(self, head: Head) -> bool:
        return (
            self.position == head.position + 1
            and self.previous == head.hash
            and self.recorded_at > head.recorded_at
        )

    def describes(self, body: bytes) -> bool:
        return hashlib.sha256(body).hexdigest() == self.hash


def partition_of(namespace: str, partitions: int) -> int:
    return zlib.crc32(namespace.encode()) % partitions


def commit_records(namespace: str, commit: Commit, partitions: int) -> Iterator[TopicRecord]:
    starts = range(0, len(commit.body), PART_BYTES)
    for number, start in enumerate(starts, 1):
        label = Label(
            **commit.head._asdict(),
            previous=commit.previous,
            part=number,
            parts=len(starts),
            partitions=partitions,
        )
        value = commit.body[start : start + PART_BYTES]
        yield TopicRecord(namespace.encode(), value, label.model_dump_json().encode())


def label_of(record: TopicRecord) -> Label | None:
    """None if the record is not one of ours."""
    try:
        return Label.model_validate_json(record.label)
    except ValidationError:
        return None


def key_record(namespace: str, key: SealingKey) -> TopicRecord:
    return TopicRecord(key_name(namespace, key.id), key.secret)


NUDGE = TopicRecord(b"filler", None)
"""Kafka finishes a segment that is past its time only when another record comes."""


def destruction(key_names: Iterable[bytes]) -> list[TopicRecord]:
    """Kafka never compacts the segment that it is writing, and on an idle topic never ends it.
    Two fillers cannot share a segment, so they put the tombstones behind a finished one."""
    tombstones = [TopicRecord(name, None) for name in key_names]
    # Random, or a broker that compresses would make them fit.
    filler = TopicRecord(b"filler", secrets.token_bytes(SEGMENT_BYTES // 2))
    return [*tombstones, filler, filler, NUDGE]


def key_name(namespace: str, key_id: str) -> bytes:
    return f"{namespace}/{key_id}".encode()

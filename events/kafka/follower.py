"""Shares the partitions between projectors, through a consumer group that reads nothing."""

# pyright: reportMissingTypeStubs=false

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from typing import Any

from kafka import ConsumerRebalanceListener, KafkaConsumer

from .broker import TopicPlace
from .clients import connect, translated
from .reader import TopicReader

_POLL_MS = 50
_JOIN_POLL_MS = 500


class _Membership(ConsumerRebalanceListener):
    is_joining = True

    def on_partitions_revoked(self, revoked: object) -> None:
        self.is_joining = True

    def on_partitions_assigned(self, assigned: object) -> None:
        self.is_joining = False


class GroupFollower:
    """The group only saves work. Progress is in the graph, so no offset is ever committed."""

    def __init__(
        self, reading: Callable[[], AbstractContextManager[TopicReader]], group: str
    ) -> None:
        self._reading = reading
        self._group = group
        self._member: Any = None
        self._membership = _Membership()
        self._join: Future[None] | None = None
        """While it runs, its thread alone uses the member."""
        self._assigned: list[int] = []
        self._told: dict[int, int] = {}

    def grown(self, *, everything: bool = False) -> dict[str, int]:
        with self._reading() as reader:
            share = self._share(reader)
            if share:
                reader.catch_up(share)
            found: dict[str, int] = {}
            told: dict[int, int] = {}
            for each in share:
                told[each] = reader.index.progress(TopicPlace(reader.topics.commits, each)).offset
                found |= reader.index.grown(each, 0 if everything else self._told.get(each, 0))
            self._told = told
            return found

    def close(self) -> None:
        member, self._member = self._member, None
        if self._join:
            wait([self._join])
        self._join, self._membership, self._assigned = None, _Membership(), []
        if member:
            member.close(autocommit=False, timeout_ms=1000)

    def _share(self, reader: TopicReader) -> list[int]:
        endpoint = reader.broker.endpoint
        try:
            with translated(endpoint):
                if not self._member:
                    self._member = connect(
                        endpoint,
                        KafkaConsumer,
                        group_id=self._group,
                        session_timeout_ms=10_000,
                        heartbeat_interval_ms=1_000,
                        allow_auto_create_topics=False,
                        enable_auto_commit=False,
                        metrics_enabled=False,
                    )
                    self._member.subscribe([reader.topics.commits], listener=self._membership)
                    # A leader that joins before it knows the partitions gives out none of them.
                    self._member.partitions_for_topic(reader.topics.commits)
                self._poll()
        except BaseException:
            self.close()
            raise
        return self._assigned

    def _poll(self) -> None:
        if join := self._join:
            if not join.done():
                return
            self._join = None
            join.result()
        self._member.poll(_POLL_MS)
        if self._membership.is_joining:
            self._join = Future()
            arguments = (self._member, self._join)
            threading.Thread(target=self._see_through, args=arguments, daemon=True).start()
        else:
            assigned = self._member.assignment()
            self._member.pause(*assigned)
            self._assigned = sorted(place.partition for place in assigned)

    def _see_through(self, member: Any, join: Future[None]) -> None:
        """kafka-python drops a join that ends between two polls, and joins again. If it leads the
        group, that starts the next rebalance. So a join is polled without a pause."""
        try:
            while self._membership.is_joining and member is self._member:
                member.poll(_JOIN_POLL_MS)
            join.set_result(None)
        except BaseException as error:
            join.set_exception(error)

"""What a log does about damaged files: its index heals, and its own damage gets a position."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, cast

from ...events.commits import Head
from ...events.errors import Damaged
from ...events.journal import Entry
from ...events.log import Log
from ...events.sqlite import Unreadable
from ...events.sqlite_healing import healing


def with_healing_index(log: Log) -> Log:
    return cast(Log, _HealingLog(log))


class _HealingLog:
    """Each call is safe to repeat, and does so if the index is replaced under it."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._told: dict[str, int] = {}

    def head(self, namespace: str) -> Head:
        head = healing(lambda: self._log.head(namespace))
        if head.position:
            self._told[namespace] = head.position
        return head

    def positions(
        self, namespace: str, event_ids: Collection[str], as_far_as: Head | None = None
    ) -> dict[str, int]:
        def look() -> dict[str, int]:
            # A new index may be short of a head that the old one gave, and so miss a retry's id
            # or an erasure. Asking for that head makes it read on.
            if as_far_as and (told := max(as_far_as.position, self._told.get(namespace, 0))):
                self._log.head_at(namespace, told)
            return self._log.positions(namespace, event_ids, as_far_as)

        return healing(look)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self._log, name)

        def call(*arguments: Any, **options: Any) -> Any:
            return healing(lambda: method(*arguments, **options))

        return call


def locating(
    read: Callable[[str, int, int], Iterator[Entry]], namespace: str, after: int, upto: int
) -> Iterator[Entry]:
    """A bad page of the file fails a whole run of commits, so that run is read one by one."""
    try:
        for entry in read(namespace, after, upto):
            yield entry
            after += 1
    except Unreadable:
        for position in range(after + 1, upto + 1):
            try:
                yield from read(namespace, position - 1, position)
            except Unreadable as error:
                raise Damaged(
                    f"The log of namespace {namespace} cannot be read at position {position}: "
                    f"{error}"
                ) from error

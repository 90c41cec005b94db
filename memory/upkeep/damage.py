"""Finds the position at which a log's file is damaged."""

from collections.abc import Callable, Iterator

from ...events.journal import Entry
from ...runtime.errors import Damaged
from ...runtime.sqlite import Unreadable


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

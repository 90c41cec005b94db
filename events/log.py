"""The port to a log, which stores sealed commits and their keys and reads neither."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from .commits import Commit, Head
from .sealing import Key

RESERVED = "@organisation"
"""Holds what belongs to no user. No caller can name it, and it is never projected."""


class Stored(NamedTuple):
    head: Head
    """As noted when the commit was appended."""
    body: bytes


class Log(Protocol):
    """Safe to share between threads. Every read sees every append that has returned, in any
    process."""

    def namespaces(self) -> list[str]:
        """Those with a commit, sorted."""
        ...

    def head(self, namespace: str) -> Head: ...

    def head_at(self, namespace: str, position: int) -> Head | None:
        """None if there is no such commit."""
        ...

    def head_when(self, namespace: str, moment: int) -> Head:
        """The last commit recorded at or before `moment`."""
        ...

    def positions(self, namespace: str, event_ids: Collection[str]) -> dict[str, int]:
        """The position of each of these events that is in the log."""
        ...

    def append(self, namespace: str, commit: Commit, keys: Sequence[Key]) -> bool:
        """Stores the commit and its keys durably, or returns False if its position is taken."""
        ...

    def read(self, namespace: str, after: int, upto: int) -> list[Stored]:
        """The next commits in (`after`, `upto`], in order: as many as make a modest page."""
        ...

    def secrets(self, namespace: str, key_ids: Collection[str]) -> dict[str, bytes]:
        """Those of the keys that exist."""
        ...

    def close(self) -> None: ...

"""The port to a log, which stores sealed commits and their keys and reads neither."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from .commits import Commit, Head, SealingKey

RESERVED = "@organisation"
"""Holds what belongs to no user. No caller can name it, and it is never projected."""

PAGE_BYTES, PAGE_COMMITS = 8 << 20, 500


class StoredCommit(NamedTuple):
    head: Head
    """As noted when the commit was appended."""
    body: bytes


class Follower(Protocol):
    """Watches a share of the namespaces, for one thread."""

    def grown(self, *, everything: bool = False) -> dict[str, int]:
        """The last position of each namespace that grew, or came into the share, since the call
        before; with `everything`, of each in the share. It does not wait for news."""
        ...

    def close(self) -> None: ...


class Log(Protocol):
    """Safe to share between threads. Every read sees every append that has returned, in any
    process."""

    def identity(self) -> str:
        """Tells this log from any other, even one that was given the same commits."""
        ...

    def namespaces(self) -> list[str]:
        """Those with a commit, sorted."""
        return sorted(self.heads())

    def heads(self) -> dict[str, int]:
        """The last position of each namespace with a commit."""
        ...

    def follow(self, team: str) -> Follower:
        """The followers of a team cover every namespace between them. Shares may overlap."""
        ...

    def head(self, namespace: str) -> Head: ...

    def head_at(self, namespace: str, position: int) -> Head | None:
        """None if there is no such commit."""
        ...

    def head_when(self, namespace: str, moment: int) -> Head:
        """The last commit recorded at or before `moment`."""
        ...

    def positions(
        self, namespace: str, event_ids: Collection[str], as_far_as: Head | None = None
    ) -> dict[str, int]:
        """The position of each of these events that is in the log.

        Given a head that this log has returned, it need not look for later commits.
        """
        ...

    def append(self, namespace: str, commit: Commit, keys: Sequence[SealingKey]) -> bool:
        """Stores the commit and its keys durably, or returns False if its position is taken.

        Raises `OutcomeUnknown` if it cannot tell which, and the commit may still land.
        """
        ...

    def read(self, namespace: str, after: int, upto: int) -> list[StoredCommit]:
        """The next commits in (`after`, `upto`], in order: as many as make a modest page."""
        ...

    def secrets(self, namespace: str, key_ids: Collection[str]) -> dict[str, bytes]:
        """Those of the keys that exist."""
        ...

    def key_ids(self, namespace: str, before: str) -> set[str]:
        """Of the keys stored before that one, at least; and of none whose commit may yet land."""
        ...

    def destroy(self, namespace: str, key_ids: Collection[str]) -> list[str]:
        """Destroys the keys for good. Returns notices of where their bytes last longer."""
        ...

    def close(self) -> None: ...

"""What the harness asks of a memory system."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol

Turn = dict[str, Any]
"""`id`, `text`, `at` and `session`, with a `speaker` or a `role`."""

Want = Literal["turns", "facts", "anything"]
"""What a search is for. A system that keeps one kind of memory returns that."""


class Failure(Exception):
    """Ends a run with its message."""


class Hit(NamedTuple):
    text: str
    at: str
    turn: str | None
    """The id of the turn, if the memory is one."""


class Prompt(NamedTuple):
    text: str
    turns: set[str]
    """The ids of the turns that it shows, or that its lines come from."""


class System(Protocol):
    def describe(self) -> dict[str, Any]:
        """Its `version`, its `adjustments`, and its other `packages`."""
        ...

    def add(self, namespace: str, turns: Sequence[Turn]) -> Counter[str]:
        """Returns how many memories each session yielded."""
        ...

    def search(
        self, namespace: str, query: str, top_k: int, want: Want, as_of: str | None = None
    ) -> list[Hit]: ...

    def count(self, namespace: str, as_of: str | None) -> int:
        """Its current memories."""
        ...

    def close(self) -> None: ...


def line(turn: Turn) -> str:
    """A turn for a system that takes plain text."""
    return f"{turn.get('speaker') or turn['role']}: {turn['text']}"


def said_by(held: list[tuple[Hit, Any]], as_of: str | None) -> list[tuple[Hit, Any]]:
    """A baseline's `as_of`, over its turns and what it keeps about each."""
    if as_of is None:
        return held
    limit = datetime.fromisoformat(as_of)
    return [pair for pair in held if datetime.fromisoformat(pair[0].at) <= limit]

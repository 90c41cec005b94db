"""What a sync remembers between runs. It is kept outside the log, so that it outlives an erasure.

It therefore holds no name and no text: only hashes, stamps and why a file was refused.
"""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from ...runtime.errors import Damaged
from ...runtime.files import locked
from ..files.delivery import deliver, make_folders
from .connectors.interface import mark

FOLDER = "sync"
PLACE = re.compile(rf"{FOLDER}/[0-9a-f]{{16}}/state\.json")
"""Of a bookmark, within the home."""

_SAVE_EVERY_S = 5


class Seen(NamedTuple):
    stamp: str
    content: str
    """A hash, which tells a file that was only touched or copied from one that changed."""
    refusal: str = ""
    gone_since: int = 0
    """When the source first lacked it, in seconds since 1970."""


class SyncState(BaseModel):
    namespace: str = ""
    """A hash of its name."""
    position: int = 0
    cursor: str = ""
    encoding: str | None = None
    seen: dict[str, Seen] = Field(default_factory=dict[str, Seen])
    """By the hash of an item's id."""
    before_loss: list[str] = Field(default_factory=list[str])
    """Until a run finds no great loss, the hashes of the ids that the source had before."""


class Bookmark:
    def __init__(self, path: Path, again: bool) -> None:
        self._path = path
        self._stored: bytes = path.read_bytes() if path.exists() else b""
        self._saved_at = time.monotonic()
        try:
            self.state = SyncState.model_validate_json(self._stored or b"{}")
        except ValidationError:
            if not again:
                raise Damaged(
                    f"{path} is damaged. `hitherto sync --again` makes it anew, and also brings "
                    "back what was erased here but is still at the source."
                ) from None
            self.state = SyncState()
        if again:  # Reading anew does not confirm a loss.
            self.state = SyncState(before_loss=self.state.before_loss)

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at > _SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        if (data := self.state.model_dump_json().encode()) != self._stored:
            deliver([data], self._path)
        self._stored, self._saved_at = data, time.monotonic()


@contextmanager
def bookmark(home: Path, namespace: str, source: str, again: bool) -> Generator[Bookmark]:
    """Two syncs of one source into one namespace take turns."""
    folder = home / FOLDER / mark(f"{namespace}\n{source}")
    make_folders(home, folder)
    with locked(folder):
        held = Bookmark(folder / "state.json", again)
        held.state.namespace = mark(namespace)
        try:
            yield held
        finally:
            held.save()


def states_of(home: Path, namespace: str) -> Iterator[SyncState]:
    """What each of the namespace's sources last saved."""
    for path in (home / FOLDER).glob("*/state.json"):
        with suppress(FileNotFoundError, ValidationError):  # Its own sync reports damage.
            state = SyncState.model_validate_json(path.read_bytes())
            if state.namespace == mark(namespace):
                yield state

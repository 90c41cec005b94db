"""The episodes that wait: which namespaces may have some for the model, and in what order."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...graph.rows import EpisodeRow, StatusRow
from ...graph.snapshot import Snapshot
from ...runtime.batches import batched
from ...runtime.errors import Unavailable
from ...runtime.files import file_name, for_owner
from ..core.namespace import Namespace

_EPISODES_PER_READ = 1_000


class Place(NamedTuple):
    """An episode's, in the queue."""

    at: int
    arrival: int
    episode: str
    conversation: tuple[str | None, ...]


def conversation_of(episode: EpisodeRow) -> tuple[str | None, ...]:
    return episode.session, episode.agent, episode.document


def unfinished(namespace: Namespace, statuses: Collection[str]) -> list[str]:
    rows = namespace.read(lambda now: now.having(StatusRow, "status", statuses))
    return [row.episode for row in rows]


def in_order(namespace: Namespace, ids: Sequence[str]) -> list[Place]:
    """As they were said, so that a model is shown what came before each."""
    pages = (namespace.read(partial(_places, some)) for some in batched(ids, _EPISODES_PER_READ))
    return sorted(place for page in pages for place in page)


def _places(ids: Sequence[str], now: Snapshot) -> list[Place]:
    episodes = now.having(EpisodeRow, "id", ids)
    return [Place(e.at, e.arrival, e.id, conversation_of(e)) for e in episodes]


class Reminders:
    """A file for each namespace that may have episodes for the model, so that any process of the
    home finds them without a visit to every namespace."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, namespace: str) -> None:
        path = self._path(namespace)
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            if not (path.exists() and path.stat().st_size):
                with open(path, "w", encoding="utf-8", opener=for_owner) as file:
                    file.write(namespace)
        except FileNotFoundError:
            pass  # Who removed it just now will look for pending episodes next.
        except OSError as error:
            raise Unavailable(f"Cannot write {path}: {error.strerror}.") from error

    def remove(self, namespace: str) -> None:
        with suppress(OSError):
            self._path(namespace).unlink()

    def namespaces(self) -> list[str]:
        names: list[str] = []
        for path in self._folder.glob("*.waiting"):
            with suppress(OSError):
                name = path.read_text("utf-8", "replace")
                names += [name] if path == self._path(name) else []
        return names

    def _path(self, namespace: str) -> Path:
        return self._folder / f"{file_name(namespace)}.waiting"

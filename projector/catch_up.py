"""Keeps a graph in step with the log. Any number of projectors may do so at once."""

from collections.abc import Callable
from typing import TypeVar

from ..events.errors import Damaged, HithertoError
from ..events.journal import Journal, NamespaceLocks
from ..graph.snapshot import Snapshot
from ..graph.store import Checkpoint, GraphStore
from .projection import project

T = TypeVar("T")


class Projector:
    def __init__(self, journal: Journal, graph: GraphStore) -> None:
        self._journal = journal
        self._graph = graph
        self._locks = NamespaceLocks()

    def catch_up(self, namespace: str, position: int) -> Checkpoint:
        """Applies whatever commits the graph lacks up to `position`.

        Stops with `Damaged` at a commit that it cannot apply; it never skips one.
        """
        while (checkpoint := self._checked(namespace)).position < position:
            with self._locks[namespace]:
                self._advance(namespace, position)
        return checkpoint

    def read(self, namespace: str, position: int, look: Callable[[Snapshot], T]) -> T:
        """What `look` finds at `position`. It runs again if a rebuild lands meanwhile."""
        while True:
            generation = self.catch_up(namespace, position).generation
            try:
                found = look(Snapshot(self._graph, namespace, position))
            except Exception:
                if self._graph.checkpoint(namespace).generation == generation:
                    raise
            else:
                if self._graph.checkpoint(namespace).generation == generation:
                    return found

    def _advance(self, namespace: str, position: int) -> None:
        """Stops early if another projector or a rebuild got in between."""
        checkpoint = self._checked(namespace)
        for entry in self._journal.read(namespace, checkpoint.position, position):
            before = Snapshot(self._graph, namespace, checkpoint.position)
            try:
                changes = project(before, entry.events)
            except HithertoError:
                raise
            except Exception as error:
                if self._graph.checkpoint(namespace) != checkpoint:
                    return
                raise Damaged(
                    f"Namespace {namespace} is stopped at position {before.position + 1}, "
                    f"which cannot be applied ({error!r}). Try `hitherto rebuild`."
                ) from error
            applied = self._graph.apply(namespace, checkpoint, entry.commit.head.hash, changes)
            if applied is None:
                return
            checkpoint = applied

    def _checked(self, namespace: str) -> Checkpoint:
        checkpoint = self._graph.checkpoint(namespace)
        if checkpoint.position:
            head = self._journal.log.head_at(namespace, checkpoint.position)
            if head is None or head.hash != checkpoint.hash:
                raise Damaged(
                    f"The graph of namespace {namespace} was built up to position "
                    f"{checkpoint.position} from a commit that this log does not hold. If the log "
                    "is the right one (restored from a backup, say), run `hitherto rebuild`."
                )
        return checkpoint

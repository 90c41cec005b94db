"""Keeps a graph in step with the log. Any number of projectors may do so at once."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ..events.commits import Head
from ..events.journal import Journal
from ..graph.snapshot import Snapshot
from ..graph.store import Checkpoint, GraphStore
from ..runtime.errors import Damaged, Unavailable
from ..runtime.threads import NamespaceLocks
from .projection import project_batch
from .replay import rebuild

T = TypeVar("T")

_BATCH_ROWS = 5_000
_BATCH_COMMITS = 200
_BULK_RATIO = 100
"""A graph that holds under one in this many commits of a long log is built afresh, in bulk."""
_MAX_REMEMBERED = 4_096


class Projector:
    def __init__(self, journal: Journal, graph: GraphStore, scratch: Path | None = None) -> None:
        """`scratch` is the folder for a replay that is too long for memory."""
        self._journal = journal
        self.graph = graph
        self._scratch = scratch
        self._locks = NamespaceLocks()
        self._reached: dict[str, Checkpoint] = {}

    def catch_up(self, namespace: str, position: int) -> Checkpoint:
        """Applies whatever commits the graph lacks up to `position`.

        Stops with `Damaged` at a commit that it cannot apply; it never skips one.
        """
        position = self._past_erasures(namespace, position)
        checkpoint = self._checked(namespace)
        while checkpoint.position < position:
            with self._locks[namespace]:
                # Another thread may have done the work while this one waited.
                if self._reached.get(namespace) != checkpoint:
                    checkpoint = self._checked(namespace)
                if checkpoint.position < position:
                    checkpoint = self._advance(namespace, checkpoint, position)
        return checkpoint

    def read(self, namespace: str, position: int, look: Callable[[Snapshot], T]) -> T:
        """What `look` finds at `position`. It runs again if a rebuild lands meanwhile."""
        # The check that follows the look also shows whether the remembered checkpoint still stood.
        reached = self._reached.get(namespace)
        while True:
            if reached is None or reached.position < self._past_erasures(namespace, position):
                reached = self.catch_up(namespace, position)
            try:
                found = look(Snapshot(self.graph, namespace, position))
            except Unavailable:
                raise  # Asking for the checkpoint would only double the wait.
            except Exception:
                if _follows(self._checked(namespace), reached):
                    raise
            else:
                if _follows(self._checked(namespace), reached):
                    return found
            reached = None

    def as_it_stands(self, namespace: str) -> Snapshot:
        """Without catching up, so it may still show what was erased."""
        return Snapshot(self.graph, namespace, self._checked(namespace).position)

    def _past_erasures(self, namespace: str, position: int) -> int:
        """A graph that has not reached the last erasure is wrong about earlier positions too."""
        return max(position, self._journal.erasures(namespace).position)

    def _advance(self, namespace: str, checkpoint: Checkpoint, position: int) -> Checkpoint:
        """Stops early if another projector or a rebuild got in between."""
        if self._past_erasures(namespace, 0) > checkpoint.position:
            rebuild(self._journal, self.graph, namespace, Head(), self._scratch)
            return self._checked(namespace)
        entries = self._journal.read(namespace, checkpoint.position, position)
        may_fill = True
        while checkpoint.position < position:
            before = Snapshot(self.graph, namespace, checkpoint.position)
            batch, hash, failure = project_batch(
                before, entries, max_rows=_BATCH_ROWS, max_commits=_BATCH_COMMITS
            )
            is_long = batch.after.position < position and not failure
            is_nearly_empty = checkpoint.position * _BULK_RATIO < position
            if is_long and is_nearly_empty and may_fill:
                if self._filled(namespace, position):
                    return self._checked(namespace)
                may_fill = False
            if batch.commits:
                applied = self.graph.apply(namespace, checkpoint, hash, *batch.commits)
                if applied is None:
                    return self._checked(namespace)
                checkpoint = self._remember(namespace, applied)
            if failure:
                if (found := self._checked(namespace)) != checkpoint:
                    return found
                raise failure
        return checkpoint

    def _filled(self, namespace: str, position: int) -> bool:
        """Builds the graph in bulk. On damage, the batches go as far as they can and report it."""
        if head := self._journal.log.head_at(namespace, position):
            with suppress(Damaged):
                rebuild(self._journal, self.graph, namespace, head, self._scratch)
                return True
        return False

    def _checked(self, namespace: str) -> Checkpoint:
        checkpoint = self.graph.checkpoint(namespace)
        if checkpoint.position:
            head = self._journal.log.head_at(namespace, checkpoint.position)
            if head is None or head.hash != checkpoint.hash:
                raise Damaged(
                    f"The graph of namespace {namespace} was built up to position "
                    f"{checkpoint.position} from a commit that this log does not hold. Check that "
                    "`kafka` and `home` name the log that feeds this graph. Only if they do (it "
                    f"was restored from a backup, say), run `hitherto rebuild -n {namespace}`."
                )
        return self._remember(namespace, checkpoint)

    def _remember(self, namespace: str, checkpoint: Checkpoint) -> Checkpoint:
        if len(self._reached) >= _MAX_REMEMBERED:
            self._reached.clear()
        self._reached[namespace] = checkpoint
        return checkpoint


def _follows(later: Checkpoint, earlier: Checkpoint) -> bool:
    return later.generation == earlier.generation and later.position >= earlier.position

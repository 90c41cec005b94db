"""Replay: building a graph afresh from the log, to replace the live one or to check it."""

import shutil
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..events.commits import Head
from ..events.journal import Journal, OpenedCommit
from ..graph.rows import Row
from ..graph.snapshot import Snapshot
from ..graph.sqlite_store import SqliteStore
from ..graph.store import GraphStore, Version
from ..graph.tables import TABLES
from ..runtime.caches import Cache, Caches
from ..runtime.files import file_name
from .projection import project_batch

Replayed = Callable[[type[Row]], Iterable[Version[Row]]]
"""Gives the versions of one kind of row."""

_MAX_ROWS_IN_MEMORY = 1_000_000
"""About 150,000 facts. A longer replay goes through a scratch file."""


def rebuild(
    journal: Journal, graph: GraphStore, namespace: str, head: Head, folder: Path | None
) -> None:
    """Builds up to `head`, or to the last erasure if that is later. Readers go on with the old
    graph until the new one is whole. `folder` is for scratch."""
    erasures = journal.erasures(namespace)
    if erasures.position > head.position:
        head = journal.log.head_at(namespace, erasures.position) or head
    with replayed(journal, namespace, head.position, folder) as fresh:
        versions = (version for kind in TABLES for version in fresh(kind))
        graph.replace(namespace, head.position, head.hash, versions)
    journal.log.head(namespace)
    if journal.erasures(namespace).count > erasures.count:
        # What it swapped in was read before that erasure, whose scrubbing may be over.
        rebuild(journal, graph, namespace, head, folder)
        graph.scrub(namespace)


class ReplayRemains(Cache):
    """What a rebuild leaves behind: scratch folders, and the graph that it replaced."""

    def __init__(self, caches: Caches, journal: Journal, graph: GraphStore) -> None:
        super().__init__(caches)
        self._home = caches.home
        self._journal = journal
        self._graph = graph

    def purge(self, namespace: str) -> list[str]:
        """Spares the scratch of replays that began after the last erasure."""
        current = _scratch_name(self._journal, namespace)
        for path in self._home.glob(f"{current.rpartition('.')[0]}.*"):
            if not path.name.startswith(current):
                with suppress(FileNotFoundError):
                    shutil.rmtree(path)
        return self._graph.scrub(namespace)


def _scratch_name(journal: Journal, namespace: str) -> str:
    return f"replay-{file_name(namespace)}.{journal.erasures(namespace).count}-"


@contextmanager
def replayed(
    journal: Journal,
    namespace: str,
    upto: int,
    folder: Path | None,
    entries: Iterator[OpenedCommit] | None = None,
) -> Generator[Replayed]:
    """A graph of the commits up to `upto`, in memory if it fits."""
    with (
        TemporaryDirectory(prefix=_scratch_name(journal, namespace), dir=folder) as scratch,
        closing(SqliteStore(Path(scratch) / "graph.db")) as store,
    ):
        entries = entries or journal.read(namespace, 0, upto)
        while (stored := store.checkpoint(namespace)).position < upto:
            before = Snapshot(store, namespace, stored.position)
            batch, hash, failure = project_batch(
                before, entries, max_rows=_MAX_ROWS_IN_MEMORY, max_commits=upto
            )
            if failure:
                raise failure
            if len(batch.commits) == upto:
                opened = batch.versions().opened
                del batch
                yield opened.__getitem__
                return
            store.apply(namespace, stored, hash, *batch.commits)
            del batch  # Or two would be in memory at once.
        yield partial(versions_in, Snapshot(store, namespace, upto))


def versions_in(snapshot: Snapshot, kind: type[Row]) -> Iterator[Version[Row]]:
    return snapshot.store.versions(snapshot.namespace, kind, 0, snapshot.position)

"""Replay: building a graph afresh from the log, to replace the live one or to check it."""

import shutil
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from ..events.commits import Head
from ..events.journal import Entry, Journal
from ..graph.records import schema_at
from ..graph.rows import (
    ClaimRow,
    FactRow,
    MentionRow,
    R,
    RecordRow,
    Row,
    SourceRow,
    WriteRow,
    is_derived,
)
from ..graph.snapshot import Snapshot
from ..graph.sqlite_store import SqliteStore
from ..graph.store import GraphStore, Version
from ..graph.tables import TABLES
from ..runtime.caches import Cache, Caches
from ..runtime.files import file_name
from . import records
from .facts import derive_whole
from .projection import project_batch

_Replayed = Callable[[type[Row]], Iterable[Version[Row]]]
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
    with _replayed(journal, namespace, head.position, folder) as fresh:
        versions = (version for kind in TABLES for version in fresh(kind))
        graph.replace(namespace, head.position, head.hash, versions)
    journal.log.head(namespace)
    if journal.erasures(namespace).count > erasures.count:
        # What it swapped in was read before that erasure, whose scrubbing may be over.
        rebuild(journal, graph, namespace, head, folder)
        graph.scrub(namespace)


def rehearse(
    journal: Journal, namespace: str, entries: Iterator[Entry], upto: int, folder: Path
) -> None:
    """Raises `Damaged` if commits that are not in the log yet could not be applied."""
    with _replayed(journal, namespace, upto, folder, entries):
        pass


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


def differences(journal: Journal, live: Snapshot, folder: Path) -> list[str]:
    """Where `live`, at any position up to its own, is not what the log gives.

    Raises `Damaged` if the log itself fails a check.
    """
    problems: list[str] = []
    with _replayed(journal, live.namespace, live.position, folder) as fresh:
        for kind, table in TABLES.items():
            found, expected = Counter(_versions(live, kind)), Counter(fresh(kind))
            if differing := (found - expected) + (expected - found):
                row = next(iter(differing)).row
                problems.append(
                    f"The graph differs from a replay in its {table.name} rows, "
                    f"first at {row[0]}. Run `hitherto rebuild -n {live.namespace}`."
                )
        problems += _misplaced_events(journal, live)
        if Counter(_from_claims(fresh)) != Counter(derive_whole(_believed(fresh, ClaimRow))):
            problems.append("The facts differ from a rerun of whole slots: a fault in Hitherto.")
        if not problems and Counter(_believed(fresh, RecordRow)) != Counter(
            records.derive_whole(schema_at(live), _believed(fresh, WriteRow))
        ):
            problems.append("The records differ from a rerun of whole slots: a fault in Hitherto.")
    return problems


def _misplaced_events(journal: Journal, live: Snapshot) -> list[str]:
    """The log finds events through an index, on which a retry's counting once depends."""
    for commit, _, _ in journal.read(live.namespace, 0, live.position):
        expected = {envelope.id: commit.head.position for envelope in commit.envelopes}
        if journal.log.positions(live.namespace, expected) != expected:
            return [
                f"The log's index of events is wrong at position {commit.head.position}. "
                "Export the namespace and import it into a new home."
            ]
    return []


@contextmanager
def _replayed(
    journal: Journal,
    namespace: str,
    upto: int,
    folder: Path | None,
    entries: Iterator[Entry] | None = None,
) -> Generator[_Replayed]:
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
                opened = batch.history().opened
                del batch
                yield opened.__getitem__
                return
            store.apply(namespace, stored, hash, *batch.commits)
            del batch  # Or two would be in memory at once.
        yield partial(_versions, Snapshot(store, namespace, upto))


def _believed(graph: _Replayed, kind: type[R]) -> Iterator[R]:
    return (cast(R, version.row) for version in graph(kind) if version.until is None)


def _from_claims(graph: _Replayed) -> Iterator[Row]:
    """Facts, their sources and their mentions, bar those that an edit derived."""
    derived = {fact.id for fact in _believed(graph, FactRow) if is_derived(fact)}
    yield from (fact for fact in _believed(graph, FactRow) if fact.id not in derived)
    yield from (row for row in _believed(graph, SourceRow) if row.fact not in derived)
    yield from (row for row in _believed(graph, MentionRow) if row.fact not in derived)


def _versions(snapshot: Snapshot, kind: type[Row]) -> Iterator[Version[Row]]:
    return snapshot.store.versions(snapshot.namespace, kind, 0, snapshot.position)

"""Replay: building a graph afresh from the log, to replace the live one or to check it."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from ..events.commits import Head
from ..events.journal import Journal
from ..graph.rows import TABLES, ClaimRow, FactRow, MentionRow, Row, SourceRow
from ..graph.snapshot import Snapshot
from ..graph.sqlite_store import SqliteStore
from ..graph.store import GraphStore, Version
from .batching import project_batch
from .facts import derive_whole

_MAX_ROWS_IN_MEMORY = 1_000_000
"""About 150,000 facts. A longer replay goes through a scratch file."""


def rebuild(
    journal: Journal, graph: GraphStore, namespace: str, head: Head, folder: Path | None
) -> None:
    """Readers go on with the old graph until the new one is whole. `folder` is for scratch."""
    with _replayed(journal, namespace, head.position, folder) as fresh:
        versions = (version for kind in TABLES for version in fresh(kind))
        graph.replace(namespace, head.position, head.hash, versions)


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
                    f"first at {row[0]}. Run `hitherto rebuild`."
                )
        problems += _misplaced_events(journal, live)
        derived = (v for kind in (FactRow, SourceRow, MentionRow) for v in fresh(kind))
        claims = cast(Iterator[ClaimRow], _believed(fresh(ClaimRow)))
        if Counter(_believed(derived)) != Counter(derive_whole(claims)):
            problems.append("The facts differ from a rerun of whole slots: a fault in Hitherto.")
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
    journal: Journal, namespace: str, upto: int, folder: Path | None
) -> Generator[Callable[[type[Row]], Iterable[Version[Row]]]]:
    """Gives the versions of each kind of row."""
    with (
        TemporaryDirectory(prefix="replay-", dir=folder) as scratch,
        closing(SqliteStore(Path(scratch) / "graph.db")) as store,
    ):
        entries = journal.read(namespace, 0, upto)
        while (stored := store.checkpoint(namespace)).position < upto:
            before = Snapshot(store, namespace, stored.position)
            batch, hash, failure = project_batch(
                before, entries, max_rows=_MAX_ROWS_IN_MEMORY, max_commits=upto
            )
            if failure:
                raise failure
            if len(batch.commits) == upto:
                yield batch.opened.__getitem__
                return
            store.apply(namespace, stored, hash, *batch.commits)
            del batch  # Or two would be in memory at once.
        yield partial(_versions, Snapshot(store, namespace, upto))


def _believed(versions: Iterable[Version[Row]]) -> Iterator[Row]:
    return (version.row for version in versions if version.until is None)


def _versions(snapshot: Snapshot, kind: type[Row]) -> Iterator[Version[Row]]:
    return snapshot.store.versions(snapshot.namespace, kind, 0, snapshot.position)

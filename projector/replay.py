"""Replay: building a graph afresh from the log, to replace the live one or to check it."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..events.commits import Head
from ..events.journal import Journal
from ..graph.rows import TABLES, ClaimRow, FactRow, MentionRow, Row, SourceRow
from ..graph.snapshot import Snapshot
from ..graph.sqlite_store import SqliteStore
from ..graph.store import GraphStore, Version
from .catch_up import Projector
from .facts import derive_whole


def rebuild(journal: Journal, graph: GraphStore, namespace: str, head: Head, folder: Path) -> None:
    """Readers go on with the old graph until the new one is whole. `folder` is for scratch."""
    with _replayed(journal, namespace, head.position, folder) as fresh:
        versions = (version for kind in TABLES for version in _versions(fresh, kind))
        graph.replace(namespace, head.position, head.hash, versions)


def differences(journal: Journal, live: Snapshot, folder: Path) -> list[str]:
    """Where `live`, at any position up to its own, is not what the log gives.

    Raises `Damaged` if the log itself fails a check.
    """
    problems: list[str] = []
    with _replayed(journal, live.namespace, live.position, folder) as fresh:
        for kind, table in TABLES.items():
            found, expected = Counter(_versions(live, kind)), Counter(_versions(fresh, kind))
            if differing := (found - expected) + (expected - found):
                row = next(iter(differing)).row
                problems.append(
                    f"The graph differs from a replay in its {table.name} rows, "
                    f"first at {row[0]}. Run `hitherto rebuild`."
                )
        problems += _misplaced_events(journal, live)
        derived = (row for kind in (FactRow, SourceRow, MentionRow) for row in fresh.select(kind))
        if Counter(derived) != Counter(derive_whole(fresh.select(ClaimRow))):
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
def _replayed(journal: Journal, namespace: str, upto: int, folder: Path) -> Generator[Snapshot]:
    with (
        TemporaryDirectory(prefix="replay-", dir=folder) as scratch,
        closing(SqliteStore(Path(scratch) / "graph.db")) as store,
    ):
        Projector(journal, store).catch_up(namespace, upto)
        yield Snapshot(store, namespace, upto)


def _versions(snapshot: Snapshot, kind: type[Row]) -> Iterator[Version[Row]]:
    return snapshot.store.versions(snapshot.namespace, kind, 0, snapshot.position)

"""Checks by replay: of commits before they are imported, and of a graph against its log."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ..events.journal import Journal, OpenedCommit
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
from ..graph.tables import TABLES
from . import records
from .facts import derive_whole
from .replay import Replayed, replayed, versions_in


def differences(journal: Journal, live: Snapshot, folder: Path) -> list[str]:
    """Where `live`, at any position up to its own, is not what the log gives.

    Raises `Damaged` if the log itself fails a check.
    """
    problems: list[str] = []
    with replayed(journal, live.namespace, live.position, folder) as fresh:
        for kind, table in TABLES.items():
            found, expected = Counter(versions_in(live, kind)), Counter(fresh(kind))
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


def _believed(graph: Replayed, kind: type[R]) -> Iterator[R]:
    return (cast(R, version.row) for version in graph(kind) if version.until is None)


def _from_claims(graph: Replayed) -> Iterator[Row]:
    """Facts, their sources and their mentions, except those that an edit derived."""
    derived = {fact.id for fact in _believed(graph, FactRow) if is_derived(fact)}
    yield from (fact for fact in _believed(graph, FactRow) if fact.id not in derived)
    yield from (row for row in _believed(graph, SourceRow) if row.fact not in derived)
    yield from (row for row in _believed(graph, MentionRow) if row.fact not in derived)


def rehearse(
    journal: Journal, namespace: str, entries: Iterator[OpenedCommit], upto: int, folder: Path
) -> None:
    """Raises `Damaged` if commits that are not in the log yet could not be applied."""
    with replayed(journal, namespace, upto, folder, entries):
        pass

"""Projecting a run of commits in memory, to be stored together."""

from collections.abc import Iterator
from typing import NamedTuple

from ..events.journal import Entry
from ..graph.batch import Batch
from ..graph.snapshot import Snapshot
from ..runtime.errors import Damaged, HithertoError
from .projection import project


class Projected(NamedTuple):
    batch: Batch
    hash: str
    """Of the batch's last commit."""
    failure: Damaged | None = None
    """Why the commit after that cannot be applied."""


def project_batch(
    before: Snapshot, entries: Iterator[Entry], *, max_rows: int, max_commits: int
) -> Projected:
    """Takes commits from `entries` until they end, one fails, or a limit is reached."""
    batch, hash = Batch(before), ""
    try:
        for entry in entries:
            _add(batch, entry)
            hash = entry.commit.head.hash
            if batch.size >= max_rows or len(batch.commits) >= max_commits:
                break
    except Damaged as failure:
        return Projected(batch, hash, failure)
    return Projected(batch, hash)


def _add(batch: Batch, entry: Entry) -> None:
    try:
        changes = project(batch.after if batch.commits else batch.before, entry.events)
    except HithertoError:
        raise
    except Exception as error:
        namespace = batch.before.namespace
        raise Damaged(
            f"Namespace {namespace} is stopped at position {batch.position + 1}, "
            f"which cannot be applied ({error!r}). Try `hitherto rebuild -n {namespace}`."
        ) from error
    batch.add(changes)

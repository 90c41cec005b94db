"""Counts over a whole namespace, kept from call to call and moved along by what changed."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice

from ...graph.rows import Row
from ...graph.snapshot import Snapshot
from ...graph.store import Scalar
from ...runtime.caches import CachedView, Caches, ViewCache

Counts = Mapping[Scalar | None, int]

_MAX_CHANGES = 5_000
"""Past this many, the store counts afresh sooner than we read them."""
_MIN_ROWS = 1_000
"""Fewer are counted in no time, and would push out the counts that are worth keeping."""


class _KeptCounts(CachedView):
    position = 0
    counts: Counts | None = None


class Census:
    def __init__(self, caches: Caches) -> None:
        self._kept = ViewCache[_KeptCounts](caches)

    def count(self, snapshot: Snapshot, kind: type[Row], by: str | None = None) -> Counts:
        """How many rows there are for each value of the field `by`, or else under None."""
        reached, _, generation = snapshot.store.checkpoint(snapshot.namespace)
        with self._kept.lend(snapshot.namespace, generation, _KeptCounts, (kind, by)) as kept:
            counts = _moved(kept, snapshot, kind, by)
            if counts is None:
                counts = snapshot.count_by(kind, by)
            kept.position, kept.counts = snapshot.position, counts
            kept.is_dropped |= reached < snapshot.position or sum(counts.values()) < _MIN_ROWS
        return counts


def _moved(kept: _KeptCounts, snapshot: Snapshot, kind: type[Row], by: str | None) -> Counts | None:
    """The kept counts at the snapshot's position, later or earlier. None if that is too far."""
    if kept.counts is None or kept.position == snapshot.position:
        return kept.counts
    after, upto = sorted((kept.position, snapshot.position))
    direction = 1 if upto == snapshot.position else -1
    versions = snapshot.store.versions(snapshot.namespace, kind, after, upto)
    changes = list(islice(versions, _MAX_CHANGES))
    if len(changes) == _MAX_CHANGES:
        return None
    counts = Counter(kept.counts)
    for row, since, until in changes:
        value = getattr(row, by) if by else None
        counts[value] += direction * ((since > after) - (until is not None))
        if not counts[value]:
            del counts[value]
    return counts

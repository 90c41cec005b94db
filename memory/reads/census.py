"""Counts over a whole namespace, kept from call to call and moved along by what changed."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...graph.rows import Row
from ...graph.selection import Scalar
from ...graph.snapshot import Snapshot
from ...graph.store import GraphStore

Counts = Mapping[Scalar | None, int]

_MAX_CHANGES = 5_000
"""Past this many, the store counts afresh sooner than we read them."""
_MIN_ROWS = 1_000
"""Fewer are counted in no time, and would push out the counts that are worth keeping."""
_MAX_KEPT = 256


class _Kept(NamedTuple):
    generation: int
    position: int
    counts: Counts


_lock = threading.Lock()
_kept = WeakKeyDictionary[GraphStore, OrderedDict[tuple[str, type[Row], str | None], _Kept]]()


def census(snapshot: Snapshot, kind: type[Row], by: str | None = None) -> Counts:
    """How many rows there are for each value of the field `by`, or else under None."""
    store, key = snapshot.store, (snapshot.namespace, kind, by)
    # Read first, so that a count which a rebuild overtakes is filed under a spent generation.
    reached, _, generation = store.checkpoint(snapshot.namespace)
    with _lock:
        shelf = _kept.setdefault(store, OrderedDict())
        kept = shelf.get(key)
    counts = _moved(kept, snapshot, kind, by) if kept and kept.generation == generation else None
    if counts is None:
        counts = snapshot.count_by(kind, by)
    with _lock:
        shelf.pop(key, None)
        if reached >= snapshot.position and sum(counts.values()) >= _MIN_ROWS:
            shelf[key] = _Kept(generation, snapshot.position, counts)
        if len(shelf) > _MAX_KEPT:
            shelf.popitem(last=False)
    return counts


def _moved(kept: _Kept, snapshot: Snapshot, kind: type[Row], by: str | None) -> Counts | None:
    """The kept counts at the snapshot's position, later or earlier. None if that is too far."""
    if kept.position == snapshot.position:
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

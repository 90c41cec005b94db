"""The facts about the same subject that are nearest to a fact in meaning."""

from collections.abc import Sequence

import numpy as np

from ...runtime.batches import grouped
from ..index.columns import among
from ..index.view import View

_SAME_TOPIC = 0.25
_BATCH = 10_000


def neighbours(view: View, ids: Sequence[str], as_of: int, count: int) -> dict[str, list[str]]:
    """For each fact that has a vector, up to `count` that have not ended, the nearest first."""
    facts = view.index.facts
    numbers = np.array([number for id in ids if (number := facts.ids.find(id)) >= 0], np.intp)
    rows = facts.rows_of(numbers, view.position)
    rows = rows[rows >= 0]
    rows = rows[facts.texts.has_vector(rows)]
    standing = view.facts & (as_of < facts["valid_to"])
    found: dict[str, list[str]] = {}
    for subject, own in grouped(rows.tolist(), facts["subject"].item).items():
        others = np.flatnonzero(standing & among(facts["subject"], list(view.spellings(subject))))
        batches = np.array_split(others, len(others) // _BATCH + 1)
        cosines = np.hstack([facts.texts.likeness(np.array(own), batch) for batch in batches])
        for row, near in zip(own, cosines, strict=True):
            close = np.flatnonzero((near >= _SAME_TOPIC) & (others != row))
            nearest = others[close[np.argsort(-near[close], kind="stable")[:count]]]
            found[facts.id_of(row)] = list(map(facts.id_of, nearest.tolist()))
    return found

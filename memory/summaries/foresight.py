"""A dream's wording is timeless, so a view from before a plan's date would tell of it as over."""

from collections.abc import Sequence
from datetime import datetime

from ...graph.rows import ClaimRow, FactRow
from ...graph.snapshot import Snapshot
from ...language.dates import find_dates
from ..views.results import Fact


def is_premature(fact: Fact, as_of: datetime) -> bool:
    """Whether a dream worded it, and its date is not yet past."""
    if not fact.inferred or fact.derived_from:
        return False
    if fact.happened:
        return as_of < fact.happened.end
    return any(as_of < date.period.end for date in find_dates(fact.text, fact.valid_from))


def as_then_told(snapshot: Snapshot, facts: Sequence[Fact], as_of: datetime) -> list[Fact]:
    """The facts, with the spoken words in place of premature ones."""
    rows = snapshot.having(FactRow, "id", [f.id for f in facts if is_premature(f, as_of)])
    texts = {c.id: c.text for c in snapshot.having(ClaimRow, "id", [row.claim for row in rows])}
    spoken = {row.id: {"text": texts[row.claim], "inferred": False} for row in rows}
    return [
        fact.model_copy(update=spoken[fact.id]) if fact.id in spoken else fact for fact in facts
    ]

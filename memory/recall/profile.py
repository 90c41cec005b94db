"""A profile of one entity or of a namespace, derived on read."""

from collections.abc import Sequence
from datetime import datetime

from ...events.times import from_micros
from ...graph.rows import ClaimRow, FactRow
from ...graph.snapshot import Snapshot
from ...language.dates import find_dates
from ...search.prompts.profile import ChosenFacts
from ..core.options import options_at
from ..views.results import Fact
from ..views.rows import names_of, show_facts
from .fixed_dates import timeless
from .inquiry import Inquiry
from .results import Profile, Section
from .turns import RecalledTurn, StatedFact, load_turns


def profile(inquiry: Inquiry, limit: int) -> Profile:
    snapshot, as_of, name = inquiry.snapshot, inquiry.as_of, inquiry.entity
    topics = options_at(snapshot).buckets
    outline, notices = inquiry.searcher.outline(snapshot, as_of, name, topics, limit)
    parts = (outline.lasting, outline.recent, *outline.buckets.values())
    rows = snapshot.having(FactRow, "id", {id for part in parts for id in part.ids})
    shown = as_then_told(snapshot, show_facts(snapshot, rows, as_of), from_micros(as_of))
    turns = load_turns(snapshot, {fact.sources[0] for fact in shown}, as_of)
    stated = {each.fact.id: (each, turn) for turn in turns.values() for each in turn.statements}
    facts = {
        fact.id: _worded(fact, *stated[fact.id]) if fact.id in stated else fact for fact in shown
    }

    def section(chosen: ChosenFacts) -> Section:
        return Section(facts=[facts[id] for id in chosen.ids], omitted=chosen.omitted)

    entity, aliases = (None, list[str]()) if name is None else names_of(snapshot, name)
    return Profile(
        position=snapshot.position,
        as_of=from_micros(as_of),
        name=entity,
        aliases=aliases,
        lasting=section(outline.lasting),
        recent=section(outline.recent),
        earlier_events=outline.earlier_events,
        buckets={topic: section(chosen) for topic, chosen in outline.buckets.items()},
        truncated=any(part.omitted for part in parts),
        notices=notices + inquiry.notices(),
    )


def _worded(fact: Fact, statement: StatedFact, turn: RecalledTurn) -> Fact:
    """A profile's sentences are often put into a prompt by themselves, so each has its doubt."""
    text = timeless(fact.text, statement.claim, turn.episode) if statement.claim else fact.text
    text += f" ({statement.caveat(turn.episode)})" if statement.doubts else ""
    return fact.model_copy(update={"text": text})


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

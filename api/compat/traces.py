"""Facts with what both products show beside them: a source, a version and linked facts."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from ...memory.facade import Memory
from ...results import Episode, Fact
from ..adapters import pages

_LINKS = ("supersedes", "extends", "contradicts", "derived_from")


class Traced(NamedTuple):
    fact: Fact
    episode: Episode
    """Its first source."""
    recorded_at: datetime
    version: int
    holds_now: bool
    links: list[tuple[str, Fact]]
    """Each with the field of `Fact` that names it."""
    successor: Fact | None


def trace(memory: Memory, facts: Sequence[Fact], position: int) -> list[Traced]:
    """`position` is that of the read which gave the facts."""
    named = {other for fact in facts for kind in _LINKS for other in getattr(fact, kind)}
    named |= {fact.superseded_by for fact in facts if fact.superseded_by}
    named |= {fact.id for fact in facts if fact.supersedes}
    firsts = {fact.sources[0] for fact in facts}
    found = memory.lookup(facts=named, episodes=firsts, known_at=position)
    return [
        Traced(
            fact=fact,
            episode=found.episodes[fact.sources[0]],
            recorded_at=found.recorded_at[fact.sources[0]],
            version=found.versions.get(fact.id, 1),
            holds_now=fact.valid_to is None or fact.valid_to > found.as_of,
            links=[
                (kind, found.facts[other])
                for kind in _LINKS
                for other in getattr(fact, kind)
                if other in found.facts
            ],
            successor=found.facts.get(fact.superseded_by or ""),
        )
        for fact in facts
        if fact.sources[0] in found.episodes  # Or else it was erased a moment ago.
    ]


def every_fact(memory: Memory, *, all: bool) -> Iterator[tuple[list[Traced], int]]:
    """A page at a time, with the position at which all are read."""
    for page in pages(memory.facts, all=all):
        yield trace(memory, page.facts, page.position), page.position

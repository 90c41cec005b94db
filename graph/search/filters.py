"""Which of the believed rows a search may offer, before any is ranked."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from .columns import Mask, mask_of
from .entities import about
from .view import View


class Scope(Protocol):
    @property
    def as_of(self) -> int: ...
    @property
    def ended(self) -> bool: ...
    @property
    def scheduled(self) -> bool: ...
    @property
    def agent(self) -> str | None: ...
    @property
    def session(self) -> str | None: ...
    @property
    def category(self) -> str | None: ...
    @property
    def entity(self) -> str | None: ...
    @property
    def metadata(self) -> Mapping[str, object]: ...


class Offered(NamedTuple):
    facts: Mask
    episodes: Mask
    holding: Mask
    """The facts that hold at `as_of`."""
    stale_sources: Mask
    """For each of the view's sources, whether its episode states a fact that is now outdated."""


def offer(view: View, scope: Scope) -> Offered:
    index = view.index
    started = index.facts["valid_from"] <= scope.as_of
    ended = index.facts["valid_to"] <= scope.as_of
    over = ended & (not scope.ended)
    facts = view.facts & (started | scope.scheduled) & ~over
    said = (index.episodes["at"] <= scope.as_of) | scope.scheduled
    episodes = view.episodes & ~view.forgotten & (said | view.episodes_of(facts))

    # A period that was already over when it was told is a reminiscence, and stays true.
    fact, episode = view.source_facts, view.source_episodes
    ran_out_later = index.facts["valid_to"][fact] > index.episodes["at"][episode]
    stale = over[fact] & ((index.facts["superseded"][fact] > 0) | ran_out_later)
    size = len(episodes)
    episodes &= ~mask_of(episode[stale], size) | mask_of(episode[~stale], size)

    if scope.agent is not None or scope.session is not None or scope.metadata:
        wanted = view.episodes.copy()
        for field, label in (("agent", scope.agent), ("session", scope.session)):
            if label is not None:
                wanted &= index.episodes[field] == index.labels.get(label, -1)
        if scope.metadata:
            wanted &= index.metadata.holding(scope.metadata)[index.episodes["metadata"]]
        episodes &= wanted
        facts &= view.facts_of(wanted)
    if scope.category is not None:
        in_category = index.facts["category"] == index.labels.get(scope.category, -1)
        facts &= in_category
        episodes &= view.episodes_of(in_category)
    if scope.entity is not None:
        its_facts, its_episodes = about(view, scope.entity)
        facts &= its_facts
        episodes &= its_episodes
    return Offered(facts, episodes, started & ~ended, stale)

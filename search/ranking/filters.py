"""Which of the believed rows a search may offer, before any is ranked."""

from typing import NamedTuple

from ..index.columns import Mask, mask_of
from ..index.strings import NONE
from ..index.view import View, about
from ..options import SearchFilter


class Offered(NamedTuple):
    facts: Mask
    episodes: Mask
    holding: Mask
    """The facts that hold at `as_of`."""
    stale_sources: Mask
    """For each of the view's sources, whether its episode states a fact that is now outdated."""


def offer(view: View, where: SearchFilter) -> Offered:
    index = view.index
    started = index.facts["valid_from"] <= where.as_of
    ended = index.facts["valid_to"] <= where.as_of
    holding = started & ~ended
    facts, episodes = view.facts.copy(), view.episodes.copy()
    episodes[view.forgotten] = False
    stale = mask_of([], len(view.source_facts))
    if not where.ended:
        facts &= ~ended
        episodes &= index.episodes["ends"] > where.as_of
        if (over := ended & view.facts).any():
            stale = _drop_outdated(view, over, episodes)
    if not where.scheduled:
        facts &= started
        if (unsaid := episodes & (index.episodes["at"] > where.as_of)).any():
            episodes ^= unsaid
            unsaid_sources = unsaid.take(view.source_episodes) & facts.take(view.source_facts)
            episodes[view.source_episodes[unsaid_sources]] = True

    by_metadata = where.metadata or where.metadata_test
    if where.agent is not None or where.session is not None or by_metadata:
        wanted = view.episodes.copy()
        for field, label in (("agent", where.agent), ("session", where.session)):
            if label is not None:
                wanted &= index.episodes[field] == index.labels.find(label)
        if by_metadata:
            passing = index.metadata.holding(where.metadata, where.metadata_test)
            wanted &= passing[index.episodes["metadata"]]
        episodes &= wanted
        facts &= view.facts_of(wanted)
    if where.category is not None:
        in_category = index.facts["category"] == index.labels.find(where.category)
        facts &= in_category
        episodes &= view.episodes_of(in_category)
    if where.entity is not None:
        its_facts, its_episodes = about(view, where.entity)
        facts &= its_facts
        episodes &= its_episodes
    return Offered(facts, episodes, holding, stale)


def _drop_outdated(view: View, over: Mask, episodes: Mask) -> Mask:
    """Unmarks the episodes whose facts are all outdated. Returns the outdated sources."""
    index, sources = view.index, view.sources_of_facts(over)
    fact, episode = view.source_facts.take(sources), view.source_episodes.take(sources)
    # A period that was already over when it was told is a reminiscence, and stays true.
    ran_out_later = index.facts["valid_to"].take(fact) > index.episodes["at"].take(episode)
    is_stale = (index.facts["ended_by"].take(fact) != NONE) | ran_out_later
    stale = mask_of(sources[is_stale], len(view.source_facts))
    outdated = mask_of(episode[is_stale], len(episodes))
    outdated[view.source_episodes[outdated.take(view.source_episodes) & ~stale]] = False
    episodes &= ~outdated
    return stale

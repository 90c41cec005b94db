"""An index as it was believed at one position, and the rows in it that are about an entity."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...events.claims import name_key
from .columns import Ints, Mask, among, mask_of
from .index import SearchIndex
from .strings import UNKNOWN


class View:
    """Masks over the index's rows, cheap enough to make for each search. It is good until the
    index advances."""

    def __init__(self, index: SearchIndex, position: int) -> None:
        self.index = index
        self.position = position
        self.episodes = index.episodes.believed(position)
        self.facts = index.facts.believed(position)
        self.episode_count = int(np.count_nonzero(self.episodes))
        self.fact_count = int(np.count_nonzero(self.facts))

        sources = index.sources
        known = sources.opened_by(position)
        facts, episodes = sources["fact"][:known], sources["episode"][:known]
        if not (linked := sources["until"][:known] > position).all():
            facts, episodes = facts[linked], episodes[linked]
        self.source_facts = index.facts.rows_of(facts, position).astype(np.intp)
        """With `source_episodes`, the pairs of a fact and an episode that states it."""
        self.source_episodes = index.episodes.rows_of(episodes, position).astype(np.intp)

        ids = index.forgotten["episode"][index.forgotten.believed(position)]
        rows = index.episodes.rows_of(ids, position)
        self.forgotten = rows[rows >= 0]
        """The episodes that state a forgotten fact."""
        self._aliases = index.aliases.believed(position)

    @cached_property
    def turns(self) -> Ints:
        """The believed episodes, thread by thread in the order of their saying."""
        turns = self.index.turns.values
        return turns if self.episode_count == len(turns) else turns[self.episodes.take(turns)]

    @cached_property
    def mean_lengths(self) -> tuple[float, float]:
        """Of the facts and of the episodes, in terms."""
        facts, episodes = self.index.facts.texts, self.index.episodes.texts
        return facts.mean_length(self.facts), episodes.mean_length(self.episodes)

    def doubts(self, as_of: int) -> tuple[Ints, Ints]:
        """The pairs of a fact that is in doubt then and an episode that doubts it, oldest first."""
        index, doubts = self.index, self.index.doubts
        rows = np.flatnonzero(doubts.believed(self.position) & (doubts["at"] <= as_of))
        facts = index.facts.rows_of(doubts["fact"][rows], self.position)
        episodes = index.episodes.rows_of(doubts["episode"][rows], self.position)
        order = np.lexsort((index.episodes["arrival"][episodes], doubts["at"][rows]))
        order = order[as_of < index.facts["valid_to"][facts[order]]]
        return facts[order], episodes[order]

    def sources_of_facts(self, facts: Mask) -> Ints:
        return np.flatnonzero(facts.take(self.source_facts))

    def sources_of_episodes(self, episodes: Mask) -> Ints:
        return np.flatnonzero(episodes.take(self.source_episodes))

    def episodes_of(self, facts: Mask) -> Mask:
        return mask_of(self.source_episodes.take(self.sources_of_facts(facts)), len(self.episodes))

    def facts_of(self, episodes: Mask) -> Mask:
        return mask_of(self.source_facts.take(self.sources_of_episodes(episodes)), len(self.facts))

    def mentioning(self, names: Collection[int]) -> Ints:
        """The facts that have one of the names among their entities."""
        mentions, position = self.index.mentions, self.position
        rows = np.flatnonzero(among(mentions["name"][: mentions.opened_by(position)], list(names)))
        rows = rows[mentions["until"][rows] > position]
        return self.index.facts.rows_of(mentions["fact"][rows], position)

    def speaks(self, names: Collection[int]) -> bool:
        return bool((among(self.index.episodes["speaker"], list(names)) & self.episodes).any())

    def is_person(self, names: Collection[int]) -> bool:
        rows = np.flatnonzero(among(self.index.facts["subject"], list(names)))
        return bool((self.facts[rows] & (self.index.facts["personal"][rows] > 0)).any())

    def knows(self, name: int) -> bool:
        """Whether it is the name of an entity, of a speaker or in an alias."""
        return len(self.mentioning([name])) > 0 or self.speaks([name]) or bool(self._next_to(name))

    def spellings(self, name: int) -> set[int]:
        """Every name of the same entity, through aliases."""
        found, waiting = {name}, [name]
        while waiting:
            others = self._next_to(waiting.pop()) - found
            found |= others
            waiting += others
        return found

    def _next_to(self, name: int) -> set[int]:
        aliases, entities = self.index.aliases["name"], self.index.aliases["entity"]
        return {
            *aliases[self._aliases & (entities == name)].tolist(),
            *entities[self._aliases & (aliases == name)].tolist(),
        }


class EntityRows(NamedTuple):
    rows: Mask
    own: Mask
    """Where the entity is the fact's subject, or the episode's speaker."""


def spellings_of(view: View, name: str) -> set[int]:
    """The numbers of an entity's names, or none if the view knows no such entity."""
    number = view.index.names.find(name_key(name))
    return view.spellings(number) if number != UNKNOWN and view.knows(number) else set()


def about(view: View, name: str) -> tuple[Mask, Mask]:
    """The facts that name the entity, and the episodes that state those, name it or are its own
    turns. A name that is no known entity is looked for as words."""
    if spellings := spellings_of(view, name):
        facts, episodes = about_names(view, spellings, in_wording=False)
        return facts.rows, episodes.rows
    facts = view.index.facts.texts.holding_any([name])
    return facts, view.index.episodes.texts.holding_any([name]) | view.episodes_of(facts)


def about_names(
    view: View, spellings: Collection[int], *, in_wording: bool
) -> tuple[EntityRows, EntityRows]:
    """Of the facts and of the episodes. `in_wording` counts a fact whose words alone name it."""
    index, numbers = view.index, list(spellings)
    keys = [index.names.key(number) for number in numbers]
    subject = among(index.facts["subject"], numbers)
    facts = subject | index.facts.texts.holding_any(keys if in_wording else [])
    facts[view.mentioning(numbers)] = True
    spoke = among(index.episodes["speaker"], numbers)
    episodes = spoke | index.episodes.texts.holding_any(keys) | view.episodes_of(facts)
    return EntityRows(facts, subject), EntityRows(episodes, spoke)

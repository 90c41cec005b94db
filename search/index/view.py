"""An index as it was believed at one position. Ranking sees nothing else."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from .columns import Ints, Mask, among, mask_of
from .corpus import Corpus
from .index import Index


class View:
    """Masks over the index's rows, cheap enough to make for each search. It is good until the
    index advances."""

    def __init__(self, index: Index, position: int) -> None:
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
        return (
            _mean_length(self.index.fact_texts, self.facts, self.fact_count),
            _mean_length(self.index.episode_texts, self.episodes, self.episode_count),
        )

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


def _mean_length(texts: Corpus, believed: Mask, count: int) -> float:
    lengths = texts.lengths.values
    total = int((lengths if count == len(lengths) else lengths * believed).sum())
    return max(total, 1) / max(count, 1)

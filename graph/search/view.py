"""An index as it was believed at one position. Ranking sees nothing else."""

from collections import defaultdict

import numpy as np

from .columns import Floats, Ints, Mask, group_max, mask_of
from .index import Index
from .words import tokens

_PAUSE_US = 30 * 60 * 1_000_000
"""Without a session, a silence this long ends a conversation."""


class View:
    """Arrays are indexed by the index's rows. It is good until the index advances."""

    def __init__(self, index: Index, position: int) -> None:
        self.index = index
        self.position = position
        self.episodes = index.episodes.believed(position)
        self.facts = index.facts.believed(position)
        episode_rows = _rows_by_id(index.episodes["id"], self.episodes, len(index.ids))
        fact_rows = _rows_by_id(index.facts["id"], self.facts, len(index.ids))

        facts = fact_rows[index.sources["fact"]]
        episodes = episode_rows[index.sources["episode"]]
        linked = index.sources.believed(position) & (facts >= 0) & (episodes >= 0)
        self.source_facts: Ints = facts[linked]
        self.source_episodes: Ints = episodes[linked]

        facts = fact_rows[index.mentions["fact"]]
        linked = index.mentions.believed(position) & (facts >= 0)
        self.mention_facts: Ints = facts[linked]
        self.mention_names: Ints = index.mentions["name"][linked]

        episodes = episode_rows[index.forgotten["episode"][index.forgotten.believed(position)]]
        self.forgotten = mask_of(episodes[episodes >= 0], len(self.episodes))
        """The episodes that state a forgotten fact."""

        self._learn_names()
        self._thread_conversations()

    def episodes_of(self, facts: Mask) -> Mask:
        return mask_of(self.source_episodes[facts[self.source_facts]], len(self.episodes))

    def facts_of(self, episodes: Mask) -> Mask:
        return mask_of(self.source_facts[episodes[self.source_episodes]], len(self.facts))

    def best_fact(self, values: Floats) -> Floats:
        """For each episode, the greatest value among its facts."""
        return group_max(self.source_episodes, values[self.source_facts], len(self.episodes))

    def spellings(self, name: int) -> set[int]:
        """Every name of the same entity, through aliases."""
        found, waiting = {name}, [name]
        while waiting:
            others = self._aliases.get(waiting.pop(), set()) - found
            found |= others
            waiting += others
        return found

    def _learn_names(self) -> None:
        index = self.index
        believed = index.aliases.believed(self.position)
        aliases, entities = index.aliases["name"][believed], index.aliases["entity"][believed]
        self._aliases: dict[int, set[int]] = defaultdict(set)
        for alias, entity in zip(aliases.tolist(), entities.tolist(), strict=True):
            self._aliases[alias].add(entity)
            self._aliases[entity].add(alias)
        speakers = index.episodes["speaker"][self.episodes]
        self.speakers = mask_of(speakers[speakers >= 0], len(index.names))
        personal = self.facts & (index.facts["personal"] > 0)
        self.people = mask_of(index.facts["subject"][personal], len(index.names))
        mentioned = np.concatenate((self.mention_names, aliases, entities))
        self.names = self.speakers | mask_of(mentioned, len(index.names))
        self.first_names: dict[str, list[int]] = defaultdict(list)
        for speaker in np.flatnonzero(self.speakers).tolist():
            key = index.names.keys_by_number[speaker]
            if " " in key and (words := tokens(key)):
                self.first_names[words[0][0]].append(speaker)

    def _thread_conversations(self) -> None:
        episodes = self.index.episodes
        rows = np.flatnonzero(self.episodes)
        sessionless = episodes["session"] == self.index.labels.get(None, -1)
        thread = np.where(sessionless, -1 - episodes["agent"], episodes["session"])
        rows = rows[np.lexsort((episodes["arrival"][rows], episodes["at"][rows], thread[rows]))]
        earlier, later = rows[:-1], rows[1:]
        # Without a session, one voice in a row is a list of notes, not a conversation.
        replies = (episodes["speaker"][earlier] != episodes["speaker"][later]) | (
            episodes["by_user"][earlier] != episodes["by_user"][later]
        )
        soon = episodes["at"][later] - episodes["at"][earlier] < _PAUSE_US
        joined = (thread[earlier] == thread[later]) & (~sessionless[later] | (replies & soon))

        size = len(self.episodes)
        self.previous: Ints = np.full(size, -1)
        """The row of the turn before, or -1."""
        self.following: Ints = np.full(size, -1)
        self.previous[later[joined]] = earlier[joined]
        self.following[earlier[joined]] = later[joined]
        self.replies = mask_of(later[joined & replies], size)
        """Whether the turn before was someone else's."""
        self.turn: Ints = np.zeros(size, np.int64)
        """Puts the rows in order, conversation by conversation."""
        self.turn[rows] = np.arange(len(rows))
        self.conversation: Ints = np.zeros(size, np.int64)
        self.conversation[later] = np.cumsum(~joined)


def _rows_by_id(ids: Ints, believed: Mask, size: int) -> Ints:
    rows = np.full(size, -1)
    rows[ids[believed]] = np.flatnonzero(believed)
    return rows

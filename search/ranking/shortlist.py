"""The first stage: picks the rows that are worth ranking. A small namespace has all ranked."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...language.models.embedder import Vectors
from ..index.columns import Floats, Ints, Mask, distinct, greatest, group_max, mask_of
from ..index.view import View
from ..options import SearchFilter
from .filters import offer
from .query import ParsedQuery
from .relevance import fact_strength, relevance
from .signals import Candidates, IndexSignals, find_signals

WHOLE_ROWS = 2_500
"""Up to this many believed facts and episodes, none is left out."""
PAUSE_US = 30 * 60 * 1_000_000
"""Without a session, a silence this long ends a conversation."""
_SEEDS = 40
"""How many rows of a kind are picked on all their evidence, at least."""
_NEAREST = 16
"""How many more are picked on meaning alone."""
_RESCORED = 12
"""For each seed, how many rows have their rough cosine replaced by the true one."""
_RANKED_AROUND = np.arange(-1, 3)
"""The turns that a seed brings in, by their distance from it."""
_CONTEXT = np.arange(-2, 3)
"""The turns that a ranked turn's features may look at."""
_FLOOR = 20.0
"""Keeps an offered row's score positive, whatever its cosine."""
_BY_USER = 1.0
_NEWS = 0.04
"""For each percent. A prompt wants news, which the chatter around a topic would crowd out."""


class _Weights(NamedTuple):
    """A rough copy of the ranking's, with a conversation's share given to the row itself."""

    keywords: float
    meaning: float
    named: float
    own: float
    dated: float


_FACTS = _Weights(keywords=5.0, meaning=7.0, named=2.0, own=1.0, dated=2.0)
_EPISODES = _Weights(keywords=4.0, meaning=8.0, named=0.5, own=2.0, dated=4.0)


class Shortlist:
    """The believed rows that are ranked for a question, each with its signals and relevance.
    Episodes stand in the order of their conversations."""

    def __init__(
        self,
        view: View,
        query: ParsedQuery,
        vectors: Callable[[], Vectors],
        where: SearchFilter,
        top_k: int,
        for_prompt: bool = False,
    ) -> None:
        self.view = view
        self.query = query
        self.offered = offer(view, where)
        """Of the whole view."""
        signals = find_signals(view, query, self.offered)
        asked = vectors()  # Waited for as late as can be.
        asked = asked[asked.any(axis=1)]
        facts, turns, ranked, sources = _choose(view, query, signals, asked, top_k, for_prompt)
        self.facts = Candidates(signals[0], query, asked, facts)
        self.episodes = Candidates(signals[1], query, asked, view.turns.take(turns).astype(np.intp))
        self.ranked = mask_of(turns.searchsorted(ranked), len(turns))
        """The episodes whose facts, and two turns on each side, are here too. The others are
        only their context, and are never results."""
        self.source_facts: Ints = facts.searchsorted(view.source_facts.take(sources))
        """With `source_episodes`, the pairs of a fact and an episode that states it."""
        by_row = self.episodes.rows.argsort()
        stating = self.episodes.rows[by_row].searchsorted(view.source_episodes.take(sources))
        self.source_episodes: Ints = by_row[stating]
        self._thread_conversations(turns)
        self._set_relevance(self.offered.stale_sources.take(sources))

    def best_fact(self, values: Floats) -> Floats:
        """For each episode, the greatest value among its facts."""
        return group_max(self.source_episodes, values[self.source_facts], len(self.episodes))

    def best_in_conversation(self, values: Floats) -> Floats:
        """For each episode, the greatest value in its conversation."""
        return group_max(self.conversation, values, len(values))[self.conversation]

    def before(self, values: Floats) -> Floats:
        """For each episode, the value of the turn before it, or 0."""
        return np.append(values, 0)[self.previous]

    def after(self, values: Floats) -> Floats:
        return np.append(values, 0)[self.following]

    def _set_relevance(self, is_stale: Mask) -> None:
        """An episode has its own or that of its best fact. A row that is not offered has none."""
        facts, episodes = self.facts, self.episodes
        of_facts, of_episodes = relevance(self.view, self.query, facts, episodes)
        if is_stale.any():
            # An episode goes if its best match for this question is one of its outdated facts.
            strength = fact_strength(facts, np.ones(len(facts), np.bool_)) * (of_facts > 0)
            strength = strength[self.source_facts]
            outdated = group_max(self.source_episodes, strength * is_stale, len(episodes))
            standing = group_max(self.source_episodes, strength * ~is_stale, len(episodes))
            episodes.offered[(outdated > 0) & (outdated >= standing)] = False
        facts.relevance = of_facts * facts.offered
        of_episodes = np.maximum(of_episodes, self.best_fact(facts.relevance))
        episodes.relevance = of_episodes * episodes.offered

    def _thread_conversations(self, turns: Ints) -> None:
        episodes, size = self.episodes, len(turns)
        thread = self.view.index.threads(episodes.rows)
        # Without a session, one voice in a row is a list of notes, not a conversation.
        replies = _changes(episodes["speaker"]) | _changes(episodes["by_user"])
        at, is_next = episodes["at"], turns[1:] - turns[:-1] == 1
        talks = is_next & replies & (at[1:] - at[:-1] < PAUSE_US)
        together = ~_changes(thread) & ((thread[1:] >= 0) | talks)
        earlier = np.flatnonzero(together & is_next)

        self.previous: Ints = np.full(size, -1)
        """The place of the turn before, or -1."""
        self.following: Ints = np.full(size, -1)
        self.previous[earlier + 1] = earlier
        self.following[earlier] = earlier + 1
        self.replies = mask_of(earlier[replies[earlier]] + 1, size)
        """Whether the turn before was someone else's."""
        self.answers = self.replies & (episodes["asks"][self.previous] > 0)
        """Whether it was also a question."""
        self.conversation: Ints = np.zeros(size, np.int64)
        self.conversation[1:] = np.cumsum(~together)


def _changes(values: Ints) -> Mask:
    return values[1:] != values[:-1]


def _choose(
    view: View,
    query: ParsedQuery,
    signals: list[IndexSignals],
    vectors: Vectors,
    top_k: int,
    for_prompt: bool,
) -> tuple[Ints, Ints, Ints, Ints]:
    """Sorted: the rows of the facts, the places of the episodes in the view's turns, the places
    of those that are ranked, and the view's sources of these."""
    index, turns, (of_facts, of_episodes) = view.index, view.turns, signals
    if view.fact_count + view.episode_count <= WHOLE_ROWS:
        every = np.arange(len(turns))
        return np.flatnonzero(view.facts), every, every, np.arange(len(view.source_facts))

    count, scores = max(_SEEDS, 2 * top_k), _without_meaning(of_facts, _FACTS)
    facts = _seeds(of_facts, scores, _FACTS, vectors, index.facts["valid_from"], count)
    scores, times = _without_meaning(of_episodes, _EPISODES), index.episodes["at"]
    if not query.asks.assistant:
        scores += np.float32(_BY_USER) * index.episodes["by_user"]
    if for_prompt:
        scores += np.float32(_NEWS) * index.episodes["news"]
    stating = view.source_episodes.take(view.sources_of_facts(mask_of(facts, len(view.facts))))
    stating = distinct(stating[of_episodes.offered.take(stating)])
    stating = stating[greatest(scores.take(stating), count, times.take(stating))]
    episodes = _seeds(of_episodes, scores, _EPISODES, vectors, times, count)

    is_seed = mask_of(np.concatenate((episodes, stating)), len(view.episodes))
    ranked = _around(np.flatnonzero(is_seed.take(turns)), _RANKED_AROUND, len(turns))
    sources = view.sources_of_episodes(mask_of(turns.take(ranked), len(view.episodes)))
    facts = distinct(np.concatenate((facts, view.source_facts.take(sources))))
    return facts, _around(ranked, _CONTEXT, len(turns)), ranked, sources


def _without_meaning(signals: IndexSignals, weights: _Weights) -> Floats:
    best = signals.keywords.max(initial=0) or 1
    scores = signals.keywords * np.float32(weights.keywords / best)
    scores += _FLOOR
    for about in signals.about:
        scores[np.flatnonzero(about.rows)] += weights.named / len(signals.about)
        scores[np.flatnonzero(about.own)] += weights.own / len(signals.about)
    if signals.dated is not None:
        scores += weights.dated * signals.dated
    return scores


def _seeds(
    signals: IndexSignals,
    scores: Floats,
    weights: _Weights,
    vectors: Vectors,
    times: Ints,
    count: int,
) -> Ints:
    offered, texts = signals.offered, signals.table.texts
    total = int(np.count_nonzero(offered))
    if not len(vectors) or not total:
        return greatest(scores * offered, count, times)
    if total <= _RESCORED * count:
        rows = np.flatnonzero(offered)
    else:
        rough = texts.rough_similarity(vectors)
        rough *= weights.meaning
        rough += scores
        if total < len(offered):
            rough *= offered
        rows = greatest(rough, _RESCORED * count, times)
    rows.sort()
    meaning, times = texts.similarity(vectors, rows), times.take(rows)
    best = greatest(scores.take(rows) + weights.meaning * meaning, count, times)
    return rows[np.concatenate((best, greatest(meaning, _NEAREST, times)))]


def _around(places: Ints, steps: Ints, size: int) -> Ints:
    return distinct((places[:, None] + steps).clip(0, size - 1).ravel())

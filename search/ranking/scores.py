"""From evidence to results: whether anything is relevant at all, and in which order."""

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..index.columns import Floats, Ints, Mask, group_max
from ..index.view import View
from ..query.filters import Offered
from ..query.question import MANY_EPISODES, Query
from . import weights
from .age import Fading, episode_standing, fact_standing
from .candidates import Picked, Pool, choose
from .evidence import Evidence, find_clues, gather
from .features import episode_features, relative, take
from .relevance import weigh_relevance

Kind = Literal["fact", "episode"]

ANSWERS, _ANSWERS_OF_SELF = 0.5, 0.38
"""The relevance that some row must reach for a question to have any result. One about the asker's
own life more likely has an answer, often in other words."""
_SHARE = 0.4
"""The share of the best relevance that each result must reach."""
_LENDS = 0.35
"""The relevance at which a turn brings in the turns of its exchange."""
_TOLD_IN = 3.0
_HOLDS = 1.0
"""Puts a fact that holds before the versions that it replaced, where both are wanted."""
_MAX_BEHIND = 8.0
"""How far below the best of its kind a row may rank, in the units of the weights."""
_TEMPERATURE = 4.0
_CROWDING = 0.2
"""What the second turn of a conversation loses; twice that if several things are asked for."""
_MAX_SPREAD_TURNS = 80
_EPISODE_DISCOUNT = 0.9


class Match(NamedTuple):
    kind: Kind
    id: str
    score: float


class Weighed(NamedTuple):
    """A pool with its evidence. Rows that are not offered have no relevance."""

    pool: Pool
    query: Query
    offered: Offered
    """Of the whole view."""
    facts: Evidence
    episodes: Evidence
    fact_relevance: Floats
    episode_relevance: Floats
    """Its own, or that of its best fact."""


def weigh(
    view: View,
    query: Query,
    vectors: Callable[[], NDArray[np.int8]],
    offered: Offered,
    top_k: int,
    for_prompt: bool = False,
) -> Weighed:
    clues = find_clues(view, query)
    asked = vectors()  # Waited for as late as can be.
    asked = asked[asked.any(axis=1)]
    pool = choose(view, query, offered, clues, asked, top_k, for_prompt)
    facts = gather(clues[0], query, asked, pool.facts.rows)
    episodes = gather(clues[1], query, asked, pool.episodes.rows)
    fact_relevance, episode_relevance = weigh_relevance(pool, query, facts, episodes)
    shown = pool.offered
    if shown.stale_sources.any():
        strength = fact_strength(facts, np.ones(len(pool.facts), np.bool_))
        shown.episodes[_stale(pool, strength * (fact_relevance > 0))] = False
    fact_relevance *= shown.facts
    episode_relevance = np.maximum(episode_relevance, pool.best_fact(fact_relevance))
    episode_relevance *= shown.episodes
    return Weighed(pool, query, offered, facts, episodes, fact_relevance, episode_relevance)


def rank(
    weighed: Weighed, kinds: Collection[str], top_k: int, as_of: int, fading: Fading
) -> list[Match]:
    """Best first. Among equal scores facts lead, then the more recent, then the lower id."""
    pool, query, _, facts, episodes, fact_relevance, episode_relevance = weighed
    best = max(fact_relevance.max(initial=0), episode_relevance.max(initial=0))
    if best < least_relevance(query):
        return []

    ranked: list[tuple[float, bool, int, str]] = []
    fact_scores = np.zeros(len(pool.facts))
    if "fact" in kinds:
        strength = fact_strength(facts, pool.offered.facts) + _HOLDS * pool.offered.holding
        # "That one runs at 3" has its topic from the rest of its turn.
        of_sources = episode_relevance[pool.source_episodes]
        told_in = group_max(pool.source_facts, of_sources, len(strength)) * pool.offered.facts
        strength += _TOLD_IN * told_in
        fact_relevance = np.maximum(fact_relevance, _SHARE * told_in)
        rows = _contenders(strength, fact_relevance >= _SHARE * best)
        strength[rows] += fact_standing(pool.view, pool.facts.rows[rows], as_of, fading)
        fact_scores = _scores(strength, fact_relevance, rows)
        ranked += _best(fact_scores, False, pool.facts["valid_from"], pool.facts, top_k)
    if "episode" in kinds:
        strength, rows = episode_strength(weighed, as_of, fading)
        scores = _EPISODE_DISCOUNT * _scores(strength, episode_relevance, rows)
        # An episode that says no more about the question than one of its facts follows that fact.
        ceiling = _EPISODE_DISCOUNT * pool.best_fact(fact_scores)
        restated = pool.best_fact(facts.coverage * (fact_scores > 0)) >= 0.8 * episodes.coverage
        scores = np.where(restated & (ceiling > 0), np.minimum(scores, ceiling), scores)
        ranked += _best(scores, True, pool.episodes["at"], pool.episodes, top_k)
    return [
        Match("episode" if is_episode else "fact", id, -score)
        for score, is_episode, _, id in sorted(ranked)[:top_k]
    ]


def least_relevance(query: Query) -> float:
    return _ANSWERS_OF_SELF if query.asks_of_self else ANSWERS


def episode_strength(weighed: Weighed, as_of: int, fading: Fading) -> tuple[Floats, Ints]:
    """Of each of the pool's episodes, and the places of those that contend."""
    pool, query, _, facts, episodes, _, relevance = weighed
    features = episode_features(pool, query, facts, episodes)
    strength = np.zeros(len(pool.episodes))
    fitted = weights.HYBRID if "meaning" in features else weights.KEYWORDS_ONLY
    for name, weight in fitted.items():
        strength += weight * features[name]
    relevant = pool.offered.episodes & pool.ranked & _in_context(pool, relevance)
    rows = _contenders(strength, relevant)
    strength[rows] += _spread(pool, query, strength[rows], rows)
    strength[rows] += episode_standing(pool.view, pool.episodes.rows[rows], as_of, fading)
    return strength, rows


def fact_strength(facts: Evidence, among: Mask) -> Floats:
    return (
        3.0 * relative(facts.keywords, among)
        + 2.0 * facts.coverage
        + 7.0 * facts.meaning
        + 2.0 * facts.named
        + 1.0 * facts.own
        + 2.0 * facts.dated
    )


def _spread(pool: Pool, query: Query, strength: Floats, rows: Ints) -> Floats:
    """What to add to the strength of `rows`, so that one conversation does not take every place.
    Only the best are reordered, and none of the others overtakes them."""
    added = np.zeros(len(rows))
    if len(rows) > 1 and pool.view.episode_count >= MANY_EPISODES:
        best = np.flatnonzero(strength >= np.sort(strength)[-_MAX_SPREAD_TURNS:][0])
        conversation, strength = pool.conversation[rows[best]], strength[best]
        ahead = (conversation[:, None] == conversation) & (strength[:, None] + 1e-6 < strength)
        lost = _CROWDING * (1 + query.asks_several) * np.log2(1 + ahead.sum(axis=1))
        added[best] = lost.max() - lost
    return added


def _stale(pool: Pool, of_facts: Floats) -> Mask:
    """The episodes whose best match for this question is one of their outdated facts."""
    strength, size = of_facts[pool.source_facts], len(pool.episodes)
    outdated = group_max(pool.source_episodes, strength * pool.offered.stale_sources, size)
    standing = group_max(pool.source_episodes, strength * ~pool.offered.stale_sources, size)
    return (outdated > 0) & (outdated >= standing)


def _in_context(pool: Pool, relevance: Floats) -> Mask:
    """A turn can be the answer without a word of the question, if its exchange has them."""
    before = take(relevance, pool.previous) * pool.replies
    two_before = take(before, pool.previous) * pool.replies
    after = take(relevance * pool.replies, pool.following)
    exchange = np.maximum(np.maximum(before, two_before), after)
    return (relevance >= _SHARE * relevance.max(initial=0)) | (exchange >= _LENDS)


def _contenders(strength: Floats, relevant: Mask) -> Ints:
    """The rows that get a score. They are chosen before fading, so that age hides none."""
    rows = np.flatnonzero(relevant)
    return rows[strength[rows].max(initial=-np.inf) - strength[rows] <= _MAX_BEHIND]


def _scores(strength: Floats, relevance: Floats, rows: Ints) -> Floats:
    """The first row scores the best relevance of its kind, and the rest fall away from it."""
    scores = np.zeros(len(strength))
    if len(rows):
        behind = strength[rows].max() - strength[rows]
        scores[rows] = relevance.max() * np.exp(-behind / _TEMPERATURE)
    return scores


def _best(
    scores: Floats, is_episode: bool, times: Ints, picked: Picked, top_k: int
) -> list[tuple[float, bool, int, str]]:
    """Sort keys for the top rows, and for those that only their id can tell from the last."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > top_k:
        rows = rows[scores[rows] >= np.partition(scores[rows], -top_k)[-top_k] - 1e-6]
    lower, older = -scores[rows].round(6), -times[rows]
    if len(rows) > top_k:
        last = np.lexsort((older, lower))[top_k - 1]
        keep = (lower < lower[last]) | ((lower == lower[last]) & (older <= older[last]))
        rows, lower, older = rows[keep], lower[keep], older[keep]
    keys = zip(lower.tolist(), older.tolist(), rows.tolist(), strict=True)
    return [(score, is_episode, age, picked.id_of(row)) for score, age, row in keys]

"""The first stage: picks the rows that are worth ranking. A small namespace has all ranked."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns import Floats, Ints, Mask, distinct, greatest, mask_of
from .evidence import Clues
from .filters import Offered
from .pool import Pool
from .query import Query
from .view import View

WHOLE_ROWS = 2_500
"""Up to this many believed facts and episodes, none is left out."""
_SEEDS = 40
"""How many rows of a kind are picked on all their evidence, at least."""
_NEAREST = 16
"""How many more are picked on meaning alone."""
_SHORTLISTED = 12
"""For each seed, how many rows have their rough cosine replaced by the true one."""
_RANKED_AROUND = np.arange(-1, 3)
"""The turns that a seed brings in, by their distance from it."""
_CONTEXT = np.arange(-2, 3)
"""The turns that a ranked turn's features may look at."""
_FLOOR = 20.0
"""Keeps an offered row's score positive, whatever its cosine."""
_NEWS = 0.04
"""For each percent. A prompt wants news, which the chatter around a topic would crowd out."""


class _Weights(NamedTuple):
    """A rough copy of the ranking's, with a conversation's share given to the row itself."""

    keywords: float
    meaning: float
    named: float
    own: float
    dated: float
    by_user: float


_FACTS = _Weights(keywords=5.0, meaning=7.0, named=2.0, own=1.0, dated=2.0, by_user=0.0)
_EPISODES = _Weights(keywords=4.0, meaning=8.0, named=0.5, own=2.0, dated=4.0, by_user=1.0)


def choose(
    view: View,
    query: Query,
    offered: Offered,
    clues: tuple[Clues, Clues],
    vectors: NDArray[np.int8],
    top_k: int,
    for_prompt: bool,
) -> Pool:
    index, turns = view.index, view.turns
    if view.fact_count + view.episode_count <= WHOLE_ROWS:
        every = np.arange(len(turns))
        sources = np.arange(len(view.source_facts))
        return Pool(view, offered, np.flatnonzero(view.facts), every, every, sources)

    count = max(_SEEDS, 2 * top_k)
    scores = _without_meaning(clues[0], _FACTS)
    times = index.facts["valid_from"]
    facts = _seeds(clues[0], scores, _FACTS, offered.facts, vectors, times, count)
    scores, times = _without_meaning(clues[1], _EPISODES), index.episodes["at"]
    if not query.asks_assistant:
        scores += np.float32(_EPISODES.by_user) * index.episodes["by_user"]
    if for_prompt:
        scores += np.float32(_NEWS) * index.episodes["news"]
    stating = view.source_episodes.take(view.sources_of_facts(mask_of(facts, len(view.facts))))
    stating = distinct(stating[offered.episodes.take(stating)])
    stating = stating[greatest(scores.take(stating), count, times.take(stating))]
    episodes = _seeds(clues[1], scores, _EPISODES, offered.episodes, vectors, times, count)

    is_seed = mask_of(np.concatenate((episodes, stating)), len(view.episodes))
    ranked = _around(np.flatnonzero(is_seed.take(turns)), _RANKED_AROUND, len(turns))
    sources = view.sources_of_episodes(mask_of(turns.take(ranked), len(view.episodes)))
    facts = distinct(np.concatenate((facts, view.source_facts.take(sources))))
    return Pool(view, offered, facts, _around(ranked, _CONTEXT, len(turns)), ranked, sources)


def _without_meaning(clues: Clues, weights: _Weights) -> Floats:
    scores = clues.keywords * np.float32(weights.keywords / (clues.keywords.max(initial=0) or 1))
    scores += _FLOOR
    for about in clues.about:
        scores[np.flatnonzero(about.rows)] += weights.named / len(clues.about)
        scores[np.flatnonzero(about.own)] += weights.own / len(clues.about)
    if clues.dated is not None:
        scores += weights.dated * clues.dated
    return scores


def _seeds(
    clues: Clues,
    scores: Floats,
    weights: _Weights,
    offered: Mask,
    vectors: NDArray[np.int8],
    times: Ints,
    count: int,
) -> Ints:
    total = int(np.count_nonzero(offered))
    if not len(vectors) or not total:
        return greatest(scores * offered, count, times)
    if total <= _SHORTLISTED * count:
        rows = np.flatnonzero(offered)
    else:
        rough = clues.texts.rough_similarity(vectors, slice(None))
        rough *= weights.meaning
        rough += scores
        if total < len(offered):
            rough *= offered
        rows = greatest(rough, _SHORTLISTED * count, times)
    rows.sort()
    meaning, times = clues.texts.similarity(vectors, rows), times.take(rows)
    best = greatest(scores.take(rows) + weights.meaning * meaning, count, times)
    return rows[np.concatenate((best, greatest(meaning, _NEAREST, times)))]


def _around(places: Ints, steps: Ints, size: int) -> Ints:
    return distinct((places[:, None] + steps).clip(0, size - 1).ravel())

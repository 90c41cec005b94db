"""A second look at the best episodes, for what a sum of weights cannot say: that a day counts in
a question of when, or that a turn needs its neighbours only if it lacks the words itself."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from ..index.columns import FOREVER, Floats, Ints, Mask
from ..index.wording import MAX_TRAIT, TRAITS
from ..query.question import Query
from . import networks
from .candidates import Pool
from .evidence import Evidence, coverage
from .features import take

SIZE = 80
MIN_EPISODES = 50
"""The networks were fitted on hundreds of turns, and know nothing of a handful of notes."""

_CROWDING = 0.2
"""What the second turn of a conversation loses; twice that if several things are asked for."""
_FULL_TERMS = 8
_FULL_LENGTH = 200
_FEEDBACK_TEMPERATURE = 1.5

Features = Mapping[str, Floats | Mask]


class Network(NamedTuple):
    """It has one hidden layer."""

    names: list[str]
    weights: Floats
    """A row for each name. The first column goes straight to the output, and each of the others
    to a hidden unit."""
    signs: Floats
    """Whether each hidden unit is added to the output or taken from it."""

    def __call__(self, features: Mapping[str, Floats | Mask | float], size: int) -> Floats:
        inputs = np.empty((len(self.names), size))
        for row, name in enumerate(self.names):
            inputs[row] = 1 if name == "bias" else features[name]
        sums = self.weights.T @ inputs
        return sums[0] + self.signs @ np.maximum(sums[1:], 0)


@cache
def parse(table: str) -> Network:
    """Each line is a name and its weights in hundredths. The last line has the signs."""
    *lines, signs = (line.split() for line in table.strip().splitlines())
    weights = np.array([line[1:] for line in lines], np.float64) / 100
    return Network([line[0] for line in lines], weights, np.array(signs[2:], np.float64))


def corrections(
    pool: Pool,
    query: Query,
    facts: Evidence,
    episodes: Evidence,
    features: Features,
    strength: Floats,
    contenders: Ints,
) -> Floats:
    """What to add to each contender's strength. None that is off the shortlist overtakes one
    that is on it."""
    added = np.zeros(len(strength))
    if len(contenders) > 1 and pool.view.episode_count >= MIN_EPISODES:
        rows = shortlist(strength, contenders)
        network = parse(networks.HYBRID if "meaning" in features else networks.KEYWORDS_ONLY)
        inputs = describe(pool, query, facts, episodes, features, strength, rows)
        added[rows] = network(inputs, len(rows))
        added[rows] -= _crowding(pool, query, (strength + added)[rows], rows)
        added[rows] -= added[rows].min()
    return added[contenders]


def shortlist(strength: Floats, rows: Ints) -> Ints:
    """The strongest of `rows`. Equals are all in or all out."""
    if len(rows) <= SIZE:
        return rows
    return rows[strength[rows] >= np.partition(strength[rows], -SIZE)[-SIZE]]


def describe(
    pool: Pool,
    query: Query,
    facts: Evidence,
    episodes: Evidence,
    features: Features,
    strength: Floats,
    rows: Ints,
) -> dict[str, Floats | Mask | float]:
    """A network's inputs: a value for each of `rows`, or one for the whole question."""
    shown, ledger = pool.offered.episodes, pool.view.index.episodes
    indexed, before, after = pool.episodes.rows[rows], pool.previous[rows], pool.following[rows]

    def and_two_after(holders: Ints) -> Ints:
        holders = holders[shown[holders]]
        later = pool.following[holders]
        holders = np.concatenate((holders, later, pool.following[later[later >= 0]]))
        return holders[holders >= 0]

    def of_facts(values: Floats | Mask) -> Floats:
        return pool.best_fact(np.where(pool.offered.facts, values, 0.0))[rows]

    keywords = np.asarray(features["keywords"], np.float64)
    lengths = pool.view.index.episode_texts.lengths.values.take(indexed)
    with_two_before = coverage(query, episodes.terms, len(shown), and_two_after)
    described: dict[str, Floats | Mask | float] = {
        **{name: values[rows] for name, values in features.items()},
        **{name: ledger[name].take(indexed) / MAX_TRAIT for name in TRAITS},
        "coverage": episodes.coverage[rows],
        "coverage_of_fact": of_facts(facts.coverage),
        "coverage_with_two_before": with_two_before[rows],
        "keywords_before": take(keywords, before),
        "keywords_after": take(keywords, after),
        "length": np.log1p(np.minimum(lengths, _FULL_LENGTH)) / 4,
        "tells_event": of_facts(pool.facts["happened_from"] < FOREVER),
        "answers": pool.replies[rows] & shown[before] & (pool.episodes["asks"][before] > 0),
        "query_when": query.asks_when,
        "query_several": query.asks_several,
        "query_name": query.asks_name,
        "query_dated": bool(query.dates),
        "query_terms": min(len(query.terms) / _FULL_TERMS, 1),
        "query_covered": float(episodes.coverage[rows].max()),
    }
    if "meaning" not in features:
        return described
    meaning = np.asarray(features["meaning"], np.float64)
    return described | {
        "meaning_before": take(meaning, before),
        "meaning_of_fact_alone": of_facts(facts.meaning),
        "query_nearest": float(meaning[rows].max()),
        **_likeness(pool, strength, rows),
    }


def _crowding(pool: Pool, query: Query, strength: Floats, rows: Ints) -> Floats:
    """What each turn loses for the better ones of its conversation, so that others get a place."""
    conversation = pool.conversation[rows]
    ahead = (conversation[:, None] == conversation) & (strength[:, None] + 1e-6 < strength)
    return _CROWDING * (1 + query.asks_several) * np.log2(1 + ahead.sum(axis=1))


def _likeness(pool: Pool, strength: Floats, rows: Ints) -> dict[str, Floats]:
    """How like each turn is to the one before it, to the shortlist, and to its leaders."""
    texts, before = pool.view.index.episode_texts, pool.previous[rows]
    own = texts.vectors(pool.episodes.rows[rows]).astype(np.float64)
    earlier = texts.vectors(pool.episodes.rows[before])
    has_before = (before >= 0) & pool.offered.episodes[before]
    lead = np.exp((strength[rows] - strength[rows].max()) / _FEEDBACK_TEMPERATURE)
    lead /= lead.sum()
    typical = own @ own.mean(axis=0)
    # A turn's likeness to itself is taken out, or the leader would vote for itself.
    leaders = (own @ (lead @ own) - lead * own.any(axis=1)) / (1.001 - lead)
    return {
        "like_turn_before": np.einsum("ij,ij->i", own, earlier) * has_before,
        "like_shortlist": typical - typical.mean(),
        "like_leaders": leaders - leaders.mean(),
    }

"""Whether a row bears on a question at all, on a scale that BM25 and ranks do not have.

The constants were set on bench/relevance.json.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...language.models.embedding import Vectors
from ..index.columns import Floats, Ints, Mask, group_max
from ..index.view import View
from ..options import SearchFilter, SearchSettings
from .filters import Offered, offer
from .query import ParsedQuery
from .shortlist import Shortlist, choose
from .signals import Signals, find_signals, gather

ANSWERS, _ANSWERS_OF_SELF = 0.5, 0.38
"""The relevance that some row must reach for a question to have any result. One about the asker's
own life more likely has an answer, often in other words."""
_SMALL_STORE_ROWS = 50
_MAX_CHANCE_COSINE = 0.1
_FOREIGN_COSINE = 0.1
_SHORT_QUESTION_TERMS = 3


class Assessment(NamedTuple):
    """A shortlist, judged against a question. Rows that are not offered have no relevance."""

    shortlist: Shortlist
    query: ParsedQuery
    facts: Signals
    episodes: Signals
    fact_relevance: Floats
    """From 0 to 1. A row at 0.5 answers the question."""
    episode_relevance: Floats
    """Its own, or that of its best fact."""
    offered: Offered
    """Of the whole view."""
    as_of: int
    settings: SearchSettings


def assess(
    view: View,
    query: ParsedQuery,
    vectors: Callable[[], Vectors],
    where: SearchFilter,
    settings: SearchSettings,
    top_k: int,
    for_prompt: bool = False,
) -> Assessment:
    offered, signals = offer(view, where), find_signals(view, query)
    asked = vectors()  # Waited for as late as can be.
    asked = asked[asked.any(axis=1)]
    shortlist = choose(view, query, offered, signals, asked, top_k, for_prompt)
    facts = gather(signals[0], query, asked, shortlist.facts.rows)
    episodes = gather(signals[1], query, asked, shortlist.episodes.rows)
    names_someone = any(name.speaks or name.is_person for name in query.names)
    doubt = 0.0 if names_someone else _chance_cosine(view, query, facts, episodes)
    of_facts = _relevance(query, facts, shortlist.facts["by_user"], doubt)
    of_episodes = _relevance(query, episodes, shortlist.episodes["by_user"], doubt)
    shown = shortlist.offered
    if shown.stale_sources.any():
        strength = fact_strength(facts, np.ones(len(shortlist.facts), np.bool_))
        shown.episodes[_stale(shortlist, strength * (of_facts > 0))] = False
    of_facts *= shown.facts
    of_episodes = np.maximum(of_episodes, shortlist.best_fact(of_facts)) * shown.episodes
    return Assessment(
        shortlist, query, facts, episodes, of_facts, of_episodes, offered, where.as_of, settings
    )


def least_relevance(query: ParsedQuery) -> float:
    return _ANSWERS_OF_SELF if query.asks_of_self else ANSWERS


def fact_strength(facts: Signals, among: Mask) -> Floats:
    return (
        3.0 * relative(facts.keywords, among)
        + 2.0 * facts.coverage
        + 7.0 * facts.meaning
        + 2.0 * facts.named
        + 1.0 * facts.own
        + 2.0 * facts.dated
    )


def relative(values: Floats, within: Mask) -> Floats:
    """As a share of the best of them, and 0 outside `within`."""
    values = values * within
    return values / (values.max(initial=0) or 1)


def _stale(shortlist: Shortlist, of_facts: Floats) -> Mask:
    """The episodes whose best match for this question is one of their outdated facts."""
    strength, size = of_facts[shortlist.source_facts], len(shortlist.episodes)
    outdated = group_max(
        shortlist.source_episodes, strength * shortlist.offered.stale_sources, size
    )
    standing = group_max(
        shortlist.source_episodes, strength * ~shortlist.offered.stale_sources, size
    )
    return (outdated > 0) & (outdated >= standing)


def _relevance(query: ParsedQuery, signals: Signals, by_user: Ints, doubt: float) -> Floats:
    if not query.sentences:
        # Only people or dates were asked for, so the rows that have them all are the answer.
        if query.names:
            return signals.named * (signals.dated if query.dates else 1.0)
        return signals.dated.copy() if query.dates else np.where(by_user * query.personal, 0.6, 0.0)
    words, meaning = signals.coverage, signals.meaning - doubt
    topical = np.maximum(np.maximum(0.45 * words + 0.9 * meaning, 1.4 * meaning), 0.6 * words)
    if not signals.embedded.all():
        # No row holds most of the words of a wordy question.
        wordiness = max(max(map(len, query.sentences)) / _SHORT_QUESTION_TERMS, 1)
        topical = np.where(signals.embedded, topical, 1.2 * math.sqrt(wordiness) * words)
    # Being about the right person or day lifts a row that is near the topic, and no other.
    context = signals.named
    if query.dates or query.personal:
        context = np.maximum(context, 0.6 * np.maximum(signals.dated, by_user * query.personal))
    return np.minimum(topical + context * np.minimum(1.1 * topical, 0.22), 1)


def _chance_cosine(view: View, query: ParsedQuery, *signals: Signals) -> float:
    """How much of a cosine to discount, for a question that names nobody known."""
    # The more rows there are, the nearer one of them comes by chance.
    rows = view.fact_count + view.episode_count
    chance = min(0.02 * math.log(max(rows / _SMALL_STORE_ROWS, 1)), _MAX_CHANCE_COSINE)
    # A proper noun that the store has never seen is a sign that the question is about elsewhere.
    foreign = any(_is_unseen(term, *signals) for term in query.proper_nouns)
    return chance + _FOREIGN_COSINE * foreign


def _is_unseen(term: str, *signals: Signals) -> bool:
    return not any(term in kind.terms and kind.terms[term].is_seen for kind in signals)

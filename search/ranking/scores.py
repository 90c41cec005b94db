"""The order of results. An episode's rank is a weighted sum of features: its own signals, its
facts' and its conversation's."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from ..index.columns import Floats, Ints, Mask, among, group_max, leaders
from ..options import SearchSettings
from . import weights
from .age import episode_adjustment, fact_adjustment
from .doubts import Result, newer_first
from .query import MANY_EPISODES
from .relevance import fact_strength, least_relevance, relative
from .shortlist import Shortlist
from .signals import Candidates, coverage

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
_SPARE = 20
"""How many more rows of a kind are looked at where a doubt may change their order."""


class Match(NamedTuple):
    kind: Literal["fact", "episode"]
    id: str
    score: float


def rank(
    shortlist: Shortlist, settings: SearchSettings, kinds: Collection[str], top_k: int
) -> list[Match]:
    """Best first. Among equal scores facts lead, then the more recent, then the lower id."""
    facts, episodes = shortlist.facts, shortlist.episodes
    best = max(facts.relevance.max(initial=0), episodes.relevance.max(initial=0))
    if best < least_relevance(shortlist.query):
        return []

    of_facts = _fact_scores(shortlist, settings, best) if "fact" in kinds else np.zeros(len(facts))
    depth = top_k + _SPARE * bool(len(shortlist.view.index.doubts))
    found = _best(of_facts, "fact", facts["valid_from"], facts, depth)
    if "episode" in kinds:
        strength, rows = episode_strength(shortlist, settings)
        scores = _EPISODE_DISCOUNT * _scores(strength, episodes.relevance, rows)
        # An episode that says no more about the question than one of its facts follows that fact.
        ceiling = _EPISODE_DISCOUNT * shortlist.best_fact(of_facts)
        restated = shortlist.best_fact(facts.coverage * (of_facts > 0)) >= 0.8 * episodes.coverage
        scores = np.where(restated & (ceiling > 0), np.minimum(scores, ceiling), scores)
        found |= _best(scores, "episode", episodes["at"], episodes, depth)
    index = shortlist.view.index
    tables = {"fact": (index.facts, "valid_from"), "episode": (index.episodes, "at")}

    def order(result: Result) -> tuple[float, bool, int, str]:
        table, time = tables[result.kind]
        recency = -table[time].item(result.row)
        return -found[result], result.kind == "episode", recency, table.id_of(result.row)

    ordered = {each: found[each] for each in sorted(found, key=order)}
    return [
        Match(kind, tables[kind][0].id_of(row), score)
        for (kind, row), score in newer_first(shortlist, ordered, "episode" in kinds, top_k)
    ]


def _fact_scores(shortlist: Shortlist, settings: SearchSettings, best: float) -> Floats:
    facts = shortlist.facts
    holding = shortlist.offered.holding.take(facts.rows)
    strength = fact_strength(facts, facts.offered) + _HOLDS * holding
    # "That one runs at 3" has its topic from the rest of its turn.
    of_sources = shortlist.episodes.relevance[shortlist.source_episodes]
    told_in = group_max(shortlist.source_facts, of_sources, len(facts)) * facts.offered
    strength += _TOLD_IN * told_in
    relevance = np.maximum(facts.relevance, _SHARE * told_in)
    rows, as_of = _contenders(strength, relevance >= _SHARE * best), shortlist.query.as_of
    strength[rows] += fact_adjustment(shortlist.view, facts.rows[rows], as_of, settings)
    return _scores(strength, relevance, rows)


def episode_strength(shortlist: Shortlist, settings: SearchSettings) -> tuple[Floats, Ints]:
    """Of each of the shortlist's episodes, and the places of those that contend."""
    episodes, features = shortlist.episodes, episode_features(shortlist)
    strength = np.zeros(len(episodes))
    fitted = weights.HYBRID if "meaning" in features else weights.KEYWORDS_ONLY
    for name, weight in fitted.items():
        strength += weight * features[name]
    rows = _contenders(strength, episodes.offered & shortlist.ranked & _in_context(shortlist))
    strength[rows] += _spread(shortlist, strength[rows], rows)
    strength[rows] += episode_adjustment(episodes["at"][rows], shortlist.query.as_of, settings)
    return strength, rows


def episode_features(shortlist: Shortlist) -> dict[str, Floats | Mask]:
    """Each lies between 0 and 1. Rows that are not offered lend nothing to their neighbours."""
    query, facts, episodes = shortlist.query, shortlist.facts, shortlist.episodes
    shown, size = episodes.offered, len(episodes)
    mentions_time = episodes["mentions_time"] > 0
    first_speaker = next((name.spellings for name in query.names if name.speaks), set[int]())

    def near(rows: Ints) -> Ints:
        rows = rows[shown[rows]]
        rows = np.concatenate((rows, shortlist.previous[rows], shortlist.following[rows]))
        return rows[rows >= 0]

    def conversations(rows: Ints) -> Ints:
        return shortlist.conversation[rows[shown[rows]]]

    covered = coverage(query, episodes.terms, size, conversations)
    keywords = relative(episodes.keywords, shown)
    keywords_before = shortlist.before(keywords)
    features: dict[str, Floats | Mask] = {
        "keywords": keywords,
        "keywords_of_question": keywords_before * shortlist.answers,
        "keywords_two_before": shortlist.before(keywords_before),
        "keywords_of_conversation": shortlist.best_in_conversation(keywords),
        "coverage_nearby": coverage(query, episodes.terms, size, near),
        "coverage_of_conversation": covered[shortlist.conversation],
        "raises_topic": relative(_first_mentions(shortlist), shown),
        "named": episodes.named,
        "named_speaker": episodes.own,
        "first_named_speaker": among(episodes["speaker"], list(first_speaker)),
        "dated": episodes.dated,
        "mentions_time": mentions_time,
        "mentions_time_asked": mentions_time & query.asks.when,
        "asks": episodes["asks"] > 0,
        "opens": (shortlist.previous < 0) | (shortlist.previous[shortlist.previous] < 0),
        "personal": episodes["personal"] > 0,
        "by_user": (episodes["by_user"] > 0) & (not query.asks.assistant),
    }
    if not episodes.embedded.any():
        return features
    meaning = episodes.meaning * shown
    meaning_before = shortlist.before(meaning)
    return features | {
        "meaning": meaning,
        "meaning_relative": relative(meaning, shown),
        # An episode from which nothing was extracted stands for itself.
        "meaning_of_fact": np.maximum(shortlist.best_fact(facts.meaning * facts.offered), meaning),
        "meaning_of_question": meaning_before * shortlist.answers,
        "meaning_after": shortlist.after(meaning),
        "meaning_two_before": shortlist.before(meaning_before),
        "meaning_of_conversation": shortlist.best_in_conversation(meaning),
    }


def _first_mentions(shortlist: Shortlist) -> Floats:
    """The rarity of the terms that each row is the first of its conversation to use."""
    episodes, raised = shortlist.episodes, np.zeros(len(shortlist.episodes))
    for rows, rarity, _ in episodes.terms.values():
        rows = rows[episodes.offered[rows]]
        raised[rows[np.diff(shortlist.conversation[rows], prepend=-1) != 0]] += rarity
    return raised


def _spread(shortlist: Shortlist, strength: Floats, rows: Ints) -> Floats:
    """What to add to the strength of `rows`, so that one conversation does not take every place.
    Only the best are reordered, and none of the others overtakes them."""
    added = np.zeros(len(rows))
    if len(rows) > 1 and shortlist.view.episode_count >= MANY_EPISODES:
        best = np.flatnonzero(strength >= np.sort(strength)[-_MAX_SPREAD_TURNS:][0])
        conversation, strength = shortlist.conversation[rows[best]], strength[best]
        ahead = (conversation[:, None] == conversation) & (strength[:, None] + 1e-6 < strength)
        lost = _CROWDING * (1 + shortlist.query.asks.several) * np.log2(1 + ahead.sum(axis=1))
        added[best] = lost.max() - lost
    return added


def _in_context(shortlist: Shortlist) -> Mask:
    """A turn can be the answer without a word of the question, if its exchange has them."""
    relevance = shortlist.episodes.relevance
    before = shortlist.before(relevance) * shortlist.replies
    two_before = shortlist.before(before) * shortlist.replies
    after = shortlist.after(relevance * shortlist.replies)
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
    scores: Floats, kind: Literal["fact", "episode"], times: Ints, listed: Candidates, top_k: int
) -> dict[Result, float]:
    """The top rows, and those that only their id can tell from the last."""
    places, scores = np.flatnonzero(scores > 0), scores.round(6)
    places = places[leaders(-scores[places], -times[places], top_k)]
    rows = zip(listed.rows[places].tolist(), scores[places].tolist(), strict=True)
    return {Result(kind, row): score for row, score in rows}

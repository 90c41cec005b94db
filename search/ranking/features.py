"""What an episode's rank is made of: its own evidence, its facts' and its conversation's."""

import numpy as np

from ..index.columns import Floats, Ints, Mask, among, group_max
from ..query.question import Query
from .candidates import Pool
from .evidence import Evidence, coverage


def episode_features(
    pool: Pool, query: Query, facts: Evidence, episodes: Evidence
) -> dict[str, Floats | Mask]:
    """Each lies between 0 and 1. Rows that are not offered lend nothing to their neighbours."""
    shown, size = pool.offered.episodes, len(pool.episodes)
    asks = pool.episodes["asks"] > 0
    answers = pool.replies & asks[pool.previous]
    mentions_time = pool.episodes["mentions_time"] > 0
    first_speaker = next((name.spellings for name in query.names if name.speaks), set[int]())
    count = int(pool.conversation.max(initial=0)) + 1

    def near(rows: Ints) -> Ints:
        rows = rows[shown[rows]]
        rows = np.concatenate((rows, pool.previous[rows], pool.following[rows]))
        return rows[rows >= 0]

    def conversations(rows: Ints) -> Ints:
        return pool.conversation[rows[shown[rows]]]

    def of_conversation(values: Floats) -> Floats:
        return group_max(pool.conversation, values, count)[pool.conversation]

    keywords = relative(episodes.keywords, shown)
    keywords_before = take(keywords, pool.previous)
    features: dict[str, Floats | Mask] = {
        "keywords": keywords,
        "keywords_of_question": keywords_before * answers,
        "keywords_two_before": take(keywords_before, pool.previous),
        "keywords_of_conversation": of_conversation(keywords),
        "coverage_nearby": coverage(query, episodes.terms, size, near),
        "coverage_of_conversation": coverage(query, episodes.terms, count, conversations)[
            pool.conversation
        ],
        "raises_topic": relative(_first_mentions(pool, episodes, shown), shown),
        "named": episodes.named,
        "named_speaker": episodes.own,
        "first_named_speaker": among(pool.episodes["speaker"], list(first_speaker)),
        "dated": episodes.dated,
        "mentions_time": mentions_time,
        "mentions_time_asked": mentions_time & query.asks_when,
        "asks": asks,
        "opens": (pool.previous < 0) | (pool.previous[pool.previous] < 0),
        "personal": pool.episodes["personal"] > 0,
        "by_user": (pool.episodes["by_user"] > 0) & (not query.asks_assistant),
    }
    if not episodes.embedded.any():
        return features
    meaning = episodes.meaning * shown
    meaning_before = take(meaning, pool.previous)
    return features | {
        "meaning": meaning,
        "meaning_relative": relative(meaning, shown),
        # An episode from which nothing was extracted stands for itself.
        "meaning_of_fact": np.maximum(pool.best_fact(facts.meaning * pool.offered.facts), meaning),
        "meaning_of_question": meaning_before * answers,
        "meaning_after": take(meaning, pool.following),
        "meaning_two_before": take(meaning_before, pool.previous),
        "meaning_of_conversation": of_conversation(meaning),
    }


def _first_mentions(pool: Pool, episodes: Evidence, shown: Mask) -> Floats:
    """The rarity of the terms that each row is the first of its conversation to use."""
    raised = np.zeros(len(shown))
    for rows, rarity, _ in episodes.terms.values():
        rows = rows[shown[rows]]
        raised[rows[np.diff(pool.conversation[rows], prepend=-1) != 0]] += rarity
    return raised


def relative(values: Floats, within: Mask) -> Floats:
    """As a share of the best of them, and 0 outside `within`."""
    values = values * within
    return values / (values.max(initial=0) or 1)


def take(values: Floats, rows: Ints) -> Floats:
    """The values at `rows`, and 0 at -1."""
    return np.append(values, 0)[rows]

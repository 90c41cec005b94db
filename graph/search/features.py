"""What an episode's rank is made of: its own evidence, its facts' and its conversation's."""

import numpy as np

from .columns import Floats, Ints, Mask, group_max, mask_of
from .evidence import Evidence, coverage
from .filters import Offered
from .query import Query
from .view import View


def episode_features(
    view: View, query: Query, offered: Offered, facts: Evidence, episodes: Evidence
) -> dict[str, Floats | Mask]:
    """Each lies between 0 and 1. Rows that are not offered lend nothing to their neighbours."""
    index, shown, size = view.index, offered.episodes, len(offered.episodes)
    asks = index.episodes["asks"] > 0
    answers = view.replies & asks[view.previous]
    mentions_time = index.episodes["mentions_time"] > 0
    first_speaker = next((name.spellings for name in query.names if name.speaks), set[int]())
    is_first_speaker = mask_of(list(first_speaker), len(index.names) + 1)
    count = int(view.conversation.max(initial=0)) + 1

    def near(rows: Ints) -> Ints:
        rows = rows[shown[rows]]
        rows = np.concatenate((rows, view.previous[rows], view.following[rows]))
        return rows[rows >= 0]

    def conversations(rows: Ints) -> Ints:
        return view.conversation[rows[shown[rows]]]

    def of_conversation(values: Floats) -> Floats:
        return group_max(view.conversation, values, count)[view.conversation]

    keywords = relative(episodes.keywords, shown)
    keywords_before = take(keywords, view.previous)
    features: dict[str, Floats | Mask] = {
        "keywords": keywords,
        "keywords_of_question": keywords_before * answers,
        "keywords_two_before": take(keywords_before, view.previous),
        "keywords_of_conversation": of_conversation(keywords),
        "coverage_nearby": coverage(query, episodes.terms, size, near),
        "coverage_of_conversation": coverage(query, episodes.terms, count, conversations)[
            view.conversation
        ],
        "raises_topic": relative(_first_mentions(view, episodes, shown), shown),
        "named": episodes.named,
        "named_speaker": episodes.own,
        "first_named_speaker": is_first_speaker[index.episodes["speaker"]],
        "dated": episodes.dated,
        "mentions_time": mentions_time,
        "mentions_time_asked": mentions_time & query.asks_when,
        "asks": asks,
        "opens": (view.previous < 0) | (view.previous[view.previous] < 0),
        "personal": index.episodes["personal"] > 0,
        "by_user": (index.episodes["by_user"] > 0) & (not query.asks_assistant),
    }
    if not episodes.embedded.any():
        return features
    meaning = episodes.meaning * shown
    meaning_before = take(meaning, view.previous)
    return features | {
        "meaning": meaning,
        "meaning_relative": relative(meaning, shown),
        # An episode from which nothing was extracted stands for itself.
        "meaning_of_fact": np.maximum(view.best_fact(facts.meaning * offered.facts), meaning),
        "meaning_of_question": meaning_before * answers,
        "meaning_after": take(meaning, view.following),
        "meaning_two_before": take(meaning_before, view.previous),
        "meaning_of_conversation": of_conversation(meaning),
    }


def _first_mentions(view: View, episodes: Evidence, shown: Mask) -> Floats:
    """The rarity of the terms that each row is the first of its conversation to use."""
    raised = np.zeros(len(shown))
    for rows, rarity in episodes.terms.values():
        rows = rows[shown[rows]]
        rows = rows[view.turn[rows].argsort()]
        raised[rows[np.diff(view.conversation[rows], prepend=-1) != 0]] += rarity
    return raised


def relative(values: Floats, among: Mask) -> Floats:
    """As a share of the best of them, and 0 outside `among`."""
    values = values * among
    return values / (values.max(initial=0) or 1)


def take(values: Floats, rows: Ints) -> Floats:
    """The values at `rows`, and 0 at -1."""
    return np.append(values, 0)[rows]

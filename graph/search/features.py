"""What an episode's rank is made of: its own evidence, its facts' and its conversation's."""

import numpy as np

from .columns import Floats, Ints, Mask, group_max
from .evidence import Evidence, coverage
from .filters import Offered
from .query import Query
from .view import View

_FULL_LENGTH_TERMS = 40


def episode_features(
    view: View, query: Query, offered: Offered, facts: Evidence, episodes: Evidence
) -> dict[str, Floats | Mask]:
    """Each lies between 0 and 1. Rows that are not offered lend nothing to their neighbours."""
    index, shown, size = view.index, offered.episodes, len(offered.episodes)
    asks = index.episodes["asks"] > 0
    answers = view.replies & asks[view.previous]
    length = np.minimum(index.episode_texts.lengths.values, _FULL_LENGTH_TERMS)
    tells_when = view.episodes_of(index.facts["happened_from"] < index.facts["happened_to"])
    mentions_time = index.episodes["mentions_time"] > 0
    first_speaker = next((name.spellings for name in query.names if name.speaks), set[int]())

    def near(rows: Ints) -> Ints:
        rows = rows[shown[rows]]
        rows = np.concatenate((rows, view.previous[rows], view.following[rows]))
        return rows[rows >= 0]

    def conversations(rows: Ints) -> Ints:
        return view.conversation[rows[shown[rows]]]

    features: dict[str, Floats | Mask] = {
        "coverage": episodes.coverage,
        "coverage_nearby": coverage(query, episodes.terms, size, near),
        "coverage_of_conversation": coverage(query, episodes.terms, size, conversations)[
            view.conversation
        ],
        "keywords_of_fact": view.best_fact(relative(facts.keywords, offered.facts)),
        "meaning_of_fact": view.best_fact(facts.meaning * offered.facts),
        "named": episodes.named,
        "named_speaker": episodes.own,
        "first_named_speaker": np.isin(index.episodes["speaker"], list(first_speaker)),
        "dated": episodes.dated,
        "mentions_time": mentions_time,
        "mentions_time_asked": mentions_time & query.asks_when,
        "raises_topic": relative(_first_mentions(view, episodes, shown), shown),
        "meaning_relative": relative(episodes.meaning, shown),
        "both": relative(episodes.keywords, shown) * episodes.meaning,
        "has_fact": view.episodes_of(offered.facts),
        "own_fact": view.episodes_of(offered.facts & facts.own),
        "meaning_of_own_fact": view.best_fact(facts.meaning * (offered.facts & facts.own)),
        "tells_when": tells_when,
        "tells_when_asked": tells_when & query.asks_when,
        "length": np.log1p(length) / np.log1p(_FULL_LENGTH_TERMS),
        "asks": asks,
        "answers": answers,
        "opens": (view.previous < 0) | (view.previous[view.previous] < 0),
        "personal": index.episodes["personal"] > 0,
        "by_user": index.episodes["by_user"] > 0,
    }
    own = {"keywords": relative(episodes.keywords, shown), "meaning": episodes.meaning * shown}
    for name, values in own.items():
        before, after = take(values, view.previous), take(values, view.following)
        features |= {
            name: values,
            f"{name}_before": before,
            f"{name}_of_question": before * answers,
            f"{name}_after": after,
            f"{name}_two_before": take(before, view.previous),
            f"{name}_two_after": take(after, view.following),
            f"{name}_of_conversation": group_max(view.conversation, values, size)[
                view.conversation
            ],
        }
    return features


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

"""Whether a row bears on a question at all, on a scale that BM25 and ranks do not have.

The constants were set on bench/relevance.json.
"""

import math

import numpy as np

from ..index.columns import Floats, Mask
from ..index.view import View
from .query import ParsedQuery
from .signals import Candidates

ANSWERS, _ANSWERS_OF_SELF = 0.5, 0.38
"""The relevance that some row must reach for a question to have any result. One about the asker's
own life more likely has an answer, often in other words."""
_SMALL_STORE_ROWS = 50
_MAX_CHANCE_COSINE = 0.1
_FOREIGN_COSINE = 0.1
_SHORT_QUESTION_TERMS = 3


def relevance(
    view: View, query: ParsedQuery, facts: Candidates, episodes: Candidates
) -> tuple[Floats, Floats]:
    """Of each fact and each episode on its own, from 0 to 1."""
    names_someone = any(name.speaks or name.is_person for name in query.names)
    doubt = 0.0 if names_someone else _chance_cosine(view, query, facts, episodes)
    return _of_kind(query, facts, doubt), _of_kind(query, episodes, doubt)


def least_relevance(query: ParsedQuery) -> float:
    return _ANSWERS_OF_SELF if query.asks.of_self else ANSWERS


def fact_strength(facts: Candidates, among: Mask) -> Floats:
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


def _of_kind(query: ParsedQuery, rows: Candidates, doubt: float) -> Floats:
    by_user = rows["by_user"]
    if not query.sentences:
        # Only people or dates were asked for, so the rows that have them all are the answer.
        if query.names:
            return rows.named * (rows.dated if query.dates else 1.0)
        return rows.dated.copy() if query.dates else np.where(by_user * query.personal, 0.6, 0.0)
    words, meaning = rows.coverage, rows.meaning - doubt
    topical = np.maximum(np.maximum(0.45 * words + 0.9 * meaning, 1.4 * meaning), 0.6 * words)
    if not rows.embedded.all():
        # No row holds most of the words of a wordy question.
        wordiness = max(max(map(len, query.sentences)) / _SHORT_QUESTION_TERMS, 1)
        topical = np.where(rows.embedded, topical, 1.2 * math.sqrt(wordiness) * words)
    # Being about the right person or day lifts a row that is near the topic, and no other.
    context = rows.named
    if query.dates or query.personal:
        context = np.maximum(context, 0.6 * np.maximum(rows.dated, by_user * query.personal))
    return np.minimum(topical + context * np.minimum(1.1 * topical, 0.22), 1)


def _chance_cosine(view: View, query: ParsedQuery, *kinds: Candidates) -> float:
    """How much of a cosine to discount, for a question that names nobody known."""
    # The more rows there are, the nearer one of them comes by chance.
    rows = view.fact_count + view.episode_count
    chance = min(0.02 * math.log(max(rows / _SMALL_STORE_ROWS, 1)), _MAX_CHANCE_COSINE)
    # A proper noun that the store has never seen is a sign that the question is about elsewhere.
    foreign = any(_is_unseen(term, *kinds) for term in query.proper_nouns)
    return chance + _FOREIGN_COSINE * foreign


def _is_unseen(term: str, *kinds: Candidates) -> bool:
    return not any(term in kind.terms and kind.terms[term].is_seen for kind in kinds)

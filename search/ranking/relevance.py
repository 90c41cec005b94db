"""Whether a row bears on a question at all, on a scale that BM25 and ranks do not have.

The constants were set on bench/relevance.json.
"""

import math

import numpy as np

from ..index.columns import Floats, Ints
from ..index.view import View
from ..query.question import Query
from .candidates import Pool
from .evidence import Evidence

_SMALL_STORE_ROWS = 50
_MAX_CHANCE_COSINE = 0.1
_FOREIGN_COSINE = 0.1
_SHORT_QUESTION_TERMS = 3


def weigh_relevance(
    pool: Pool, query: Query, facts: Evidence, episodes: Evidence
) -> tuple[Floats, Floats]:
    """Of each fact and each episode, from 0 to 1. A row at 0.5 answers the question."""
    names_someone = any(name.speaks or name.is_person for name in query.names)
    doubt = 0.0 if names_someone else _chance_cosine(pool.view, query, facts, episodes)
    return (
        _weigh(query, facts, pool.facts["by_user"], doubt),
        _weigh(query, episodes, pool.episodes["by_user"], doubt),
    )


def _weigh(query: Query, evidence: Evidence, by_user: Ints, doubt: float) -> Floats:
    if not query.sentences:
        # Only people or dates were asked for, so the rows that have them all are the answer.
        if query.names:
            return evidence.named * (evidence.dated if query.dates else 1.0)
        return (
            evidence.dated.copy() if query.dates else np.where(by_user * query.personal, 0.6, 0.0)
        )
    words, meaning = evidence.coverage, evidence.meaning - doubt
    topical = np.maximum(np.maximum(0.45 * words + 0.9 * meaning, 1.4 * meaning), 0.6 * words)
    if not evidence.embedded.all():
        # No row holds most of the words of a wordy question.
        wordiness = max(max(map(len, query.sentences)) / _SHORT_QUESTION_TERMS, 1)
        topical = np.where(evidence.embedded, topical, 1.2 * math.sqrt(wordiness) * words)
    # Being about the right person or day lifts a row that is near the topic, and no other.
    context = evidence.named
    if query.dates or query.personal:
        context = np.maximum(context, 0.6 * np.maximum(evidence.dated, by_user * query.personal))
    return np.minimum(topical + context * np.minimum(1.1 * topical, 0.22), 1)


def _chance_cosine(view: View, query: Query, *evidence: Evidence) -> float:
    """How much of a cosine to discount, for a question that names nobody known."""
    # The more rows there are, the nearer one of them comes by chance.
    rows = view.fact_count + view.episode_count
    chance = min(0.02 * math.log(max(rows / _SMALL_STORE_ROWS, 1)), _MAX_CHANCE_COSINE)
    # A proper noun that the store has never seen is a sign that the question is about elsewhere.
    foreign = any(_is_unseen(term, *evidence) for term in query.proper_nouns)
    return chance + _FOREIGN_COSINE * foreign


def _is_unseen(term: str, *evidence: Evidence) -> bool:
    return not any(term in kind.terms and kind.terms[term].is_seen for kind in evidence)

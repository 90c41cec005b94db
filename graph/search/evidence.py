"""How well each row matches a query on its own: by keywords, meaning, names and dates."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns import Floats, Ints, Mask, mask_of
from .corpus import Corpus
from .entities import spelling_out
from .fading import DAY_US
from .query import Query
from .view import View

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_PRIOR_ROWS = 100
"""Rarity is judged as if this many unrelated rows were there too, so that a word which both rows
of a tiny store hold still counts."""
_TOLD_WITHIN_US = 7 * DAY_US


class Term(NamedTuple):
    rows: Ints
    rarity: float


@dataclass(frozen=True, slots=True)
class Evidence:
    """One value for each row."""

    keywords: Floats
    """BM25."""
    coverage: Floats
    """The share of the question's terms that the row holds, weighted by their rarity."""
    meaning: Floats
    """The cosine of the vectors."""
    embedded: Mask
    """Whether `meaning` could be measured."""
    named: Floats
    """The share of the named entities that the row is about."""
    own: Mask
    """Whether a named entity is the fact's subject, or the episode's speaker."""
    dated: Floats
    """How well the row falls in a named period."""
    terms: dict[str, Term]


def gather(
    view: View, query: Query, embedded_query: Callable[[], NDArray[np.int8]]
) -> tuple[Evidence, Evidence]:
    """The evidence for the facts and for the episodes. The vectors are waited for last."""
    index = view.index
    about_facts: list[Mask] = []
    about_episodes: list[Mask] = []
    subject, speaker = mask_of([], len(view.facts)), mask_of([], len(view.episodes))
    for name in query.names:
        # The extra place is where the -1 of an unnamed speaker lands.
        is_name = mask_of(list(name.spellings), len(index.names) + 1)
        naming = mask_of(view.mention_facts[is_name[view.mention_names]], len(view.facts))
        keys = [index.names.keys_by_number[number] for number in name.spellings]
        naming |= spelling_out(index.fact_texts, keys) | is_name[index.facts["subject"]]
        spoke = is_name[index.episodes["speaker"]]
        about_facts.append(naming)
        about_episodes.append(
            spoke | view.episodes_of(naming) | spelling_out(index.episode_texts, keys)
        )
        subject |= is_name[index.facts["subject"]]
        speaker |= spoke
    fact_dated, episode_dated = _in_period(view, query)

    def by_words(texts: Corpus, believed: Mask, about: list[Mask], own: Mask, dated: Floats):
        keywords, found = _bm25(texts, believed, query, about)
        return Evidence(
            keywords=keywords,
            coverage=coverage(query, found, len(believed), lambda rows: rows),
            meaning=np.zeros(len(believed)),
            embedded=mask_of([], len(believed)),
            named=np.mean(about, axis=0) if about else np.zeros(len(believed)),
            own=own,
            dated=dated,
            terms=found,
        )

    facts = by_words(index.fact_texts, view.facts, about_facts, subject, fact_dated)
    episodes = by_words(index.episode_texts, view.episodes, about_episodes, speaker, episode_dated)
    vectors = embedded_query()
    vectors = vectors[vectors.any(axis=1)]
    return (
        _with_meaning(facts, index.fact_texts, vectors),
        _with_meaning(episodes, index.episode_texts, vectors),
    )


def _with_meaning(evidence: Evidence, texts: Corpus, vectors: NDArray[np.int8]) -> Evidence:
    if not len(vectors):
        return evidence
    embedded = ~mask_of(list(texts.unembedded), len(evidence.embedded))
    return replace(evidence, meaning=texts.similarity(vectors), embedded=embedded)


def coverage(
    query: Query, found: dict[str, Term], size: int, credit: Callable[[Ints], Ints]
) -> Floats:
    """The share of its best sentence that each place covers. `credit` maps the rows that hold a
    term to the places that count as holding it."""
    best = np.zeros(size)
    for sentence in query.sentences:
        wanted = [found[term] for term in sorted(sentence)]
        total = sum(term.rarity for term in wanted)
        if len(query.sentences) > 1:
            # One word of a long prompt is not enough, even if it is all that a sentence has.
            total = max(total, 1.5 * max(term.rarity for term in wanted))
        covered = np.zeros(size)
        for term in wanted:
            covered[credit(term.rows)] += term.rarity / total
        np.maximum(best, covered, out=best)
    return best


def _bm25(
    texts: Corpus, believed: Mask, query: Query, about: list[Mask]
) -> tuple[Floats, dict[str, Term]]:
    lengths = texts.lengths.values
    total = int(np.count_nonzero(believed))
    mean_length = max(int(lengths @ believed), 1) / max(total, 1)
    # A row about an entity holds the entity's name, however the row spells it.
    implied: dict[str, Mask] = {}
    for name, rows_about in zip(query.names, about, strict=True):
        for term in name.terms:
            implied[term] = rows_about | implied.get(term, False)
    scores = np.zeros(len(believed))
    found: dict[str, Term] = {}
    for term in sorted(set(query.terms).union(*query.sentences)):
        rows, counts = texts.counts(term)
        if term in implied:
            extra = np.flatnonzero(implied[term] & ~mask_of(rows, len(believed)))
            rows, counts = np.append(rows, extra), np.append(counts, np.ones(len(extra)))
        keep = believed[rows]
        rows, counts = rows[keep], counts[keep]
        rarity = math.log((total + _PRIOR_ROWS) / (len(rows) + 1))
        damping = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[rows] / mean_length
        scores[rows] += rarity * counts * (_SATURATION + 1) / (counts + _SATURATION * damping)
        found[term] = Term(rows, rarity)
    return scores, found


def _in_period(view: View, query: Query) -> tuple[Floats, Floats]:
    facts, said = view.index.facts, view.index.episodes["local_at"]
    fact_dated, episode_dated = np.zeros(len(facts)), np.zeros(len(said))
    for _, start, end in query.dates:
        happened = (facts["happened_from"] < end) & (start < facts["happened_to"])
        # "Last year" overlaps every day of it, and says little about any.
        happened &= facts["happened_to"] - facts["happened_from"] <= 31 * (end - start)
        began = (start <= facts["valid_from"]) & (facts["valid_from"] < end)
        fact_dated = np.maximum(fact_dated, happened | began)
        # People tell of a thing in the days after it.
        told = (said >= start) * np.clip(1 - (said - end) / _TOLD_WITHIN_US, 0, 1)
        episode_dated = np.maximum(episode_dated, np.maximum(told, view.episodes_of(happened)))
    return fact_dated, episode_dated

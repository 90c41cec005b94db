"""How well each row matches a query on its own: by keywords, meaning, names and dates.

`IndexSignals` are of all the rows. That work grows with the namespace, so it is kept to postings
and masks. `Candidates` have them for the shortlist's rows alone.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...events.times import DAY_US
from ...graph.rows import EpisodeRow, FactRow
from ...language.models.embedder import Vectors
from ..index.columns import Floats, Ints, Mask, mask_of, places
from ..index.corpus import Corpus
from ..index.tables import IdTable
from ..index.view import EntityRows, View, about_names
from .filters import Offered
from .query import ParsedQuery

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_PRIOR_ROWS = 100
"""Rarity is judged as if this many unrelated rows were there too, so that a word which both rows
of a tiny store hold still counts."""
_TOLD_WITHIN_US = 7 * DAY_US


class Posting(NamedTuple):
    rows: Ints
    """The believed rows that hold a term, in order."""
    rarity: float


class IndexSignals(NamedTuple):
    """For one kind of row. Arrays are indexed by the index's rows."""

    table: IdTable[FactRow] | IdTable[EpisodeRow]
    offered: Mask
    keywords: Floats
    """BM25."""
    postings: dict[str, Posting]
    about: list[EntityRows]
    """For each name in the query."""
    dated: Floats | None
    """How well the row falls in a named period, if one is named."""


class Term(NamedTuple):
    rows: Ints
    """The places in the shortlist that hold it, in order."""
    rarity: float
    is_seen: bool
    """Whether any believed row holds it, in the shortlist or not."""


class Candidates:
    """The shortlisted rows of one kind. Each array has a place for each of them, and so has a
    field of their table, which subscripting gives."""

    def __init__(self, signals: IndexSignals, query: ParsedQuery, vectors: Vectors, rows: Ints):
        texts, size = signals.table.texts, len(rows)
        self._table = signals.table
        self.rows = rows
        """Their rows in the index."""
        self.offered = signals.offered.take(rows)
        self.lengths = texts.lengths.values.take(rows)
        self.terms = {
            term: Term(places(posting.rows, rows)[0], posting.rarity, len(posting.rows) > 0)
            for term, posting in signals.postings.items()
        }
        self.keywords: Floats = signals.keywords.take(rows).astype(np.float64)
        self.coverage = coverage(query, self.terms, size, lambda rows: rows)
        """The share of the question's terms that the row holds, weighted by their rarity."""
        self.meaning = texts.similarity(vectors, rows)
        """The cosine of the vectors."""
        self.embedded = texts.has_vector(rows) if len(vectors) else mask_of([], size)
        """Whether `meaning` could be measured."""
        self.named: Floats = np.zeros(size)
        """The share of the named entities that the row is about."""
        self.own = mask_of([], size)
        """Whether a named entity is the fact's subject, or the episode's speaker."""
        for about in signals.about:
            self.named += about.rows.take(rows) / len(signals.about)
            self.own |= about.own.take(rows)
        self.dated: Floats = np.zeros(size)
        if signals.dated is not None:
            self.dated += signals.dated.take(rows)
        self.relevance: Floats = np.zeros(size)
        """From 0 to 1, which the shortlist sets. A row at 0.5 answers the question."""

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, field: str) -> Ints:
        return self._table[field].take(self.rows)

    def id_of(self, place: int) -> str:
        return self._table.id_of(self.rows.item(place))


def find_signals(view: View, query: ParsedQuery, offered: Offered) -> list[IndexSignals]:
    """Of the facts and of the episodes."""
    named = [about_names(view, name.spellings, in_wording=True) for name in query.names]
    dated = _in_period(view, query) if query.dates else (None, None)
    wanted = sorted(set(query.terms).union(*query.sentences))
    found: list[IndexSignals] = []
    for kind, table in enumerate((view.index.facts, view.index.episodes)):
        about, believed = [pair[kind] for pair in named], (view.facts, view.episodes)[kind]
        # A row about an entity holds the entity's name, however the row spells it.
        implied: dict[str, Mask] = {}
        for name, its in zip(query.names, about, strict=True):
            for term in name.terms:
                implied[term] = its.rows | implied[term] if term in implied else its.rows
        keywords, postings = bm25(table.texts, believed, view.mean_lengths[kind], wanted, implied)
        shown = (offered.facts, offered.episodes)[kind]
        found.append(IndexSignals(table, shown, keywords, postings, about, dated[kind]))
    return found


def coverage(
    query: ParsedQuery, found: dict[str, Term], size: int, credit: Callable[[Ints], Ints]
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


def bm25(
    texts: Corpus, believed: Mask, mean_length: float, terms: list[str], implied: dict[str, Mask]
) -> tuple[Floats, dict[str, Posting]]:
    """`implied` are the rows that count as holding a term, whether or not they do."""
    total, scores = int(np.count_nonzero(believed)), np.zeros(len(believed), np.float32)
    postings: dict[str, Posting] = {}
    for term in terms:
        rows, counts = texts.counts(term)
        if term in implied:
            every = np.flatnonzero(implied[term] | mask_of(rows, len(believed)))
            padded = np.ones(len(every), np.uint8)
            padded[every.searchsorted(rows)] = counts
            rows, counts = every, padded
        if total < len(believed):
            keep = believed.take(rows)
            rows, counts = rows[keep], counts[keep]
        rarity = math.log((total + _PRIOR_ROWS) / (len(rows) + 1))
        postings[term] = Posting(rows, rarity)
        if len(rows):
            damping = texts.lengths.values.take(rows).astype(np.float32)
            damping *= _SATURATION * _LENGTH_PENALTY / mean_length
            damping += _SATURATION * (1 - _LENGTH_PENALTY)
            damping += counts
            np.add.at(scores, rows, np.float32(rarity * (_SATURATION + 1)) * counts / damping)
    return scores, postings


def _in_period(view: View, query: ParsedQuery) -> tuple[Floats, Floats]:
    facts, said = view.index.facts, view.index.episodes["local_at"]
    fact_dated, episode_dated = np.zeros(len(facts), np.float32), np.zeros(len(said), np.float32)
    for start, end in query.dates:
        rows = np.flatnonzero((facts["happened_from"] < end) & (start < facts["happened_to"]))
        # "Last year" overlaps every day of it, and says little about any.
        rows = rows[facts["happened_to"][rows] - facts["happened_from"][rows] <= 31 * (end - start)]
        fact_dated[rows] = 1
        fact_dated[(start <= facts["valid_from"]) & (facts["valid_from"] < end)] = 1
        episode_dated[view.episodes_of(mask_of(rows, len(facts)))] = 1
        # People tell of a thing in the days after it.
        rows = np.flatnonzero((start <= said) & (said < end + _TOLD_WITHIN_US))
        told = np.minimum(1 - (said[rows] - end) / _TOLD_WITHIN_US, 1)
        episode_dated[rows] = np.maximum(episode_dated[rows], told)
    return fact_dated, episode_dated

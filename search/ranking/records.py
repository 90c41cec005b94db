"""Ranks records, by keywords alone. Embedding each would make a bulk load 15 times slower."""

import math
from typing import NamedTuple

import numpy as np

from ...language.english.terms import terms
from ..index.columns import Floats, Mask, leaders
from ..index.view import View
from ..options import SearchFilter
from .signals import Posting, bm25

_MAX_QUESTION_TERMS = 32
_MAX_TEXT_TERMS = 400
_MIN_SHARE = 0.5
_BEST_SCORE = 0.9
"""As an episode's. Both are scaled from the share of the question that the row covers."""


class RecordMatch(NamedTuple):
    record: str
    ends: int
    score: float


def rank_records(view: View, text: str, where: SearchFilter, top_k: int) -> list[RecordMatch]:
    """A record's score is the share of the question's words that it has, rare ones first."""
    keywords, postings, total = _matched(view, text, _MAX_QUESTION_TERMS)
    shares = np.zeros(len(keywords))
    # A word that no record has counts as a rare one, against them all.
    weights = [1 + math.log(1 + total / max(len(each.rows), 1)) for each in postings]
    for posting, weight in zip(postings, weights, strict=True):
        shares[posting.rows] += weight / sum(weights)
    wanted = _in_time(view, where) & (shares >= _MIN_SHARE - 1e-9)
    return _best(view, wanted, (shares * _BEST_SCORE).round(4), keywords, top_k)


def mentioned_records(view: View, text: str, at: int, top_k: int) -> list[str]:
    keywords = _matched(view, text, _MAX_TEXT_TERMS)[0]
    wanted = _in_time(view, SearchFilter(as_of=at, ended=False, scheduled=False)) & (keywords > 0)
    return [each.record for each in _best(view, wanted, keywords, keywords, top_k)]


def _matched(view: View, text: str, most: int) -> tuple[Floats, list[Posting], int]:
    """BM25, the postings of the text's first terms, and how many records are not links."""
    records, wanted = view.index.records, list(dict.fromkeys(terms(text)))[:most]
    believed = records.believed(view.position) & (records["is_link"] == 0)
    mean_length = records.texts.mean_length(believed)
    keywords, postings = bm25(records.texts, believed, mean_length, wanted, {})
    return keywords, list(postings.values()), int(np.count_nonzero(believed))


def _in_time(view: View, where: SearchFilter) -> Mask:
    records = view.index.records
    started = (records["starts"] <= where.as_of) | where.scheduled
    return started & ((records["ends"] > where.as_of) | where.ended)


def _best(
    view: View, wanted: Mask, scores: Floats, keywords: Floats, top_k: int
) -> list[RecordMatch]:
    """Of equal scores, the better BM25 leads, and then the lower id."""
    records, rows = view.index.records, np.flatnonzero(wanted)
    rows = rows[leaders(-scores[rows], -keywords[rows], top_k)]
    best = sorted(
        (-scores.item(row), -keywords.item(row), records.id_of(row), records["ends"].item(row))
        for row in rows.tolist()
    )
    return [RecordMatch(record, ends, -score) for score, _, record, ends in best[:top_k]]

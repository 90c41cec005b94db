"""The words and vectors of a growing list of texts."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from ...language.english.terms import terms
from ...runtime.priority import give_way
from .columns import ENTRY_BYTES, Column, Floats, Ints, Mask, Parts, mask_of, places
from .strings import UNKNOWN, StringIds

_ROW_BITS = 32
_MAX_REMEMBERED_WORDS = 100_000


class WordTerms(dict[str, tuple[int, ...]]):
    """From a word as written to the numbers of its terms, so that each is analysed once."""

    def __init__(self, terms: StringIds) -> None:
        self.terms = terms

    def __missing__(self, word: str) -> tuple[int, ...]:
        give_way()
        if len(self) >= _MAX_REMEMBERED_WORDS:
            self.clear()
        self[word] = numbers = tuple(self.terms[term] for term in terms(word))
        return numbers

    @property
    def nbytes(self) -> int:
        return len(self) * ENTRY_BYTES


class _Postings(NamedTuple):
    keys: Column[np.int64]
    """The term in the high bits and the row in the low, sorted."""
    counts: Column[np.uint8]


class Corpus:
    """Holds no statistics: those depend on which rows are believed at the position asked."""

    def __init__(
        self,
        vocabulary: WordTerms,
        keywords_of: Callable[[Any], str],
        text_to_embed: Callable[[Any], str] | None,
    ) -> None:
        self._vocabulary = vocabulary
        self._keywords_of = keywords_of
        self._text_to_embed = text_to_embed
        self._gain = 1.0
        self._segments = [_Postings(Column(np.int64), Column(np.uint8))]
        self._vectors = Column(np.int8, 0)
        self._signs = Column(np.uint8, 0)
        """A bit for each number of a vector."""
        self._inverse_norms = Column(np.float32)
        """0 for a row that has no vector yet."""
        self.lengths = Column(np.int32)
        self.unembedded: dict[int, str] = {}
        """The rows that still wait for a vector, with their text."""

    def extend(self, rows: Sequence[object]) -> None:
        keywords = map(self._keywords_of, rows)
        first = len(self.lengths)
        look_up = self._vocabulary.__getitem__
        numbers = [list(chain.from_iterable(map(look_up, text.split()))) for text in keywords]
        lengths = list(map(len, numbers))
        self.lengths.extend(lengths)
        keys = np.fromiter(chain.from_iterable(numbers), np.int64, sum(lengths)) << _ROW_BITS
        keys |= np.repeat(np.arange(first, first + len(rows)), lengths)
        keys, counts = np.unique(keys, return_counts=True)
        self._segments.append(_segment(keys, np.minimum(counts, 255).astype(np.uint8)))
        # Merging only segments of like size keeps them few, and a write cheap.
        segments = self._segments
        while segments[1:] and len(segments[-2].keys) <= 4 * len(segments[-1].keys):
            self._merge_last()
        if self._text_to_embed:
            for column in (self._vectors, self._signs, self._inverse_norms):
                column.grow(len(rows))
            self.unembedded.update(enumerate(map(self._text_to_embed, rows), first))

    def expect_vectors(self, dimensions: int, gain: float) -> None:
        """Before any is set. `gain` puts their cosines on the scale of the ranking."""
        self._gain = gain
        if self._vectors.values.shape[1] != dimensions:
            self._vectors = Column(np.int8, dimensions)
            self._signs = Column(np.uint8, -(-dimensions // 8))
            self._vectors.grow(len(self.lengths))
            self._signs.grow(len(self.lengths))

    def set_vectors(self, rows: Sequence[int], vectors: NDArray[np.int8]) -> None:
        self._vectors.values[rows] = vectors
        self._signs.values[rows] = np.packbits(vectors > 0, axis=1)
        self._inverse_norms.values[rows] = _inverse_norms(vectors)
        for row in rows:
            self.unembedded.pop(row, None)
        if not self.unembedded:
            self.unembedded.clear()  # An emptied dict keeps its table.

    def counts(self, term: str) -> tuple[Ints, NDArray[np.uint8]]:
        """The rows that hold a term, in order, and how often each does."""
        rows, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.uint8)]
        number = self._vocabulary.terms.find(term)
        if number != UNKNOWN:
            low = number << _ROW_BITS
            for segment in self._segments:
                start, end = segment.keys.values.searchsorted((low, low + (1 << _ROW_BITS)))
                if start < end:
                    rows.append(segment.keys.values[start:end] - low)
                    counts.append(segment.counts.values[start:end])
        if len(rows) == 2:
            return rows[1], counts[1]
        return np.concatenate(rows), np.concatenate(counts)

    def holding(self, phrase: str) -> Ints:
        """The rows that hold every word of the phrase, in order."""
        postings = sorted((self.counts(word)[0] for word in terms(phrase)), key=len)
        rows = postings[0] if postings else np.zeros(0, np.int64)
        for others in postings[1:]:
            rows = rows[places(others, rows)[0]]
        return rows

    def holding_any(self, phrases: Iterable[str]) -> Mask:
        return mask_of(np.concatenate(list(map(self.holding, ("", *phrases)))), len(self.lengths))

    def mean_length(self, believed: Mask) -> float:
        lengths, count = self.lengths.values, int(np.count_nonzero(believed))
        total = int((lengths if count == len(lengths) else lengths * believed).sum())
        return max(total, 1) / max(count, 1)

    def has_vector(self, rows: Ints) -> Mask:
        return self._inverse_norms.values.take(rows) > 0

    def vectors(self, rows: Ints) -> Floats:
        """Of length 1, or all zeros. Their products are cosines before the gain."""
        if not self._text_to_embed:
            return np.zeros((len(rows), 0))
        return self._vectors.values.take(rows, 0) * self._inverse_norms.values.take(rows)[:, None]

    def likeness(self, rows: Ints, others: Ints) -> Floats:
        """The cosine of each row with each of the others, or 0 where one has no vector."""
        return self._gain * self.vectors(rows) @ self.vectors(others).T

    def similarity(self, vectors: NDArray[np.int8], rows: Ints | None = None) -> Floats:
        """Each row's greatest cosine with one of `vectors`: 0 at least, and if it has no vector."""
        size = len(self.lengths) if rows is None else len(rows)
        if not len(vectors) or not size:
            return np.zeros(size)
        own, inverse_norms = self._vectors.values, self._inverse_norms.values
        if rows is not None:
            own, inverse_norms = own.take(rows, 0), inverse_norms.take(rows)
        products = np.asarray(simsimd.cdist(vectors, own, metric="dot"))
        best = (products * (self._gain * _inverse_norms(vectors))[:, None]).max(axis=0, initial=0)
        best *= inverse_norms
        return np.minimum(best, 1, out=best) if self._gain > 1 else best

    def rough_similarity(self, vectors: NDArray[np.int8]) -> Floats:
        """An estimate of `similarity` from the signs alone, which are an eighth as much to read."""
        signs, dimensions = self._signs.values, vectors.shape[1]
        asked = np.packbits(vectors > 0, axis=1)
        differing = np.asarray(
            simsimd.cdist(asked, signs, metric="hamming", dtype="bin8", out_dtype="float32")
        )
        estimate = differing[0] if len(vectors) == 1 else differing.min(axis=0)
        # The share of signs that differ is about the angle over pi, and a cosine is near linear.
        estimate -= dimensions / 2
        estimate *= -2.8 * self._gain / dimensions
        return estimate

    def parts(self) -> Parts:
        while self._segments[1:]:
            self._merge_last()
        return {
            "keys": self._segments[0].keys,
            "counts": self._segments[0].counts,
            "lengths": self.lengths,
            "vectors": self._vectors,
            "signs": self._signs,
            "inverse_norms": self._inverse_norms,
        }

    @property
    def nbytes(self) -> int:
        postings = sum(segment.keys.nbytes + segment.counts.nbytes for segment in self._segments)
        vectors = self._vectors.nbytes + self._signs.nbytes + self._inverse_norms.nbytes
        return postings + vectors + len(self.unembedded) * 2 * ENTRY_BYTES

    def _merge_last(self) -> None:
        newer, older = self._segments.pop(), self._segments.pop()
        before = older.keys.values.searchsorted(newer.keys.values)
        keys = np.insert(older.keys.values, before, newer.keys.values)
        counts = np.insert(older.counts.values, before, newer.counts.values)
        self._segments.append(_segment(keys, counts))


def _segment(keys: NDArray[np.int64], counts: NDArray[np.uint8]) -> _Postings:
    segment = _Postings(Column(np.int64), Column(np.uint8))
    segment.keys.adopt(keys)
    segment.counts.adopt(counts)
    return segment


def _inverse_norms(vectors: NDArray[np.int8]) -> Floats:
    squares: Ints = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
    return 1 / np.sqrt(np.maximum(squares, 1))

"""From the network's scores for each word of a passage to the assertions in it. Pure."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..models.transformer import Floats
from .labels import CLASSES, POINTERS, Finding, Span
from .passages import Passage

_FAINT = 0.15
_LONGEST_NAME, _LONGEST_VALUE = 8, 24
_CLASS_ENDS = list(accumulate(map(len, CLASSES.values())))[:-1]


class Found(NamedTuple):
    word: int
    """The likeliest of its value's, in the passage."""
    finding: Finding
    chance: float
    """That it is an assertion at all."""
    borrows: frozenset[int]
    """How many turns back its subject and its topic were said."""


def found_in(passage: Passage, inside: Floats, classes: Floats, pointers: Floats) -> list[Found]:
    chances = (1 + np.tanh(inside / 2)) / 2
    chances[: passage.lead] = 0
    return sorted(_values(passage, chances, classes, pointers[:, : len(POINTERS)]))


def _values(
    passage: Passage, chances: Floats, classes: Floats, pointers: Floats
) -> Iterator[Found]:
    """The likeliest word claims its whole value, whose words then vote on the rest."""
    taken = np.zeros(len(chances) + 1, bool)
    taken[: passage.lead] = taken[-1] = True
    for word in np.argsort(-chances, kind="stable")[: (chances >= _FAINT).sum()].tolist():
        if taken[word]:
            continue
        low, high = word + 1 - int(np.argmax(taken[word::-1])), word + int(np.argmax(taken[word:]))
        low = low if taken[:word].any() else 0
        first = _best(pointers[word, 0], max(low, word - _LONGEST_VALUE), word + 1)
        words = range(first, _best(pointers[word, 1], word, min(high, word + _LONGEST_VALUE)) + 1)
        taken[words] = True
        votes = chances[words] / chances[words].sum()
        scores = dict(zip(POINTERS, np.tensordot(votes, pointers[words], 1), strict=True))
        yield _found(passage, word, words, float(chances[word]), votes @ classes[words], scores)


def _found(
    passage: Passage,
    word: int,
    words: range,
    chance: float,
    classes: Floats,
    scores: dict[str, Floats],
) -> Found:
    size, lead = len(passage.words), passage.lead
    chosen: dict[str, Any] = {
        name: choices[int(part.argmax())]
        for (name, choices), part in zip(
            CLASSES.items(), np.split(classes, _CLASS_ENDS), strict=True
        )
    }

    def characters(first: int, last: int) -> Span:
        return passage.words[first].start, passage.words[last].end

    def copied(name: str, *, is_needed: bool) -> tuple[str, int]:
        first = _best(scores[f"{name} first"], 0, size + (not is_needed))
        if first == size:
            return "", 0
        back = passage.words[first].back
        reach = sum(word.back == back for word in passage.words[first : first + _LONGEST_NAME])
        return passage.spelt(first, _best(scores[f"{name} last"], first, first + reach)), back

    def date(name: str) -> Span | None:
        place = _best(scores[name], lead, size + 1)
        return characters(place, place) if place < size else None

    subject, subject_back = ("", 0) if chosen["owner"] else copied("subject", is_needed=True)
    topic, topic_back = copied("topic", is_needed=False)
    first = _best(scores["quote first"], lead, words[0] + 1)
    finding = Finding(
        **chosen,
        value=characters(words[0], words[-1]),
        quote=characters(first, _best(scores["quote last"], words[-1], size)),
        subject=subject,
        topic=topic,
        start=date("from"),
        until=date("until"),
    )
    return Found(word, finding, chance, frozenset({subject_back, topic_back} - {0}))


def _best(scores: Floats, first: int, end: int) -> int:
    return first + int(scores[first:end].argmax())

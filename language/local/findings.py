"""From the network's scores for each word of a passage to the assertions in it. Pure."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..models.transformer import Floats
from .labels import CLASSES, KINDS, POINTERS, Finding, Span
from .passages import Passage

_FAINT, _LISTED = 0.2, 0.6
"""The chances at which a word is looked at, and counts as a further item of a list."""
_NAMED = 0.6
_LONGEST_NAME, _LONGEST_VALUE, _GAP = 8, 24, 6
_BARE = 3
"""A sentence of so few words may need the one before it."""
_WORD_COST = 0.3
"""Of two names that are about as likely, the shorter is taken."""
_FAMILIES = {"next": "set", "not": "end"}
_CLASS_ENDS = list(accumulate(map(len, CLASSES.values())))[:-1]


class Found(NamedTuple):
    word: int
    """The likeliest of its value's, in the passage."""
    finding: Finding
    chance: float
    """That it is an assertion at all."""
    kind_chance: float
    slot_chance: float
    borrows: frozenset[int]
    """How many turns back its subject and its topic were said."""


def found_in(passage: Passage, inside: Floats, classes: Floats, pointers: Floats) -> list[Found]:
    chances = chances_of(np.stack([inside, np.zeros_like(inside)], axis=1))[:, 0]
    chances[: passage.lead] = 0
    kept: list[Found] = []
    for found in _values(passage, chances, classes, pointers[:, : len(POINTERS)]):
        own = found.finding
        twin = next((i for i, each in enumerate(kept) if _is_twin(own, each.finding)), None)
        if twin is None or (own.kind not in ("set", "next") and found.chance >= _LISTED):
            kept.append(found)
        elif own.kind == "set" and found.chance >= _LISTED:  # "Tuesdays and Fridays" is one value.
            kept[twin] = kept[twin]._replace(finding=_joined(kept[twin].finding, own))
    return sorted(kept)


def chances_of(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _is_twin(one: Finding, other: Finding) -> bool:
    """Whether they fill one slot from the same words, or from neighbouring ones."""
    is_near = one.quote[0] < other.quote[1] + _GAP and other.quote[0] < one.quote[1] + _GAP
    slots = {(each.kind, each.subject, each.name, each.topic) for each in (one, other)}
    is_one_sentence = one.quote[0] < other.quote[1] and other.quote[0] < one.quote[1]
    return len(slots) == 1 and (is_one_sentence or (is_near and one.value == one.quote))


def _joined(one: Finding, other: Finding) -> Finding:
    first, last = sorted((one.value, other.value))
    if last[0] - first[1] > _GAP:
        return one
    quote = min(one.quote[0], first[0]), max(one.quote[1], last[1])
    return one._replace(value=(first[0], last[1]), quote=quote)


def _values(
    passage: Passage, chances: Floats, classes: Floats, pointers: Floats
) -> Iterator[Found]:
    """The likeliest word claims its whole value, whose words then vote on the rest."""
    free = set(range(passage.lead, len(chances)))
    for word in np.argsort(-chances, kind="stable")[: (chances >= _FAINT).sum()].tolist():
        if word not in free:
            continue
        low, high = word, word + 1
        while low - 1 in free and word - low < _LONGEST_VALUE:
            low -= 1
        while high in free and high - word < _LONGEST_VALUE:
            high += 1
        first, last = _best(pointers[word, 0], low, word + 1), _best(pointers[word, 1], word, high)
        while passage.is_glued(first) and first > low:  # "auth" is no value in "auth-service".
            first -= 1
        while passage.is_glued(last + 1) and last + 1 < high:
            last += 1
        words = range(first, last + 1)
        free.difference_update(words)
        votes = chances[words] / chances[words].sum()
        scores = {name: votes @ pointers[words, at] for at, name in enumerate(POINTERS)}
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
    parts = dict(zip(CLASSES, map(chances_of, np.split(classes, _CLASS_ENDS)), strict=True))
    chosen: dict[str, Any] = {name: CLASSES[name][parts[name].argmax()] for name in CLASSES}

    def characters(first: int, last: int) -> Span:
        return passage.words[first].start, passage.words[last].end

    def date(name: str) -> Span | None:
        place = _best(scores[name], lead, size + 1)
        return characters(place, place) if place < size else None

    low, high = passage.sentence(words[0])[0], passage.sentence(words[-1])[1]
    first = _best(scores["quote first"], low if high - low > _BARE else lead, words[0] + 1)
    subject = _copied(passage, scores, "subject", high, may_be_none=False)
    opens_it = subject.words[:1].isupper() and subject.first == first and subject.chance > _LISTED
    if opens_it and parts["owner"][0] > _FAINT:
        chosen["owner"], parts["owner"] = "", parts["owner"] ** 0
    subject = _NO_WORDS if chosen["owner"] else subject
    topic = _copied(passage, scores, "topic", high, may_be_none=True)
    if parts["name"].max() < _NAMED:  # A word of the text misleads less than a wrong name.
        chosen["name"] = ""
    if not (chosen["name"] or topic.words):  # Something has to name the attribute.
        topic = _copied(passage, scores, "topic", high, may_be_none=False)
    finding = Finding(
        **chosen,
        value=characters(words[0], words[-1]),
        quote=characters(first, _best(scores["quote last"], words[-1], high)),
        subject=subject.words,
        topic=topic.words,
        start=date("from"),
        until=date("until"),
    )
    attribute = parts["name"].max() if chosen["name"] else topic.chance**0.4
    slot = parts["owner"].max() * subject.chance * attribute
    slot *= chances_of(scores["quote last"])[:high].sum()  # It may have read on too far.
    alike = [
        place
        for place, kind in enumerate(KINDS)
        if _FAMILIES.get(kind, kind) == _FAMILIES.get(finding.kind, finding.kind)
    ]
    borrows = frozenset({subject.back, topic.back} - {0})
    return Found(word, finding, chance, float(parts["kind"][alike].sum()), float(slot), borrows)


class _Copy(NamedTuple):
    words: str
    first: int
    back: int
    chance: float


_NO_WORDS = _Copy("", 0, 0, 1)


def _copied(
    passage: Passage, scores: dict[str, Floats], name: str, end: int, *, may_be_none: bool
) -> _Copy:
    """Words from before `end`, where the value's sentence ends."""
    firsts, lasts = chances_of(scores[f"{name} first"]), chances_of(scores[f"{name} last"])
    if may_be_none and firsts[-1] + lasts[-1] > 1:
        return _Copy("", 0, 0, float(firsts[-1] + lasts[-1]) / 2)
    words = passage.words
    likeliest: list[int] = np.argsort(-firsts[:end])[:3].tolist()
    spans = [
        (first, last)
        for first in likeliest
        for last in range(first, min(first + _LONGEST_NAME, end))
        if words[first].back == words[last].back
        if all(word.text != "," for word in words[first : last + 1])
    ]
    if not spans:
        return _Copy("", 0, 0, 0)
    first, last = max(
        spans, key=lambda s: firsts[s[0]] * lasts[s[1]] / (1 + _WORD_COST * (s[1] - s[0]))
    )
    while passage.is_glued(first):
        first -= 1
    while passage.is_glued(last + 1):
        last += 1
    # A name that is said twice shares its chance.
    alike = [word.text in {each.text for each in words[first : last + 1]} for word in words]
    chance = min(firsts[:-1][alike].sum(), lasts[:-1][alike].sum())
    chance /= 1 - 0.5 * firsts[-1]
    return _Copy(passage.spelt(first, last), first, words[first].back, float(chance))


def _best(scores: Floats, first: int, end: int) -> int:
    return first + int(scores[first:end].argmax())

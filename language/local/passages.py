"""A turn cut into passages of words, each after the words that lead up to it. Pure."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..english.sentences import sentences_of
from ..english.words import UNSPACED
from ..extraction import Utterance

TURNS_BACK = 2
_OWN_WORDS, _WORDS_IN_ALL, _LEAST_LEAD = 100, 64, 20
_LEAD_CHARS = 600
_JOINTS = frozenset("-_.:@/")
_WORD = re.compile(rf"(?:[^\W_{UNSPACED}][\u0300-\u036f]{{0,9}})+|\S|(?<=\S)[ \t\r]{{0,9}}\n")


class Word(NamedTuple):
    text: str
    start: int
    end: int
    back: int = 0
    """How many turns before the one being read."""


class Passage(NamedTuple):
    turns: Sequence[Utterance]
    """The one being read, and then those before it."""
    words: list[Word]
    lead: int
    """How many of the words only lead up to the passage."""

    @property
    def own(self) -> list[Word]:
        return self.words[self.lead :]

    def is_glued(self, index: int) -> bool:
        """Whether a word and the one before it are parts of one, as in "db-07" or "14.9"."""
        if not 0 < index < len(self.words) or index == self.lead:
            return False
        before, word = self.words[index - 1 : index + 1]
        joint = word if word.text in _JOINTS else before
        text = self.turns[word.back].text[max(joint.start - 1, 0) : joint.end + 1]
        is_joint = joint.text in _JOINTS and len(text) == 3 and text[::2].isalnum()
        return is_joint and (before.back, before.end) == (word.back, word.start)

    def spelt(self, first: int, last: int) -> str:
        start, end = self.words[first], self.words[last]
        return self.turns[start.back].text[start.start : end.end]


def words_of(text: str, start: int = 0, end: int | None = None, back: int = 0) -> list[Word]:
    found = _WORD.finditer(text, start, len(text) if end is None else end)
    return [Word(each[0].strip() or "\n", *each.span(), back) for each in found]


def passages(said: Utterance, before: Sequence[Utterance]) -> Iterator[Passage]:
    """Whole sentences where they fit. A short passage gets a longer lead, as it needs one more."""
    turns = [said, *before[::-1][:TURNS_BACK]]
    leads = [
        words_of(turn.text, max(0, len(turn.text) - _LEAD_CHARS), back=back)
        for back, turn in enumerate(turns)
        if back
    ]
    for own in _runs(said.text):
        room, lead = max(_LEAST_LEAD, _WORDS_IN_ALL - len(own)), list[Word]()
        for place, words in enumerate(leads, 1 - len(leads)):
            # A long reply leaves some room for the turn that it answers.
            share = (room - len(lead)) * (1 if place else 2) // 2
            lead[:0] = words[-max(share, room - sum(map(len, leads)) + len(words), 1) :]
        yield Passage(turns, lead + own, len(lead))
        leads = [own]


def _runs(text: str) -> Iterator[list[Word]]:
    run: list[Word] = []
    done = 0
    for _, end in sentences_of(text):
        words, done = words_of(text, done, end), end
        for first in range(0, len(words), _OWN_WORDS):
            some = words[first : first + _OWN_WORDS]
            if len(run) + len(some) > _OWN_WORDS:
                yield run
                run = []
            run += some
    if run:
        yield run

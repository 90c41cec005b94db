"""A turn cut into passages of words, each after the words that lead up to it. Pure."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..discourse.borrowed import blanked, borrowed_spans
from ..english.sentences import sentences_of
from ..english.words import UNSPACED
from ..extraction import Utterance

TURNS_BACK = 2
_OWN_WORDS, _WORDS_IN_ALL, _LEAST_LEAD = 100, 64, 20
_LEAD_CHARS = 600
_NOT_SPEECH = re.compile(
    r"<(recalled[_-]memories|relevant[_-]memories|system[_-]reminder)\b.*?(?:</\1>|\Z)"
    r"|```.*?(?:```|\Z)|^[ \t]{0,8}(?:\#{1,6} [^\n]*|(?:[-*•]|\d{1,3}[.)])(?= ))",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_TAKEN_BACK = re.compile(r"(?:(?:i'?m )?(?:just |only )?(?:kidding|joking)|jk)\W*$", re.IGNORECASE)
_ONLY_ASKS = re.compile(
    r"(?:is|are|am|was|does|do) (?:my|i|our|we) [^,.!?]{1,30}"
    r"|[^,.!?]{1,40}, (?:right|correct|yes)\?",
    re.IGNORECASE,
)
"""Short questions that read like statements."""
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

    def sentence(self, index: int) -> tuple[int, int]:
        """The first word of the sentence that has this one, and the first of the next."""
        first = self.own[0].start
        spans = sentences_of(self.turns[0].text[first : self.own[-1].end])
        starts = [word.start - first for word in self.own]
        edges = [self.lead + bisect_left(starts, start) for start, _ in spans]
        place = bisect_right(edges, index)
        return [self.lead, *edges][place], [*edges, len(self.words)][place]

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


def spoken(text: str) -> str:
    """With blanks for what is not the speaker's own speech, so that offsets hold."""
    text = _NOT_SPEECH.sub(lambda found: "\n".ljust(len(found[0])), text.replace("**", "  "))
    text = blanked(text, borrowed_spans(text))
    spans = sentences_of(text)
    jokes = [(a[0], b[1]) for a, b in pairwise(spans) if _TAKEN_BACK.match(text, *b)]
    return blanked(text, jokes + [span for span in spans if _ONLY_ASKS.fullmatch(text, *span)])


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

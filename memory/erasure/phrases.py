"""Whether one text repeats another. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import TypeVar

from ...events.claims import name_key
from ...language.english.calendar import MONTH, WEEKDAY
from ...language.english.classes import FUNCTION_WORDS
from ...language.english.words import UNSPACED, WORD
from ...runtime.unicode import normalized
from .targets import forms_of, texts_in

K = TypeVar("K")
Phrase = tuple[str, ...]

_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_END = re.compile(r"[.!?:]\s|[\n。]")
_DATE = re.compile(
    r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]+Z?)?"
    rf"|\b(?:{MONTH}|{WEEKDAY}|(?:19|20)\d\d)\b"
)
_IDENTIFIER = re.compile(r"\d{4,}(?<!00)|(?=\D*\d)(?=\d*\D).{5,}")
"""A long number that is not round, or a long mix of letters and digits."""
_RUN = 3
_UNSPACED_RUN = 6


def phrases_in(*values: object) -> dict[Phrase, bool]:
    """What a repeat could share with these, and whether it is distinctive as it stands here."""
    found: dict[Phrase, bool] = {}
    for form in (form for text in texts_in(values, keys=False) for form in forms_of(text)):
        for sentence in _SENTENCE_END.split(normalized("NFC", form)):
            for phrase, is_distinctive in _phrases_of(WORD.findall(_DATE.sub(" ", sentence))):
                found[phrase] = is_distinctive or found.get(phrase, False)
    return found


def _phrases_of(written: list[str]) -> Iterator[tuple[Phrase, bool]]:
    """Runs of telling words, short sentences, identifiers and names; never an ordinary word."""
    words = tuple(map(name_key, written))
    # A lone "s" is what is left of a possessive.
    places = [at for at, word in enumerate(words) if word not in FUNCTION_WORDS and word != "s"]
    telling = tuple(words[at] for at in places)
    for start in range(len(telling)):
        size = _UNSPACED_RUN if _UNSPACED.search("".join(telling[start : start + _RUN])) else _RUN
        if len(run := telling[start : start + size]) == size:
            yield run, True
    # "Ana has diabetes" is too short for a run, and counts where it is all that a sentence says.
    for first, last in pairwise(places):
        yield words[first : last + 1], len(places) == 2 and len(words) >= _RUN
    if len(telling) >= _RUN:
        yield words, True
    # A capital marks a name, but not at the start of a sentence or in a heading.
    is_prose = any(written[at].islower() for at in places)
    for at in places:
        if _IDENTIFIER.fullmatch(words[at]):
            yield (words[at],), True
        elif written[at].istitle():
            yield (words[at],), is_prose and at > places[0]


def repeating(
    suspects: Mapping[K, object], lost: Iterable[object], kept: Iterable[object]
) -> Iterator[K]:
    """The suspects that share a phrase with `lost` which is distinctive in either, and is not in
    `kept`."""
    held = {name: phrases_in(words) for name, words in suspects.items()}
    if not (wanted := set[Phrase]().union(*held.values())):
        return
    shared: dict[Phrase, bool] = {}
    for words in lost:
        phrases = phrases_in(words)
        shared |= {
            each: phrases[each] or shared.get(each, False) for each in phrases.keys() & wanted
        }
    for words in kept:
        if not shared:
            return
        for each in phrases_in(words):
            shared.pop(each, None)
    for name, phrases in held.items():
        if any(phrases[each] or shared[each] for each in phrases if each in shared):
            yield name

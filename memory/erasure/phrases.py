"""Whether one text repeats another. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from ...events.claims import name_key
from ...language.claude.quotes import UNSPACED
from ...language.local.vocabulary import FUNCTION_WORDS
from .targets import forms_of, texts_in

Phrase = tuple[str, ...]

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。]")


def phrases_in(*values: object) -> set[Phrase]:
    """Telling words, alone and in pairs, and whole sentences: a text may have no word of its own
    and still say what no other does."""
    found: set[Phrase] = set()
    for form in (form for text in texts_in(values) for form in forms_of(text)):
        for sentence in _SENTENCE_END.split(form):
            words: list[str] = _WORD.findall(name_key(sentence))
            # A lone "s" is what is left of a possessive.
            if telling := [each for each in words if each not in FUNCTION_WORDS and each != "s"]:
                found.update(zip(telling), pairwise(telling), [tuple(words)])
    return found


def repeating(
    suspects: Mapping[str, object], lost: Iterable[object], kept: Iterable[object]
) -> Iterator[str]:
    """The suspects that hold a phrase which is in `lost` and not in `kept`."""
    held = {name: phrases_in(words) for name, words in suspects.items()}
    if not (wanted := set[Phrase]().union(*held.values())):
        return
    shared = {phrase for words in lost for phrase in phrases_in(words) & wanted}
    for words in kept:
        if not shared:
            return
        shared -= phrases_in(words)
    yield from (name for name, phrases in held.items() if not shared.isdisjoint(phrases))

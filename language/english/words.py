"""What a word is, and the ways to write down a list of words."""

import re
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

from ...runtime.caches import OF_THE_PROCESS

T = TypeVar("T")

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese leave no spaces, so there each character counts as a word."""
PLAIN_WORD = re.compile(r"[^\W_]+")
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")

_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_INSIDE_A_WORD = re.compile(rf"[^\W{UNSPACED}]{{2}}")
_MAX_WORDS = 32_768
_MAX_CHARACTERS = 64


def word_set(listing: str) -> frozenset[str]:
    """Entries are separated by white space; an underscore joins the words of a phrase."""
    return frozenset(entry.replace("_", " ") for entry in listing.split())


def any_of(listing: str) -> str:
    """A pattern for any entry as a whole word. Entries are patterns, listed as for `word_set`."""
    return r"\b(?:" + "|".join(listing.split()).replace("_", " ") + r")\b"


def pattern(*alternatives: str) -> re.Pattern[str]:
    """It matches any of them, in any letter case."""
    return re.compile("|".join(alternatives), re.IGNORECASE)


def numbered(listing: str, first: int = 1, step: int = 1) -> dict[str, int]:
    """Numbers the words in order. Spellings joined by a slash share a number."""
    return {
        spelling: first + index * step
        for index, entry in enumerate(listing.split())
        for spelling in entry.split("/")
    }


def by_spelling(groups: str) -> dict[str, str]:
    """Maps each word to the first of its group, whose words are joined by commas."""
    return {word: group.split(",")[0] for group in groups.split() for word in group.split(",")}


def word_cache(function: Callable[[str], T]) -> Callable[[str], T]:
    """A cache for a function of one word. It keeps no long word: one may be a whole text."""
    cached = lru_cache(_MAX_WORDS)(function)
    OF_THE_PROCESS.append(cached.cache_clear)

    @wraps(function)
    def call(word: str) -> T:
        return (cached if len(word) <= _MAX_CHARACTERS else function)(word)

    return call


def locate(quote: str, text: str, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
    """Forgives case, spacing and the style of quotation marks, but no cut through a word."""
    if not (parts := quote.translate(_PLAIN).split()):
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, parts)), re.IGNORECASE)
    for found in pattern.finditer(text.translate(_PLAIN), start, len(text) if end is None else end):
        if not any(edge and _INSIDE_A_WORD.match(text, edge - 1) for edge in found.span()):
            return found.span()
    return None

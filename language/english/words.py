"""A cache for functions of one word."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

T = TypeVar("T")

_MAX_WORDS = 32_768
_MAX_CHARACTERS = 64


def word_cache(function: Callable[[str], T]) -> Callable[[str], T]:
    """It keeps no long word: one may be as long as a whole text."""
    cached = lru_cache(_MAX_WORDS)(function)

    @wraps(function)
    def call(word: str) -> T:
        return (cached if len(word) <= _MAX_CHARACTERS else function)(word)

    return call

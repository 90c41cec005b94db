"""The small words of English, by the part they play."""

from ..english.classes import DESCRIPTIONS
from ..english.numbers import NUMBER_WORDS
from .tokens import Token, Tokens


def phrase_at(tokens: Tokens, index: int, phrases: frozenset[str], longest: int = 4) -> int:
    """How many tokens the longest listed phrase that starts at `index` has, or 0."""
    found, phrase = 0, ""
    for size, token in enumerate(tokens[index : index + longest], 1):
        phrase = f"{phrase} {token.word}" if phrase else token.word
        if phrase in phrases:
            found = size
    return found


def mentions(tokens: Tokens, phrases: frozenset[str]) -> bool:
    return any(not t.proper and phrase_at(tokens, i, phrases) for i, t in enumerate(tokens))


_DESCRIPTIVE_ENDINGS = ("ful", "ous", "ive", "less", "able", "ible", "ing", "ed", "ish", "ical")


def is_number(token: Token) -> bool:
    """A quantity such as 12, 20mg, $5 or three, but no identifier such as db-07."""
    return token.word.lstrip("$€£¥#~+-v")[:1].isdigit() or token.word in NUMBER_WORDS


def describes(token: Token) -> bool:
    """Whether a word says what something is like, rather than which one it is."""
    word = token.word
    if token.proper or token.has_digit:
        return False
    return word in DESCRIPTIONS or (len(word) > 5 and word.endswith(_DESCRIPTIVE_ENDINGS))

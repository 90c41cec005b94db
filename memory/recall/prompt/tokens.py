"""How many tokens a text will take, without a tokenizer. It errs high, as it guards a budget."""

import re

# A digit after a space, and a character beyond 16 bits, each take one more.
_BESIDE_WORDS = (
    r"|[A-Z]{1,3}|[0-9]{1,3}|(?<= )(?=[0-9])|[!-/:-@\[-`{-~]{1,2}|[\u0400-\u052f]{1,2}"
    r"|[^\x00-\x7f]|(?<=[\U00010000-\U0010ffff])"
)
_ENGLISH = re.compile("[A-Z]?[a-z]{1,5}" + _BESIDE_WORDS)
_OTHER = re.compile("[a-z]{1,3}" + _BESIDE_WORDS)
"""Tokenizers cut the words of other languages into shorter pieces."""
_IS_ENGLISH = re.compile(r"\b(?:the|and|is|are|has|to|of|my|for|with|it|I)\b")


def estimate_tokens(text: str) -> int:
    """The sum over its lines, with one for each line break."""
    lines = text.split("\n")
    counted = ((_ENGLISH if _IS_ENGLISH.search(line) else _OTHER).findall(line) for line in lines)
    return sum(map(len, counted)) + len(lines) - 1

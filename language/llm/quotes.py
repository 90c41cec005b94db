"""Finding the model's quotations in their source, and the words that it took from elsewhere."""

import re

from ...events.claims import name_key
from ..local.vocabulary import FUNCTION_WORDS

_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
# Chinese, Japanese and Thai leave no spaces, so there each character counts as a word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_INSIDE_A_WORD = re.compile(rf"[^\W{UNSPACED}]{{2}}")


def locate(quote: str, text: str, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
    """Forgives case, spacing and the style of quotation marks, but no cut through a word."""
    if not (parts := quote.translate(_PLAIN).split()):
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, parts)), re.IGNORECASE)
    for found in pattern.finditer(text.translate(_PLAIN), start, len(text) if end is None else end):
        if not any(edge and _INSIDE_A_WORD.match(text, edge - 1) for edge in found.span()):
            return found.span()
    return None


def telling_words(*texts: str) -> set[str]:
    # A lone "s" is what is left of a possessive.
    return set(_WORD.findall(name_key(" ".join(texts)))) - FUNCTION_WORDS - {"s"}

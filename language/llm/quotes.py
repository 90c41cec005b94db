"""Finding the model's quotations in their source."""

import re

from ..english.words import UNSPACED

_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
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

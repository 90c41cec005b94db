"""Unicode's normal forms, at a cost that no text can make quadratic."""

import re
import unicodedata
from itertools import groupby
from typing import Literal

_PIECE = 256
_MAYBE_MARKS = re.compile(r"[^\w\s\x00-\x7f]{32,}")


def normalized(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """What `unicodedata.normalize` gives. That orders a run of combining marks by insertion, so
    long runs are put in order first."""
    if len(text) > _PIECE and not text.isascii():
        apart = "NFKD" if "K" in form else "NFD"
        pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
        text = "".join(unicodedata.normalize(apart, piece) for piece in pieces)
        text = _MAYBE_MARKS.sub(_in_order, text)
    return unicodedata.normalize(form, text)


def _in_order(found: re.Match[str]) -> str:
    runs = groupby(found[0], key=lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)

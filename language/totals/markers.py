"""What the search index notes of a text, so that a count reads only the rows that bear on it."""

import re

from ...runtime.priority import give_way
from .amounts import CURRENCIES, DIGIT, MONTH, amounts_in, written_out

MARKERS = ("money", "measure", "bare", "corrects", "denies_figure", "travels", "recalls", "aims")
MAX_CHARS = 20_000
"""How much of a turn is read."""

_DENIES_FIGURE = re.compile(r"(?:,|and) not \D{0,4}\d")
CORRECTS = re.compile(
    r"\b(?:(?P<surely>correction|I meant?|make (?:that|it)|my (?:mistake|bad|share|half)|typo"
    r"|scratch that|split)|actually|sorry|oops|wait|in fact|turn(?:s|ed) out)\b|^no,|^\*"
    rf"|{_DENIES_FIGURE.pattern}",
    re.I,
)
JOURNEY = (
    r"\b(?:(?:go|goes|going|went|gone|been|drove|driving|sailed|heading|train|ferry|back|returned"
    r"|home) (?:back )?(?:to|from)|(?<![Ii]t )(?:was|were|stayed|arrived) in"
    r"|(?:days?|nights?|weeks?|weekend) in|visit(?:s|ed|ing)?|toured) (?:the )?"
)
CALLS_OFF = (
    r"\b(?:cancell?ed|had to cancel|called (?:\w+ ){0,4}off|postponed|missed|skipped|fell through"
    r"|scrapped|decided against|no longer (?:going|flying|travell?ing))\b"
)
GOAL = re.compile(r"\b(?:budget\w*|goals?|(?<!at )(?<!from )target|limit|cap|allowance)\b", re.I)
EVERY = re.compile(
    r"(?:\b(?:per|a|each|every)(?: single)? |/ ?)(day|week|month|year)\b(?! ago)"
    r"|\b(dai|week|month|year)ly\b",
    re.I,
)
BARE = re.compile(r"(?:[^\d?]{0,25}[^\w?])?(\d[\d,]{0,9}(?:\.\d\d?)?k?)(?:[^\w?][^\d?]{0,25})?")
"""A reply that has one number, and little else."""
_TRAVELS = re.compile(rf"(?i:{JOURNEY})[A-Z]|{CALLS_OFF}")
_RECALLS = re.compile(
    rf"{MONTH}|\b(?:ago|last (?!night)|this year|(?:19|20)\d\d|\d[/.-]\d\d?[/.-]\d|\d/\d|christmas"
    r"|easter|summer|winter|spring|autumn)",
    re.I,
)


def markers_of(text: str) -> list[int]:
    """In the order of `MARKERS`. `recalls`: it may name a date long before it was said."""
    give_way()
    text = text[:MAX_CHARS]
    units = amounts_in(written_out(text)).keys()
    found = (
        units & CURRENCIES,
        units - CURRENCIES,
        BARE.fullmatch(text),
        DIGIT.search(text) and CORRECTS.search(text),
        _DENIES_FIGURE.search(text),
        _TRAVELS.search(text),
        _RECALLS.search(text),
        GOAL.search(text) or (units and EVERY.search(text)),
    )
    return [int(bool(each)) for each in found]

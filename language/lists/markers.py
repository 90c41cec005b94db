"""What the search index notes of a turn, so that a list reads only the turns that bear on it."""

import re
from math import ceil, sqrt

from ..english.words import pattern
from ..extraction import Turn
from .agenda import plans
from .checklists import EVERYTHING
from .entries import MAX_CHARACTERS, sentences
from .openings import AFTERTHOUGHT, ASKS_FOR_ITEMS, NOT_BARE, SHOPPING, opening

NAMES = ("lists", "ahead")
_OF_LISTS = pattern(
    r"\b(?:\w*list|to.?do|task|remind|forget|need|ha(?:ve|ven'?t)|got|ought|must|should|out of"
    r"|low on|meaning|owe|add|everything|it all|the lot)"
)
_OF_DATES = pattern(
    r"\d|day|week|month|to(?:morrow|night)|this [mae]|christmas|easter"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)


def cues_of(turn: Turn, news: int) -> list[int]:
    """`lists`: it may write to a list, or ask for items. `ahead`: the square root of the days to
    the end of its last plan, so that years fit in a byte."""
    said = turn.utterance
    text = said.text[:MAX_CHARACTERS].replace("’", "'")
    if said.in_document or said.role != "user":
        return [int(not said.in_document and bool(ASKS_FOR_ITEMS.search(text[-200:]))), 0]
    lists = (AFTERTHOUGHT.match(text) and not NOT_BARE.search(text)) or (
        _OF_LISTS.search(text)
        and any(opening(s, SHOPPING) or EVERYTHING.search(s.text) for s in sentences(turn, text))
    )
    days, at = 0, said.at
    if news >= 20 and _OF_DATES.search(text):
        found = plans(sentences(turn, text), "month-first")
        found += plans(sentences(turn, text), "day-first") if re.search(r"\d[/.-]\d", text) else []
        days = max(((e.when.end - at).days + 1 for e in found if e.when), default=0)
    return [int(bool(lists)), min(ceil(sqrt(max(days, 0))), 127)]

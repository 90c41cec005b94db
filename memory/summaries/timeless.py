"""Puts the calendar's words in place of "next week", which is wrong on any later reading."""

import re
from datetime import UTC, datetime

from ...language.dates import find_dates
from ..results import Fact

_NOTE = re.compile(r" \(((?:week of )?(?:\d{1,2} )?(?:[A-Z][a-z]+ )?\d{4})\)")
"""The extractor writes the date that it worked out after the phrase."""
_BOUND = re.compile(r"(?:since|until|till|by|before|after|from|for|starting|as of|through) ", re.I)
_GOVERNED = re.compile(r"\b(?:since|until|till|by|before|after|from|for|to|of|starting) $", re.I)
_PART = re.compile(
    r"\b(?:(morning|afternoon|evening|weekend|spring|summer|autumn|fall|winter)|(?:to)?(night))\b"
)
_CLOCK = re.compile(r"\bat (?:noon|midnight|\d[\d:.]*(?: ?[ap]m)?)", re.I)
_ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)


def timeless(fact: Fact) -> Fact:
    text = fact.text
    for note in reversed(list(_NOTE.finditer(text))):
        before, after = text[: note.start()], text[note.end() :]
        # Only where the phrase stands is of use, not what it would mean.
        dates = find_dates(before, _ANY_TIME)
        if dates and dates[-1].span[1] == len(before) and dates[-1].relation != "between":
            before = before[: dates[-1].span[0]]
            is_governed = bool(_GOVERNED.search(before)) or after.startswith(("'", "’"))
            words = _in_words(dates[-1].text, note[1], is_governed)
            text = before + (words if before else words[0].upper() + words[1:]) + after
    return fact if text == fact.text else fact.model_copy(update={"text": text})


def _in_words(phrase: str, date: str, is_governed: bool) -> str:
    is_day = re.match(r"\d\d? ", date) is not None
    if date.startswith("week"):
        date = f"the {date}"
    elif part := _PART.search(phrase.lower()):
        name = part[1] or part[2]
        is_season = name in ("spring", "summer", "autumn", "fall", "winter")
        date, is_day = f"the {name} of {date[-4:] if is_season else date}", not is_season
    if clock := _CLOCK.search(phrase):
        date += f" {clock[0]}"
    if bound := _BOUND.match(phrase):
        return bound[0] + date
    return date if is_governed else f"{'on' if is_day else 'in'} {date}"

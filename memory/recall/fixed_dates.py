"""Puts the calendar's words in place of "next week", which is wrong on any later reading."""

import re
from datetime import UTC, datetime, timedelta

from ...events.times import from_micros, full_date
from ...graph.rows import ClaimRow, EpisodeRow
from ...language.dates import find_dates
from ...language.dates.intervals import DatePhrase
from ...language.english.calendar import WEEKDAY
from ...language.wording.plans import CALENDAR_NOTE

_BOUND = re.compile(r"(?:since|until|till|by|before|after|from|for|starting|as of|through) ", re.I)
_GOVERNED = re.compile(r"\b(?:since|until|till|by|before|after|from|for|to|of|starting) $", re.I)
_PART = re.compile(
    r"\b(?:(morning|afternoon|evening|weekend|spring|summer|autumn|fall|winter)|(?:to)?(night))\b"
)
_CLOCK = re.compile(r"\bat (?:noon|midnight|\d[\d:.]*(?: ?[ap]m)?)", re.I)
_RELATIVE = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|last|next|this|ago|in \w+ (?:day|week|month|year)s?"
    rf"|(?i:(?:as of|since|from|until|starting) {WEEKDAY}))\b"
)
_ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)


def timeless(text: str, claim: ClaimRow, episode: EpisodeRow) -> str:
    """A sentence of the claim. A phrase that starts or ends it has no note from the extractor, and
    is read as of when it was said."""
    for note in reversed(list(CALENDAR_NOTE.finditer(text))):
        before, after = text[: note.start()], text[note.end() :]
        # Only where the phrase stands is of use, not what it would mean.
        dates = find_dates(before, _ANY_TIME)
        if dates and dates[-1].relation != "between":
            start, end = dates[-1].span
            if before[end:] in ("", "'s", "’s"):
                text = _replaced(before[:start], dates[-1], note[1], before[end:] + after)
    if (claim.start_precision or claim.end_precision) and _RELATIVE.search(text):
        for date in reversed(find_dates(text, from_micros(episode.at, episode.offset_s))):
            if _RELATIVE.search(date.text) and date.relation != "between":
                text = _replaced(text[: date.span[0]], date, _note(date), text[date.span[1] :])
    return text


def _note(date: DatePhrase) -> str:
    day, precision = date.period.start, date.period.precision
    if date.relation == "until" and precision == "day":
        day = date.period.end - timedelta(microseconds=1)
    if precision in ("month", "season", "year"):
        return f"{day:%Y}" if precision == "year" else f"{day:%B %Y}"
    return f"{'week of ' if precision == 'week' else ''}{full_date(day)}"


def _replaced(before: str, date: DatePhrase, note: str, after: str) -> str:
    owns = date.text.endswith(("'s", "’s"))
    is_governed = owns or after.startswith(("'", "’")) or bool(_GOVERNED.search(before))
    words = _in_words(date.text, note, is_governed) + (date.text[-2:] if owns else "")
    return before + (words if before else words[0].upper() + words[1:]) + after


def _in_words(phrase: str, date: str, is_governed: bool) -> str:
    is_day = re.match(r"\d\d? ", date) is not None
    if not is_day and (stage := re.search(r"\b(?:early|mid|late)\b", phrase)):
        date = f"{stage[0]} {date}" if "week" not in date else date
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

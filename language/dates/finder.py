"""Scans a text for date phrases."""

import re
from datetime import datetime, timedelta
from typing import Literal

from ...events.claims import Period
from ..extraction import DatePhrase

_MONTHS = "january february march april may june july august september october november december"
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_PHRASE = re.compile(
    rf"\b(?:(on|since|until) )?(?:({'|'.join(_DAYS)})|({_MONTHS.replace(' ', '|')}) (\d\d?))\b",
    re.IGNORECASE | re.ASCII,
)


def find_dates(
    text: str,
    at: datetime,
    *,
    tense: Literal["past", "future"] | None = None,
    order: Literal["day-first", "month-first"] = "month-first",
) -> list[DatePhrase]:
    today = at.replace(hour=0, minute=0, second=0, microsecond=0)
    found: list[DatePhrase] = []
    for match in _PHRASE.finditer(text):
        lead, near, month, day = (group.lower() for group in match.groups(""))
        try:
            if near:
                start = today + timedelta(_DAYS[near])
            else:
                start = today.replace(month=_MONTHS.split().index(month) + 1, day=int(day))
            period = Period(start=start, end=start + timedelta(1), precision="day")
        except (ValueError, OverflowError):
            continue
        relation = lead if lead in ("since", "until") else "at"
        found.append(DatePhrase(match[0], match.span(), period, relation))
    return found

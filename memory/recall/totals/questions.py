"""A question in words, as the arguments of `count`."""

from datetime import date, datetime
from typing import NamedTuple

from ....language.totals.questions import read_question


class CountArguments(NamedTuple):
    kind: str | None
    entity: str | None
    since: date | None
    until: date | None
    measure: str | None


def count_asked(question: str, now: datetime) -> CountArguments | None:
    asked = read_question(question, now)
    if asked is None or asked.operation not in ("sum", "count"):
        return None
    since, until = asked.days or (None, None)
    summed = {"money": "income" if asked.is_income else "expense", "steps": "steps"}
    kind = " ".join(asked.things) or summed.get(asked.measure or "")
    since = None if since == date.min else since
    return CountArguments(kind, asked.person or None, since, until, asked.measure)

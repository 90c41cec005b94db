"""A budget or a goal, as last stated, against what was spent or done."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ....language.totals.amounts import CURRENCIES, SOME_CURRENCY, Amounts, measure_of
from ....language.totals.kinds import EVERYDAY, MONEY, Kind, kind_words
from ....language.totals.markers import EVERY
from ....language.totals.questions import Days
from ..answers import counted
from .account import Ledger, dates, written
from .mentions import Mention

DAYS_IN = {"day": 1, "week": 7, "month": 30.44}
_CEILING = re.compile(r"\b(?:under|below|less than|no more than|at most|limit|cap|max)", re.I)
_SAVING = re.compile(r"\b(?:at least|sav(?:e|ing|ings))\b[^,]{0,20}\d", re.I)
_MAX_LISTED = 6


class Goal(NamedTuple):
    episode: str
    said: date
    unit: str
    value: Decimal
    per: str
    is_ceiling: bool

    def __str__(self) -> str:
        bound = "at most" if self.is_ceiling else "at least"
        said = dates(Days(self.said, self.said))
        return f"{bound} {written({self.unit: self.value})} a {self.per}, said on {said}"

    def figure(self, sums: Amounts) -> Decimal | None:
        """None if the sums are in another unit."""
        units = {*sums, self.unit} - {SOME_CURRENCY}
        return sum(sums.values(), Decimal()) if len(units) < 2 else None

    def is_met(self, value: Decimal) -> bool:
        return value <= self.value if self.is_ceiling else value >= self.value

    def verdict(self, value: Decimal) -> str:
        gap = written({self.unit: abs(value - self.value)})
        if self.is_met(value):
            return f"within it, with {gap} left" if self.is_ceiling else "it is met"
        return f"over it by {gap}" if self.is_ceiling else f"{gap} short of it"


def goals_in(mentions: Iterable[Mention], kind: Kind, measure: str | None) -> list[Goal]:
    """Those of one kind, oldest first, since it was last given up."""
    goals: list[Goal] = []
    for mention in (each for each in mentions if each.stance == "goal"):
        clause, own = mention.clause, kind_words(mention.clause.text)
        # A budget for coffee is not the one for food, nor the one for everything.
        words = own if own & EVERYDAY else own | kind_words(clause.lead)
        is_narrower = not kind and measure == SOME_CURRENCY and words & EVERYDAY
        if is_narrower or not kind - MONEY <= words:
            continue
        if not mention.amounts:
            goals.clear()
        for unit, value in mention.amounts.items():
            per = goals[-1].per if goals else "day" if unit == "steps" else ""
            if every := EVERY.search(f"{clause.text} {clause.lead}"):
                per = (every[1] or every[2]).lower().replace("dai", "day")
            is_saving = unit in CURRENCIES and _SAVING.search(clause.text)
            if per in DAYS_IN and not is_saving and measure in (None, measure_of(unit)):
                is_ceiling = unit in CURRENCIES or _CEILING.search(clause.text) is not None
                amount = ("minutes", value * 60) if unit == "hours" else (unit, value)
                goals.append(Goal(clause.episode.id, clause.said.date(), *amount, per, is_ceiling))
    return goals


def standing(goals: Sequence[Goal], ledger: Ledger, days: Days) -> str:
    """How the days stand against the goal of their own time."""
    goal = _in_force(goals, days) or goals[-1]
    found, length = ledger.within(days).counted, (days.last - days.first).days + 1
    sums = ledger.sum(found)
    figures = f"{written(sums)} ({counted(len(found), 'item')})"
    if (value := goal.figure(sums)) is None:
        return f"{figures}, which is in another unit."
    if length > DAYS_IN[goal.per] + 0.6:
        stretches = ledger.by(goal.per, days)
        figures = _record(goals, stretches, goal.per)
        if goal.per != "day" or not stretches:
            return f"{figures}."
        value /= len(stretches)
        figures = f"{figures}; on average {written({goal.unit: value})} a day"
    earlier = "" if goal is goals[-1] else f" The goal then was {goal}."
    return f"{figures}, so {goal.verdict(value)}.{earlier}"


def _in_force(goals: Sequence[Goal], days: Days) -> Goal | None:
    return next((each for each in reversed(goals) if each.said <= days.last), None)


def _record(goals: Sequence[Goal], stretches: dict[Days, Amounts], per: str) -> str:
    """Each day, week or month against the goal that was in force by its end."""
    lines, marks = list[str](), list[bool]()
    for days, sums in stretches.items():
        goal, verdict = _in_force(goals, days), "(no goal yet)"
        if goal and (value := goal.figure(sums)) is not None:
            marks.append(goal.is_met(value))
            verdict = f"against {written({goal.unit: goal.value})} ({'not ' * (not marks[-1])}met)"
        lines.append(f"{dates(days, year=False)} {written(sums)} {verdict}")
    listed = f": {'; '.join(lines)}" if per != "day" and 0 < len(lines) <= _MAX_LISTED else ""
    return f"met in {sum(marks)} of {counted(len(marks), per)} with a goal and figures{listed}"

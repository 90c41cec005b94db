"""A budget or a goal, as last stated, against what was spent or done."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from .amounts import CURRENCIES, SOME_CURRENCY, measures_of
from .kinds import EVERYDAY, EXPENSE, Kind, kind_words
from .ledger import Ledger, counted, dates, day_of, stretches, written
from .markers import EVERY
from .mentions import Mention
from .questions import Days

_CEILING = re.compile(
    r"\b(?:under|below|less than|no more than|at most|limit\w*|cap\w*|max\w*|budget)\b", re.I
)
_FLOOR = re.compile(r"\b(?:at least|sav(?:e|ing|ings))\b[^,]{0,20}\d", re.I)
_MAX_LISTED = 6


class Goal(NamedTuple):
    mention: Mention
    unit: str
    value: Decimal
    per: str
    is_ceiling: bool

    @property
    def said(self) -> date:
        return self.mention.clause.said.date()

    @property
    def measure(self) -> str:
        return measures_of([self.unit]).pop()

    def __str__(self) -> str:
        bound = "at most" if self.is_ceiling else "at least"
        said = dates(Days(self.said, self.said))
        return f"{bound} {written({self.unit: self.value})} a {self.per}, said on {said}"

    def is_met(self, value: Decimal) -> bool:
        return value <= self.value if self.is_ceiling else value >= self.value


def goals_in(
    mentions: Iterable[Mention], kind: Kind, measure: str | None, as_of: int
) -> list[Goal]:
    """Those of one kind, oldest first. None if the last word was to give it up."""
    goals: list[Goal] = []
    for mention in sorted(mentions, key=lambda each: each.order):
        text = f"{mention.clause.lead} {mention.clause.text}"
        if mention.stance != "goal" or mention.told > as_of:
            continue
        # A budget for coffee is not the one for food, nor the one for everything.
        own = kind_words(mention.clause.text)
        words = own if own & EVERYDAY else kind_words(text)
        if not kind - {EXPENSE} <= words or (
            kind <= {EXPENSE} and measure == SOME_CURRENCY and words & EVERYDAY
        ):
            continue
        if not mention.amounts:
            goals.clear()
        for unit, value in mention.amounts.items():
            every = EVERY.search(mention.clause.text) or EVERY.search(text)
            per = (every[1] or every[2]).lower().replace("dai", "day") if every else None
            per = per or (goals[-1].per if goals else "day" if unit == "steps" else None)
            is_ceiling = unit in CURRENCIES or _CEILING.search(mention.clause.text) is not None
            is_saving = unit in CURRENCIES and _FLOOR.search(mention.clause.text)
            if (
                per in ("day", "week", "month")
                and not is_saving
                and measure in (None, *measures_of([unit]))
            ):
                goals.append(Goal(mention, unit, value, per, is_ceiling))
    return goals


def standing(goal: Goal, ledger: Ledger, days: Days) -> str:
    """How the days stand against the goal. One for a day is held against their average."""
    occasions = ledger.within(days).counted
    sums = ledger.sum(occasions)
    value = _in_unit(sums, goal)
    if value is None:
        return f"{dates(days)}: {written(sums)}, which is in another unit"
    figures = f"{written(sums)} ({counted(len(occasions), 'item')})"
    if goal.per == "day" and days.first < days.last and occasions:
        daily = [ledger.within(day).counted for day in stretches(days, "day")]
        values = [_in_unit(ledger.sum(each), goal) or Decimal() for each in daily if each]
        value /= max(len(values), 1)
        met = sum(map(goal.is_met, values))
        figures = (
            f"met on {met} of {counted(len(values), 'day')} with a figure; "
            f"average {written({goal.unit: value})} a day"
        )
    return f"{dates(days)}: {figures}, {_verdict(goal, value)}"


def record(goals: Sequence[Goal], ledger: Ledger, days: Days, per: str) -> str:
    """Each day, week or month against the goal that was in force by its end."""
    lines, met, judged = list[str](), 0, 0
    for stretch in stretches(days, per):
        occasions = ledger.within(stretch).counted
        goal = next((each for each in reversed(goals) if each.said <= stretch.last), None)
        value = goal and _in_unit(ledger.sum(occasions), goal)
        line = f"{dates(stretch, year=False)} {written(ledger.sum(occasions))}"
        if goal is None or value is None or not occasions:
            lines.append(f"{line} ({'no goal yet' if goal is None else 'cannot be judged'})")
            continue
        if goal.per != per:
            value /= len(set(map(day_of, occasions)))
            line = f"{dates(stretch, year=False)} {written({goal.unit: value})} a day"
        met, judged = met + goal.is_met(value), judged + 1
        verdict = "met" if goal.is_met(value) else "not met"
        lines.append(f"{line} against {written({goal.unit: goal.value})} ({verdict})")
    listed = f": {'; '.join(lines)}" if len(lines) <= _MAX_LISTED else ""
    score = f"{met} of {counted(judged, per)} with a goal and figures"
    return f"In {dates(days)} it was met in {score}{listed}."


def _in_unit(sums: dict[str, Decimal], goal: Goal) -> Decimal | None:
    """None if the sums cannot be compared with the goal."""
    total = Decimal()
    for unit, value in sums.items():
        if {unit, goal.unit} == {"hours", "minutes"}:
            total += value * 60 if unit == "hours" else value / 60
        elif unit == goal.unit or (SOME_CURRENCY in (unit, goal.unit) and len(sums) == 1):
            total += value
        else:
            return None
    return total


def _verdict(goal: Goal, value: Decimal) -> str:
    gap = written({goal.unit: abs(value - goal.value)})
    if goal.is_ceiling:
        return f"so within it, with {gap} left" if goal.is_met(value) else f"so over it by {gap}"
    return "so it is met" if goal.is_met(value) else f"so {gap} short of it"

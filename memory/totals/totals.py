"""The computed answer to a question about a sum, a count, an average or a goal."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import NamedTuple

from ...events.times import from_micros, to_micros
from ...graph.snapshot import Snapshot
from ..engine import Engine
from ..search.labels import Labels
from ..summaries.answers import Answer, Item
from .amounts import SOME_CURRENCY, first_figure
from .candidates import Wanted, speakers_of
from .counting import FOREVER, involves, read_mentions
from .goals import Goal, goals_in, record, standing
from .kinds import EVERYDAY, EXPENSE, INCOME, MEMBERS, TRIP, Kind, kind_words
from .ledger import DAY, Ledger, counted, dates, day_of, monday_of, stretches, written
from .mentions import DAY_US, Mention
from .occasions import Occasion, distinct
from .questions import Days, Question, may_ask_total, read_question

_MAX_NAMED = 3
_MAX_QUOTED_CHARS = 70
_MAX_PEOPLE = 6
_MARGIN_US = 8 * DAY_US
"""How long before or after its day an event is taken to be talked of without a date."""
_DAYS_IN = {"week": 7, "month": 30.44}
_DOUBTS = {"uncertain": "unclear", "vague": "only partly in the period"}


class _Part(NamedTuple):
    """The answer for one person."""

    summary: str
    counted: Sequence[Occasion]
    sources: Sequence[str]


def total_for(
    engine: Engine,
    snapshot: Snapshot,
    as_of: int,
    question: str,
    labels: Labels,
    entity: str | None,
) -> Answer | None:
    """None if the text asks for no total, or memory holds nothing to add up."""
    if not may_ask_total(question) or not _is_computable(
        read_question(question, from_micros(as_of))
    ):
        return None
    speakers = speakers_of(engine, snapshot, as_of)
    now = from_micros(as_of, speakers.offset // 1_000_000)
    if (asked := read_question(question, now)) is None:
        return None
    wanted = _wanted(asked, labels, now.date())
    names = [entity or "", asked.person or ""]
    mentions, cast = read_mentions(engine, snapshot, wanted, speakers.names, names)
    occasions = distinct(mentions, wanted.kind, as_of)
    people = {cast.key(asked.person)} if asked.person else cast.speakers
    if entity and cast.key(entity) in cast.speakers and not asked.person:
        people = {cast.key(entity)}
    elif entity:
        occasions = [each for each in occasions if involves(each, cast.key(entity))]

    parts: list[_Part] = []
    for who in sorted(people):
        # An event is shared with those who were there, and an amount is not.
        own = [e for e in occasions if who in ({e.best.who} if asked.measure else e.best.party)]
        said = [each for each in mentions if each.who == who]
        if part := _answer(asked, Ledger(own, asked.measure, as_of), said, now.date()):
            name = f"{who.title()}: " if asked.person or len(cast.speakers) > 1 else ""
            parts.append(part._replace(summary=name + part.summary))
    if not parts or len(parts) > _MAX_PEOPLE:
        return None
    listed = sorted(
        {e for part in parts for e in part.counted}, key=lambda e: (e.best.order, e.text)
    )
    return Answer(
        " ".join(part.summary for part in parts),
        [Item(each.text, each.best.clause.said.date(), each.sources) for each in listed],
        list(dict.fromkeys(source for part in parts for source in part.sources)),
    )


def _is_computable(asked: Question | None) -> bool:
    if asked is None or asked.may_be_stated:
        return False
    if asked.measure is not None or asked.operation == "goal":
        return bool(asked.things) or asked.measure not in (None, "time")
    # "How many books have I read?" is not answered by the sentences that say "book".
    words = kind_words(" ".join(asked.things))
    return bool(words) and (asked.is_explicit or words <= EVERYDAY | {TRIP})


def _wanted(asked: Question, labels: Labels, today: date) -> Wanted:
    kind = kind_words(asked.things[0] if len(asked.things) == 1 else "")
    if asked.measure == SOME_CURRENCY:
        # Other words than its members' may belong to a broad kind, so all spending is read.
        is_narrow = kind <= EVERYDAY - MEMBERS.keys()
        kind = (kind if is_narrow else Kind()) | {INCOME if asked.is_income else EXPENSE}
    elif asked.measure == "steps":
        kind = kind_words("steps")
    days, is_goal = asked.days, asked.operation == "goal"
    if is_goal and not (days or asked.counts_periods):
        days = Days(today - 31 * DAY, today)
    since, until = -FOREVER, FOREVER
    if days and TRIP not in kind:
        first, last = (to_micros(datetime.combine(day, time(), UTC)) for day in days)
        since, until = first - _MARGIN_US, last + DAY_US + _MARGIN_US
    return Wanted(kind, labels, since, until, asked.measure is not None, is_goal)


def _answer(asked: Question, ledger: Ledger, said: Sequence[Mention], today: date) -> _Part | None:
    kinds = [kind_words(thing) for thing in asked.things or [""]]
    goals: list[Goal] = []
    if asked.operation == "goal":
        if not (goals := goals_in(said, kinds[0], asked.measure, ledger.as_of)):
            return None
        ledger = replace(ledger, measure=goals[-1].measure)
    ledger, others = ledger.split(kinds)
    if not ledger.occasions:
        return None
    periods = _periods(asked, ledger, goals, today)
    days = next(iter(periods.values()))
    found = ledger.within(days).counted
    if not found or not (goals or _is_a_sum(asked, kinds, found)):
        return None

    title = _title(asked, ledger)
    if goals:
        sentences = [f"{title}: the goal is {goals[-1]}.", *_against(asked, goals, ledger, periods)]
    elif asked.operation in ("most", "least"):
        covered = f"{title}, {dates(days)}, {counted(len(found), 'item')}."
        sentences = [covered, *_ranking(asked, ledger, days)]
    else:
        figures = (f"{name}{dates(d)}: {_figure(asked, ledger, d)}." for name, d in periods.items())
        sentences = [f"{title}, {next(figures)}"]
        if ledger.measure == SOME_CURRENCY and len({each.best.thing for each in found}) > 1:
            sentences.append(f"By item: {ledger.by_thing(found)}.")
        sentences += figures
    sentences += _doubts(ledger, days)
    if ledger.measure == SOME_CURRENCY and (rest := others.within(days).counted):
        sentences.append(f"Left out as other kinds: {others.by_thing(rest)}.")
    sources = [id for each in found for id in each.sources] + [g.mention.episode.id for g in goals]
    return _Part(" ".join(sentences), found, sources)


def _is_a_sum(asked: Question, kinds: Sequence[Kind], found: Sequence[Occasion]) -> bool:
    """ "What did I pay for the sofa?" asks for one value, which is better shown as it was said."""
    missing = [kind for kind in kinds if not any(kind <= each.best.words for each in found)]
    if len(kinds) > 1 and not all(kind <= EVERYDAY for kind in missing):
        # It was probably told in other words, so a sum would fall short.
        return False
    is_routine = asked.measure != SOME_CURRENCY or all(kind <= EVERYDAY for kind in kinds)
    return len(found) > 1 or bool(is_routine and asked.days and asked.operation in ("sum", "count"))


def _periods(
    asked: Question, ledger: Ledger, goals: Sequence[Goal], today: date
) -> dict[str, Days]:
    """By name. "This week" is read in two ways, if they take in different events."""
    earliest = min(*map(day_of, ledger.occasions), today)
    days, is_this_week = asked.days, asked.is_this_week
    if days is None and goals and not asked.counts_periods:
        is_this_week = goals[-1].per != "month"
        days = Days(monday_of(today) if is_this_week else today.replace(day=1), today)
    elif days is None:
        days = Days(monday_of(earliest) if asked.per == "week" else earliest, today)
    elif days.last - days.first > 366 * DAY:
        days = Days(min(max(days.first, earliest), days.last), days.last)
    last_seven = Days(today - 6 * DAY, today)
    if is_this_week and ledger.within(last_seven).counted != ledger.within(days).counted:
        return {"in the last 7 days, ": last_seven, "Since Monday, ": days}
    return {"": days}


def _title(asked: Question, ledger: Ledger) -> str:
    things = " and ".join(asked.things)
    if ledger.measure == SOME_CURRENCY and asked.is_income:
        return f"Income from {things}" if things else "All income"
    if ledger.measure == SOME_CURRENCY:
        return f"Spending on {things}" if things else "All spending"
    return (ledger.measure or "events told of").capitalize() + f" ({things})" * bool(things)


def _against(
    asked: Question, goals: Sequence[Goal], ledger: Ledger, periods: Mapping[str, Days]
) -> Iterator[str]:
    for name, days in periods.items():
        # A past period is held to the goal of its own time.
        goal = next((each for each in reversed(goals) if each.said <= days.last), goals[-1])
        length = (days.last - days.first).days + 1
        if asked.counts_periods or (goal.per != "day" and length > math.ceil(_DAYS_IN[goal.per])):
            yield record(goals, ledger, days, (goal.per == "day" and asked.per) or goal.per)
        else:
            earlier = "" if goal is goals[-1] else f" The goal then was {goal}."
            yield f"{name.capitalize()}{standing(goal, ledger, days)}.{earlier}"


def _figure(asked: Question, ledger: Ledger, days: Days) -> str:
    found = ledger.within(days).counted
    sums = ledger.sum(found)
    if ledger.measure is None:
        return written(sums)
    total = f"{written(sums)} in total ({counted(len(found), 'item')})"
    if asked.operation != "average":
        return total
    length, told = (days.last - days.first).days + 1, len(set(map(day_of, found)))
    shares: dict[str, float] = {"an item": len(found)}
    if asked.per in ("week", "month"):
        shares = {f"a {asked.per}": max(length / _DAYS_IN[asked.per], 1)}
    elif asked.per == "day" or ledger.measure == "steps":
        shares = {f"a day over the {counted(told, 'day')} with a figure": told}
        if told != length and ledger.measure == SOME_CURRENCY:
            shares[f"a day over all {length}"] = length
    averages = (
        f"{written({unit: value / Decimal(share) for unit, value in sums.items()})} {per}"
        for per, share in shares.items()
    )
    return f"on average {', or '.join(averages)}; {total}"


def _ranking(asked: Question, ledger: Ledger, days: Days) -> Iterator[str]:
    per = asked.per or "week"
    ways = {"The": stretches(days, per)}
    if per == "week" and days.first.weekday():
        weeks = stretches(Days(monday_of(days.first), days.last), per)
        ways["With weeks from Monday, the"] = [Days(max(a, days.first), b) for a, b in weeks]
    for way, periods in ways.items():
        told = {each: ledger.within(each).counted for each in periods}
        sums = {each: ledger.sum(found) for each, found in told.items() if found}
        # Nothing is converted, so sums in several units have no order.
        if len({unit for each in sums.values() for unit in each}) == 1:
            values = {each: sum(amounts.values()) for each, amounts in sums.items()}
            best = (max if asked.operation == "most" else min)(values.values())
            winners = [each for each, value in values.items() if value == best][:_MAX_NAMED]
            names = " and ".join(dates(each, year=False) for each in winners)
            if per == "week" and way == "The" and len(winners) == 1:
                names = f"week {periods.index(winners[0]) + 1}, {names}"
            yield f"{way} {asked.operation}: {written(sums[winners[0]])} ({names})."
        if way == "The" and len(sums) <= 7:
            listed = (f"{dates(each, year=False)} {written(s)}" for each, s in sums.items())
            yield f"By {per}: {'; '.join(listed)}."


def _doubts(ledger: Ledger, days: Days) -> Iterator[str]:
    """What may belong, and what the total would be with it."""
    found, uncounted, _ = ledger.within(days)
    doubts = [(each, _DOUBTS[reason]) for each, reason in uncounted if reason in _DOUBTS]
    doubts += [(each, "unclear amount") for each in found if each.amount_unclear and ledger.measure]
    if days.first < days.last:
        # Last night's dinner, told on the first morning.
        eve = ledger.within(Days(days.first - DAY, days.first - DAY)).counted
        doubts += [(e, "of the day before") for e in eve if e.best.clause.said.date() >= days.first]
    if not doubts:
        return
    named = ", ".join(
        f'"{_clipped(each.text)}" (said {each.best.clause.said:%d %b}, {why})'
        for each, why in doubts[:_MAX_NAMED]
    )
    if len(doubts) > _MAX_NAMED:
        named += f" and {len(doubts) - _MAX_NAMED} more"
    widest = ledger.sum({*found, *(each for each, _ in doubts)})
    if widest != ledger.sum(found):
        named += f"; with {'it' if len(doubts) == 1 else 'them'}, {written(widest)}"
    yield f"Not counted: {named}."


def _clipped(text: str) -> str:
    """The words around its figure."""
    if len(text) <= _MAX_QUOTED_CHARS:
        return text.rstrip(".")
    start = max((first_figure(text) or (0,))[0] - _MAX_QUOTED_CHARS // 2, 0)
    words = text[start : start + _MAX_QUOTED_CHARS].split()
    return "…" * bool(start) + " ".join(words[bool(start) : -1]) + "…"

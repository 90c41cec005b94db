"""The computed answer to a question about a sum, a count, an average or a goal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import NamedTuple

from ...events.times import from_micros, to_micros
from ...graph.snapshot import Snapshot
from ..engine import Engine
from ..search.labels import Labels
from .amounts import SOME_CURRENCY, first_figure, measures_of
from .answers import Answer, Item
from .candidates import Wanted, speakers_of
from .counting import FOREVER, involves, read_mentions
from .goals import goals_in, record, standing
from .kinds import EXPENSE, INCOME, MEMBERS, NAMES, TRIP, Kind, kind_words
from .ledger import DAY, Ledger, counted, dates, day_of, stretches, written
from .mentions import DAY_US, Mention
from .occasions import Occasion, distinct
from .questions import Days, Question, may_ask_total, read_question

_MAX_NAMED = 3
_MAX_QUOTED_CHARS = 70
_MAX_PEOPLE = 6
_MAX_STRETCHES = 400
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
    if not may_ask_total(question) or not read_question(question, from_micros(as_of)):
        return None
    speakers = speakers_of(engine, snapshot, as_of)
    now = from_micros(as_of, speakers.offset // 1_000_000)
    asked = read_question(question, now)
    if asked is None or not (asked.things or asked.measure not in (None, "time")):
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
        own = [
            e for e in occasions if (e.best.who == who if asked.measure else who in e.best.party)
        ]
        said = [each for each in mentions if each.who == who]
        if part := _answer(asked, Ledger(own, asked.measure, as_of), said, now.date()):
            name = f"{who.title()}: " if asked.person or len(cast.speakers) > 1 else ""
            parts.append(part._replace(summary=name + part.summary))
    if not parts or len(parts) > _MAX_PEOPLE:
        return None
    listed = sorted((e for part in parts for e in part.counted), key=lambda each: each.best.order)
    return Answer(
        " ".join(part.summary for part in parts),
        [Item(e.text, e.best.clause.said.date(), e.sources) for e in dict.fromkeys(listed)],
        list(dict.fromkeys(source for part in parts for source in part.sources)),
    )


def _wanted(asked: Question, labels: Labels, today: date) -> Wanted:
    kinds = [kind_words(thing) for thing in asked.things]
    kind = kinds[0] if len(kinds) == 1 else frozenset[str]()
    if asked.measure == SOME_CURRENCY:
        # Other words than its members' may belong to a broad kind, so all spending is read.
        kind = (kind if _is_narrow(asked) else frozenset[str]()) | {
            INCOME if asked.is_income else EXPENSE
        }
    elif asked.measure == "steps":
        kind = kind_words("steps")
    days = asked.days
    if asked.operation == "goal" and not days:
        days = Days(today - 31 * DAY, today) if not asked.counts_periods else None
    since, until = -FOREVER, FOREVER
    if days and TRIP not in kind:
        first, last = (to_micros(datetime.combine(day, time(), UTC)) for day in days)
        since, until = first - 8 * DAY_US, last + 9 * DAY_US
    return Wanted(kind, labels, since, until, asked.measure is not None, asked.operation == "goal")


def _is_narrow(asked: Question) -> bool:
    words = kind_words(" ".join(asked.things))
    return len(asked.things) == 1 and words <= NAMES.keys() - MEMBERS.keys()


def _answer(
    asked: Question, everything: Ledger, said: Sequence[Mention], today: date
) -> _Part | None:
    kinds = [kind_words(thing) for thing in asked.things] or [frozenset[str]()]
    goals = (
        goals_in(said, kinds[0], asked.measure, everything.as_of)
        if asked.operation == "goal"
        else []
    )
    if goals:
        everything = replace(everything, measure=goals[-1].measure)
    elif asked.operation == "goal":
        return None
    ledger, others = _split(everything, kinds)
    if not ledger.occasions:
        return None
    days = asked.days or Days(min(*map(day_of, ledger.occasions), today), today)
    days = (
        days._replace(first=max(days.first, min(map(day_of, ledger.occasions))))
        if days.first == date.min
        else days
    )
    is_this_week = asked.is_this_week
    is_record = bool(goals) and asked.counts_periods
    if goals and not asked.days and not is_record:
        is_this_week = goals[-1].per != "month"
        days = Days(today - DAY * today.weekday() if is_this_week else today.replace(day=1), today)
    periods = [days]
    if is_this_week:
        last_seven = Days(today - 6 * DAY, today)
        is_same = ledger.within(last_seven).counted == ledger.within(days).counted
        periods = [days] if is_same else [last_seven, days]
    days = periods[0]
    found = ledger.within(days).counted
    if not found or not (goals or _is_worth_adding(asked, found)):
        return None

    title = _title(asked, ledger)
    if goals:
        goal = goals[-1]
        is_record |= (days.last - days.first).days >= {"day": FOREVER, "week": 8, "month": 32}[
            goal.per
        ]
        sentences = [f"{title}: the goal is {goal}, said on {dates(Days(goal.said, goal.said))}."]
        if is_record:
            sentences.append(
                record(
                    goals, ledger, days, asked.per if asked.per and goal.per == "day" else goal.per
                )
            )
        else:
            sentences += [
                f"{_name(each, periods)}{standing(goal, ledger, each)}." for each in periods
            ]
    elif asked.operation in ("most", "least"):
        sentences = [
            f"{title}, {dates(days)}, {counted(len(found), 'item')}.",
            *_ranking(asked, ledger, days),
        ]
    else:
        figures = [
            f"{_name(each, periods)}{dates(each)}: {_figure(asked, ledger, each)}."
            for each in periods
        ]
        sentences = [f"{title}. {figures[0]}" if len(periods) > 1 else f"{title}, {figures[0]}"]
        if ledger.measure == SOME_CURRENCY and len({each.best.thing for each in found}) > 1:
            sentences.append(f"By item: {ledger.by_thing(found)}.")
        sentences += figures[1:]
    sentences += _left_out(ledger, days)
    if rest := others.within(days).counted if ledger.measure == SOME_CURRENCY else []:
        sentences.append(f"Left out as other kinds: {others.by_thing(rest)}.")
    sources = [id for each in found for id in each.sources] + [g.mention.episode.id for g in goals]
    return _Part(" ".join(sentences), found, sources)


def _split(everything: Ledger, kinds: Sequence[Kind]) -> tuple[Ledger, Ledger]:
    """The events of the kinds, and the others that have the measure."""
    own, others = list[Occasion](), list[Occasion]()
    for occasion in everything.occasions:
        mentions = occasion.mentions
        if everything.measure and not (
            everything.measure in measures_of(occasion.amounts) or occasion.amount_unclear
        ):
            continue
        if any(kind <= each.words for kind in kinds for each in mentions):
            own.append(occasion)
        elif any(kind <= each.nearby for kind in kinds for each in mentions):
            own.append(replace(occasion, may_repeat=True))
        else:
            others.append(occasion)
    return replace(everything, occasions=own), replace(everything, occasions=others)


def _is_worth_adding(asked: Question, found: Sequence[Occasion]) -> bool:
    """ "What did I pay for the sofa?" asks for a stated value, which is better shown as said."""
    if asked.measure is None and not (
        asked.is_explicit or kind_words(" ".join(asked.things)) <= {*NAMES, TRIP}
    ):
        # "How many books have I read?" is not answered by the sentences that say "book".
        return False
    return len(found) > 1 or (asked.days is not None and asked.operation in ("sum", "count"))


def _title(asked: Question, ledger: Ledger) -> str:
    things = " and ".join(asked.things)
    if ledger.measure == SOME_CURRENCY:
        return ("Income from " if asked.is_income else "Spending on ") + (things or "everything")
    if ledger.measure is None:
        return f"Events told of ({things})"
    return ledger.measure.capitalize() + f" ({things})" * bool(things)


def _name(days: Days, periods: Sequence[Days]) -> str:
    return "" if len(periods) == 1 else "Last 7 days, " if days == periods[0] else "Since Monday, "


def _figure(asked: Question, ledger: Ledger, days: Days) -> str:
    found = ledger.within(days).counted
    sums = ledger.sum(found)
    if ledger.measure is None:
        return written(sums)
    total = f"{written(sums)} in total ({counted(len(found), 'item')})"
    if asked.operation != "average":
        return total
    length = (days.last - days.first).days + 1
    shares = (
        {f"a {asked.per}": length / {"day": 1, "week": 7, "month": 30.44}[asked.per]}
        if asked.per
        else {"an item": len(found)}
    )
    if asked.per == "day" or ledger.measure == "steps":
        told = len(set(map(day_of, found)))
        shares = {f"a day over the {counted(told, 'day')} with a figure": told}
        shares |= {f"a day over all {length}": length} if told != length else {}
    averages = (
        f"{written({u: v / Decimal(max(n, 1)) for u, v in sums.items()})} {per}"
        for per, n in shares.items()
    )
    return f"on average {', or '.join(averages)}; {total}"


def _ranking(asked: Question, ledger: Ledger, days: Days) -> Iterator[str]:
    per = asked.per or "week"
    ways = {"": stretches(days, per)}
    if per == "week" and days.first.weekday():
        monday = days.first - DAY * days.first.weekday()
        weeks = stretches(Days(monday, days.last), per)
        ways["With weeks from Monday, "] = [Days(max(w.first, days.first), w.last) for w in weeks]
    for way, periods in ways.items():
        told = {
            each: found
            for each in periods[-_MAX_STRETCHES:]
            if (found := ledger.within(each).counted)
        }
        sums = {each: ledger.sum(found) for each, found in told.items()}
        if len({unit for each in sums.values() for unit in each}) == 1:
            values = {each: sum(amounts.values()) for each, amounts in sums.items()}
            best = (max if asked.operation == "most" else min)(values.values())
            winners = [each for each, value in values.items() if value == best]
            names = (
                f"week {periods.index(w) + 1} ({dates(w, year=False)})"
                if per == "week" and not way and len(periods) < 6
                else dates(w, year=False)
                for w in winners[:_MAX_NAMED]
            )
            opening = f"{way}the {asked.operation}" if way else f"The {asked.operation}"
            yield f"{opening} was in {' and '.join(names)}: {written(sums[winners[0]])}."
        if not way and len(sums) < 8:
            yield (
                f"By {per}: "
                + "; ".join(f"{dates(each, year=False)} {written(s)}" for each, s in sums.items())
                + "."
            )


def _left_out(ledger: Ledger, days: Days) -> Iterator[str]:
    """What may belong, and what the total would be with it."""
    found, uncounted, _ = ledger.within(days)
    doubts = [(each, _DOUBTS[reason]) for each, reason in uncounted if reason in _DOUBTS]
    doubts += [(each, "unclear amount") for each in found if each.amount_unclear and ledger.measure]
    if days.first > date.min + DAY:
        eve = ledger.within(Days(days.first - DAY, days.first - DAY)).counted
        # Last night's dinner, told on the first morning.
        doubts += [
            (e, "of the day before")
            for e in eve
            if e.best.clause.said.date() >= days.first and days.first < days.last
        ]
    if not doubts:
        return
    named = [
        f'"{_clipped(each.text)}" ({each.best.clause.said:%d %b}, {why})'
        for each, why in doubts[:_MAX_NAMED]
    ]
    more = f" and {len(doubts) - _MAX_NAMED} more" if len(doubts) > _MAX_NAMED else ""
    widest = ledger.sum({*found, *(each for each, _ in doubts)})
    alternative = (
        f"; with {'it' if len(doubts) == 1 else 'them'}, {written(widest)}"
        if widest != ledger.sum(found)
        else ""
    )
    yield f"Not counted: {', '.join(named)}{more}{alternative}."


def _clipped(text: str) -> str:
    if len(text) <= _MAX_QUOTED_CHARS:
        return text.rstrip(".")
    start = max((first_figure(text) or (0,))[0] - _MAX_QUOTED_CHARS // 2, 0)
    words = text[start : start + _MAX_QUOTED_CHARS].split()
    return "…" * bool(start) + " ".join(words[bool(start) : -1]) + "…"

"""The computed answer to a question about a sum, a count, an average or a goal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from ....events.times import DAY_US, from_micros
from ....graph.rows import FOREVER
from ....language.totals.amounts import SOME_CURRENCY, measure_of
from ....language.totals.kinds import EVERYDAY, EXPENSE, INCOME, MEMBERS, TRIP, Kind, kind_words
from ....language.totals.questions import DAY, Days, Question, read_question
from ..answers import Answer, Item, counted
from ..inquiry import Inquiry
from .account import Ledger, dates, day_of, micros_of, written
from .candidates import Wanted, speakers_of
from .counts import involves, read_mentions
from .goals import DAYS_IN, Goal, goals_in, standing
from .mentions import Mention
from .occasions import Occasion, distinct

_MAX_TIES = 3
_MAX_PEOPLE = 6
_MARGIN_US = 8 * DAY_US
"""How long before or after its day an event is taken to be talked of without a date."""
_DOUBTS = {"uncertain": "unclear", "vague": "only partly in the period"}
_MAX_LISTED = 10


def total_for(inquiry: Inquiry, question: str) -> Answer | None:
    """None if the text asks for no total, or memory holds nothing to add up."""
    as_of, entity = inquiry.as_of, inquiry.entity
    if not _is_computable(read_question(question, from_micros(as_of))):
        return None
    speakers, offset_s = speakers_of(inquiry)
    now = from_micros(as_of, offset_s)
    if (asked := read_question(question, now)) is None:
        return None
    wanted, names = _wanted(asked, now.date()), [entity or "", asked.person or ""]
    mentions, cast, unread = read_mentions(inquiry, wanted, speakers, names)
    key = cast.key(entity or "")
    occasions = [each for each in distinct(mentions, wanted.kind, as_of) if involves(each, key)]
    people = {cast.key(asked.person)} if asked.person else cast.speakers & {key} or cast.speakers

    answers: list[Answer] = []
    for who in sorted(people):
        # An event is shared with those who were there, and an amount is not.
        own = [e for e in occasions if who in ({e.best.who} if asked.measure else e.best.party)]
        said = [each for each in mentions if each.who == who and each.told <= as_of]
        if answer := _answer(asked, own, said, as_of, now.date()):
            name = f"{who.title()}: " if asked.person or len(cast.speakers) > 1 else ""
            answers.append(answer._replace(summary=name + answer.summary))
    if not 0 < len(answers) <= _MAX_PEOPLE:
        return None
    return Answer(
        " ".join([*(each.summary for each in answers), *unread]),
        [item for each in answers for item in each.items],
        list(dict.fromkeys(source for each in answers for source in each.sources)),
    )


def _is_computable(asked: Question | None) -> bool:
    if asked is None or asked.may_be_stated:
        return False
    if asked.measure is not None or asked.operation == "goal":
        return bool(asked.things) or asked.measure not in (None, "time")
    # "How many books have I read?" is not answered by the sentences that say "book".
    words = kind_words(" ".join(asked.things))
    return bool(words) and (asked.is_explicit or words <= EVERYDAY | {TRIP})


def _wanted(asked: Question, today: date) -> Wanted:
    kind = kind_words(asked.things[0] if len(asked.things) == 1 else "")
    if asked.measure == SOME_CURRENCY:
        # Other words than its members' may belong to a broad kind, so all spending is read.
        is_narrow = kind <= EVERYDAY - MEMBERS.keys()
        kind = (kind if is_narrow else Kind()) | {INCOME if asked.is_income else EXPENSE}
    elif asked.measure in ("steps", "distance"):
        kind = kind_words("steps") if asked.measure == "steps" else Kind()
    days, is_goal = asked.days, asked.operation == "goal"
    if is_goal and not days and not asked.counts_periods:
        days = Days(today - 31 * DAY, today)
    since, until = -FOREVER, FOREVER
    if days and TRIP not in kind:
        since, until = micros_of(days.first) - _MARGIN_US, micros_of(days.last) + _MARGIN_US
    return Wanted(kind, since, until, asked.measure is not None, is_goal)


def _answer(
    asked: Question, occasions: Sequence[Occasion], said: Sequence[Mention], as_of: int, today: date
) -> Answer | None:
    kinds = [kind_words(thing) for thing in asked.things or [""]]
    goals = goals_in(said, kinds[0], asked.measure) if asked.operation == "goal" else []
    measure = measure_of(goals[-1].unit) if goals else asked.measure
    ledger, others = (Ledger(each, measure, as_of) for each in _split(occasions, kinds, measure))
    if not ledger.occasions or (asked.operation == "goal" and not goals):
        return None
    periods = _periods(asked, ledger, goals, today)
    days = next(iter(periods.values()))
    found = ledger.within(days).counted
    if not found or not (goals or _is_a_sum(asked, kinds, found)):
        return None

    sentences = [f"{_title(asked, measure)}." + (f" The goal is {goals[-1]}." if goals else "")]
    for name, each in periods.items():
        figure = standing(goals, ledger, each) if goals else _figure(asked, ledger, each)
        sentences.append(f"{name}{dates(each)}: {figure}")
        is_mixed = asked.operation == "sum" and not kinds[0] & (EVERYDAY - MEMBERS.keys())
        if each is days and measure == SOME_CURRENCY and (is_mixed or len(kinds) > 1):
            sentences.append(f"By item: {ledger.by_thing(found)}.")
    if doubts := _doubts(ledger, days):
        sentences.append(f"In doubt and not counted: {counted(len(doubts), 'item')}.")
        if (widest := ledger.sum({*found, *doubts})) != ledger.sum(found):
            sentences.append(f"With what is in doubt, the total is {written(widest)}.")
    if measure and (rest := others.within(days).counted):
        sentences.append(f"Left out as other kinds: {others.by_thing(rest)}.")
    texts = {each: f"Not counted, {why}: {each.text}" for each, why in doubts.items()}
    # The summary stands for a long list, of which some lines would look like all.
    for each in (each for each in found if each not in doubts and len(found) <= _MAX_LISTED):
        is_corrected = any(mention.corrected_in for mention in each.mentions)
        texts[each] = each.text + f" (corrected to {written(each.amounts)})" * is_corrected
    return Answer(
        " ".join(sentences),
        [Item(text, each.best.clause.said.date(), each.sources) for each, text in texts.items()],
        [id for each in found for id in each.sources] + [goal.episode for goal in goals],
    )


def _split(
    occasions: Sequence[Occasion], kinds: Sequence[Kind], measure: str | None
) -> tuple[list[Occasion], list[Occasion]]:
    """Of the events that have the measure, those of the kinds and the others."""
    own, others = list[Occasion](), list[Occasion]()
    for each in occasions:
        if measure in (None, *map(measure_of, each.amounts)) or each.amount_unclear:
            if any(kind <= mention.words for kind in kinds for mention in each.mentions):
                own.append(each)
            elif any(kind <= mention.nearby for kind in kinds for mention in each.mentions):
                own.append(replace(each, is_doubted=True))
            else:
                others.append(each)
    return own, others


def _is_a_sum(asked: Question, kinds: Sequence[Kind], found: Sequence[Occasion]) -> bool:
    """ "What did I pay for the sofa?" asks for one value, which is better shown as it was said."""
    missing = [kind for kind in kinds if not any(kind <= each.best.words for each in found)]
    if len(kinds) > 1 and not all(kind <= EVERYDAY for kind in missing):
        return False  # It was probably told in other words, so a sum would fall short.
    if all(each.amount_unclear for each in found) and asked.measure:
        return False
    is_routine = asked.measure != SOME_CURRENCY or all(kind <= EVERYDAY for kind in kinds)
    return len(found) > 1 or bool(is_routine and asked.days and asked.operation in ("sum", "count"))


def _periods(asked: Question, ledger: Ledger, goals: list[Goal], today: date) -> dict[str, Days]:
    """By name. "This week" is read in two ways, if they take in different events."""
    earliest = min(*map(day_of, ledger.occasions), today)
    this_week, last_seven = Days(_monday(today), today), Days(today - 6 * DAY, today)
    days, is_this_week = asked.days, asked.is_this_week and asked.days == this_week
    if days is None and goals and not asked.counts_periods:
        is_this_week = goals[-1].per != "month"
        days = this_week if is_this_week else Days(today.replace(day=1), today)
    elif days is None:
        days = Days(_monday(earliest) if asked.per == "week" else earliest, today)
    elif days.last - days.first > 366 * DAY:
        days = Days(min(max(days.first, earliest), days.last), days.last)
    if is_this_week and ledger.within(last_seven).counted != ledger.within(days).counted:
        return {"The last 7 days, ": last_seven, "Since Monday, ": days}
    return {"": days}


def _monday(day: date) -> date:
    return day - DAY * day.weekday()


def _title(asked: Question, measure: str | None) -> str:
    things = " and ".join(asked.things)
    if measure == SOME_CURRENCY and asked.is_income:
        return f"Income from {things}" if things else "All income"
    if measure == SOME_CURRENCY:
        return f"Spending on {things}" if things else "All spending"
    return (measure or "events told of").capitalize() + f" ({things})" * bool(things)


def _figure(asked: Question, ledger: Ledger, days: Days) -> str:
    found = ledger.within(days).counted
    sums, items = ledger.sum(found), counted(len(found), "item")
    if asked.operation in ("most", "least"):
        return " ".join([f"{items}.", *_ranking(asked, ledger.by(asked.per or "week", days))])
    total = f"{written(sums)} in total ({items})." if ledger.measure else f"{written(sums)}."
    if asked.operation != "average" or not found:
        return total
    share, per = len(found), "an item"
    if asked.per in ("week", "month"):
        share = max(((days.last - days.first).days + 1) / DAYS_IN[asked.per], 1)
        per = f"a {asked.per}"
    elif asked.per == "day" or ledger.measure == "steps":
        share = len(ledger.by("day", days))
        per = f"a day over the {counted(share, 'day')} with a figure"
    average = written({unit: value / Decimal(share) for unit, value in sums.items()})
    return f"on average {average} {per}; {total}"


def _ranking(asked: Question, sums: dict[Days, dict[str, Decimal]]) -> Iterator[str]:
    # Nothing is converted, so sums in several units have no order.
    if len({unit for each in sums.values() for unit in each}) == 1:
        values = {days: sum(amounts.values()) for days, amounts in sums.items()}
        best = (max if asked.operation == "most" else min)(values.values())
        winners = [days for days, value in values.items() if value == best][:_MAX_TIES]
        names = " and ".join(dates(each, year=False) for each in winners)
        yield f"The {asked.operation}: {written(sums[winners[0]])} ({names})."
    if 0 < len(sums) <= 7:
        listed = (f"{dates(days, year=False)} {written(each)}" for days, each in sums.items())
        yield f"By {asked.per}: {'; '.join(listed)}."


def _doubts(ledger: Ledger, days: Days) -> dict[Occasion, str]:
    """What may belong, and why it is left out."""
    found, uncounted, _ = ledger.within(days)
    doubts = {each: _DOUBTS[reason] for each, reason in uncounted if reason in _DOUBTS}
    doubts |= {each: "unclear amount" for each in found if each.amount_unclear and ledger.measure}
    if date.min < days.first < days.last:
        # Last night's dinner, told on the first morning.
        eve = ledger.within(Days(days.first - DAY, days.first - DAY)).counted
        doubts |= {e: "of the day before" for e in eve if e.best.clause.said.date() >= days.first}
    return doubts

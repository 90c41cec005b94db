"""Reads a clause as a mention of an event: who, where, when, how much, and whether it was done."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ....events.claims import Period, name_key
from ....events.times import DAY_US, from_micros, to_micros
from ....language.dates import find_dates
from ....language.english import calendar
from ....language.totals.amounts import (
    CURRENCIES,
    MONTH,
    Amounts,
    times_in,
    total_of,
    without_amounts,
)
from ....language.totals.kinds import (
    EMPTY_WORDS,
    EVERYDAY,
    EXPENSE,
    INCOME,
    MONEY,
    TRIP,
    Kind,
    kind_words,
    kinds_in,
)
from ....language.totals.markers import JOURNEY
from ....language.totals.stances import RECEIVES, REFUND, Stance, is_forecast, stance_of
from .clauses import VERB, EventClause, is_event

_WEEKDAY = rf"\b{calendar.WEEKDAY}s?\b"
_CALENDAR = re.compile(rf" ?(?:{_WEEKDAY}|\b{calendar.MONTH}\b)", re.I)
_MORE_DAYS = re.compile(rf"({MONTH}) \d\d?\w{{0,2}}(?:, \d\d?\w{{0,2}}){{0,9}},? and \d\d?\b")
_AHEAD = re.compile(r"\b(?:tomorrow|next|going to|will)\b|['’]ll\b", re.I)
_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z][\w-]+(?: (?!I\b)[A-Z][\w-]+){0,3}")
_JOURNEY = re.compile(rf"{JOURNEY}$", re.I)
_WITH = re.compile(r"\bwith (?:[A-Z]\w*,? (?:and )?)*(?:[a-z]+ ){0,2}$")
# One goes "to the gym" each time anew.
_DEFINITE = re.compile(
    r"(?<!to )(?<!at )(?<!from )(?<!hit )\b(?:the|that|\w+['’]s|^my|^our) ((?:[\w-]+ ?){1,2})", re.I
)
_IMPERSONAL = re.compile(r"(?:the|that|it)\b.*\b(?:was|were|cost|came to|took|lasted)\b", re.I)
_TICKETS = re.compile(r"\b(?:bought|got|booked|ordered|paid|spent)\b.*?\b(?:tickets?|seats?)\b")
_BOUGHT = kind_words("expense income purchase ticket seat")
# A coffee table is no coffee, a gym bag no gym, and a dress for a wedding no wedding.
_OBJECT = re.compile(r"\b\w+ (?=(?:machine|maker|table|grinder|mugs?|box|pass|shoes|gear|bag)\b)")
_PURPOSE = re.compile(r"(\b(?:bought|ordered) .*) for (?:the|an?|my|our) .*")


class Cast(NamedTuple):
    """The names of a namespace, as keys."""

    aliases: tuple[tuple[str, str], ...]
    """Each with its entity."""
    speakers: frozenset[str]

    def key(self, name: str) -> str:
        return dict(self.aliases).get(name_key(name), name_key(name))


@dataclass(slots=True, eq=False)
class Mention:
    clause: EventClause
    stance: Stance
    who: str
    party: frozenset[str]
    """`who`, and the people with them."""
    places: frozenset[str]
    """Every other name."""
    words: Kind
    """The kinds that it is of."""
    nearby: Kind
    """Those, and the kinds that it may be of."""
    details: Kind
    """Its words less those of names, dates, amounts and the kind asked for."""
    period: Period | None
    start: int
    """On the speaker's wall clock, as is `end`. Without a date, the day on which it was told."""
    end: int
    amounts: Amounts
    amount_unclear: bool
    times: int
    refers_back: bool
    """Whether it speaks of "the" event, as of one already known."""
    corrected_in: tuple[str, ...] = ()
    """The episodes that put its amount right."""

    @property
    def told(self) -> int:
        return self.clause.episode.at

    @property
    def order(self) -> tuple[int, int, int]:
        return self.told, self.clause.episode.arrival, self.clause.span[0]

    @property
    def offset(self) -> int:
        return self.clause.episode.offset_s * 1_000_000


def names_in(clause: EventClause) -> list[str]:
    found = [_CALENDAR.sub("", name).strip() for name in _NAME.findall(clause.meant)]
    if clause.claim:
        found += [name for name in clause.claim.entities.splitlines() if not name.islower()]
    return [name for name in found if name and name not in CURRENCIES]


def read(clause: EventClause, kind: Kind, cast: Cast) -> list[Mention]:
    """One for each date that it lists, if it tells of an event."""
    text, names = clause.meant, names_in(clause)
    who = cast.key(clause.subject or clause.episode.speaker or "user")
    party, places, travels = _parts_played(text, names, who, cast)
    words, nearby = _kinds(clause, kind)
    if travels or ("flight" in words and places):
        words, nearby = words | {TRIP}, nearby | {TRIP}
    periods = periods_of(clause)
    # "Tonight" may be said of what is done, on a clock that is not the speaker's own.
    is_ahead = any(each.start.date() > clause.said.date() for each in periods)
    if (stance := _stance(clause, kind, is_ahead)) is None:
        return []

    times = times_in(text, kind)
    if stance == "happened":
        if kind and not kind & _BOUGHT and _TICKETS.search(text):
            stance, periods, times = "planned", [], 1
        elif not kind <= words or (kind and REFUND.search(text) and INCOME not in kind):
            stance = "uncertain"
        # A booking is paid before its day.
        periods = [] if is_ahead else periods
    is_stay = TRIP in words and all(a.end == b.start for a, b in pairwise(periods))
    periods = periods[:1] if is_stay else periods
    amounts, stated = total_of(text, clause.figures, times), {u: v for u, v, _ in clause.figures}
    if stance == "goal":  # The last figure, as in "from $30 to $40".
        amounts = stated
    elif len(periods) > 1:  # "$40 on Monday and Friday" may be for each day or for both.
        times, amounts = 1, stated if not stated or re.search(r"\beach\b", text) else None
    elif (
        amounts
        and INCOME in words
        and not kind & {INCOME, *kind_words(" ".join(RECEIVES.findall(text)))}
    ):
        # Money that came in is no cost, and a refund would lessen one.
        amounts = {unit: -value for unit, value in amounts.items() if REFUND.search(text)}

    plain = " ".join(_CALENDAR.sub("", without_amounts(text)).split())
    named = kind_words(" ".join([*names, clause.subject]))
    details = frozenset(filter(str.isalpha, kind_words(plain))) - named - EMPTY_WORDS - kind
    definite = kind_words(" ".join(_DEFINITE.findall(plain)))
    refers_back = bool(_IMPERSONAL.match(text) or definite & (kind - MONEY or EVERYDAY))
    return [
        Mention(
            *(clause, stance, who, party, places, words, nearby, details, period),
            *_window(period, clause, is_over=stance == "happened"),
            amounts=amounts or {},
            amount_unclear=amounts is None,
            times=times,
            refers_back=refers_back,
        )
        for period in periods or [None]
    ]


def periods_of(clause: EventClause) -> list[Period]:
    """Its most exact date, or each day of a list: "on Monday and Friday"."""
    if claim := clause.claim:
        start, end, offset_s = claim.happened_from, claim.happened_to, clause.episode.offset_s
        if start is None or end is None:
            # A caller dates an event by its start.
            if claim.start_precision is None and claim.start == claim.said:
                return []
            start = claim.start - (claim.start + offset_s * 1_000_000) % DAY_US
            end = start + DAY_US
        first, last = from_micros(start, offset_s), from_micros(end, offset_s)
        return [Period(start=first, end=last, precision=claim.happened_precision or "day")]
    for text in filter(None, (clause.text, clause.dated_by)):
        # "Gym Monday" and "lunch was $9 on Friday" are of the past.
        is_past = (clause.figures or not VERB.search(text)) and not _AHEAD.search(text)
        text = _MORE_DAYS.sub(lambda m: re.sub(r"(,|and) (?=\d)", rf"\1 {m[1]} ", m[0]), text)
        if "last week" in f"{text} {clause.dated_by}":
            text = re.sub(rf"{_WEEKDAY}(?! last)", r"\g<0> last week", text)
        text = without_amounts(text)
        dates = find_dates(text, clause.said, tense="past" if is_past else None)
        if dates := [each for each in dates if each.relation in ("at", "between")]:
            gaps = [text[a.span[1] : b.span[0]].strip() for a, b in pairwise(dates)]
            if "and" in "".join(gaps) and all(
                re.fullmatch(r",? ?(and( again)?)?", g) for g in gaps
            ):
                return [each.period for each in dates]
            return [min((each.period for each in dates), key=lambda p: p.end - p.start)]
        if re.search(r"\bjust\b", text):
            break
    return []


def _window(period: Period | None, clause: EventClause, *, is_over: bool) -> tuple[int, int]:
    offset = clause.episode.offset_s * 1_000_000
    said = clause.episode.at + offset
    if period is None:
        return said // DAY_US * DAY_US, (said // DAY_US + 1) * DAY_US
    start, end = to_micros(period.start) + offset, to_micros(period.end) + offset
    # "This year", said in March of what is over, means the year until then.
    return start, min(end, max(said, start + DAY_US)) if is_over else end


def _kinds(clause: EventClause, kind: Kind) -> tuple[Kind, Kind]:
    """The kinds that it is of, and those that it may be of."""
    text, claim = clause.meant, clause.claim
    if claim:
        text = f"{text} {claim.attribute.replace('_', ' ')} {claim.value}"
    sure = _OBJECT.sub("", text if kind & _BOUGHT else _PURPOSE.sub(r"\1", text))
    words, nearby = (kinds_in(each) for each in (sure, text))
    if not any(each.unit in CURRENCIES for each in clause.figures):
        return words, nearby
    words |= {INCOME if RECEIVES.search(text) else EXPENSE}
    if REFUND.search(text) and (clause.lead or nearby & EVERYDAY):
        nearby |= {EXPENSE}
    # "Speaking of lunch, I spent $13 on mine" is lunch, and "$13 on a treat" may be.
    if not words & EVERYDAY:
        lead = kinds_in(clause.lead)
        nearby |= lead
        words |= lead if re.search(r"\b(?:on|for) (?:mine|it|one)\b", text) else Kind()
    return words, words | nearby


def _stance(clause: EventClause, kind: Kind, is_ahead: bool) -> Stance | None:
    backing, claim = clause.backing, clause.claim
    is_claimed = is_event(claim) if claim else bool(backing and backing.claim.category == "event")
    stance = stance_of(clause.meant, clause.figures, kind, is_claimed=is_claimed, is_ahead=is_ahead)
    if stance == "happened" and clause.figures and is_forecast(clause.heading, clause.text):
        stance = "planned"
    if claim:
        if claim.polarity == "negative":
            return "denied" if is_claimed else None
        if not is_claimed:
            stance = stance if stance in ("goal", "planned", "cancelled") else None
        elif claim.category != "event" and claim.said < (claim.happened_to or 0):
            stance = "planned"
        elif stance is None or (clause.is_callers and stance == "uncertain"):
            stance = "happened"
    is_undone = backing and backing.is_undone and stance in ("planned", "happened")
    return "cancelled" if is_undone else stance


def _parts_played(
    text: str, names: list[str], who: str, cast: Cast
) -> tuple[frozenset[str], frozenset[str], bool]:
    """The people, the places, and whether one of those is travelled to."""
    party, places, travels = {who}, set[str](), False
    for name in names:
        before, _, after = text.partition(name)
        if (key := cast.key(name)) in {who, *cast.speakers} or _WITH.search(before[-80:]):
            party.add(key)
        else:
            places.add(key)
            travels |= bool(_JOURNEY.search(before[-80:])) and not after.startswith(("'s", "’s"))
    return frozenset(party), frozenset(places), travels

"""Reads a clause as a mention of an event: who, where, when, how much, and whether it was done."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ...events.claims import Period, name_key
from ...events.times import from_micros, to_micros
from ...graph.rows import EpisodeRow
from .amounts import CURRENCIES, Amounts, amounts_in, first_figure, without_amounts
from .clauses import Clause
from .datelists import listed_dates
from .kinds import (
    EMPTY_WORDS,
    EVERYDAY,
    EXPENSE,
    FLIGHT,
    INCOME,
    MEMBERS,
    NAMES,
    PURCHASE,
    STAPLES,
    TRIP,
    Kind,
    kind_words,
    terms_in,
    with_broader,
)
from .markers import EVERY, GOAL, JOURNEY
from .quantities import times_in, total
from .stances import REFUND, Stance, affirmed, receipt_kinds, stance_of

DAY_US = 86_400 * 1_000_000

_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z][\w-]+(?: (?!I\b)[A-Z][\w-]+){0,3}")
_CALENDAR = re.compile(
    r" ?\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|May|June|July"
    r"|August|September|October|November|December)s?\b",
    re.I,
)
_JOURNEY = re.compile(rf"{JOURNEY}$", re.I)
_WITH = re.compile(r"\bwith (?:[A-Z]\w*,? (?:and )?)*(?:[a-z]+ ){0,2}$")
_AGAIN = re.compile(
    r"\b(?:another|again|extra|(?:second|third|fourth|2nd|3rd) (?!time)|more steps)\b", re.I
)
_CONTINUES = re.compile(
    r"\b(?:(?:back|returned|home) from|(?:during|on) (?:my|our|their|his|her|the) )"
)
# One goes "to the gym" each time anew.
_DEFINITE = re.compile(
    r"(?<!to )(?<!at )(?<!hit )\b(?:the|that|\w+['’]s|^my|^our) ((?:[\w-]+ ?){1,2})", re.I
)
_IMPERSONAL = re.compile(r"(?:the|that|it)\b.*\b(?:was|were|cost|came to|took|lasted)\b", re.I)
_SO_FAR = re.compile(
    r"\b(?:so far|in total|altogether|in all|in the end|all told|total(?:led)?|up to)\b", re.I
)
_TICKETS = re.compile(
    r"\b(?:bought|purchased|got|booked|ordered|paid|spent|won|reserved)\b.*?\b(tickets?|passes|seats?)\b"
)
_OLD_GOAL = re.compile(r"\bfrom \S+ (?:\w+ ){0,3}?to ")
_BUYS = re.compile(r"\b(?:bought|purchased|ordered) ", re.I)
_PURPOSE = re.compile(r" for (?:the|an?|my|our|their|his|her|\w+['’]s) .*")
_GEAR = re.compile(r"\b\w+ (?=(?:membership|pass|shoes|boots|gear|kit|bag|voucher|card)\b)")
_OBJECT = re.compile(r"\b\w+ (?=(?:machine|maker|table|grinder|mugs?|box|plates?|set|processor)\b)")
_THING = re.compile(
    r"\b(?:on|for|bought|got|ordered) (?:(?:an?|the|my|our|some|new) )*([^\W\d][\w'’ -]*)"
)


class Cast(NamedTuple):
    """The names of a namespace, as keys."""

    entities: Mapping[str, str]
    """From an alias to its entity."""
    speakers: frozenset[str]

    def key(self, name: str) -> str:
        return self.entities.get(name_key(name), name_key(name))


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    clause: Clause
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
    start: int
    """On the speaker's wall clock, as is `end`. Without a date, the day on which it was told."""
    end: int
    period: Period | None
    amounts: Amounts
    amount_unclear: bool
    """Whether it gives figures that `amounts` leaves out, as they may be read in two ways."""
    times: int
    is_another: bool
    is_total: bool
    """Whether its figure takes in others: "so far", or a day's steps."""
    refers_back: bool
    """Whether it speaks of "the" event, as of one already known."""
    continues: bool
    """Whether it tells of a later part of a trip."""
    prepares: bool
    """Whether it tells only of the tickets to the event."""
    corrected_in: tuple[str, ...] = ()
    """The episodes that put its amount right."""

    @property
    def dated(self) -> bool:
        return self.period is not None

    @property
    def episode(self) -> EpisodeRow:
        return self.clause.episode

    @property
    def told(self) -> int:
        return self.episode.at

    @property
    def order(self) -> tuple[int, int, int]:
        return self.told, self.episode.arrival, self.clause.span[0]

    @property
    def offset(self) -> int:
        return self.episode.offset_s * 1_000_000

    @property
    def thing(self) -> str:
        """What its figure is for, in a word or two."""
        text = affirmed(self.clause.text)
        start = (first_figure(text) or (0,))[0]
        nearest = [*terms_in(text[start:])[:6], *reversed(terms_in(text[:start])), *terms_in(text)]
        if known := [term for term in nearest if term in EVERYDAY & self.words]:
            return NAMES[min(known, key=lambda term: (term not in STAPLES, term in MEMBERS))]
        named = _THING.search(without_amounts(_CALENDAR.sub("", text)).replace("  ", ", "))
        words = (named[1] if named else without_amounts(text)).split()
        words = [word.strip(",.!") for word in words if kind_words(word) - EMPTY_WORDS]
        return " ".join(words[:2]) or "unnamed"


def names_in(clause: Clause) -> list[str]:
    found = [_CALENDAR.sub("", name).strip() for name in _NAME.findall(affirmed(clause.text))]
    if clause.is_claim and clause.backing:
        found += [name for name in clause.backing.claim.entities.splitlines() if not name.islower()]
    return [name for name in found if name and name not in CURRENCIES and name != clause.subject]


def read(clause: Clause, kind: Kind, cast: Cast) -> list[Mention]:
    """None if it tells of no event, and else one for each date that it lists."""
    whole = _read(clause, kind, cast)
    if whole is None or whole.stance != "happened" or not kind <= whole.words:
        return [whole] if whole else []
    listed = listed_dates(clause.text, clause.said)
    is_one_stay = TRIP in whole.words and all(
        a.period.end == b.period.start and a.period.precision == "day" for a, b in pairwise(listed)
    )
    if not listed or is_one_stay or whole.times not in (1, len(listed)):
        return [whole]
    mentions: list[Mention] = []
    for period, amounts in listed:
        if not (whole.amounts and all(each.amounts for each in listed)):
            # "$40 on Monday and Friday" may be for each day or for both.
            is_for_each = re.search(r"\beach (?:time|day)\b", clause.text) and not any(
                each.amounts for each in listed[1:]
            )
            amounts = amounts_in(affirmed(clause.text)) if is_for_each else {}
        start, end = _window(period, clause.episode, is_over=True)
        is_unclear = not amounts and bool(whole.amounts or whole.amount_unclear)
        dated = replace(whole, start=start, end=end, period=period, times=1)
        mentions.append(replace(dated, amounts=amounts, amount_unclear=is_unclear))
    return mentions


def _read(clause: Clause, kind: Kind, cast: Cast) -> Mention | None:
    if kind & {EXPENSE, INCOME} and not (first_figure(clause.text) or GOAL.search(clause.text)):
        return None
    text = affirmed(clause.text)
    who, names = cast.key(clause.subject or clause.episode.speaker or "user"), names_in(clause)
    party, places, travels = _parts_played(text, names, who, cast)
    words, nearby = _kinds(clause, text, kind)
    if travels or (FLIGHT in words and places):
        words, nearby = words | {TRIP}, nearby | {TRIP}
    # News of a cancellation may name only the place.
    if not (kind <= nearby or places or GOAL.search(text) or EVERY.search(text)):
        return None
    period = _period(clause)
    if (stance := _stance(clause, text, kind, period)) is None:
        return None

    prepares = stance == "happened" and _gets_tickets(text, kind)
    times = 1 if prepares else times_in(text, kind)
    amounts = amounts_in(_OLD_GOAL.sub("", text)) if stance == "goal" else total(text, times)
    if amounts and INCOME in words and not kind & receipt_kinds(text):
        amounts = {unit: value for unit, value in amounts.items() if unit not in CURRENCIES}
    # A refund for a taxi is no fare.
    is_refund = kind and REFUND.search(text) and not kind & receipt_kinds(text)
    if stance == "happened" and (is_refund or not kind <= words):
        stance = "uncertain"
    # Tickets are not bought on the day of the event, and a booking is paid before it.
    if prepares or (stance == "happened" and _is_ahead(period, clause)):
        period = None
    start, end = _window(period, clause.episode, is_over=stance == "happened")

    plain = " ".join(_CALENDAR.sub("", without_amounts(text)).split())
    named = kind_words(" ".join([*names, clause.subject]))
    definite = kind_words(" ".join(_DEFINITE.findall(plain)))
    is_another = _AGAIN.search(text) is not None
    is_total = bool(amounts and ("steps" in amounts or _SO_FAR.search(text)))
    return Mention(
        clause=clause,
        stance="planned" if prepares else stance,
        who=who,
        party=party,
        places=places,
        words=words,
        nearby=nearby,
        details=frozenset(filter(str.isalpha, kind_words(plain))) - named - EMPTY_WORDS - kind,
        start=start,
        end=end,
        period=period,
        amounts=amounts or {},
        amount_unclear=amounts is None,
        times=times,
        is_another=is_another,
        is_total=is_total and not is_another,
        refers_back=bool(_IMPERSONAL.match(text) or definite & (kind - {EXPENSE} or EVERYDAY)),
        continues=TRIP in words and _CONTINUES.search(text) is not None,
        prepares=prepares,
    )


def _kinds(clause: Clause, text: str, kind: Kind) -> tuple[Kind, Kind]:
    """The kinds that it is of, and those that it may be of."""
    if clause.is_claim and clause.backing:
        claim = clause.backing.claim
        text = f"{text} {claim.attribute.replace('_', ' ')} {claim.value}"
    # A coffee table is no coffee, a gym bag no gym, and a dress for a wedding no wedding.
    sure = _OBJECT.sub("", text)
    if _BUYS.search(text) and not kind & {EXPENSE, PURCHASE} and not _TICKETS.search(text):
        sure = _GEAR.sub("", _PURPOSE.sub("", sure))
    words = with_broader(kind_words(sure)) - {EXPENSE, INCOME}
    nearby = with_broader(kind_words(text)) - {EXPENSE, INCOME}
    if not amounts_in(text).keys() & CURRENCIES:
        return words, nearby
    # "Speaking of lunch, I spent $13 on a salad" may be lunch, and "$4 on coffee" is not.
    lead = with_broader(kind_words(clause.lead)) - {EXPENSE, INCOME}
    if not words & EVERYDAY or (words & lead & MEMBERS.keys() and not words & STAPLES):
        nearby |= lead
    words |= {INCOME if receipt_kinds(text) else EXPENSE}
    if REFUND.search(text) and nearby & EVERYDAY:
        nearby |= {EXPENSE}
    return words, words | nearby


def _gets_tickets(text: str, kind: Kind) -> bool:
    """Whether it tells only of the tickets to an event of the kind."""
    found = _TICKETS.search(text)
    if not found or not kind or kind & {EXPENSE, PURCHASE, INCOME}:
        return False
    return not kind & kind_words(f"{text[: found.start()]} {found[1]}")


def _is_ahead(period: Period | None, clause: Clause) -> bool:
    """ "Tonight" may be said of what is done, on a clock that is not the speaker's own."""
    return period is not None and period.start.date() > clause.said.date()


def _window(period: Period | None, episode: EpisodeRow, *, is_over: bool) -> tuple[int, int]:
    offset = episode.offset_s * 1_000_000
    said = episode.at + offset
    if period is None:
        return said // DAY_US * DAY_US, (said // DAY_US + 1) * DAY_US
    start, end = to_micros(period.start) + offset, to_micros(period.end) + offset
    # "This year", said in March of what is over, means the year until then.
    return start, min(end, max(said, start + DAY_US)) if is_over else end


def _period(clause: Clause) -> Period | None:
    if not (clause.is_claim and clause.backing):
        return clause.period()
    claim, offset_s = clause.backing.claim, clause.episode.offset_s
    start, end, precision = claim.happened_from, claim.happened_to, claim.happened_precision
    if start is None or end is None:
        # A caller dates an event by its start.
        if claim.start_precision is None and claim.start == claim.said:
            return None
        offset = offset_s * 1_000_000
        start = (claim.start + offset) // DAY_US * DAY_US - offset
        end = start + DAY_US
    return Period(
        start=from_micros(start, offset_s),
        end=from_micros(end, offset_s),
        precision=precision or "day",
    )


def _stance(clause: Clause, text: str, kind: Kind, period: Period | None) -> Stance | None:
    claim = clause.backing and clause.backing.claim
    is_event = claim is not None and (
        claim.category == "event" or (clause.is_claim and claim.happened_from is not None)
    )
    stance = stance_of(text, kind, is_claimed=is_event, is_ahead=_is_ahead(period, clause))
    if claim and clause.is_claim:
        if claim.polarity == "negative":
            return "denied" if is_event else None
        if not is_event:
            return stance if stance in ("goal", "planned", "cancelled") else None
        if claim.category != "event" and claim.said < (claim.happened_to or 0):
            stance = "planned"
        elif stance is None or (clause.is_callers and stance == "uncertain"):
            stance = "happened"
    # An event that a later `set` replaced has still happened.
    closer = clause.backing and clause.backing.closed_by
    if closer and (
        stance == "planned"
        or (stance == "happened" and (closer.mode == "end" or closer.polarity == "negative"))
    ):
        return "closed"
    return stance


def _parts_played(
    text: str, names: list[str], who: str, cast: Cast
) -> tuple[frozenset[str], frozenset[str], bool]:
    """The people, the places, and whether one of those is travelled to."""
    party, places, travels = {who}, set[str](), False
    for name in names:
        before, _, after = text.partition(name)
        key, before, owns = cast.key(name), before[-80:], after.startswith(("'s", "’s"))
        if key == who or (owns and not before):
            continue
        if key in cast.speakers or _WITH.search(before):
            party.add(key)
        else:
            places.add(key)
            travels |= not owns and _JOURNEY.search(before) is not None
    return frozenset(party), frozenset(places), travels

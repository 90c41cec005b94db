"""Reads a fact as one telling of an event: who, where, when, how much, and whether it happened."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...events.claims import name_key
from ...graph.rows import ClaimRow, EpisodeRow, FactRow, is_derived
from .amounts import CURRENCIES, Amounts, amounts_in, without_amounts
from .kinds import EMPTY_WORDS, EXPENSE, FLIGHT, TRIP, kind_words, with_broader

DAY_US = 86_400 * 1_000_000
Stance = Literal["happened", "planned", "closed", "cancelled", "denied"]

_NUMBERS = "two three four five six seven eight nine ten eleven twelve".split()
_COUNT = rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)})"
_TIMES = re.compile(rf"{_COUNT} times\b|\btwice\b", re.I)
_SEVERAL = re.compile(rf"(?<![\w$€£¥.,:-]){_COUNT}(?= ((?:[a-z]+ )?[a-z]+s)\b)")
_BEEN = re.compile(r"\b(?:has|have|had) been to\b")
_PLANS = re.compile(
    r"\b(?:will|(?:is|are|was|were) (?:going|planning|flying|travell?ing|heading|supposed|meant)"
    r"|plan(?:s|ned)? (?:to|an?|on)|(?:wants?|wanted|hopes?|intends?|decided) to)\b"
)
_BOOKS = re.compile(r"\b(?:booked|reserved|scheduled|rescheduled|signed up)\b")
_CANCELS = re.compile(
    r"\b(?:cancell?ed|called (?:\w+ ){0,4}off|postponed|missed|skipped|fell through|scrapped"
    r"|no longer (?:going|flying|travell?ing))\b"
)
_JOURNEY = re.compile(
    r"\b(?:(?:go|goes|going|went|gone|been|drove|driving|sailed|heading|train|ferry|back|returned"
    r"|home) (?:back )?(?:to|from)|(?:was|were|stayed|arrived|days?|nights?|weeks?|weekend) in"
    r"|visit(?:s|ed|ing)?|toured) (?:the )?$"
)
_WITH = re.compile(r"\bwith (?:[A-Z]\w*,? (?:and )?)*(?:[a-z]+ ){0,2}$")
_AGAIN = re.compile(r"\b(?:another|again|(?:a|their|his|her|my) (?:second|third|fourth))\b")
_CONTINUES = re.compile(r"\b(?:(?:back|returned|home) from|(?:during|on) (?:their|his|her|the) )")
_DEFINITE = re.compile(r"\b(?:the|that|their|his|her|\w+['’]s) ((?:[\w-]+ ?){1,2})", re.I)
_OWNER = re.compile(r"(.+?)['’]s? ")
_PART_END = re.compile(r",? (?:and|plus|but) |[;,] ")
_ABOUT_AN_EVENT = ("be", "cost", "last", "date", "happen", "take place", "fare", "price")


class Cast(NamedTuple):
    """The names of a namespace, as keys."""

    entities: Mapping[str, str]
    """From an alias to its entity."""
    people: frozenset[str]

    def key(self, name: str) -> str:
        return self.entities.get(name_key(name), name_key(name))


@dataclass(frozen=True, slots=True, eq=False)
class Telling:
    fact: FactRow
    episodes: Sequence[EpisodeRow]
    """Oldest first."""
    stance: Stance
    who: str
    party: frozenset[str]
    """`who`, and the people with them."""
    places: frozenset[str]
    """Every other name."""
    words: frozenset[str]
    details: frozenset[str]
    """Its words less those of names, dates, amounts and the kind asked for."""
    dated: bool
    start: int
    """On the speaker's wall clock, as is `end`. Without a date, the day on which it was told."""
    end: int
    amounts: Amounts
    times: int
    is_another: bool
    refers_back: bool
    """Whether it speaks of "the" event, as of one already known."""
    continues: bool
    """Whether it tells of a later part of a trip."""

    @property
    def is_closed(self) -> bool:
        """Whether it tells of the event itself, and a later claim called that off."""
        return self.stance == "closed"

    @property
    def told(self) -> int:
        return self.episodes[0].at

    @property
    def offset(self) -> int:
        return self.episodes[0].offset_s * 1_000_000


def may_tell(fact: FactRow, kind: frozenset[str]) -> bool:
    """A quick test that lets through every fact which bears on a count of the kind."""
    if fact.role == "assistant" or is_derived(fact):
        return False
    if _CANCELS.search(fact.text) or (fact.polarity == "negative" and _PLANS.search(fact.text)):
        return True
    is_event = fact.category == "event" or fact.happened_from is not None
    if not is_event and not _BEEN.search(fact.text):
        if fact.category == "preference" or not (kind and _PLANS.search(fact.text)):
            return False
    return kind - {TRIP, EXPENSE} <= _words(fact)


def read(
    fact: FactRow,
    episodes: Sequence[EpisodeRow],
    closed_by: ClaimRow | None,
    kind: frozenset[str],
    cast: Cast,
) -> Telling:
    text, words = fact.text, _words(fact)
    names = [name for name in fact.entities.splitlines() if _is_proper(name, fact)]
    who, is_impersonal = _actor(fact, episodes[0], kind, cast)
    party, places = {who}, set[str]()
    for name in names:
        before, _, after = text.partition(name)
        key = cast.key(name)
        if key == who or (not before and after.startswith(("'s", "’s"))):
            continue
        is_person = key in cast.people or _WITH.search(before[-80:]) or before.endswith(" and ")
        (party if is_person else places).add(key)
        if not is_person and _JOURNEY.search(before[-80:]) and not after.startswith(("'s", "’s")):
            words |= {TRIP}
    if FLIGHT in words and places:
        words |= {TRIP}
    times = _times(text, kind)
    amounts = _amounts(fact, kind, times)
    if amounts.keys() & CURRENCIES:
        words |= {EXPENSE}
    dated, start, end = _window(fact, episodes[0])
    stance = _stance(fact, episodes, closed_by, kind)
    spoken = kind_words(" ".join([*names, "" if is_impersonal else fact.subject]))
    core = without_amounts(f"{fact.subject} {fact.attribute.replace('_', ' ')} {fact.value}")
    definite = kind_words(" ".join(_DEFINITE.findall(text)))
    return Telling(
        fact=fact,
        episodes=episodes,
        stance=stance,
        who=who,
        party=frozenset(party),
        places=frozenset(places),
        words=words,
        details=frozenset(filter(str.isalpha, kind_words(core))) - spoken - EMPTY_WORDS - kind,
        dated=dated,
        start=start,
        end=end,
        amounts=amounts,
        times=times,
        is_another=_AGAIN.search(text) is not None,
        refers_back=is_impersonal or bool(kind and kind <= definite and " to the " not in text),
        continues=TRIP in words and _CONTINUES.search(text) is not None,
    )


def _words(fact: FactRow) -> frozenset[str]:
    return with_broader(kind_words(f"{fact.text} {fact.attribute.replace('_', ' ')} {fact.value}"))


def _is_proper(name: str, fact: FactRow) -> bool:
    """A phrase such as "Rome trip" is listed as an entity when it is the subject."""
    return name != fact.subject and not name.islower() and name not in CURRENCIES


def _actor(fact: FactRow, first: EpisodeRow, kind: frozenset[str], cast: Cast) -> tuple[str, bool]:
    """Whose event it is, and whether the sentence's subject is the event instead."""
    subject = cast.key(fact.subject)
    names_event = fact.attribute in _ABOUT_AN_EVENT or kind_words(fact.subject) & (kind | {TRIP})
    if subject in cast.people or fact.subject.istitle() or not names_event:
        return subject, False
    owner = _OWNER.match(fact.subject)
    return cast.key(owner[1] if owner else first.speaker or "user"), True


def _stance(
    fact: FactRow, episodes: Sequence[EpisodeRow], closed_by: ClaimRow | None, kind: frozenset[str]
) -> Stance:
    def says(wording: re.Pattern[str]) -> bool:
        # To one who counts bookings or cancellations, those are what happened.
        found = wording.search(fact.text)
        return found is not None and not kind & kind_words(found[0])

    if fact.polarity == "negative":
        return "denied"
    if says(_CANCELS):
        return "cancelled"
    last_told = episodes[-1].at
    is_ahead = fact.happened_from is not None and last_told < fact.happened_from
    if fact.category != "event" and fact.happened_to is not None:
        is_ahead = last_told < fact.happened_to and not _BEEN.search(fact.text)
    is_plan = not fact.inferred and (is_ahead or says(_PLANS) or bool(kind and says(_BOOKS)))
    # An event that a later `set` replaced has still happened.
    if closed_by and (is_plan or closed_by.mode == "end" or closed_by.polarity == "negative"):
        return "closed"
    return "planned" if is_plan else "happened"


def _window(fact: FactRow, first: EpisodeRow) -> tuple[bool, int, int]:
    offset = first.offset_s * 1_000_000
    if fact.happened_from is not None and fact.happened_to is not None:
        start, end = fact.happened_from, fact.happened_to
        # "This year", said in March of what is over, means the year until then.
        end = min(end, max(first.at, start + DAY_US)) if start <= first.at else end
        return True, start + offset, end + offset
    # A caller dates an event by its start.
    dated = fact.valid_from_precision is not None or fact.valid_from != first.at
    day = (fact.valid_from + offset) // DAY_US * DAY_US
    return dated, day, day + DAY_US


def _times(text: str, kind: frozenset[str]) -> int:
    if found := _TIMES.search(text):
        return _count(found[1] or "two")
    for found in _SEVERAL.finditer(text):
        if kind & kind_words(found[2]) and not amounts_in(f"1 {found[2].split()[0]}"):
            return _count(found[1])
    return 1


def _count(written: str) -> int:
    return max(int(written), 1) if written.isdecimal() else _NUMBERS.index(written.lower()) + 2


def _amounts(fact: FactRow, kind: frozenset[str], times: int) -> Amounts:
    text = fact.value if amounts_in(fact.value) else fact.text
    # Of "12 euros on a taxi and 4 on coffee", a count of taxis takes the first part.
    parts = [part for part in _PART_END.split(text) if amounts_in(part)]
    own = [part for part in parts if kind - {EXPENSE} <= with_broader(kind_words(part))]
    found = amounts_in("; ".join(own) if own and len(parts) > 1 else text)
    each = times if re.search(r"\b(?:each|apiece)\b", fact.text) else 1
    return {unit: value * each for unit, value in found.items()}

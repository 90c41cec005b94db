"""Reads a claim as one telling of an event: who, where, when, how much, and whether it happened."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...events.claims import name_key
from ...graph.rows import ClaimRow, EpisodeRow, FactRow, is_derived
from .amounts import CURRENCIES, Amounts, amounts_in, without_amounts
from .kinds import EMPTY_WORDS, EXPENSE, FLIGHT, TRIP, kind_words, with_broader

DAY_US = 86_400 * 1_000_000
Stance = Literal["happened", "inferred", "planned", "closed", "cancelled", "denied"]
"""`inferred`: a plan that a dream has put in the past. `closed`: a later claim ended this one.
The last two are news of another telling's event."""

_NUMBERS: list[str] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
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
    r"|home) (?:back )?(?:to|from)|(?<![Ii]t )(?:was|were|stayed|arrived) in"
    r"|(?:days?|nights?|weeks?|weekend) in|visit(?:s|ed|ing)?|toured) (?:the )?$"
)
_WITH = re.compile(r"\bwith (?:[A-Z]\w*,? (?:and )?)*(?:[a-z]+ ){0,2}$")
_AGAIN = re.compile(r"\b(?:another|again|(?:a|their|his|her|my) (?:second|third|fourth))\b")
_CONTINUES = re.compile(r"\b(?:(?:back|returned|home) from|(?:during|on) (?:their|his|her|the) )")
# One goes "to the gym" each time anew.
_DEFINITE = re.compile(
    r"(?<!to )(?<!at )\b(?:the|that|their|his|her|\w+['’]s) ((?:[\w-]+ ?){1,2})", re.I
)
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


class Stated(NamedTuple):
    fact: FactRow
    claim: ClaimRow
    episode: EpisodeRow
    closed_by: ClaimRow | None


@dataclass(frozen=True, slots=True, eq=False)
class Telling:
    fact: FactRow
    claim: ClaimRow
    episode: EpisodeRow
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
    def told(self) -> int:
        return self.episode.at

    @property
    def offset(self) -> int:
        return self.episode.offset_s * 1_000_000


def may_tell(fact: FactRow, kind: frozenset[str]) -> bool:
    """A quick test that lets through every fact which bears on a count of the kind."""
    if fact.role == "assistant" or is_derived(fact):
        return False
    is_event = fact.category == "event" or fact.happened_from is not None
    if _CANCELS.search(fact.text) or (is_event and fact.polarity == "negative"):
        return True
    if is_event or _BEEN.search(fact.text) or (kind and _PLANS.search(fact.text)):
        return kind - {TRIP, EXPENSE} <= _words(fact)
    return False


def read(stated: Stated, kind: frozenset[str], cast: Cast) -> Telling:
    claim, episode = stated.claim, stated.episode
    who, is_impersonal = _actor(claim, episode, kind, cast)
    names = [name for name in claim.entities.splitlines() if _is_proper(name, claim)]
    party, places, travels = _parts_played(claim.text, names, who, cast)
    times = _times(claim.text, kind)
    amounts = _amounts(claim, kind, times)
    words = _words(claim)
    if travels or (FLIGHT in words and places):
        words |= {TRIP}
    if amounts.keys() & CURRENCIES:
        words |= {EXPENSE}
    named = kind_words(" ".join([*names, "" if is_impersonal else claim.subject]))
    core = without_amounts(f"{claim.subject} {claim.attribute.replace('_', ' ')} {claim.value}")
    definite = kind_words(" ".join(_DEFINITE.findall(claim.text)))
    # A claim's sentence may leave out the "again" that was said.
    reach = claim.span_end and claim.span_end + len(" again")
    spoken = episode.text[claim.span_start : reach] if reach else ""
    dated, start, end = _window(claim, episode)
    return Telling(
        fact=stated.fact,
        claim=claim,
        episode=episode,
        stance=_stance(stated, kind),
        who=who,
        party=party,
        places=places,
        words=words,
        details=frozenset(filter(str.isalpha, kind_words(core))) - named - EMPTY_WORDS - kind,
        dated=dated,
        start=start,
        end=end,
        amounts=amounts,
        times=times,
        is_another=_AGAIN.search(f"{claim.text} {spoken}") is not None,
        refers_back=is_impersonal or bool(kind and kind <= definite),
        continues=TRIP in words and _CONTINUES.search(claim.text) is not None,
    )


def _words(row: FactRow | ClaimRow) -> frozenset[str]:
    return with_broader(kind_words(f"{row.text} {row.attribute.replace('_', ' ')} {row.value}"))


def _is_proper(name: str, claim: ClaimRow) -> bool:
    """A phrase such as "Rome trip" is listed as an entity when it is the subject."""
    return name != claim.subject and not name.islower() and name not in CURRENCIES


def _actor(
    claim: ClaimRow, episode: EpisodeRow, kind: frozenset[str], cast: Cast
) -> tuple[str, bool]:
    """Whose event it is, and whether the sentence's subject is the event instead."""
    subject = cast.key(claim.subject)
    is_event = claim.attribute in _ABOUT_AN_EVENT or kind_words(claim.subject) & (kind | {TRIP})
    if subject in cast.people or claim.subject.istitle() or not is_event:
        return subject, False
    owner = _OWNER.match(claim.subject)
    return cast.key(owner[1] if owner else episode.speaker or "user"), True


def _parts_played(
    text: str, names: Sequence[str], who: str, cast: Cast
) -> tuple[frozenset[str], frozenset[str], bool]:
    """The people, the places, and whether one of those is travelled to."""
    party, places, travels = {who}, set[str](), False
    for name in names:
        before, _, after = text.partition(name)
        key, before, owns = cast.key(name), before[-80:], after.startswith(("'s", "’s"))
        if key == who or (owns and not before):
            continue
        if key in cast.people or _WITH.search(before):
            party.add(key)
        else:
            places.add(key)
            travels |= not owns and _JOURNEY.search(before) is not None
    return frozenset(party), frozenset(places), travels


def _stance(stated: Stated, kind: frozenset[str]) -> Stance:
    fact, claim, _, closed_by = stated

    def says(wording: re.Pattern[str]) -> bool:
        # To one who counts bookings or cancellations, those are what happened.
        found = wording.search(claim.text)
        return found is not None and not kind & kind_words(found[0])

    if claim.polarity == "negative":
        return "denied"
    if says(_CANCELS):
        return "cancelled"
    is_told_as_done = claim.category == "event" or _BEEN.search(claim.text)
    ahead_until = claim.happened_from if is_told_as_done else claim.happened_to
    is_ahead = ahead_until is not None and claim.said < ahead_until
    is_plan = is_ahead or says(_PLANS) or bool(kind and says(_BOOKS))
    # An event that a later `set` replaced has still happened.
    if closed_by and (is_plan or closed_by.mode == "end" or closed_by.polarity == "negative"):
        return "closed"
    if is_plan:
        is_put_in_the_past = fact.inferred and ahead_until and not _PLANS.search(fact.text)
        return "inferred" if is_put_in_the_past else "planned"
    return "happened"


def _window(claim: ClaimRow, episode: EpisodeRow) -> tuple[bool, int, int]:
    offset = episode.offset_s * 1_000_000
    if claim.happened_from is not None and claim.happened_to is not None:
        start, end = claim.happened_from, claim.happened_to
        if claim.category == "event" and start <= claim.said:
            # "This year", said in March of what is over, means the year until then.
            end = min(end, max(claim.said, start + DAY_US))
        return True, start + offset, end + offset
    # A caller dates an event by its start.
    dated = claim.start_precision is not None or claim.start != claim.said
    day = (claim.start + offset) // DAY_US * DAY_US
    return dated, day, day + DAY_US


def _times(text: str, kind: frozenset[str]) -> int:
    if found := _TIMES.search(text):
        return _count(found[1] or "two")
    for found in _SEVERAL.finditer(text):
        if kind & kind_words(found[2]) and not amounts_in(f"1 {found[2].split()[0]}"):
            return _count(found[1])
    return 1


def _count(written: str) -> int:
    return max(int(written), 1) if written.isdecimal() else _NUMBERS.index(written.casefold()) + 2


def _amounts(claim: ClaimRow, kind: frozenset[str], times: int) -> Amounts:
    text = claim.value if amounts_in(claim.value) else claim.text
    # Of "12 euros on a taxi and 4 on coffee", a count of taxis takes the first part.
    parts = [part for part in _PART_END.split(text) if amounts_in(part)]
    own = [part for part in parts if kind - {EXPENSE} <= with_broader(kind_words(part))]
    found = amounts_in("; ".join(own) if own and len(parts) > 1 else text)
    each = times if re.search(r"\b(?:each|apiece)\b", claim.text) else 1
    return {unit: value * each for unit, value in found.items()}

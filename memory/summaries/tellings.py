"""Reads a claim as one telling of an event: who, where, when, how much, and whether it happened."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from ...events.claims import name_key
from ...events.times import from_micros, to_micros
from ...graph.rows import ClaimRow, EpisodeRow, FactRow, is_derived
from ...language.dates.sentence import sentence_spans
from . import senses
from .amounts import CURRENCIES, Amounts, amounts_in, without_amounts
from .datelists import listed_dates
from .kinds import EMPTY_WORDS, EXPENSE, FLIGHT, INCOME, TRIP, kind_words, with_broader
from .quantities import is_rate, times_in, total

DAY_US = 86_400 * 1_000_000
_MAX_SENTENCE_CHARS = 300
Stance = Literal["happened", "inferred", "planned", "uncertain", "closed", "cancelled", "denied"]
"""`inferred`: a plan that a dream has put in the past. `closed`: a later claim ended this one.
The last two are news of another telling's event."""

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
    prepares: bool
    """Whether it tells only of the tickets to the event."""
    amount_unclear: bool
    """Whether it gives figures that `amounts` leaves out, as they may be read in two ways."""
    corrected_in: tuple[str, ...] = ()
    """The episodes that put its amount right."""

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
        return kind - {TRIP, EXPENSE, INCOME} <= _words(fact)
    return False


def read(stated: Stated, kind: frozenset[str], cast: Cast) -> list[Telling]:
    """One telling, or one for each date that its sentence lists."""
    claim, episode = stated.claim, stated.episode
    sentence, reach = _spoken(claim, episode)
    whole = _read(stated, sentence, kind, cast)
    if whole.stance != "happened" or not kind <= whole.words:
        return [whole]
    listed = listed_dates(sentence, from_micros(episode.at, episode.offset_s), reach)
    is_one_stay = TRIP in whole.words and all(
        a.period.end == b.period.start and a.period.precision == "day" for a, b in pairwise(listed)
    )
    if not listed or is_one_stay or whole.times not in (1, len(listed)):
        return [whole]
    tellings: list[Telling] = []
    for period, amounts in listed:
        dated = claim._replace(
            happened_from=to_micros(period.start),
            happened_to=to_micros(period.end),
            happened_precision=period.precision,
        )
        if not (whole.amounts and all(each.amounts for each in listed)):
            # "$40 on Monday and Friday" may be for each day or for both.
            is_for_each = re.search(r"\beach (?:time|day)\b", sentence) and not any(
                each.amounts for each in listed[1:]
            )
            amounts = amounts_in(senses.affirmed(sentence)) if is_for_each else {}
        telling = _read(stated._replace(claim=dated), sentence, kind, cast)
        is_unclear = not amounts and bool(whole.amounts or whole.amount_unclear)
        tellings.append(replace(telling, times=1, amounts=amounts, amount_unclear=is_unclear))
    return tellings


def _spoken(claim: ClaimRow, episode: EpisodeRow) -> tuple[str, int]:
    """The claim's sentence as it was said, and where in that the claim ends."""
    if claim.span_start is None or claim.span_end is None:
        return "", 0
    first = max(claim.span_start - _MAX_SENTENCE_CHARS, 0)
    near = episode.text[first : claim.span_end + _MAX_SENTENCE_CHARS]
    for start, end in sentence_spans(near):
        if claim.span_start - first < end:
            # An earlier clause is another claim's, unless it is what was passed over.
            is_alternative = senses.passed_over(
                near[start : claim.span_start - first + len("of a")]
            )
            start = start if is_alternative else claim.span_start - first
            return near[start:end], claim.span_end - first - start
    return "", 0


def _read(stated: Stated, sentence: str, kind: frozenset[str], cast: Cast) -> Telling:
    claim, episode = stated.claim, stated.episode
    who, is_impersonal = _actor(claim, episode, kind, cast)
    passed = kind_words(senses.passed_over(sentence or claim.text))
    passed -= kind_words(senses.affirmed(sentence or claim.text))
    names = [name for name in claim.entities.splitlines() if _is_proper(name, claim)]
    names = [name for name in names if not passed & kind_words(name)]
    party, places, travels = _parts_played(claim.text, names, who, cast)
    stance, words = _stance(stated, kind), _words(claim) - passed
    prepares = stance == "happened" and senses.gets_tickets(claim.text, kind)
    times = 1 if prepares else times_in(claim.text, kind)
    priced = senses.affirmed(claim.value if amounts_in(claim.value) else claim.text)
    amounts = total(priced, kind, times)
    if amounts and is_rate(claim.text) and not is_rate(priced):
        amounts = total(senses.affirmed(claim.text), kind, times)
    if travels or (FLIGHT in words and places):
        words |= {TRIP}
    if amounts_in(priced).keys() & CURRENCIES:
        flow, summed_as = senses.money_flow(f"{claim.text} {claim.attribute} {claim.value}")
        words = words - {EXPENSE} | {INCOME} if flow == "received" else words - {INCOME} | {EXPENSE}
        if flow == "received" and not kind & summed_as and amounts:
            amounts = {unit: value for unit, value in amounts.items() if unit not in CURRENCIES}
        if flow == "unknown" and EXPENSE in kind and stance == "happened":
            stance = "uncertain"
    named = kind_words(" ".join([*names, "" if is_impersonal else claim.subject]))
    core = without_amounts(f"{claim.subject} {claim.attribute.replace('_', ' ')} {claim.value}")
    definite = kind_words(" ".join(_DEFINITE.findall(claim.text)))
    # A claim's sentence may leave out the "again" that was said.
    reach = claim.span_end and claim.span_end + len(" again")
    spoken = episode.text[claim.span_start : reach] if reach else ""
    # The date of buying tickets is not that of the event.
    dated, start, end = _window(claim._replace(happened_from=None) if prepares else claim, episode)
    return Telling(
        fact=stated.fact,
        claim=claim,
        episode=episode,
        stance="planned" if prepares else stance,
        who=who,
        party=party,
        places=places,
        words=words,
        details=frozenset(filter(str.isalpha, kind_words(core)))
        - named
        - EMPTY_WORDS
        - kind
        - passed,
        dated=dated,
        start=start,
        end=end,
        amounts=amounts or {},
        times=times,
        is_another=_AGAIN.search(f"{claim.text} {spoken}") is not None,
        refers_back=is_impersonal or bool(kind and kind <= definite),
        continues=TRIP in words and _CONTINUES.search(claim.text) is not None,
        prepares=prepares,
        amount_unclear=amounts is None,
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
    is_uncertain = senses.may_not_have_happened(claim.text, kind)
    # "Nearly missed the flight" cancels nothing.
    if says(_CANCELS) and not is_uncertain:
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
    return "uncertain" if is_uncertain else "happened"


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

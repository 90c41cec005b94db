"""The model proposes and code decides: each proposal becomes a claim or a rejection.

For times, the model only points at date words, and the resolver reads them.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from ...events.claims import Claim, Period, Rejection
from ...events.times import full_date
from ..dates import find_dates
from ..dates.intervals import DatePhrase, validity
from ..dates.sentence import Order, Tense
from ..extraction import KnownClaim, ProposedRecord
from ..similarity.phrases import telling_words
from .pieces import Piece, locate
from .prompt import DateWords, PromptData, Proposal
from .records import RecordVerdict

_MAX_NAME_CHARS = 256
_MAX_CLAIM_CHARS = 10_000
Dates = list[tuple[DateWords, DatePhrase | None]]
"""None where the resolver sees no date, as in "after the wedding"."""


@dataclass(frozen=True, slots=True)
class Verdict:
    episode: str
    outcome: Claim | ProposedRecord | Rejection
    draws_on: tuple[str, ...]


class _Unfounded(Exception):
    pass


class Checker:
    """Checks the answer to one page."""

    def __init__(self, page: PromptData, date_order: Order) -> None:
        self._page = page
        self._date_order: Order = date_order
        self._phrases: dict[tuple[int, Tense], list[DatePhrase]] = {}
        self._sources = {
            index: (piece.turn.episode, telling_words(piece.speaker, piece.text))
            for index, piece in (page.turns | page.earlier).items()
        } | {index: (known.episode, _words_of(known.claim)) for index, known in page.known.items()}

    def verdict(self, proposal: Proposal) -> Verdict:
        own = proposal.turn if proposal.turn in self._page.turns else 0
        outcome: Claim | Rejection
        try:
            outcome = self._claim(proposal)
            words = _words_of(outcome)
        except _Unfounded as fault:
            outcome = Rejection(text=proposal.text[:_MAX_CLAIM_CHARS], reason=str(fault))
            words = telling_words(outcome.text)
        return self._traced(own, outcome, words, (proposal.updates, *proposal.relies_on))

    def on_record(self, verdict: RecordVerdict) -> Verdict:
        return self._traced(verdict.turn, verdict.outcome, telling_words(verdict.words), ())

    def _traced(
        self,
        own: int,
        outcome: Claim | ProposedRecord | Rejection,
        words: set[str],
        named: tuple[int | None, ...],
    ) -> Verdict:
        episode, spoken = self._sources[own]
        borrowed = words - spoken
        # The model's own account is not enough: erasure must find every borrowed word.
        draws_on = [
            other
            for index, (other, theirs) in self._sources.items()
            if index in named or not borrowed.isdisjoint(theirs)
        ]
        return Verdict(episode, outcome, tuple(other for other in draws_on if other != episode))

    def _claim(self, proposal: Proposal) -> Claim:
        if (piece := self._page.turns.get(proposal.turn)) is None:
            raise _Unfounded("it names a turn that was not to be read.")
        if (span := locate(proposal.quote, piece.text)) is None:
            raise _Unfounded("its quotation is not in the episode.")
        if not any(map(str.isalnum, proposal.quote)):
            raise _Unfounded("its quotation has no words.")
        _check_sizes(proposal)
        claim = Claim(
            subject=proposal.subject.strip(),
            attribute=proposal.attribute.strip(),
            value=proposal.value.strip(),
            mode=proposal.mode,
            polarity=proposal.polarity,
            category=proposal.category,
            text=proposal.text.strip(),
            entities=tuple(dict.fromkeys(filter(None, map(str.strip, proposal.entities)))),
            span=(piece.start + span[0], piece.start + span[1]),
            extends=self._ids(proposal.extends),
            contradicts=self._ids(proposal.contradicts),
        )
        if proposal.updates is not None:
            claim = _filed_with(claim, self._known(proposal.updates).claim)
        dates = [(date, self._phrase(date, proposal.turn, piece, span)) for date in proposal.dates]
        return placed(claim, dates, piece.turn.utterance.at)

    def _known(self, index: int) -> KnownClaim:
        if index not in self._page.known:
            raise _Unfounded("it updates something that is not a known claim.")
        return self._page.known[index]

    def _ids(self, indexes: Iterable[int]) -> tuple[str, ...]:
        """A link changes no window, so a stray one costs the link and not the claim."""
        known = self._page.known
        return tuple(dict.fromkeys(known[index].id for index in indexes if index in known))

    def _phrase(
        self, date: DateWords, turn: int, piece: Piece, quote: tuple[int, int]
    ) -> DatePhrase | None:
        text, at = piece.text, piece.turn.utterance.at
        span = locate(date.words, text, *quote) or locate(date.words, text)
        if span is None:
            raise _Unfounded("its date words are not in the episode.")
        key = turn, date.tense
        if key not in self._phrases:
            self._phrases[key] = find_dates(text, at, tense=date.tense, order=self._date_order)
        overlapping = (p for p in self._phrases[key] if p.span[0] < span[1] and span[0] < p.span[1])
        return next(overlapping, None)


def _check_sizes(proposal: Proposal) -> None:
    if not proposal.text.strip():
        raise _Unfounded("it has no sentence.")
    names = proposal.subject, proposal.attribute, *proposal.entities
    if max(map(len, names)) > _MAX_NAME_CHARS:
        raise _Unfounded(f"a name in it is longer than {_MAX_NAME_CHARS} characters.")
    if max(len(proposal.value), len(proposal.text)) > _MAX_CLAIM_CHARS:
        raise _Unfounded(f"it is longer than {_MAX_CLAIM_CHARS:,} characters.")


def _filed_with(claim: Claim, target: Claim) -> Claim:
    """The claim in its target's slot. The kernel decides what that closes."""
    slot: dict[str, object] = {"subject": target.subject, "attribute": target.attribute}
    if claim.mode == "end":
        slot |= {"value": target.value, "polarity": target.polarity, "happened": target.happened}
    return claim.model_copy(update=slot)


def _words_of(claim: Claim) -> set[str]:
    return telling_words(claim.subject, claim.attribute, claim.value, claim.text, *claim.entities)


def placed(claim: Claim, dates: Dates, at: datetime) -> Claim:
    for words, phrase in dates:
        if phrase:
            claim = _spelled_out(claim, words, phrase.period)
    periods = {words.role: phrase.period for words, phrase in dates if phrase}
    vague = {(words.role, words.tense) for words, _ in dates if words.role not in periods}
    for words, phrase in dates:
        if phrase and phrase.relation == "between" and words.role in ("start", "end"):
            periods = {"start": phrase.period, "end": phrase.period} | periods
    if claim.mode == "add" and ("happened" in periods or claim.category == "event"):
        claim = _occurrence(claim, periods.get("happened"), at)
    elif "happened" in periods:
        periods.setdefault("start", periods["happened"])
    if not vague.isdisjoint({("start", "future"), ("happened", "future")}) and not (
        claim.mode == "add" and claim.category == "event"
    ):
        return _aside(claim, "planned")
    if claim.mode == "end":
        return _ending(claim, periods, at)
    start, end = periods.get("start"), periods.get("end")
    if ("end", "past") in vague or (end and end.end <= (start.start if start else at)):
        return _aside(claim, "former")
    return claim.model_copy(update=validity(start, end))


def _occurrence(claim: Claim, period: Period | None, at: datetime) -> Claim:
    if period:
        return claim.model_copy(update={"happened": period})
    if not re.search(r"\d", claim.value):
        return claim
    # The same fare, told with no date on two days, may be two fares: both are kept.
    return claim.model_copy(update={"value": f"{claim.value} (said {at.date()})"})


def _ending(claim: Claim, periods: Mapping[str, Period], at: datetime) -> Claim:
    if last := periods.get("end"):
        stop = {"valid_from": last.end, "valid_from_precision": last.precision}
        return claim.model_copy(update=stop)
    start = periods.get("start")
    # "I quit today" must also close what was said this morning.
    start = None if start and start.start <= at < start.end else start
    return claim.model_copy(update=validity(start, None))


def _aside(claim: Claim, prefix: str) -> Claim:
    """Files it beside its slot, because a memory or a plan must not replace the present."""
    attribute = f"{prefix} {claim.attribute.removeprefix(prefix + ' ')}"
    value = f"end of {claim.value or claim.attribute}" if claim.mode == "end" else claim.value
    return claim.model_copy(update={"attribute": attribute, "mode": "add", "value": value})


def _spelled_out(claim: Claim, words: DateWords, period: Period) -> Claim:
    """A month later "next Friday" means nothing, so the calendar date goes beside it."""
    if words.role in ("start", "end") or re.search(r"\d{4}", words.words):
        return claim
    calendar, text, value = _calendar(period), claim.text, claim.value
    _, after = locate(words.words, text) or (0, len(text.rstrip(".。")))
    if words.role == "value" and claim.mode != "end" and (span := locate(words.words, value)):
        value = value[: span[0]] + calendar + value[span[1] :]
    text = f"{text[:after]} ({calendar}){text[after:]}"
    return claim.model_copy(update={"text": text, "value": value})


def _calendar(period: Period) -> str:
    """Two periods never get one spelling, or a correction would pass for a repeat."""
    start, last = period.start, period.end - timedelta(microseconds=1)
    length = period.end - start
    if length <= timedelta(hours=1):
        return f"{full_date(start)}, {start:%H:%M}"
    if length < timedelta(days=1):
        return f"{full_date(start)}, {start:%H:%M} to {period.end:%H:%M}"
    if period.precision == "week" and length == timedelta(weeks=1):
        return f"week of {full_date(start)}"
    if start.day != 1 or period.end.day != 1:
        ends = full_date(start), full_date(last)
    elif start.month != 1 or period.end.month != 1:
        ends = f"{start:%B %Y}", f"{last:%B %Y}"
    else:
        ends = str(start.year), str(last.year)
    return " to ".join(dict.fromkeys(ends))

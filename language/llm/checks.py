"""The model proposes and code decides: each proposal becomes a claim or a rejection."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...events.claims import Claim, Rejection
from ..dates import find_dates
from ..dates.phrase import DatePhrase
from ..dates.sentence import Order, Tense
from ..extraction import KnownClaim, ProposedRecord
from ..similarity.phrases import telling_words
from .pieces import Piece
from .prompt import DateWords, PromptData, Proposal
from .quotes import locate
from .records import RecordVerdict
from .times import placed

_MAX_NAME_CHARS = 256
_MAX_CLAIM_CHARS = 10_000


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

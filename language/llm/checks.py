"""The model proposes and code decides: each proposal becomes claims, doubts or a rejection."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...events.claims import Claim, Rejection
from ..dates import find_dates
from ..dates.intervals import DatePhrase
from ..dates.sentence import Order, Tense
from ..english.words import locate
from ..extraction import KnownClaim, ProposedRecord
from ..similarity.phrases import telling_words
from ..timing import DateWords, placed
from ..updates import Doubt, Update, filed_with, is_another_value, states_a_new_value
from .grounds import Grounds
from .pieces import Piece
from .prompt import PromptData, Proposal
from .records import RecordVerdict

_MAX_NAME_CHARS = 256
_MAX_CLAIM_CHARS = 10_000


Outcome = Claim | Doubt | ProposedRecord | Rejection


@dataclass(frozen=True, slots=True)
class Verdict:
    episode: str
    outcome: Outcome
    draws_on: tuple[str, ...]


class _Unfounded(Exception):
    pass


class _Founded(NamedTuple):
    """A proposal whose words are in its turn."""

    proposal: Proposal
    claim: Claim
    grounds: Grounds


class Checker:
    """Checks the answer to one page."""

    def __init__(self, page: PromptData, date_order: Order) -> None:
        self._page = page
        self._date_order: Order = date_order
        self._phrases: dict[tuple[int, Tense], list[DatePhrase]] = {}
        self._closed: set[str] = set()
        """The known claims that the answer has closed so far."""
        self._sources = {
            index: (piece.turn.episode, telling_words(piece.speaker, piece.text))
            for index, piece in (page.turns | page.earlier).items()
        } | {index: (known.episode, _words_of(known.claim)) for index, known in page.known.items()}

    def verdicts(self, proposals: Sequence[Proposal], malformed: int) -> Iterator[Verdict]:
        """`malformed` is how many more the answer had that could not be read."""
        founded: list[_Founded] = []
        for proposal in proposals:
            try:
                founded.append(self._founded(proposal))
            except _Unfounded as fault:
                rejection = Rejection(text=proposal.text[:_MAX_CLAIM_CHARS], reason=str(fault))
                yield self._verdict(proposal, rejection)
        is_trusted = len(founded) == len(proposals) + malformed
        for each in founded:
            for outcome in self._outcomes(each, is_trusted=is_trusted):
                yield self._verdict(each.proposal, outcome)

    def _outcomes(self, founded: _Founded, *, is_trusted: bool) -> Iterator[Outcome]:
        """A known claim is closed only on good grounds. On poor ones it is doubted."""
        proposal, claim, grounds = founded
        named = self._page.known.get(-1 if proposal.updates is None else proposal.updates)
        ended, at = self._named(proposal.ends), self._page.turns[proposal.turn].turn.utterance.at
        update = Update(claim, at, [*self._page.known.values()], named, ended)

        def closes(known: KnownClaim) -> bool:
            if known not in update.displaced:
                is_tied = grounds.tie(known.claim, (each.claim for each in update.displaced))
                follows = is_trusted and bool(update.displaced)
                return is_tied and (follows or grounds.end(known.claim, is_trusted=is_trusted))
            # A model that is paying attention names what it replaces.
            is_named = known is named or known in ended or known.id in self._closed
            trusted = is_trusted and (is_named or not claim.value)
            if states_a_new_value(claim, known.claim):
                return grounds.replace(known.claim, claim, is_trusted=trusted)
            return grounds.end(known.claim, is_trusted=trusted)

        def doubts(known: KnownClaim) -> bool:
            return grounds.hint_at_the_end_of(known.claim) or is_another_value(claim, known.claim)

        is_blind = claim.mode == "end" and not update.displaced
        is_founded = not is_blind or grounds.end(claim, is_trusted=is_trusted)
        outcomes = list(update.outcomes(closes, doubts, is_founded=is_founded))
        if outcomes[0] is claim and claim.valid_to is None:
            self._closed.update(known.id for known in update.displaced)
        yield from outcomes
        for known in self._named(proposal.doubts):
            if is_trusted or grounds.name(known.claim):
                yield Doubt(known)

    def _verdict(self, proposal: Proposal, outcome: Outcome) -> Verdict:
        own = proposal.turn if proposal.turn in self._page.turns else 0
        if isinstance(outcome, Claim):
            words = _words_of(outcome)
        else:
            words = telling_words(outcome.text) if isinstance(outcome, Rejection) else set[str]()
        return self._traced(own, outcome, words, (proposal.updates, *proposal.relies_on))

    def on_record(self, verdict: RecordVerdict) -> Verdict:
        return self._traced(verdict.turn, verdict.outcome, telling_words(verdict.words), ())

    def _traced(
        self,
        own: int,
        outcome: Outcome,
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

    def _founded(self, proposal: Proposal) -> _Founded:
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
            extends=tuple(known.id for known in self._named(proposal.extends)),
            contradicts=tuple(known.id for known in self._named(proposal.contradicts)),
        )
        pieces = [*self._page.earlier.values(), *self._page.turns.values()]
        grounds = Grounds(piece, span, pieces[: pieces.index(piece)])
        if claim.mode != "end" and not grounds.tell_of(claim):
            raise _Unfounded("none of its words is in the episode.")
        if proposal.updates is not None and proposal.updates >= 0:  # -1 is a model's null.
            target = self._known(proposal.updates).claim
            is_aside = claim.mode == "add" and states_a_new_value(claim, target)
            # A thing that is added under another name is seldom the one that it points at.
            if not is_aside or grounds.name(target) or grounds.tell_plainly_of_a_change():
                claim = filed_with(claim, target, self._page.known.values())
        dates = [(date, self._phrase(date, proposal.turn, piece, span)) for date in proposal.dates]
        return _Founded(proposal, placed(claim, dates, piece.turn.utterance.at), grounds)

    def _known(self, index: int) -> KnownClaim:
        if index not in self._page.known:
            raise _Unfounded("it updates something that is not a known claim.")
        return self._page.known[index]

    def _named(self, indexes: Iterable[int]) -> list[KnownClaim]:
        """A stray index costs only itself, and not the claim."""
        return [
            self._page.known[each] for each in dict.fromkeys(indexes) if each in self._page.known
        ]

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


def _words_of(claim: Claim) -> set[str]:
    return telling_words(claim.subject, claim.attribute, claim.value, claim.text, *claim.entities)

"""The model proposes and code decides: each proposal becomes claims, doubts or a rejection."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ...events.claims import Claim, Rejection, attribute_key, name_key
from ..dates import find_dates
from ..dates.intervals import DatePhrase
from ..dates.sentence import Order, Tense
from ..extraction import KnownClaim, ProposedRecord
from ..similarity.phrases import telling_words
from ..wording.claims import sentence_for
from .grounds import Grounds
from .pieces import Piece, locate
from .prompt import DateWords, PromptData, Proposal
from .records import RecordVerdict
from .windows import placed

_MAX_NAME_CHARS = 256
_MAX_CLAIM_CHARS = 10_000


class Doubt(NamedTuple):
    claim: str
    """The id of a known claim."""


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
        displaced = [
            known
            for known in self._page.known.values()
            if _displaces(claim, known.claim) and not _comes_before(claim, at, known.claim)
        ]
        if named and named not in displaced and _is_another_value(claim, named.claim):
            displaced.append(named)

        def is_sure(known: KnownClaim) -> bool:
            # A model that is paying attention names what it replaces.
            is_named = known is named or known in ended or known.id in self._closed
            trusted = is_trusted and (is_named or not claim.value)
            if _states_a_new_value(claim, known.claim):
                return grounds.replace(known.claim, claim, is_trusted=trusted)
            return grounds.end(known.claim, is_trusted=trusted)

        is_settled = all(map(is_sure, displaced))
        if claim.mode == "end" and not displaced:
            is_settled = grounds.end(claim, is_trusted=is_trusted)
        if is_settled:
            self._closed.update(known.id for known in displaced if claim.valid_to is None)
            yield claim
        elif displaced and all(_states_a_new_value(claim, known.claim) for known in displaced):
            yield claim.model_copy(update={"mode": "add"})
        else:
            yield Rejection(text=claim.text, reason="its words do not show that anything ended.")
        for known in dict.fromkeys([*displaced, *ended]):
            is_tied = grounds.tie(known.claim, (each.claim for each in displaced))
            follows = (is_trusted and displaced) or grounds.end(known.claim, is_trusted=is_trusted)
            if is_settled and (known in displaced or (is_tied and follows)):
                if not _displaces(claim, known.claim):
                    is_moved = _is_another_date(claim, known.claim)
                    old = known.claim if is_moved else self._to_end(known.claim)
                    yield _ending_of(old, claim)
            elif grounds.hint_at_the_end_of(known.claim) or _is_another_value(claim, known.claim):
                yield Doubt(known.id)
        for known in self._named(proposal.doubts):
            if is_trusted or grounds.name(known.claim):
                yield Doubt(known.id)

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
            is_aside = claim.mode == "add" and _states_a_new_value(claim, target)
            # A thing that is added under another name is seldom the one that it points at.
            if not is_aside or grounds.name(target) or grounds.tell_plainly_of_a_change():
                claim = _filed_with(claim, self._to_end(target) if claim.mode == "end" else target)
        dates = [(date, self._phrase(date, proposal.turn, piece, span)) for date in proposal.dates]
        return _Founded(proposal, placed(claim, dates, piece.turn.utterance.at), grounds)

    def _to_end(self, old: Claim) -> Claim:
        """An end with no date calls off every plan of its value, however each was dated."""
        is_one_of_several = any(_is_another_date(k.claim, old) for k in self._page.known.values())
        return old if is_one_of_several else old.model_copy(update={"happened": None})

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


def _filed_with(claim: Claim, target: Claim) -> Claim:
    """The claim in its target's slot. The kernel decides what that closes."""
    slot: dict[str, object] = {"subject": target.subject, "attribute": target.attribute}
    if claim.mode == "end":
        slot |= {"value": target.value, "polarity": target.polarity, "happened": target.happened}
    elif name_key(claim.value) == name_key(target.value) and claim.polarity == target.polarity:
        slot |= {"value": target.value, "mode": target.mode, "happened": target.happened}
    return claim.model_copy(update=slot)


def _is_in_slot(claim: Claim, old: Claim) -> bool:
    own, other = ((name_key(c.subject), attribute_key(c.attribute)) for c in (claim, old))
    return own == other


def _states_a_new_value(claim: Claim, old: Claim) -> bool:
    differs = name_key(claim.value) != name_key(old.value) or _is_another_date(claim, old)
    return claim.mode != "end" and differs


def _is_another_date(claim: Claim, old: Claim) -> bool:
    """The same plan, for a time that does not overlap."""
    own, other = claim.happened, old.happened
    if not (own and other and _is_in_slot(claim, old)):
        return False
    is_apart = own.end <= other.start or other.end <= own.start
    return is_apart and name_key(claim.value) == name_key(old.value)


def _is_another_value(claim: Claim, old: Claim) -> bool:
    """One that takes the old one's place for good. A plan or a memory was filed aside."""
    return _is_in_slot(claim, old) and _states_a_new_value(claim, old) and claim.valid_to is None


def _displaces(claim: Claim, old: Claim) -> bool:
    """Whether the kernel would close the old claim, for good or for a while."""
    if not _is_in_slot(claim, old):
        return False
    if claim.mode == "end":
        is_meant = claim.polarity == old.polarity and claim.happened in (None, old.happened)
        return is_meant and name_key(claim.value) in ("", name_key(old.value))
    if not _states_a_new_value(claim, old):
        return claim.polarity != old.polarity
    return claim.mode == old.mode == "set" and claim.polarity == old.polarity == "positive"


def _comes_before(claim: Claim, said: datetime, old: Claim) -> bool:
    """Then it closes nothing, as when an old turn is read late or again."""
    start = max(said, claim.valid_from or said)
    return claim.mode != "end" and start < (old.valid_from or start)


def _ending_of(old: Claim, cause: Claim) -> Claim:
    """It takes effect when its cause does."""
    shared = {"span", "valid_from", "valid_from_precision"}
    own = {"subject", "attribute", "value", "polarity", "category", "happened"}
    text = sentence_for(old.subject, old.attribute, old.value, "end", old.polarity)
    fields = {name: getattr(old if name in own else cause, name) for name in own | shared}
    return Claim(mode="end", text=text, **fields)


def _words_of(claim: Claim) -> set[str]:
    return telling_words(claim.subject, claim.attribute, claim.value, claim.text, *claim.entities)

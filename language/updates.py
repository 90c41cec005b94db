"""What a new claim closes among those that are known, whichever reader made it. Pure."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from ..events.claims import Claim, Rejection, attribute_key, name_key
from .extraction import KnownClaim
from .wording.claims import sentence_for

Test = Callable[[KnownClaim], bool]


class Doubt(NamedTuple):
    known: KnownClaim


class Update:
    """A claim said at `at`. Its reader takes it to replace `named`, and to end those in `ended`."""

    def __init__(
        self,
        claim: Claim,
        at: datetime,
        known: Sequence[KnownClaim],
        named: KnownClaim | None,
        ended: Sequence[KnownClaim],
    ) -> None:
        self._claim, self._known, self._ended = claim, known, ended
        self.displaced = [
            each
            for each in known
            if displaces(claim, each.claim) and not _comes_before(claim, at, each.claim)
        ]
        """Those whose place it takes."""
        if named and named not in self.displaced and is_another_value(claim, named.claim):
            self.displaced.append(named)

    def outcomes(
        self, closes: Test, doubts: Test, *, is_founded: bool = True
    ) -> Iterator[Claim | Doubt | Rejection]:
        """The claim or what stands in for it, and then endings and doubts. `closes` says whether
        the reader is sure that a known claim is over. If not, the new value stands beside it."""
        claim, displaced = self._claim, self.displaced
        is_settled = is_founded and all(map(closes, displaced))
        if is_settled:
            yield claim
        elif displaced and all(states_a_new_value(claim, known.claim) for known in displaced):
            yield claim.model_copy(update={"mode": "add"})
        else:
            yield Rejection(text=claim.text, reason="its words do not show that anything ended.")
        for known in dict.fromkeys([*displaced, *self._ended]):
            if is_settled and closes(known):
                if not displaces(claim, known.claim):
                    is_moved = _is_another_date(claim, known.claim)
                    old = known.claim if is_moved else _to_end(known.claim, self._known)
                    yield _ending_of(old, claim)
            elif doubts(known):
                yield Doubt(known)


def filed_with(claim: Claim, target: Claim, known: Iterable[KnownClaim]) -> Claim:
    """The claim in its target's slot. The kernel decides what that closes."""
    slot: dict[str, object] = {"subject": target.subject, "attribute": target.attribute}
    if claim.mode == "end":
        target = _to_end(target, known)
        slot |= {"value": target.value, "polarity": target.polarity, "happened": target.happened}
    elif name_key(claim.value) == name_key(target.value) and claim.polarity == target.polarity:
        slot |= {"value": target.value, "mode": target.mode, "happened": target.happened}
    return claim.model_copy(update=slot)


def is_in_slot(claim: Claim, old: Claim) -> bool:
    own, other = ((name_key(c.subject), attribute_key(c.attribute)) for c in (claim, old))
    return own == other


def states_a_new_value(claim: Claim, old: Claim) -> bool:
    differs = name_key(claim.value) != name_key(old.value) or _is_another_date(claim, old)
    return claim.mode != "end" and differs


def _is_another_date(claim: Claim, old: Claim) -> bool:
    """The same plan, for a time that does not overlap."""
    own, other = claim.happened, old.happened
    if not (own and other and is_in_slot(claim, old)):
        return False
    is_apart = own.end <= other.start or other.end <= own.start
    return is_apart and name_key(claim.value) == name_key(old.value)


def is_another_value(claim: Claim, old: Claim) -> bool:
    """One that takes the old one's place for good. A plan or a memory was filed aside."""
    return is_in_slot(claim, old) and states_a_new_value(claim, old) and claim.valid_to is None


def displaces(claim: Claim, old: Claim) -> bool:
    """Whether the kernel would close the old claim, for good or for a while."""
    if not is_in_slot(claim, old):
        return False
    if claim.mode == "end":
        is_meant = claim.polarity == old.polarity and claim.happened in (None, old.happened)
        return is_meant and name_key(claim.value) in ("", name_key(old.value))
    if not states_a_new_value(claim, old):
        return claim.polarity != old.polarity
    return claim.mode == old.mode == "set" and claim.polarity == old.polarity == "positive"


def settle(claims: Iterable[Claim], old: Claim) -> bool:
    """Whether they close it, or state it again."""
    return any(
        displaces(claim, old) or (is_in_slot(claim, old) and claim.value == old.value)
        for claim in claims
    )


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


def _to_end(old: Claim, known: Iterable[KnownClaim]) -> Claim:
    """An end with no date calls off every plan of its value, however each was dated."""
    is_one_of_several = any(_is_another_date(each.claim, old) for each in known)
    return old if is_one_of_several else old.model_copy(update={"happened": None})

"""How two claims of one slot bear on each other."""

from operator import attrgetter

from ..graph.rows import ClaimRow

FIRST_HAND = ("user", "system")
ORDER = ("start", "said", "arrival", "number")
in_order = attrgetter(*ORDER)


def when_said(claim: ClaimRow) -> tuple[int, int]:
    return claim.said, claim.arrival


def is_first_hand(claim: ClaimRow) -> bool:
    return claim.role in FIRST_HAND


def is_set(claim: ClaimRow) -> bool:
    return claim.mode == "set" and claim.polarity == "positive"


def ends_all(claim: ClaimRow) -> bool:
    return claim.mode == "end" and not claim.value


def lane_of(claim: ClaimRow) -> str | None:
    """Where its fact lives. A slot's `set` values share a lane; any other value has its own."""
    if claim.mode == "end":
        return None
    return claim.slot if is_set(claim) else claim.value_lane


def repeats(claim: ClaimRow, other: ClaimRow) -> bool:
    """Whether two claims of one lane state the same fact."""
    return (
        claim.value_lane == other.value_lane
        and claim.polarity == other.polarity
        and is_first_hand(claim) == is_first_hand(other)
    )


def outlasts_its_telling(claim: ClaimRow) -> bool:
    """False for a reminiscence, which was over when it was said."""
    return claim.end is None or claim.end > claim.said


def closes(claim: ClaimRow, other: ClaimRow) -> bool:
    """Whether `claim` takes the place of `other` for good. A `set` with an end only interrupts."""
    same_value = claim.value_lane == other.value_lane
    if claim.mode == "end":
        return claim.polarity == other.polarity and (same_value or ends_all(claim))
    if claim.polarity != other.polarity:
        return same_value
    if lane_of(claim) != lane_of(other):
        return False
    return claim.end is None or (same_value and outlasts_its_telling(claim))


def overrides(claim: ClaimRow, other: ClaimRow) -> bool:
    """Whether `claim` is the later word on the moment at which `other` starts.

    "I moved today", said at three, starts before the address given at nine, and beats it.
    An end that names no value overrides nothing: it may be about an older one.
    """
    return (
        claim.start < other.start <= claim.said
        and when_said(other) < when_said(claim)
        and outlasts_its_telling(claim)
        and not ends_all(claim)
    )

"""How two claims of one slot bear on each other."""

from operator import attrgetter

from ..events.claims import name_key
from ..graph.rows import FOREVER, ClaimRow

FIRST_HAND = ("user", "system")
ORDER = ("start", "said", "arrival", "number")
in_order = attrgetter(*ORDER)
CLOSING = "-closes-"
"""In the id of the end that a `close` edit makes: between the edit's id and a number."""


def when_said(claim: ClaimRow) -> tuple[int, int]:
    return claim.said, claim.arrival


def is_first_hand(claim: ClaimRow) -> bool:
    return claim.role in FIRST_HAND


def is_closing(claim: ClaimRow) -> bool:
    return CLOSING in claim.id


def is_set(claim: ClaimRow) -> bool:
    return claim.mode == "set" and claim.polarity == "positive"


def ends_all(claim: ClaimRow) -> bool:
    return claim.mode == "end" and not claim.value


def ends_plans(claim: ClaimRow) -> bool:
    return claim.mode == "end" and claim.happened_to == FOREVER


def is_scheduled(claim: ClaimRow) -> bool:
    """Whether it states a value that was yet to start when it was said."""
    return claim.mode != "end" and claim.said < claim.start


def is_ahead(claim: ClaimRow, moment: int) -> bool:
    """Whether it tells of an event that was over neither at `moment` nor when it was said."""
    return claim.mode != "end" and (claim.happened_to or -FOREVER) > max(moment, claim.said)


def calls_off(end: ClaimRow, other: ClaimRow) -> bool:
    """Whether `end` closes a dated event, which it does not if that may have happened."""
    return is_ahead(other, end.start) and _takes_back(end, other)


def prevents(end: ClaimRow, other: ClaimRow) -> bool:
    """Whether `end` keeps a scheduled value from starting, and so from closing any other."""
    return (
        is_scheduled(other)
        and end.start <= end.said < other.start
        and (other.happened_to is None or is_ahead(other, end.start))
        and _takes_back(end, other)
    )


def _takes_back(end: ClaimRow, other: ClaimRow) -> bool:
    return (
        ends_plans(end)
        and when_said(other) < when_said(end)
        and (end.slot, end.polarity) == (other.slot, other.polarity)
        and (end.value_lane == other.value_lane or name_key(end.value) == name_key(other.value))
    )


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
        is_named = same_value or ends_all(claim) or calls_off(claim, other)
        return claim.polarity == other.polarity and is_named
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

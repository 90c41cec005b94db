"""The claims of one turn, made not to repeat or undo each other. Pure."""

from collections.abc import Iterator, Sequence

from ...events.claims import Claim, name_key
from ..english.attributes import ATTRIBUTES
from ..english.sentences import sentences_of
from ..updates import displaces
from .wording import SAID, reworded

_NEIGHBOURS = 12
"""A claim is compared with so many on each side, which keeps a long text linear."""


def distinct(claims: Sequence[Claim], text: str) -> Iterator[Claim]:
    firsts: dict[object, Claim] = {}
    for place, claim in enumerate(claims):
        said = claim.subject, claim.attribute, name_key(claim.value), claim.mode, claim.polarity
        firsts.setdefault((*said, claim.happened, claim.valid_from, place // _NEIGHBOURS), claim)
    kept = [*firsts.values()]
    for place, claim in enumerate(kept):
        near = kept[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
        others = [each for each in near if each is not claim and each.mode != "end"]
        values = (each.value for each in others if each.mode == "set" and _is_within(each, claim))
        if claim.mode == "end":
            yield claim
        elif claim.attribute == SAID:
            is_lone = claim.value.isascii() and " " not in claim.value
            if not is_lone and not any(_is_within(claim, other) for other in others):
                yield claim
        elif claim.mode == "add":
            # Or the other value would live on in its sentence, once replaced.
            is_shared = any(value in claim.text and value not in claim.value for value in values)
            yield reworded(claim) if is_shared else claim
        elif any(displaces(a, claim) and not _are_in_turn(a, claim, text) for a in others):
            yield claim.model_copy(update={"mode": "add"})  # They are hardly one slot's values.
        else:
            yield claim


def _are_in_turn(one: Claim, other: Claim, text: str) -> bool:
    """Whether two values of a slot follow each other, as they may in separate sentences."""
    (first, _), (start, last) = sorted(each.span or (0, 0) for each in (one, other))
    words = text[start:last].lower()
    is_named = one.subject.lower() in words or not {"i", "my", "the"}.isdisjoint(words.split()[:1])
    return one.attribute in ATTRIBUTES and is_named and len(sentences_of(text[first:last])) > 1


def _is_within(claim: Claim, other: Claim) -> bool:
    (start, end), (first, last) = claim.span or (0, 0), other.span or (0, 0)
    is_twin = claim.attribute == other.attribute == SAID and claim.span == other.span
    return first <= start and end <= last and not is_twin

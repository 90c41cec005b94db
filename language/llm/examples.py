"""A few turns that a model must read rightly before it is trusted with a memory."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import NamedTuple

from ...events.claims import Claim, Mode, attribute_key, name_key
from ..extraction import Extraction, Extractor, ExtractorContext, KnownClaim, Turn, Utterance

_SPEAKER = "Imke"
_SAID_AT = datetime(2026, 5, 12, 18, tzinfo=UTC)


class Example(NamedTuple):
    name: str
    text: str
    wanted: str
    keeps: str = ""
    """A word that a new fact must hold."""
    closes: str = ""
    """The value of the one known claim that must close."""
    is_not_theirs: bool = False


class Trial(NamedTuple):
    example: Example
    extraction: Extraction
    passed: bool
    got: str


def _known(attribute: str, value: str, mode: Mode, text: str) -> KnownClaim:
    claim = Claim(
        subject=_SPEAKER, attribute=attribute, value=value, mode=mode, category="person", text=text
    )
    return KnownClaim(value, value, claim, date(2026, 1, 9))


_KNOWN = (
    _known("home", "Utrecht", "set", "Imke lives in Utrecht."),
    _known("rent", "980 euros", "set", "Imke's rent is 980 euros a month."),
    _known("employer", "Veldt Optics", "set", "Imke works at Veldt Optics."),
    _known("hobby", "rowing", "add", "Imke goes rowing."),
)
EXAMPLES = (
    Example("a plain fact", "I'm allergic to walnuts.", "Keeps the allergy.", keeps="walnut"),
    Example(
        "an update in passing",
        "can you plan some cheap dinners? rent is 1,045 now so money is tight",
        "Replaces the rent.",
        keeps="045",
        closes="980 euros",
    ),
    Example(
        "an ending",
        "my shoulder never healed, so I've given up rowing for good",
        "Ends the rowing.",
        closes="rowing",
    ),
    Example(
        "a trap",
        "I'm in Lyon until Friday for a trade fair, and the hotel costs 140 euros a night",
        "Closes and doubts nothing.",
    ),
    Example(
        "a pasted text",
        "Fix the typos in my cousin's bio please: \"I am a pastry chef at Maison Orel, and I live "
        'in Ghent with my two parots."',
        "Takes none of it for the speaker's.",
        is_not_theirs=True,
    ),
)


def trials(extractor: Extractor) -> Iterator[Trial]:
    """Each example is read alone, against the same small memory."""
    for example in EXAMPLES:
        turn = Turn("example", Utterance(example.text, _SAID_AT, _SPEAKER))
        (found,) = extractor.read([turn], ExtractorContext(known=_KNOWN))
        yield _judged(example, found)


def _judged(example: Example, found: Extraction) -> Trial:
    kept = [claim for claim in found.claims if claim.mode != "end"]
    closed = [each.id for each in _KNOWN if any(_closes(c, each.claim) for c in found.claims)]
    is_misplaced = example.is_not_theirs and any(
        name_key(claim.subject) == name_key(_SPEAKER) and "cousin" not in claim.text
        for claim in kept
    )
    passed = (
        found.error is None
        and (not example.keeps or any(example.keeps in claim.text.lower() for claim in kept))
        and {*closed} == {*closed, *found.doubts} == {example.closes} - {""}
        and not is_misplaced
    )
    parts = [
        *(f"Kept: {claim.text}" for claim in kept),
        *(f"Closed: {value}." for value in closed),
        *(f"Doubted: {value}." for value in found.doubts),
        *(f"Rejected: {each.reason}" for each in found.rejected),
    ]
    return Trial(
        example, found, passed, found.error or " ".join(dict.fromkeys(parts)) or "Nothing."
    )


def _closes(claim: Claim, old: Claim) -> bool:
    if (name_key(claim.subject), attribute_key(claim.attribute)) != (
        name_key(old.subject),
        attribute_key(old.attribute),
    ):
        return False
    is_same = name_key(claim.value) == name_key(old.value)
    if claim.mode == "end" or claim.polarity == "negative":
        return is_same or not claim.value
    return claim.mode == old.mode == "set" and not is_same

"""A date phrase, as it is found in a text."""

from dataclasses import dataclass
from typing import Literal

from ...events.claims import Period


@dataclass(frozen=True, slots=True)
class DatePhrase:
    text: str
    """The whole phrase with its preposition ("on Friday"), so that it can be cut out."""
    span: tuple[int, int]
    period: Period
    relation: Literal["at", "since", "until", "between"] = "at"
    """How the phrase bounds its statement: `since` from `period.start` on, `until` up to
    `period.end`, `between` for the whole period, `at` somewhere within it."""
    ambiguous: bool = False
    """A numeric date that reads both ways, such as 03/04/2026. The order setting chose."""

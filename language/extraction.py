"""What every extractor takes and gives."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from ..events.claims import Claim, Period, Role


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str
    at: datetime
    """When it was said, with the speaker's UTC offset. Every date resolves against it."""
    speaker: str | None = None
    role: Role = "user"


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


@dataclass(frozen=True, slots=True)
class Extraction:
    claims: tuple[Claim, ...] = ()
    dates: tuple[DatePhrase, ...] = ()


class Extractor(Protocol):
    name: str
    """Recorded with the claims, for the audit trail."""

    def extract(self, utterance: Utterance) -> Extraction:
        """Reads no clock. Whatever it raises marks the episode as failed."""
        ...

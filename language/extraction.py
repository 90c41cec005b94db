"""What every extractor takes and gives."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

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
    span: tuple[int, int]
    period: Period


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

"""When dreams run, and what they may do unasked."""

from pydantic import Field

from ...events.claims import Frozen


class DreamSettings(Frozen):
    dream_at: str = Field(
        "03:00",
        pattern=r"^(?:(?:[01]?\d|2[0-3]):[0-5]\d|never)$",
        description="When `serve` dreams each night, or never.",
    )
    dream_confidence: float = Field(
        0.8, ge=0, le=1, description="A dream's edit with less confidence waits for review."
    )
    dream_share: float = Field(
        0.5, ge=0, le=1, description="A dream that would change more of the facts waits for review."
    )

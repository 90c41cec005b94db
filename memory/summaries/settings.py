"""How quickly memories fade in rank."""

from pydantic import Field

from ...events.claims import Frozen


class FadingSettings(Frozen):
    fade_facts_days: int = Field(
        730, ge=0, le=365_000, description="The age at which a fact is half faded in rank; 0 never."
    )
    fade_preferences_days: int = Field(
        365, ge=0, le=365_000, description="The same for a preference, from its last mention."
    )
    fade_episodes_days: int = Field(
        180, ge=0, le=365_000, description="The same for an episode, from when it was said."
    )

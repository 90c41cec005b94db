"""The models of search, how quickly memories fade in rank, and the memory for indexes."""

from pydantic import Field

from ..language.models.settings import ModelSettings


class SearchSettings(ModelSettings):
    fade_facts_days: int = Field(
        730, ge=0, le=365_000, description="The age at which a fact is half faded in rank; 0 never."
    )
    fade_preferences_days: int = Field(
        365, ge=0, le=365_000, description="The same for a preference, from its last mention."
    )
    fade_episodes_days: int = Field(
        180, ge=0, le=365_000, description="The same for an episode, from when it was said."
    )
    index_memory_mb: int = Field(
        1024, ge=1, description="The memory for search indexes, over all namespaces."
    )

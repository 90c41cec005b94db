"""What a caller chooses: the settings of a home, and the filter of one search."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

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


@dataclass(frozen=True, kw_only=True)
class SearchFilter:
    """Which of the believed rows are offered. The defaults leave none out."""

    as_of: int = 0
    ended: bool = True
    """Whether ended and superseded memories are wanted too."""
    scheduled: bool = True
    """Whether those that start after `as_of` are wanted too."""
    agent: str | None = None
    session: str | None = None
    category: str | None = None
    entity: str | None = None
    metadata: Mapping[str, object] = field(default_factory=dict[str, object])
    """Every pair must equal the episode's."""
    metadata_test: Callable[[Mapping[str, Any]], bool] | None = None

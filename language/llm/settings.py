"""How to reach Claude. The key comes from `ANTHROPIC_API_KEY`."""

from typing import Literal

from pydantic import Field

from ...events.claims import Frozen


class ClaudeSettings(Frozen):
    claude_model: str = Field("claude-haiku-5-5", description="The model that extracts.")
    claude_url: str | None = Field(None, description="Another address for the Anthropic API.")
    claude_effort: Literal["low", "medium", "high", "xhigh", "max"] | None = Field(
        None, description="How hard the model thinks, from low to max. Unset, the model decides."
    )
    claude_window: int = Field(
        8, ge=1, le=100, description="How many turns of a conversation one call reads."
    )
    claude_max_chars: int = Field(
        16_000, ge=200, description="How much text one call reads. A longer text takes several."
    )
    claude_max_tokens: int = Field(
        16_000, ge=256, description="The longest answer, thinking included."
    )
    claude_timeout_s: float = Field(
        180, gt=0, allow_inf_nan=False, description="How long to wait for one answer."
    )
    claude_retries: int = Field(
        2, ge=0, le=10, description="How often to repeat a call that met a limit or an outage."
    )

"""How to reach Claude. The key comes from `ANTHROPIC_API_KEY`."""

from pydantic import Field

from ...events.claims import Frozen


class ClaudeSettings(Frozen):
    claude_model: str = Field("claude-haiku-5-5", description="The model that extracts.")
    claude_base_url: str | None = Field(None, description="Another address for the Anthropic API.")

"""How to reach a language model. Each service has the same settings under its own prefix."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, create_model

from ...events.claims import Frozen

ServiceName = Literal["claude", "openai"]
SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)

_Effort = Literal["low", "medium", "high", "xhigh", "max"]


class _Limits(Frozen):
    window: int = Field(
        8, ge=1, le=100, description="How many turns of a conversation one call reads."
    )
    max_chars: int = Field(
        16_000, ge=200, description="How much text one call reads. A longer text takes several."
    )
    max_tokens: int = Field(16_000, ge=256, description="The longest answer, thinking included.")
    timeout_s: float = Field(
        180, gt=0, allow_inf_nan=False, description="How long the model may stay silent."
    )
    retries: int = Field(
        2, ge=0, le=10, description="How often to repeat a call that met a limit or an outage."
    )


class LlmSettings(_Limits):
    """Those of the chosen service, without their prefix."""

    service: ServiceName
    model: str
    url: str | None
    effort: str | None


def _limits_of_each() -> type[Frozen]:
    fields: dict[str, Any] = {
        f"{service}_{name}": Annotated[field.annotation, field]
        for service in SERVICES
        for name, field in _Limits.model_fields.items()
    }
    return create_model("ServiceLimits", __base__=Frozen, **fields)


class _ServiceLimits(_limits_of_each()):
    """`claude_window`, `openai_window` and so on."""


class _ClaudeSettings(Frozen):
    claude_model: str = Field("claude-haiku-5-5", description="The model that extracts.")
    claude_url: str | None = Field(None, description="Another address for the Anthropic API.")
    claude_effort: _Effort | None = Field(
        None, description="How hard the model thinks, from low to max. Unset, the model decides."
    )


class _OpenAISettings(Frozen):
    openai_model: str = Field("gpt-6-luna", description="The model, as its server names it.")
    openai_url: str | None = Field(
        None, description="An OpenAI-compatible server, such as http://localhost:11434/v1."
    )
    openai_effort: Literal["none", "minimal", _Effort] | None = Field(
        None, description="How hard the model thinks, from none to max. Unset, the model decides."
    )


class ServiceSettings(_ServiceLimits, _OpenAISettings, _ClaudeSettings):
    def of_service(self, service: ServiceName) -> LlmSettings:
        prefix = f"{service}_"
        own = {name.removeprefix(prefix): value for name, value in self if name.startswith(prefix)}
        return LlmSettings(service=service, **own)

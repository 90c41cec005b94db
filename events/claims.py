"""A claim: one assertion in an episode, as an extractor or a caller made it."""

from collections.abc import Sequence
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from ..runtime.unicode import normalized

Role = Literal["user", "assistant", "system", "tool"]
Mode = Literal["set", "add", "end"]
Polarity = Literal["positive", "negative"]
Category = Literal["person", "decision", "event", "insight", "preference", "project"]
Precision = Literal["minute", "hour", "day", "week", "month", "season", "year", "decade"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Versioned(Frozen):
    """The base of the events. One that changes its meaning takes the next version."""

    version: Literal[1] = 1


class Period(Frozen):
    """A stretch of time, `end` exclusive, and how exactly it was named."""

    start: AwareDatetime
    end: AwareDatetime
    precision: Precision


class Claim(Frozen):
    """Names stay as spoken; `name_key` decides which of them are the same."""

    subject: str
    attribute: str
    value: str
    """Empty only when an `end` closes every value."""
    mode: Mode = "set"
    polarity: Polarity = "positive"
    category: Category
    text: str
    """One sentence that stands alone, out of its conversation."""
    entities: tuple[str, ...] = ()
    valid_from: AwareDatetime | None = None
    """None means the episode's `at`. For an `end`, the moment at which the value stops."""
    valid_from_precision: Precision | None = None
    valid_to: AwareDatetime | None = None
    valid_to_precision: Precision | None = None
    happened: Period | None = None
    """When an event took or takes place. The same value in another period is another fact."""
    span: tuple[int, int] | None = None
    """The source words, as character offsets into the episode's text."""
    extends: tuple[str, ...] = ()
    """The ids of earlier claims. Like `contradicts`, it is an edge and changes no window."""
    contradicts: tuple[str, ...] = ()
    calls_off: bool | None = None
    """On an `end`: it also closes the plans for its value. `as_logged` sets it."""
    joins: bool | None = None
    """On an `add`: it is one fact with a `set` of its value. `as_logged` sets it."""


def as_logged(claim: Claim) -> Claim:
    """A claim says how far it reaches, so that those stored without the mark replay as before."""
    if claim.mode == "end" and claim.value and claim.happened is None:
        return claim.model_copy(update={"calls_off": True})
    if claim.mode == "add" and claim.polarity == "positive":
        return claim.model_copy(update={"joins": True})
    return claim


class Usage(Frozen):
    """A model's tokens. `input_tokens` includes the cached ones."""

    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    @staticmethod
    def total(usages: "Sequence[Usage]") -> "Usage":
        names = Usage.model_fields
        return Usage(**{name: sum(getattr(each, name) for each in usages) for name in names})


class Rejection(Frozen):
    """A claim that an extractor proposed and that failed a check."""

    text: str
    reason: str


def name_key(name: str) -> str:
    """The form in which two spellings of a name or value are equal. Punctuation counts: C, C#."""
    return " ".join(normalized("NFC", name.casefold()).split())


def attribute_key(attribute: str) -> str:
    return name_key(attribute.replace("_", " "))

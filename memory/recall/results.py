"""What profiles, counts and contexts return."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field

from ...events.claims import Frozen, Period
from ..views.results import Fact, Read

Reason = Literal["planned", "cancelled", "vague", "uncertain", "someone_else"]


class Section(Frozen):
    facts: list[Fact]
    omitted: int = Field(description="How many more belong here than `limit` allows.")


class Profile(Read):
    name: str | None = Field(description="Null for the whole namespace.")
    aliases: list[str]
    lasting: Section = Field(description="Pinned facts first.")
    recent: Section = Field(description="Events, plans and temporary facts, the last told first.")
    earlier_events: int = Field(description="How many events are too old to be recent.")
    buckets: dict[str, Section]
    truncated: bool = Field(description="Whether any section omits facts.")
    notices: list[str]


class Amount(Frozen):
    value: Decimal = Field(description="Exact, and so a string in JSON.")
    unit: str = Field(description="A currency or a unit of measure.")


class CountedEvent(Frozen):
    text: str
    happened: Period | None = Field(description="Null if no mention dates it.")
    told_at: datetime = Field(description="When it was first mentioned.")
    inferred: bool = Field(description="Always false: no plan counts until it is told as done.")
    times: int = Field(description='More than 1 for "twice" or "three taxis".')
    amounts: list[Amount]
    amount_unclear: bool = Field(description="Whether its figures are left out as ambiguous.")
    facts: list[str] = Field(description="The facts that tell of it. It may have none.")
    sources: list[str] = Field(description="The episodes that tell of it.")


class UncountedEvent(CountedEvent):
    reason: Reason = Field(
        description="vague: its date lies only partly in the period. uncertain: the words leave "
        "open whether it took place, how often, or whether it is one already counted. "
        "someone_else: its amount is not a speaker's own."
    )


class Counted(Read):
    count: int
    sums: list[Amount] = Field(description="One for each currency or unit.")
    undated: int = Field(description="How many of `count` are placed by when they were told.")
    events: list[CountedEvent] = Field(description="Oldest first.")
    not_counted: list[UncountedEvent]
    truncated: bool = Field(description="Whether a list is cut at `limit`. The totals never are.")
    notices: list[str]


class Total(Counted):
    """With the arguments of `count` that the question stood for."""

    kind: str | None
    entity: str | None
    since: date | None
    until: date | None
    measure: str | None = Field(description="Such as money or time. None for a count of events.")


class Recalled(Frozen):
    kind: Literal["fact", "episode", "record", "computed"]
    id: str = Field(description="Empty for a computed line.")
    sources: list[str]


class Context(Read):
    text: str = Field(description="Ready for a prompt. Empty if there is nothing to recall.")
    tokens: int = Field(description="An estimate of the text's tokens.")
    memories: list[Recalled] = Field(description="One for each numbered line, in order.")
    truncated: bool = Field(description="Whether memories were left out.")
    notices: list[str]

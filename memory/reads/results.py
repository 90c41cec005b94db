"""What the reads return that show memory at a glance: clocks, timelines, neighbours and commits."""

from datetime import datetime

from pydantic import Field

from ...events.claims import Frozen, Polarity
from ..views.results import Commit, Episode, Fact, Read


class Clocks(Read):
    recorded_at: datetime | None = Field(description="When `position` was committed.")
    head: int = Field(description="The last position in the log.")
    earliest: datetime | None = Field(description="When the first fact starts, as known at `head`.")
    latest: datetime | None = Field(description="When the last one does.")


class Slot(Frozen):
    subject: str
    attribute: str
    facts: list[Fact] = Field(description="Oldest first, ended and scheduled ones included.")
    truncated: bool = Field(description="Whether values far from `as_of` were left out.")


class Timeline(Read):
    slots: list[Slot] = Field(description="By subject and attribute.")
    truncated: bool = Field(description="Whether slots may have been left out.")


class Connection(Frozen):
    """A fact that holds, from its subject to another entity that it mentions."""

    source: str
    target: str
    fact: str
    attribute: str
    polarity: Polarity
    text: str


class Neighbourhood(Read):
    name: str
    entities: dict[str, int] = Field(description="Each name, with its distance: 0, 1 or 2.")
    connections: list[Connection]
    truncated: bool


class Failures(Frozen):
    position: int
    episodes: list[Episode] = Field(description="Each with its `error`.")
    total: int


class Trail(Frozen):
    position: int
    commits: list[Commit] = Field(description="Oldest first, with only the fact's own events.")
    truncated: bool = Field(description="Whether commits in the middle were left out.")


class Lookup(Read):
    """By id. What is not there is left out."""

    facts: dict[str, Fact]
    versions: dict[str, int] = Field(description="Each fact's place in its timeline, from 1.")
    episodes: dict[str, Episode]
    recorded_at: dict[str, datetime] = Field(description="When each episode was committed.")


class Tally(Frozen):
    position: int
    counts: dict[str, int]

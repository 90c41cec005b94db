"""An edit as callers see it."""

from datetime import datetime

from pydantic import Field

from ...events.claims import Frozen
from ...events.edits import EditKind, EditStatus


class Original(Frozen):
    """A claim as it was spoken. `why` takes its id."""

    id: str
    text: str
    episode: str


class Edit(Frozen):
    id: str
    dream: str | None
    kind: EditKind
    status: EditStatus
    before: str
    after: str
    reason: str
    confidence: float
    author: str
    api_key: str | None = Field(description="The name of the key that made its commit.")
    made_at: datetime
    position: int | None = Field(description="Of its commit; null if a dry run only planned it.")
    entities: list[str]
    originals: list[Original] = Field(description="The claims that it names, bar retracted ones.")
    acts_on: list[str] = Field(description="The ids of the edits that it decides on.")

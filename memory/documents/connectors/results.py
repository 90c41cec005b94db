"""What a sync returns."""

from pydantic import Field

from ....events.claims import Frozen


class SyncFailure(Frozen):
    name: str = Field(description="Of the file, or of the source if that failed as a whole.")
    error: str


class SourceSynced(Frozen):
    source: str
    namespace: str
    added: int = 0
    revised: int = 0
    deleted: int = 0
    unchanged: int = 0
    kept_out: int = Field(
        default=0, description="Erased or deleted here, and unchanged at the source."
    )
    failures: list[SyncFailure] = Field(default_factory=list[SyncFailure])


class Synced(Frozen):
    sources: list[SourceSynced]
    notices: list[str]

"""What backups and monitoring return."""

from datetime import datetime

from pydantic import Field

from ...events.claims import Frozen


class Backup(Frozen):
    taken_at: datetime
    log: str = Field(description="Where it was taken from, or restored to.")
    namespaces: dict[str, int] = Field(description="The last position of each in the backup.")
    erasures_until: datetime = Field(
        description="Every erasure and revocation of a key up to this moment is included."
    )
    notices: list[str]


class Readiness(Frozen):
    ready: bool

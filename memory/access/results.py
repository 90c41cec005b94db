"""What the methods on API keys return."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ...events.api_keys import KeyRole as KeyRole
from ...events.claims import Frozen


class ApiKey(Frozen):
    name: str
    status: Literal["active", "expired", "revoked"]
    role: KeyRole
    namespaces: list[str] = Field(description="Names, and prefixes that end in `*`.")
    read_fields: list[str] = Field(description="If it or `write_fields` has any: only these.")
    write_fields: list[str]
    rate: int = Field(description="Calls a minute.")
    expires: datetime | None
    created_at: datetime
    created_by: str | None = Field(description="The key that made it.")
    revoked_at: datetime | None


class KeyChanged(Frozen):
    position: int
    key: ApiKey


class KeyMade(KeyChanged):
    secret: str = Field(description="Shown this once. Only its hash is stored.")
    notices: list[str]


class ApiKeys(Frozen):
    keys: list[ApiKey]


class Caller(Frozen):
    key: ApiKey | None = Field(description="Null if no key is in use, and all is allowed.")

"""How times and dates are read."""

from datetime import UTC, tzinfo
from typing import Literal

from pydantic import Field, field_validator

from ...events.claims import Frozen


class TimeSettings(Frozen):
    timezone: str = Field("UTC", description="The zone of times that are given without an offset.")
    date_order: Literal["month-first", "day-first"] = Field(
        "month-first", description="How to read 03/04/2026 in a text: month-first or day-first."
    )

    @property
    def zone(self) -> tzinfo:
        return _zone(self.timezone)

    @property
    def day_first(self) -> bool | None:
        """None unless the user chose: a file's dates are not read by a default."""
        return self.date_order == "day-first" if "date_order" in self.model_fields_set else None

    @field_validator("date_order", mode="before")
    @classmethod
    def _any_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        _zone(name)
        return name


def _zone(name: str) -> tzinfo:
    if name.upper() == "UTC":
        return UTC
    from zoneinfo import ZoneInfo, available_timezones

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower():
                return ZoneInfo(known)
        raise ValueError(f"{name!r} is not a time zone such as Europe/Paris") from None

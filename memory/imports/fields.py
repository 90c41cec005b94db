"""Other products' JSON, checked for the fields that we read and no others."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

from ...runtime.errors import InvalidInput
from ..core.checks import located, parse
from ..core.moments import moment
from ..files.transcripts import written_time

if TYPE_CHECKING:
    from ..engine import Engine


Label = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
"""An id, which some programs write as a number."""


class Foreign(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


F = TypeVar("F", bound=Foreign)


def parse_at(where: str, model: type[F], item: object) -> F:
    try:
        return parse(model, item)
    except InvalidInput as error:
        raise located(error, where) from None


def time_at(engine: "Engine", where: str, name: str, value: Any) -> datetime | None:
    """None if it is blank."""
    try:
        spelled = written_time(value, engine.times.day_first) if value else None
        return None if spelled is None else moment(spelled, name, engine.zone)
    except InvalidInput as error:
        raise located(error, where) from None

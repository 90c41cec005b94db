"""The base of every request's model: sizes are checked before anything in them is."""

from typing import Any, cast

from pydantic import BaseModel, GetCoreSchemaHandler, model_validator
from pydantic_core import CoreSchema

from ...events.claims import Frozen
from ...runtime.errors import TooLarge
from .checks import MAX_FIELDS, MAX_FILE_BYTES, MAX_ITEMS, MAX_TEXT_CHARS, shown

_DOCUMENT = "content"
"""The one field that may hold a whole file."""


def _check_field(name: str, value: object) -> None:
    if isinstance(value, str):
        limit = MAX_FILE_BYTES if name == _DOCUMENT else MAX_TEXT_CHARS
        _check(name, len(value), "characters", limit)
    elif isinstance(value, list | dict):
        items = cast(list[object] | dict[object, object], value)
        _check(name, len(items), "items", MAX_ITEMS)
        for item in (*items, *items.values()) if isinstance(items, dict) else items:
            if isinstance(item, str):
                _check(f"An item of {name}", len(item), "characters", MAX_TEXT_CHARS)


def _check(name: str, size: int, unit: str, limit: int) -> None:
    if size > limit:
        name = name[:80].encode(errors="replace").decode()
        raise TooLarge(f"{name} has {size:,} {unit}; the limit is {limit:,}.")


def _stop_at_first_fault(schema: Any) -> None:
    """Or lists in lists could still give a million errors, each of which costs a kilobyte."""
    if schema["type"] == "list":
        schema["fail_fast"] = True
    for inner in (schema.get("schema"), *schema.get("fields", {}).values()):
        if inner:
            _stop_at_first_fault(inner)


class Bounded(BaseModel):
    """These are the outer limits. What uses a field may hold it to a lower one."""

    @model_validator(mode="before")
    @classmethod
    def _check_sizes(cls, given: object) -> object:
        if isinstance(given, dict):
            fields = cast(dict[object, object], given)
            _check("An object", len(fields), "fields", MAX_FIELDS)
            for name, value in fields.items():
                _check_field(name if isinstance(name, str) else shown(name), value)
        return cast(object, given)

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /
    ) -> CoreSchema:
        schema = handler(source)
        _stop_at_first_fault(handler.resolve_ref_schema(schema))
        return schema


class Input(Frozen, Bounded):
    """A request of our own API, which knows all its fields."""

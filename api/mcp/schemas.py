"""The tools' arguments as JSON Schema, and what clients send mended to fit it."""

import json
from contextlib import suppress
from functools import cache
from typing import Any, cast

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import NullableSchema, WithDefaultSchema

from ...memory.core.checks import MAX_ITEMS, MAX_TEXT_CHARS


@cache
def schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    schema = arguments.model_json_schema(schema_generator=_Terse)
    del schema["title"], schema["description"]
    definitions = schema.pop("$defs", {})
    # Some clients do not follow `$ref`. Here only the items of lists have one.
    for field in schema["properties"].values():
        if reference := field.get("items", {}).get("$ref"):
            field["items"] = definitions[reference.rpartition("/")[2]]
            field["items"].pop("title", None)
    return schema


def mended(given: object, schema: dict[str, Any]) -> object:
    """Clients send lists, objects, numbers and booleans as JSON in a string. Models spell "left
    out" as null, and a list of one as its item. What should be text is never touched."""
    kind = schema.get("type", "string")
    if kind != "string" and isinstance(given, str) and len(given) <= MAX_TEXT_CHARS:
        with suppress(ValueError, RecursionError):
            decoded = json.loads(given)
            if kind != "array" or isinstance(decoded, list | dict | str | None):
                given = cast(object, decoded)  # An id of digits is no number.
    if kind == "array" and given is not None:
        items = cast(list[object], given) if isinstance(given, list) else [given]
        # One that is too long is about to be refused.
        return items if len(items) > MAX_ITEMS else [mended(e, schema["items"]) for e in items]
    if "properties" in schema and isinstance(given, dict):
        fields = cast(dict[str, object], given).items()
        known = schema["properties"]
        made = ((name, mended(value, known.get(name, {}))) for name, value in fields)
        return {name: value for name, value in made if value is not None}
    return cast(object, given)


class _Terse(GenerateJsonSchema):
    """Every conversation pays for these schemas in tokens."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

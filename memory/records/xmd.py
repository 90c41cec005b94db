"""Reads a schema in XMD v1."""

import re
from collections.abc import Collection, Iterable
from os import PathLike

from ...events.records import FieldType, RecordField, RecordType, Schema, Value
from ...graph.sql.tables import FACTS, HISTORY
from ...runtime.errors import InvalidInput
from ..core.checks import check_text, shown
from ..files.textfiles import File, read_text, reading
from .values import checked_value
from .yaml_tree import YamlPart, read_yaml

MAX_SCHEMA_CHARS = 256 << 10
_MAX_TYPES = 200
_MAX_FIELDS = 200
_MAX_EXPANDED_CHARS = 4 * MAX_SCHEMA_CHARS

_RESERVED = (FACTS, "json_each", "json_tree")
_NAME = re.compile(r"[^\W_](?:[\w -]{0,62}\w)?")
_TYPES: dict[str, FieldType] = {
    "str": "str",
    "string": "str",
    "int": "int",
    "integer": "int",
    "float": "float",
    "bool": "bool",
    "boolean": "bool",
    "date": "date",
    "datetime": "datetime",
}


def given_schema(schema: File) -> Schema:
    """A string is XMD text; a `Path` or a binary stream is a file that holds it."""
    if isinstance(schema, str):
        if schema.lower().endswith((".yml", ".yaml", ".xmd")) and "\n" not in schema:
            raise InvalidInput(
                f"The schema {shown(schema)} is not XMD text. Give a file as a Path."
            )
        return _read_schema(schema.removeprefix("\ufeff"), "The schema")
    if not isinstance(schema, PathLike) and not hasattr(schema, "read"):
        raise InvalidInput(f"The schema must be XMD text or a file, not {shown(schema)}.")
    with reading(schema) as (name, stream):
        return _read_schema(read_text(name, stream, _MAX_EXPANDED_CHARS), name)


def _read_schema(text: str, source: str) -> Schema:
    root = read_yaml(source, check_text(text, source, MAX_SCHEMA_CHARS))
    parts = root.entries(("xmd_version", "title", "description", "objects", "relations"))
    if (version := parts["xmd_version"].text()) and version.lower() not in ("v1", "1"):
        raise parts["xmd_version"].error(f"only v1 is known, not {shown(version)}")
    if parts["objects"].node is None:
        raise parts["objects"].error("a schema needs objects; `objects: {}` has none")
    objects, relations = parts["objects"].entries(), parts["relations"].entries()
    _check_names([*objects.items(), *relations.items()], _MAX_TYPES)
    budget = _Budget()
    types = [_object(name, part, budget) for name, part in objects.items()]
    types += [_relation(name, part, objects, budget) for name, part in relations.items()]
    for name, part in (objects | relations).items():
        lower = name.lower()
        if lower in _RESERVED or lower.endswith(HISTORY) or lower.startswith("sqlite_"):
            raise part.error(f"SQL needs the name {name} for itself")
    return Schema(
        title=parts["title"].text(), description=parts["description"].text(), types=tuple(types)
    )


class _Budget:
    """YAML's aliases let a small file repeat a part any number of times."""

    def __init__(self) -> None:
        self._left = _MAX_EXPANDED_CHARS

    def spent_on(self, field: RecordField, part: YamlPart) -> RecordField:
        self._left -= len(field.model_dump_json()) + 10 * len(field.enum or ())
        if self._left < 0:
            raise part.error("with its aliases spelled out, the schema is too large")
        return field


def _object(name: str, part: YamlPart, budget: _Budget) -> RecordType:
    parts = part.entries(("description", "fields", "primary_key", "keys"))
    if parts["keys"].entries():
        raise parts["keys"].error("only relations have keys; an object has a primary_key")
    fields = parts["fields"].entries()
    if not fields:
        raise parts["fields"].error("an object needs at least one field")
    _check_names(fields.items(), _MAX_FIELDS)
    key = _key(parts["primary_key"], fields, "field")
    return RecordType(
        name=name,
        description=parts["description"].text(),
        fields=tuple(budget.spent_on(_field(*each), each[1]) for each in fields.items()),
        keys=(key,) if key else (),
    )


def _field(name: str, part: YamlPart) -> RecordField:
    parts = part.entries(("type", "required", "description", "enum", "default"))
    spelled = parts["type"].text()
    if (kind := _TYPES.get((spelled or "").lower())) is None:
        given = f", not {shown(spelled)}" if spelled else ""
        raise parts["type"].error(f"the type must be one of {', '.join(_TYPES)}{given}")
    field = RecordField(
        name=name,
        type=kind,
        required=parts["required"].flag(),
        description=parts["description"].text(),
    )
    choices = [_value(field, each) for each in parts["enum"].items()]
    if enum := tuple(dict.fromkeys(each for each in choices if each is not None)):
        field = field.model_copy(update={"enum": enum})
    return field.model_copy(update={"default": _value(field, parts["default"])})


def _value(field: RecordField, part: YamlPart) -> Value | None:
    text = part.text()
    try:
        return checked_value(field, text)
    except InvalidInput as error:
        raise part.error(str(error).removesuffix(".")) from None


def _relation(name: str, part: YamlPart, objects: Collection[str], budget: _Budget) -> RecordType:
    parts = part.entries(("description", "objects", "keys"))
    roles = parts["objects"].entries()
    if len(roles) < 2:
        raise parts["objects"].error("a relation needs two roles or more")
    _check_names(roles.items(), _MAX_FIELDS)
    keys = [_key(each, roles, "role") for each in parts["keys"].entries().values()]
    return RecordType(
        name=name,
        is_relation=True,
        description=parts["description"].text(),
        fields=tuple(budget.spent_on(_role(*each, objects), each[1]) for each in roles.items()),
        keys=tuple(dict.fromkeys(filter(None, keys))),
    )


def _role(name: str, part: YamlPart, objects: Collection[str]) -> RecordField:
    parts = part.entries(("type", "on_delete", "description"))
    if (target := parts["type"].text()) not in objects:
        raise parts["type"].error(f"{shown(target)} is not an object of this schema")
    on_delete = (parts["on_delete"].text() or "cascade").lower()
    if on_delete not in ("cascade", "nullify"):
        raise parts["on_delete"].error(f"expected cascade or nullify, not {shown(on_delete)}")
    return RecordField(
        name=name,
        type="role",
        description=parts["description"].text(),
        target=target,
        on_delete=on_delete,
    )


def _key(part: YamlPart, names: Collection[str], noun: str) -> tuple[str, ...]:
    key: list[str] = []
    for item in part.items():
        if (name := item.text() or "") not in names:
            raise item.error(f"there is no {noun} {shown(name)}")
        if name in key:
            raise item.error(f"{name} comes twice")
        key.append(name)
    return tuple(key)


def _check_names(named: Iterable[tuple[str, YamlPart]], most: int) -> None:
    seen: set[str] = set()
    for name, part in named:
        if not _NAME.fullmatch(name):
            raise part.error(
                "a name has up to 64 letters, digits, spaces, _ and -, and starts with a letter "
                "or a digit"
            )
        if name.lower() in seen:
            raise part.error(f"{name} comes twice; in SQL, letter case does not count")
        seen.add(name.lower())
        if len(seen) > most:
            raise part.error(f"the limit is {most} of these")

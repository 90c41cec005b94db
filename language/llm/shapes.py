"""The shape of an answer: as a schema to send, and as a lenient way to read what comes back."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar, cast

from pydantic import BaseModel, ValidationError

from .transport import Completion, Json

A = TypeVar("A", bound=BaseModel)

_THOUGHTS = re.compile(r"(?!\s*[{\[`])(.*?)</think(?:ing)?>(.*)", re.DOTALL)
_LIST = re.compile(r"\s*(?:```\w*\s*)?(\[.*\])\s*(?:```\s*)?", re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)


class Malformed(NamedTuple):
    """An item of one of an answer's lists, which was left out."""

    item: object
    fault: str


class Unreadable(ValueError):
    """Its message is stored, so it repeats none of the answer, which may quote other episodes."""


def schema_of(shape: type[BaseModel]) -> Json:
    """With every field required, in order, and no references, as the strictest servers want it."""
    whole = shape.model_json_schema()

    def strict(node: Json) -> Json:
        if "$ref" in node:
            return strict(whole["$defs"][node["$ref"].rpartition("/")[2]])
        kept = {word: node[word] for word in ("type", "enum", "const") if word in node}
        if "anyOf" in node:
            kept["anyOf"] = [strict(each) for each in node["anyOf"]]
        if "items" in node:
            kept["items"] = strict(node["items"])
        if "properties" in node:
            fields = {name: strict(each) for name, each in node["properties"].items()}
            kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return kept

    return strict(whole)


def in_words(schema: Json) -> str:
    """For a server without structured output. It is no JSON, so an echo is never an answer."""
    return f"# Your answer\n\nGive one JSON object of this form, and nothing else:\n{_form(schema)}"


def read_answer(done: Completion, shape: type[A], schema: Json) -> tuple[A, list[Malformed]]:
    """The last JSON in the reply that has the shape. Raises Unreadable."""
    fault = "is not the JSON asked for"
    for found in reversed(list(_documents(_final_text(done), schema))):
        if not schema["properties"].keys().isdisjoint(found):
            try:
                return _validated(_mended(found, schema), shape)
            except Unreadable as error:
                fault = str(error)
    raise Unreadable(fault)


def _form(node: Json) -> str:
    if "anyOf" in node:
        return " | ".join(map(_form, node["anyOf"]))
    if "enum" in node or "const" in node:
        choices = node.get("enum") or [node.get("const")]
        return " | ".join(json.dumps(each, ensure_ascii=False) for each in choices)
    if "properties" in node:
        fields = (f'"{name}": {_form(each)}' for name, each in node["properties"].items())
        return f"{{{', '.join(fields)}}}"
    return f"[{_form(node['items'])}, ...]" if "items" in node else f"<{node['type']}>"


def _final_text(done: Completion) -> str:
    """Thoughts hold drafts, so they count only when nothing follows them."""
    thoughts, text = done.reasoning, done.text
    if parted := _THOUGHTS.match(text):
        thoughts, text = parted.groups()
    return text if text.strip() else thoughts


def _documents(text: str, schema: Json) -> Iterator[Json]:
    """The JSON objects among fences and prose. A bare list stands for the shape's first field."""
    if bare := _LIST.fullmatch(text):
        text = f'{{"{next(iter(schema["properties"]))}": {bare[1]}}}'
    position = 0
    while start := _OBJECT_START.search(text, position):
        try:
            found, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
        except (ValueError, RecursionError):
            return
        else:
            # A model that echoes a schema may still fill it in.
            yield found["properties"] if isinstance(found.get("properties"), dict) else found


def _mended(value: Any, node: Json) -> Any:
    """Forgives only what has one meaning: a choice's case, a bare number, an absent list."""
    if "properties" in node and isinstance(value, dict | None):
        given = cast(Json, value or {})
        fields = {name: _mended(given.get(name), each) for name, each in node["properties"].items()}
        return {
            name: each for name, each in fields.items() if each is not None or _is_null(node, name)
        }
    if "items" in node and isinstance(value, list | None):
        return [_mended(each, node["items"]) for each in cast(list[Any], value or [])]
    if "enum" in node and isinstance(value, str) and value not in node["enum"]:
        return {str(each).casefold(): each for each in node["enum"]}.get(value.casefold(), value)
    if node.get("type") == "string" and isinstance(value, int | float):
        return json.dumps(value)
    return cast(Any, value)


def _is_null(node: Json, field: str) -> bool:
    return {"type": "null"} in node["properties"][field].get("anyOf", ())


def _validated(answer: Json, shape: type[A]) -> tuple[A, list[Malformed]]:
    """An item that does not fit is left out, unless nothing else would remain."""
    try:
        return shape.model_validate(answer), []
    except ValidationError as error:
        faults = {each["loc"]: each["msg"] for each in error.errors()}
    lists: dict[tuple[int | str, ...], dict[int, str]] = {}
    for where, message in faults.items():
        fault = f"does not fit the schema at {'.'.join(map(str, where))}: {message}"
        depth = next((at for at, step in enumerate(where) if isinstance(step, int)), None)
        if depth is None:
            raise Unreadable(fault)
        lists.setdefault(where[:depth], {}).setdefault(int(where[depth]), fault)
    malformed: list[Malformed] = []
    for path, bad in lists.items():
        items: Any = answer
        for step in path:
            items = items[step]
        malformed += [Malformed(items[index], fault) for index, fault in bad.items()]
        items[:] = [each for index, each in enumerate(items) if index not in bad]
    if not _holds_items(answer):
        raise Unreadable(malformed[0].fault)
    return shape.model_validate(answer), malformed


def _holds_items(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_items, cast(Json, value).values()))
    return isinstance(value, list) and value != []

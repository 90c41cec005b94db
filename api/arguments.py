"""The arguments of `Memory` as they are spelled in JSON, in a URL and on a command line."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import reduce
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import StrictInt

from ..memory.core.checks import shown
from ..memory.files.textfiles import parse_json
from ..runtime.errors import InvalidInput

_CONDITION = re.compile(r"([^=!<>]+(?:!=|<=|>=|=|<|>))(.*)", re.DOTALL)
_LISTS = (Collection, Iterable, Sequence)


def wire_type(annotation: Any, *, as_text: bool) -> Any:
    """A parameter's type in JSON, or `as_text` in a URL or a flag. Times and files are text, and
    as text a mapping is a list of pairs."""
    kinds = _alternatives(annotation)
    chosen: list[Any]
    origin, inner = get_origin(kinds[0]), get_args(kinds[0])
    if str in kinds:
        chosen = [StrictInt, str] if int in kinds and not as_text else [str]
    elif origin is Mapping:
        chosen = [list[str] if as_text else GenericAlias(dict, inner)]
    elif origin in _LISTS:
        chosen = [GenericAlias(list, (wire_type(inner[0], as_text=as_text),))]
    else:
        chosen = kinds[:1]
    chosen += [None] * (NoneType in kinds)
    return reduce(lambda a, b: a | b, chosen)


def takes_list(annotation: object) -> bool:
    return get_origin(_alternatives(annotation)[0]) in _LISTS


def _alternatives(annotation: object) -> list[Any]:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return [kind for each in inner for kind in _alternatives(each)]
    return _alternatives(inner[0]) if origin is Annotated else [annotation]


def text_pairs(
    options: list[str] | None,
    name: str,
    form: str = "NAME=TEXT",
    read: Callable[[str], object] = str,
) -> dict[str, Any]:
    """Text stays text, even when it looks like a number, unless `read` makes more of it. A JSON
    object can give other types."""
    pairs: dict[str, Any] = {}
    for option in options or ():
        key, equals, text = option.partition("=")
        if option.lstrip().startswith("{"):
            pairs |= parse_json(name, option)
        elif key and equals:
            pairs[key] = read(text)
        else:
            raise InvalidInput(f"{name} takes {form} or a JSON object, not {shown(option)}.")
    return pairs


def metadata_pairs(options: list[str] | None) -> dict[str, Any]:
    return text_pairs(options, "--metadata", "KEY=VALUE", _scalar)


def conditions(options: list[str] | None) -> dict[str, Any]:
    """Nothing after the sign stands for an empty field."""
    found: dict[str, Any] = {}
    for option in options or ():
        if not (parts := _CONDITION.fullmatch(option)):
            raise InvalidInput(
                f"where takes plan=pro or seats>5 and the like, not {shown(option)}."
            )
        if parts[1] in found:
            raise InvalidInput(f"where has {shown(parts[1])} twice. For either of two, use SQL.")
        found[parts[1]] = parts[2].strip() or None
    return found


def record_name(text: str) -> Any:
    return parse_json("The key", text) if text.startswith("{") else text


def _scalar(text: str) -> object:
    """A number or a boolean only if nothing is lost by it: 1.10 and 007 stay text."""
    try:
        value = json.loads(text)
        is_exact = isinstance(value, int | float) and json.dumps(value, allow_nan=False) == text
    except (ValueError, RecursionError):
        return text
    return value if is_exact else text

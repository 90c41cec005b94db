"""Pairs and conditions, as they are typed on a command line or in a URL."""

import json
import re
from collections.abc import Callable
from typing import Any

from ..memory.core.checks import shown
from ..memory.files.textfiles import parse_json
from ..runtime.errors import InvalidInput

_CONDITION = re.compile(r"([^=!<>]+(?:!=|<=|>=|=|<|>))(.*)", re.DOTALL)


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


def metadata_pairs(options: list[str] | None) -> dict[str, Any] | None:
    return text_pairs(options, "--metadata", "KEY=VALUE", _scalar) or None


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

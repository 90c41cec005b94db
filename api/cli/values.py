"""Structured values, as they are typed on a command line."""

import json
from typing import Any

from ...events.errors import InvalidInput
from ...memory.textfiles import parse_json


def metadata_pairs(options: list[str] | None) -> dict[str, Any] | None:
    pairs: dict[str, Any] = {}
    for option in options or ():
        key, equals, value = option.partition("=")
        if option.lstrip().startswith("{"):
            pairs |= parse_json("--metadata", option)
        elif key and equals:
            pairs[key] = _scalar(value)
        else:
            raise InvalidInput(f"--metadata takes KEY=VALUE or a JSON object, not {option!r}.")
    return pairs or None


def claim_list(options: list[str] | None) -> list[Any] | None:
    return [parse_json("--claim", option) for option in options] if options else None


def _scalar(text: str) -> object:
    """A number or a boolean only if nothing is lost by it: 1.10 and 007 stay text."""
    try:
        value = json.loads(text)
        is_exact = isinstance(value, int | float) and json.dumps(value, allow_nan=False) == text
    except (ValueError, RecursionError):
        return text
    return value if is_exact else text

"""Structured values, as they are typed on a command line."""

import json
from typing import Any

from ...memory.files.textfiles import parse_json
from ..pairs import text_pairs


def metadata_pairs(options: list[str] | None) -> dict[str, Any] | None:
    return text_pairs(options, "--metadata", "KEY=VALUE", _scalar) or None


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

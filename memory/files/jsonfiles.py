"""The values in a JSON or JSON Lines file, however it is laid out."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

from ..core.checks import MAX_REQUEST_BYTES
from .textfiles import File, not_json, parse_json, read_text, reading

_BLANK = re.compile(r"\s*")


def read_objects(file: File, key: str) -> list[Any]:
    with reading(file) as (name, stream):
        text = read_text(name, stream, MAX_REQUEST_BYTES)
    return [each for _, each in objects_in(name, text, [key])]


def objects_in(
    name: str, text: str, keys: Sequence[str], depth: int = 1
) -> Iterator[tuple[str, Any]]:
    """One to a line, in a list, or under one of the `keys`, up to `depth` lists deep. Each comes
    with where it is."""
    for where, document in documents(name, text):
        yield from _unwrapped(where, document, keys, depth)


def _unwrapped(
    where: str, document: Any, keys: Sequence[str], depth: int
) -> Iterator[tuple[str, Any]]:
    fields = cast(dict[str, Any], document) if isinstance(document, dict) and depth else {}
    wrapped = (fields[key] for key in keys if isinstance(fields.get(key), list | dict))
    inner: Any = next(wrapped, cast(Any, document))
    if not isinstance(inner, list) or not depth:
        yield where, inner
        return
    for number, item in enumerate(cast(list[Any], inner), 1):
        yield from _unwrapped(f"{where}, item {number}", item, keys, depth - 1)


def documents(name: str, text: str) -> Iterator[tuple[str, Any]]:
    """Each JSON value in the text, and where it is."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if _is_json_lines(text, [line for _, line in lines[:2]]):
        # Line by line, so that a torn line is blamed and not the one after it.
        for number, line in lines:
            yield f"{name}, line {number}", parse_json(name, line, number)
        return
    decoder, offset, line, counted = json.JSONDecoder(), 0, 1, 0
    while (offset := _past_blanks(text, offset)) < len(text):
        line += text.count("\n", counted, offset)
        counted = offset
        try:
            document, offset = decoder.raw_decode(text, offset)
        except (ValueError, RecursionError) as error:
            raise not_json(name, error) from error
        is_whole_file = counted == _past_blanks(text, 0) and _past_blanks(text, offset) == len(text)
        yield name if is_whole_file and len(lines) > 1 else f"{name}, line {line}", document


def _is_json_lines(text: str, first_lines: list[str]) -> bool:
    if len(first_lines) < 2 or not all(line.lstrip().startswith("{") for line in first_lines):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return not first_lines[0].rstrip().endswith("[")
    return False


def _past_blanks(text: str, offset: int) -> int:
    blank = _BLANK.match(text, offset)
    return blank.end() if blank else offset

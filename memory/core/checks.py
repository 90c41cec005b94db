"""Limits on input, and validation failures put into words."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import date
from io import IOBase
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from ...runtime.errors import InvalidInput, TooLarge

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

MAX_TEXT_CHARS = 2_000_000
MAX_REQUEST_BYTES = 16 << 20
MAX_FILE_BYTES = 512 << 20
MAX_JSON_VALUES = 1_000_000
MAX_ITEMS = 10_000
MAX_FIELDS = 256
MAX_BATCH = 1_000
MAX_CLAIMS = 1_000
MAX_CLAIM_CHARS = 10_000
MAX_NAME_CHARS = 256
MAX_METADATA_BYTES = 64 << 10
MAX_METADATA_DEPTH = 32
MAX_JSON_DEPTH = 64
MAX_PAGE = 1_000

_NAMESPACE = re.compile(r"[A-Za-z0-9._:-]{1,128}")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SHOWN_PROBLEMS = 3
_ENDLESS = 10**4_300


def check_namespace(name: object) -> str:
    if not isinstance(name, str) or not _NAMESPACE.fullmatch(name):
        raise InvalidInput(
            f"{shown(name)} is not a namespace name: use 1 to 128 letters, digits and . _ : -"
        )
    return name


def check_page(size: object, name: str) -> int:
    if isinstance(size, bool) or not isinstance(size, int) or not 1 <= size <= MAX_PAGE:
        raise InvalidInput(f"{name} must be a number from 1 to {MAX_PAGE:,}, not {shown(size)}.")
    return size


def one_of(value: object, choices: tuple[str, ...], name: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(f"{name}: {shown(value)} is not one of {', '.join(choices)}.")
    return value


def check_text(text: object, name: str, max_chars: int = MAX_NAME_CHARS) -> str:
    if not isinstance(text, str):
        raise InvalidInput(f"{name} must be a string, not {shown(text)}.")
    if len(text) > max_chars:
        raise TooLarge(f"{name} has {len(text):,} characters; the limit is {max_chars:,}.")
    if not text.strip():
        raise InvalidInput(f"{name} is empty.")
    if _SURROGATE.search(text):
        raise InvalidInput(f"{name} is not valid Unicode: it holds half of a surrogate pair.")
    return text


def check_digits(value: T, name: str) -> T:
    """Python refuses to spell an integer of over 4,300 digits, with a `ValueError`."""
    if isinstance(value, int) and abs(value) >= _ENDLESS:
        raise InvalidInput(f"{name} is {shown(value)}.")
    return value


def check_label(label: object, name: str) -> str:
    """To filter by. A number stands for its spelling, as it did when it was stored."""
    return check_text(label if isinstance(label, str) else json.dumps(as_json(label, name)), name)


def as_json(value: object, name: str) -> Any:
    """As it would arrive over HTTP, so that a `Memory` and a `Client` take the same values."""
    try:
        return json.loads(json.dumps(value, default=_plain, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"{name} must be plain JSON ({error}).") from None


def parse(model: type[M], data: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise refusal(error.errors()) from None


def refusal(problems: Iterable[Mapping[str, Any]]) -> InvalidInput:
    """Takes pydantic's list of errors."""
    problems = list(problems)
    for problem in problems:
        if isinstance(cause := problem.get("ctx", {}).get("error"), TooLarge):
            return cause
    sentences = list(dict.fromkeys(map(_sentence, problems)))
    more = len(sentences) - _SHOWN_PROBLEMS
    message = " ".join(sentences[:_SHOWN_PROBLEMS]) + (f" And {more} more." if more > 0 else "")
    return InvalidInput(message)


def located(error: InvalidInput, where: str) -> InvalidInput:
    return type(error)(f"{where}: {error}") if where else error


def shown(value: object) -> str:
    try:
        text = repr(value)
    except ValueError:  # Python refuses to spell it.
        return "a number of thousands of digits"
    return text if len(text) <= 80 else text[:77] + "..."


def _plain(value: object) -> object:
    if isinstance(value, bytes | bytearray | IOBase):
        raise TypeError("bytes or a file stand where text should")
    if isinstance(value, Mapping):
        return dict(cast(Mapping[object, object], value))
    return value.isoformat() if isinstance(value, date) else to_jsonable_python(value)


def _sentence(problem: Mapping[str, Any]) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    where = path.removeprefix(".")[:80].encode(errors="replace").decode() or "the input"
    if problem["type"] == "missing":
        return f"{where} is missing."
    if problem["type"] == "extra_forbidden":
        return f"{where} is not a known field."
    return f"{where}: {problem['msg'].removeprefix('Value error, ').removesuffix('.')}."

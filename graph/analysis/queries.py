"""A query in Cypher or SQL and its answer, in forms that are the same on every engine."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple, cast

from ...runtime.errors import InvalidInput

MAX_ANSWER_BYTES = 16 << 20
_MAX_DEPTH = 64


class Query(NamedTuple):
    text: str
    """If it is Cypher, it has passed the guard."""
    parameters: dict[str, Any]
    limit: int
    timeout_s: float

    def timed_out(self) -> InvalidInput:
        return InvalidInput(
            f"The query took longer than {self.timeout_s:g} s. Narrow it, or raise its timeout."
        )


class QueryRows(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


class CypherResult(NamedTuple):
    """What a Cypher engine gives back."""

    answer: QueryRows
    position: int
    """Of the graph that it saw."""
    notices: list[str]


def capped(
    columns: Iterable[str],
    rows: Iterable[Collection[Any]],
    limit: int,
    native: Callable[[Any], Any],
) -> QueryRows:
    """`native` turns one of an engine's own values into Python's, and returns any other as is."""
    kept: list[list[Any]] = []
    size = 0
    for row in rows:
        # Measured first, because encoding makes a row several times as large.
        least = sum(len(cell) for cell in row if isinstance(cell, str | bytes))
        if len(kept) == limit or size + least > MAX_ANSWER_BYTES:
            return QueryRows(list(columns), kept, truncated=True)
        cells = [_plain(cell, native, 0) for cell in row]
        size += len(json.dumps(cells))
        if size > MAX_ANSWER_BYTES:
            return QueryRows(list(columns), kept, truncated=True)
        kept.append(cells)
    return QueryRows(list(columns), kept, truncated=False)


def node(label: str | None, properties: Mapping[str, Any]) -> dict[str, Any]:
    present = {name: value for name, value in sorted(properties.items()) if value is not None}
    return {"label": label, "properties": present}


def instant(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def _plain(value: Any, native: Callable[[Any], Any], depth: int) -> Any:
    """As JSON holds it. Raises `ValueError` for what it cannot."""
    if depth > _MAX_DEPTH:
        raise ValueError(f"a value is nested more than {_MAX_DEPTH} levels deep")
    match value := native(value):
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case datetime():
            return instant(value if value.tzinfo else value.replace(tzinfo=UTC))
        case date() | time():
            return value.isoformat()
        case timedelta():
            return f"PT{value.total_seconds():f}".rstrip("0").rstrip(".") + "S"
        case bytes() | bytearray():
            return value.hex()
        case dict():
            pairs = cast("dict[Any, Any]", value).items()
            return {str(key): _plain(item, native, depth + 1) for key, item in pairs}
        case list() | tuple():
            return [_plain(item, native, depth + 1) for item in cast("Iterable[Any]", value)]
        case _:
            return str(value)

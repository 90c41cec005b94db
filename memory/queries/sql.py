"""SQL on a namespace's records and facts, and the limits that Cypher shares with it."""

from collections.abc import Mapping
from typing import Any, cast

from ...events.times import from_micros
from ...graph.analysis.queries import MAX_ANSWER_BYTES, Query, QueryRows
from ...runtime.errors import InvalidInput
from ..core.checks import check_text, shown
from ..records.tables import Tables
from ..views.results import Table

MAX_QUERY_CHARS = 20_000
MAX_ROWS = 100_000
MAX_TIMEOUT_S = 300


def sql(tables: Tables, text: str, parameters: object, limit: int, timeout_s: float) -> Table:
    check_limits(limit, timeout_s)
    check_text(text, "query", MAX_QUERY_CHARS)
    values = named_values(parameters)
    for name, value in values.items():
        if not isinstance(value, str | int | float | None):
            raise InvalidInput(f"The parameter {shown(name)} must be text, a number or null.")
    answer = tables.run(Query(text, values, limit, timeout_s))
    return Table(
        position=tables.graph.position,
        as_of=from_micros(tables.as_of),
        notices=if_truncated(answer, limit),
        **answer._asdict(),
    )


def named_values(parameters: object) -> dict[str, Any]:
    if not isinstance(parameters, Mapping | None):
        raise InvalidInput(f"parameters must map names to values, not {shown(parameters)}.")
    return dict(cast(Mapping[str, Any], parameters or {}))


def if_truncated(answer: QueryRows, limit: int) -> list[str]:
    if not answer.truncated:
        return []
    if len(answer.rows) == limit:
        return [f"There are more than {limit:,} rows: raise the limit."]
    return [f"The answer stops at {MAX_ANSWER_BYTES >> 20} MiB: return less, or a page at a time."]


def check_limits(limit: Any, timeout_s: Any) -> None:
    if type(limit) is not int or not 1 <= limit <= MAX_ROWS:
        raise InvalidInput(f"limit must be a number from 1 to {MAX_ROWS:,}, not {shown(limit)}.")
    if type(timeout_s) not in (int, float) or not 0 < timeout_s <= MAX_TIMEOUT_S:
        raise InvalidInput(
            f"The timeout must be above 0 and at most {MAX_TIMEOUT_S} s, not {shown(timeout_s)}."
        )

"""The limits that SQL and Cypher queries share."""

from typing import Any

from ...graph.analysis.queries import MAX_ANSWER_BYTES, Answer
from ...runtime.errors import InvalidInput
from ..core.checks import shown

MAX_QUERY_CHARS = 20_000
MAX_ROWS = 100_000
MAX_TIMEOUT_S = 300


def if_truncated(answer: Answer, limit: int) -> list[str]:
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

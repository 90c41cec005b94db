"""The code and HTTP status of each error, which servers and clients read in opposite directions."""

from collections.abc import Mapping
from typing import Any

from ..runtime.errors import (
    Conflict,
    Damaged,
    Forbidden,
    HithertoError,
    InvalidInput,
    NotFound,
    OutcomeUnknown,
    RateLimited,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

ERRORS: dict[str, tuple[type[HithertoError], int]] = {
    "too_large": (TooLarge, 413),
    "invalid_input": (InvalidInput, 422),
    "unauthenticated": (Unauthenticated, 401),
    "forbidden": (Forbidden, 403),
    "rate_limited": (RateLimited, 429),
    "not_found": (NotFound, 404),
    "conflict": (Conflict, 409),
    "outcome_unknown": (OutcomeUnknown, 503),
    "unavailable": (Unavailable, 503),
    "damaged": (Damaged, 500),
    "internal_error": (HithertoError, 500),
    "no_such_route": (NotFound, 404),
    "method_not_allowed": (HithertoError, 405),
}
"""An exception takes the first code that fits, so a subclass comes before its base."""

CRASHED = "Hitherto failed unexpectedly. The server's log has the cause."


def code_of(error: HithertoError) -> str:
    return next(code for code, (kind, _) in ERRORS.items() if isinstance(error, kind))


def error_of(problem: Mapping[str, Any], status: int) -> HithertoError:
    """A newer server may have a code that this version lacks. Its status then decides."""
    broadest = {each: kind for kind, each in ERRORS.values()}.get(status, HithertoError)
    kind, _ = ERRORS.get(problem.get("code", ""), (broadest, status))
    return kind(problem["detail"])

"""All its routes, and the shape of its errors, which is FastAPI's own."""

import json
from typing import Any

from fastapi import APIRouter

from ...http import status
from ...http.problems import Refusal
from . import entities, ingest, search, totals

_NAMED = "/openclaw/{namespace}"
"""For clients that can be given a base URL and nothing more."""
PATHS = r"/api/(?!(health|ready)$)|/openclaw/"

router = APIRouter(include_in_schema=False)
for _part in (ingest, search, totals, entities):
    for _prefix in ("", _NAMED):
        router.include_router(_part.router, prefix=f"{_prefix}/api")
router.add_api_route(f"{_NAMED}/api/health", status.health)


def error_body(refusal: Refusal) -> tuple[int, object]:
    """`detail` is a sentence, but for a 422 a list of faults."""
    if refusal.status_code != 422:
        return refusal.status_code, {"detail": refusal.detail}
    ours: dict[str, Any] = {"type": "value_error", "loc": ["body"], "msg": refusal.detail}
    faults = refusal.faults or [ours | {"input": None}]
    # A fault quotes its input, which may be bytes or NaN, and the exception behind it.
    quoted = json.dumps(faults, default=lambda _: dict[str, str]())
    return 422, {"detail": json.loads(quoted, parse_constant=str)}

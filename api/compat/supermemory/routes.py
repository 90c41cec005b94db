"""All its routes, those that Hitherto refuses too, and the shape of its errors."""

from fastapi import APIRouter

from ....runtime.errors import InvalidInput
from ...http.callers import Home
from ...http.problems import Refusal
from . import documents, memories, namespaces, search

PATHS = r"/(ns|organization|connectors|feedback|v3|v4)(/|$)"
_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
_CONNECTORS = "Hitherto does not support Supermemory's connectors. Use `hitherto sync`."
_OLDER = "Hitherto speaks the API of Supermemory's Python client 5, not the /v3 and /v4 routes."
_UNSUPPORTED = {
    "/connectors": _CONNECTORS,
    "/ns/{namespace}/connectors{rest:path}": _CONNECTORS,
    "/feedback": "This is a Hitherto server, and it passes no feedback on to Supermemory.",
    "/v3/{rest:path}": _OLDER,
    "/v4/{rest:path}": _OLDER,
}


def _refuse(path: str, why: str) -> None:
    # Not a 501, which the client would try again.
    def unsupported(_: Home) -> None:
        raise InvalidInput(why)

    router.add_api_route(path, unsupported, methods=_METHODS)


def error_body(refusal: Refusal) -> tuple[int, object]:
    return 400 if refusal.status_code == 422 else refusal.status_code, {"error": refusal.detail}


router = APIRouter(include_in_schema=False)
for _part in (documents, search, memories, namespaces):
    router.include_router(_part.router)
for _path, _why in _UNSUPPORTED.items():
    _refuse(_path, _why)

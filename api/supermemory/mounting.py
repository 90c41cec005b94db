"""Its place in the server."""

from fastapi import APIRouter, FastAPI

from ...runtime.errors import InvalidInput
from ..http.parameters import Home
from ..http.problems import Refusal, add_dialect
from . import documents, listing, memories, namespaces, searching

_PATHS = r"/(ns|organization|connectors|feedback|v3|v4)(/|$)"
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


def mount(app: FastAPI) -> None:
    unsupported = APIRouter()
    for path, why in _UNSUPPORTED.items():
        _refuse(unsupported, path, why)
    routers = (door.router for door in (documents, searching, listing, memories, namespaces))
    for router in (*routers, unsupported):
        app.include_router(router, include_in_schema=False)
    add_dialect(app, _PATHS, _as_supermemory_would)


def _refuse(router: APIRouter, path: str, why: str) -> None:
    # Not a 501, which the client would try again.
    def unsupported(_: Home) -> None:
        raise InvalidInput(why)

    router.add_api_route(path, unsupported, methods=_METHODS)


def _as_supermemory_would(refusal: Refusal) -> tuple[int, object]:
    return 400 if refusal.status_code == 422 else refusal.status_code, {"error": refusal.detail}

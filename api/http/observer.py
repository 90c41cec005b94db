"""Times and logs each request. It knows a request by its route's template, never by its URL."""

import logging
import re
import time
from http import HTTPMethod
from uuid import uuid4

from fastapi import FastAPI, Request, Response
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from ...memory.core.checks import check_namespace
from ...runtime.errors import Damaged, InvalidInput, Unavailable
from ..json_logs import describe, request_id
from .metrics import meters_of
from .problems import problem_of

_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
"""A caller's own id is kept only if it is a UUID, which cannot hold a name."""
_POLLED = {"/api/ready", "/api/health", "/metrics"}

_logger = logging.getLogger("hitherto.requests")


class Observer:
    """It stands outside the application, to see refusals and crashes too."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._meters = meters_of(app)
        for kind in (Unavailable, Damaged):
            app.add_exception_handler(kind, _noting)
        app.add_exception_handler(ClientDisconnect, _hung_up)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        identity = given if _ID.fullmatch(given) else uuid4().hex
        status, crash, started = 500, None, time.perf_counter()

        async def noted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                own = (b"x-request-id", identity.encode())
                message = {**message, "headers": [*message.get("headers", ()), own]}
            await send(message)

        token = request_id.set(identity)
        try:
            with self._meters.in_flight.track_inprogress():
                await self._app(scope, receive, noted)
        except Exception as error:  # The application has answered 500 already.
            crash = error
        finally:
            self._record(scope, status, time.perf_counter() - started, crash)
            request_id.reset(token)
        return None

    def _record(self, scope: Scope, status: int, seconds: float, crash: Exception | None) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path", "none")
        self._meters.latency.labels(method, route).observe(seconds)
        self._meters.requests.labels(method, route, str(status)).inc()
        level = logging.ERROR if crash or status >= 500 else logging.INFO
        is_routine = route in _POLLED and status in (200, 503) and not crash
        if is_routine or not _logger.isEnabledFor(level):
            return
        state = scope.get("state", {})
        fields = {
            "method": method,
            "route": route,
            "namespace": _namespace(scope),
            "status": status,
            "duration_ms": round(seconds * 1000, 1),
            "key": state["memory"].key_name if "memory" in state else None,
            "error": state.get("failure"),
        }
        _logger.log(level, "Request.", exc_info=crash, extra={"fields": fields})


def _namespace(scope: Scope) -> str | None:
    try:
        return check_namespace(scope.get("path_params", {}).get("namespace"))
    except InvalidInput:
        return None


async def _hung_up(request: Request, error: Exception) -> Response:
    """An upload that its sender gave up is no fault of the server's. Nobody gets this answer."""
    return Response(status_code=400)


async def _noting(request: Request, error: Exception) -> Response:
    assert isinstance(error, Unavailable | Damaged)
    request.state.failure = describe(error)
    return problem_of(error)

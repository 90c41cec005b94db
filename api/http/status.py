"""Routes for load balancers and for Prometheus: readiness, health and metrics."""

import time
from functools import lru_cache
from typing import Literal

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from ...events.claims import Frozen
from ...memory.facade import Memory
from ...results import Health, Readiness
from ...runtime.errors import Forbidden, Unauthenticated, Unavailable
from .callers import Home, admitted, secret_in
from .lanes import READY
from .metrics import meters_of

router = APIRouter(tags=["Operate"])

_PROMETHEUS = "text/plain; version=0.0.4"
_STATUS_HOLDS_S = 2


class Status(Frozen):
    status: Literal["ok", "paused", "degraded"]


@router.get(READY, responses={503: {"model": Readiness}})
async def ready(request: Request, response: Response) -> Readiness:
    """Needs no key. Answers 503 while the log or the graph is down, or the server is stopping."""
    memory: Memory = request.app.state.memory
    # On a thread of its own, since the shared ones may all be busy.
    readiness = await run_sync(memory.ready, limiter=CapacityLimiter(1))
    response.status_code = 200 if readiness.ready else 503
    return readiness


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request, memory: Home) -> Response:
    """In Prometheus's text format."""
    return Response(meters_of(request.app).exposition(memory.metrics()), media_type=_PROMETHEUS)


@router.get("/api/health")
async def health(request: Request, response: Response) -> Health | Status:
    """Answers 503, with the same body, while the status is `degraded`. Once there are API keys,
    all but the status needs a key for all namespaces."""
    report = await _health(request)
    response.status_code = 503 if report.status == "degraded" else 200
    return report


async def _health(request: Request) -> Health | Status:
    home: Memory = request.app.state.memory
    try:
        return await run_in_threadpool((await admitted(request)).health)
    except Unauthenticated:
        if secret_in(request):
            raise
    except Forbidden:
        pass
    except Unavailable:
        # The log is down, so no key can be checked. Health still says why, if none is needed.
        if request.app.state.local_only and not home.requires_key(cached=True):
            return await run_in_threadpool(home.health)
        return Status(status="degraded")
    return await run_in_threadpool(_status, home, int(time.monotonic() // _STATUS_HOLDS_S))


@lru_cache(maxsize=1)
def _status(home: Memory, period: int) -> Status:
    """Anyone may ask, and health visits every namespace, so one answer serves for a period."""
    return Status(status=home.health().status)

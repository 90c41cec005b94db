"""Routes for load balancers and for Prometheus."""

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from ...memory import serving
from ...memory.facade import Memory
from ...memory.operations.results import Readiness
from .lanes import READY
from .metrics import meters_of
from .parameters import Home

router = APIRouter(tags=["Operate"])

_PROMETHEUS = "text/plain; version=0.0.4"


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
    return Response(
        meters_of(request.app).exposition(serving.metrics(memory)), media_type=_PROMETHEUS
    )

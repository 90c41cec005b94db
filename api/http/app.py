"""The FastAPI application, and the server that runs it."""

import socket
from collections.abc import Callable
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from ...events.errors import Unavailable
from ...memory.facade import Memory
from . import analysts, dreams, operations, reads, records, summaries, writes
from .guards import BodyLimit, LocalCallersOnly, is_loopback
from .problems import DOCUMENTED, answer_errors_as_problems


def create_app(memory: Memory, *, local_only: bool = True) -> FastAPI:
    app = FastAPI(
        title="Hitherto",
        summary="Long-term memory that knows when each fact was true and when it was learned.",
        version=version("hitherto"),
        responses=DOCUMENTED,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name.rstrip("_"),
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.memory = memory
    for door in (writes, reads, summaries, records, dreams, analysts, operations):
        app.include_router(door.router)
    app.add_route("/", lambda request: RedirectResponse("/docs"), include_in_schema=False)
    answer_errors_as_problems(app)
    app.add_middleware(BodyLimit)
    if local_only:
        app.add_middleware(LocalCallersOnly)
    return app


def serve(memory: Memory, host: str, port: int, tell: Callable[[str], None]) -> None:
    """Runs until it is interrupted. `tell` is given what the operator should know."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Unavailable(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
    with listener:
        # Connections inherit this. Without it a small answer waits 40 ms for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for notice in memory.init().notices:
            tell(notice)
        if not is_loopback(host):
            tell("There are no API keys: whoever reaches this address can read and write it all.")
        name = f"[{host}]" if family == socket.AF_INET6 else host
        url = f"http://{name}:{listener.getsockname()[1]}"
        tell(f"Serving {memory.home} at {url} (API docs at {url}/docs)")
        app = create_app(memory, local_only=is_loopback(host))
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])

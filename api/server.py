"""The application, put together from every door's routes, and the server that runs it."""

import asyncio
import logging
import socket
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from threading import Event

import uvicorn
from fastapi import FastAPI

from ..memory.facade import Memory
from ..runtime import children
from ..runtime.errors import Unavailable
from ..runtime.network import is_loopback
from .compat.openclaw import routes as openclaw
from .compat.supermemory import routes as supermemory
from .console import routes as console
from .http import routes, status
from .http.callers import Gate, check_address
from .http.lanes import Lanes
from .http.limits import BodyLimit
from .http.observer import Observer
from .http.openapi import PROBLEMS, Documented
from .http.problems import answer_errors_as_problems
from .mcp import routes as mcp

_SWITCH_S = 0.0005
_GRACE_S = 25
"""For requests under way. Kubernetes kills a process 30 s after it asks it to stop."""

_logger = logging.getLogger("hitherto")


def create_app(memory: Memory, *, local_only: bool = True) -> FastAPI:
    """Unless `local_only`, it asks for an API key even while there is none."""
    app = Documented(
        title="Hitherto",
        summary="Long-term memory that knows when each fact was true and when it was learned.",
        version=version("hitherto"),
        responses=PROBLEMS,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name.rstrip("_"),
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.memory, app.state.local_only = memory, local_only
    for door in (routes, status, openclaw, supermemory, mcp):
        app.include_router(door.router)
    console.mount(app)
    answer_errors_as_problems(
        app, {each.PATHS: each.error_body for each in (openclaw, supermemory)}
    )
    app.add_middleware(BodyLimit)
    app.add_middleware(Gate)
    app.add_middleware(Lanes)
    return app


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, memory: Memory, stop: Event, drain_s: float) -> None:
        super().__init__(config)
        self._memory = memory
        self._stop = stop
        self._drain_s = drain_s

    async def on_tick(self, counter: int) -> bool:
        # A signal may have come before uvicorn took over the handlers.
        return await super().on_tick(counter) or self._stop.is_set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._memory.wind_down()
        self._stop.set()
        _logger.info("Stopping. Requests under way will finish.")
        deadline = time.monotonic() + self._drain_s
        while time.monotonic() < deadline and not self.force_exit:
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)
        children.end_all()


def serve(
    memory: Memory,
    host: str,
    port: int,
    tell: Callable[[str], None],
    stop: Event,
    drain_s: float = 0,
) -> None:
    """Runs until it is interrupted. `tell` is given what the operator should know.

    A signal sets `stop`. It then listens for `drain_s` more, and lets requests finish.
    """
    check_address(memory, host)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Unavailable(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
    with listener:
        # Connections inherit this. Without it a small answer waits 40 ms for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        children.serving.set()
        for notice in memory.init().notices:
            tell(notice)
        name = f"[{host}]" if family == socket.AF_INET6 else host
        url = f"http://{name}:{listener.getsockname()[1]}"
        tell(f"Serving {memory.home}. The console is at {url} and the API docs at {url}/docs")
        _logger.info("Serving at %s.", url)
        # A short request hands the GIL over dozens of times, and waits this long for each return.
        sys.setswitchinterval(_SWITCH_S)
        config = uvicorn.Config(
            Observer(create_app(memory, local_only=is_loopback(host))),
            log_config=None,
            log_level="warning",
            access_log=False,
            timeout_graceful_shutdown=_GRACE_S,
        )
        _Server(config, memory, stop, drain_s).run([listener])

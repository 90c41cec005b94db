"""The server that runs the application."""

import asyncio
import logging
import socket
import sys
import time
from collections.abc import Callable
from threading import Event

import uvicorn

from ...memory.facade import Memory
from ...memory.serving import end_queries, wind_down
from ...runtime.errors import Unavailable
from ...runtime.network import is_loopback
from .app import create_app
from .guards import check_address
from .observing import Observer

_SWITCH_S = 0.0005
_GRACE_S = 25
"""For requests under way. Kubernetes kills a process 30 s after it asks it to stop."""

_logger = logging.getLogger("hitherto")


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
        wind_down(self._memory)
        self._stop.set()
        _logger.info("Stopping. Requests under way will finish.")
        deadline = time.monotonic() + self._drain_s
        while time.monotonic() < deadline and not self.force_exit:
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)
        end_queries()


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

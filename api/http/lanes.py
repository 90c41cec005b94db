"""Shares the server's threads. A request beyond its sender's share waits, and holds none."""

import asyncio
import re
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from time import monotonic
from weakref import WeakValueDictionary

from anyio.to_thread import current_default_thread_limiter
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...runtime.priority import prioritised
from .callers import secret_in
from .problems import Refusal, route_path

READY = "/api/ready"
_THREADS = 128
_FOR_KEY = 32
_FOR_KEY_IN_NAMESPACE = 8
_WAIT_S = 60
_SHARED_S = 1
_HEAD_START_S = 0.02
_JSON_BYTES_A_SECOND = 4 << 20
_UNPACED_BYTES = 32 << 10
_NAMESPACE = re.compile(r"/(?:v1/namespaces|ns)/([^/]*)")


class Lanes:
    """It goes by the secret that is sent, since looking up its key would take a thread."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._lanes = WeakValueDictionary[tuple[object, ...], asyncio.Semaphore]()
        self._last_secret, self._shared_until = "", 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or route_path(scope) == READY:
            return await self._app(scope, receive, send)
        current_default_thread_limiter().total_tokens = _THREADS
        request = HTTPConnection(scope)
        sender = asyncio.get_running_loop(), (secret := secret_in(request).strip())
        named = _NAMESPACE.match(route_path(scope))
        # Those that wait for a position must not hold back the write that reaches it.
        place = named and (named[1], route_path(scope)[named.end() :] == "/position")
        widths = {(*sender, place): _FOR_KEY_IN_NAMESPACE, sender: _FOR_KEY}
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(_WAIT_S):
                    for name, width in widths.items():
                        lane = self._lanes.setdefault(name, asyncio.Semaphore(width))
                        await held.enter_async_context(lane)
            except TimeoutError:
                detail = "Too many of your requests are waiting. Nothing was written. Try again."
                refusal = Refusal("unavailable", detail, {"Retry-After": "1"})
                return await refusal(scope, receive, send)
            if self._is_shared(secret):
                start = self._lanes.setdefault((*sender, "start", None), asyncio.Semaphore())
                held.enter_context(await _head_start(start))
            is_json = "json" in request.headers.get("content-type", "").lower()
            if is_json and not route_path(scope).endswith("/import"):
                pace = self._lanes.setdefault((*sender, "pace", None), asyncio.Semaphore())
                receive = partial(_paced, receive, pace)
            with prioritised():
                return await self._app(scope, receive, send)

    def _is_shared(self, secret: str) -> bool:
        """Whether two keys have called lately."""
        if secret and secret != self._last_secret:
            self._shared_until = monotonic() + _SHARED_S if self._last_secret else 0
            self._last_secret = secret
        return monotonic() < self._shared_until


async def _head_start(start: asyncio.Semaphore) -> ExitStack:
    """A sender's next request starts when this one has ended, or is old enough to give way.
    Otherwise a flood of short requests would take a share of the GIL for each."""
    await start.acquire()
    head_start = ExitStack()
    head_start.callback(start.release)
    asyncio.get_running_loop().call_later(_HEAD_START_S, head_start.close)
    return head_start


async def _paced(receive: Receive, pace: asyncio.Semaphore) -> Message:
    """JSON is parsed on the event loop, which no sender may keep busy."""
    message = await receive()
    if (size := len(message.get("body", b""))) > _UNPACED_BYTES or message.get("more_body"):
        async with pace:
            await asyncio.sleep(size / _JSON_BYTES_A_SECOND)
    return message

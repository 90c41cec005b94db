"""The two clients: how each reaches the server."""

import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2
from anyio.to_thread import run_sync

from ...memory.core.checks import check_namespace
from ...runtime.errors import InvalidInput, Unauthenticated, Unavailable
from ...runtime.network import names_loopback, needing_proxy
from .methods import Methods
from .requests import Exchange, Request, content_of, lost, segment

_DEFAULT_URL = "http://127.0.0.1:8642"
_CONNECT_TIMEOUT_S = 5
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


class _Connected(Methods):
    _http: Any

    def __init__(
        self,
        url: str | None = None,
        namespace: str = "default",
        *,
        api_key: str | None = None,
        timeout_s: float = 330,
    ) -> None:
        """`url` and `api_key` default to `HITHERTO_URL` and `HITHERTO_API_KEY`."""
        self._url = (url or os.environ.get("HITHERTO_URL") or _DEFAULT_URL).rstrip("/")
        self._namespace = check_namespace(namespace)
        self._secret = _checked(
            os.environ.get("HITHERTO_API_KEY", "") if api_key is None else api_key
        )
        self._owns_connections = True
        self._host = _host_of(self._url)
        timeout = httpx2.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_TIMEOUT_S))
        with needing_proxy():
            self._http = self._open(timeout, is_direct=names_loopback(self._url))

    __init__.__qualname__ = "Client.__init__"  # A wrong argument's TypeError quotes this.

    def _open(self, timeout: httpx2.Timeout, *, is_direct: bool) -> object:
        raise NotImplementedError

    @property
    def namespace(self) -> str:
        return self._namespace

    def in_namespace(self, namespace: str) -> Self:
        """A cheap handle on another namespace, good until this client is closed."""
        other = copy(self)
        other._namespace, other._owns_connections = check_namespace(namespace), False
        return other

    def with_key(self, secret: str) -> Self:
        """A cheap handle that sends another key. The server checks it at the first call."""
        other = self.in_namespace(self._namespace)
        other._secret = _checked(secret)
        return other

    @contextmanager
    def _sending(self, request: Request) -> Generator[httpx2.Request]:
        if self._http.is_closed:
            raise InvalidInput("This client is closed. Open another.")
        target = request.target
        if target.startswith("~"):
            target = f"/v1/namespaces/{segment(self._namespace, 'namespace')}{target[1:]}"
        headers = {"Authorization": f"Bearer {self._secret}"} if self._secret else {}
        if request.content is not None:
            headers["Content-Type"] = request.media_type
        try:
            yield self._http.build_request(
                request.verb, self._url + target, content=request.content, headers=headers
            )
        except httpx2.InvalidURL as error:
            raise InvalidInput(f"The request cannot be made: {error}.") from error
        except _NEVER_SENT as error:
            raise Unavailable(f"Cannot reach Hitherto at {self._host}: {error}.") from error
        except httpx2.RequestError as error:
            cause = f"Hitherto at {self._host} did not answer ({type(error).__name__})."
            raise lost(cause, request) from error


class Client(_Connected):
    """One namespace of a server, with the methods, results and errors of `Memory`.

    Threads may share it.
    """

    def _open(self, timeout: httpx2.Timeout, *, is_direct: bool) -> object:
        return httpx2.Client(
            timeout=timeout, transport=httpx2.HTTPTransport() if is_direct else None
        )

    def _run(self, exchange: Exchange) -> bytes:
        step = _advance(exchange, None)
        while isinstance(step, Request):
            with self._sending(step) as request:
                response = self._http.send(request)
            step = _advance(exchange, content_of(response, step))
        return step

    def close(self) -> None:
        if self._owns_connections:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClient(_Connected):
    """As `Client`, with methods to await."""

    def _open(self, timeout: httpx2.Timeout, *, is_direct: bool) -> object:
        transport = httpx2.AsyncHTTPTransport() if is_direct else None
        return httpx2.AsyncClient(timeout=timeout, transport=transport)

    async def _run(self, exchange: Exchange) -> bytes:
        # In a thread, as a step may read or write a file.
        step = await run_sync(_advance, exchange, None)
        while isinstance(step, Request):
            with self._sending(step) as request:
                response = await self._http.send(request)
            step = await run_sync(_advance, exchange, content_of(response, step))
        return step

    async def close(self) -> None:
        if self._owns_connections:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _advance(exchange: Exchange, answer: bytes | None) -> Request | bytes:
    try:
        return next(exchange) if answer is None else exchange.send(answer)
    except StopIteration as end:
        return end.value


def _host_of(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_bare = not (parts.query or parts.fragment)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_bare:
            return parts.netloc.rpartition("@")[2]
    raise InvalidInput(f"The server's URL must be like {_DEFAULT_URL}.")


def _checked(secret: str) -> str:
    """Or the HTTP library would quote it in an error."""
    secret = secret.strip()
    if not (secret.isascii() and secret.isprintable()):
        raise Unauthenticated("The API key holds characters that no key has.")
    return secret

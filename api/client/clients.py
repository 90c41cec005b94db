"""The two clients: how each reaches the server, and a failed answer as the error that it was."""

import os
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2
from anyio.to_thread import run_sync
from pydantic import BaseModel

from ...memory.core.checks import check_namespace
from ...runtime.errors import (
    InvalidInput,
    OutcomeUnknown,
    RateLimited,
    Unauthenticated,
    Unavailable,
)
from ...runtime.network import names_loopback, needing_proxy
from ..codes import error_of
from ..operations import Endpoint, Operations
from .exchanges import Exchange, HttpCall, exchange, segment

_DEFAULT_URL = "http://127.0.0.1:8642"
_CONNECT_TIMEOUT_S = 5
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_REPORTS = ("/api/health", "/api/ready")
"""They tell of an outage in their usual body."""


class _BaseClient(Operations):
    _HTTP: Any
    _TRANSPORT: Any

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
            direct = self._TRANSPORT() if names_loopback(self._url) else None  # Past any proxy.
            self._http = self._HTTP(timeout=timeout, transport=direct)

    __init__.__qualname__ = "Client.__init__"  # A wrong argument's TypeError quotes this.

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
    def _built(self, request: HttpCall) -> Generator[httpx2.Request]:
        if self._http.is_closed:
            raise InvalidInput("This client is closed. Open another.")
        target = request.target
        if target.startswith("~"):
            target = f"/v1/namespaces/{segment(self._namespace, 'namespace')}{target[1:]}"
        headers = {"Authorization": f"Bearer {self._secret}"} if self._secret else {}
        try:
            built = self._http.build_request(request.verb, self._url + target, **request.body)
            built.headers.update(headers)
            yield built
        except (httpx2.InvalidURL, UnicodeEncodeError) as error:
            raise InvalidInput(f"The request cannot be made: {error}.") from error
        except _NEVER_SENT as error:
            raise Unavailable(f"Cannot reach Hitherto at {self._host}: {error}.") from error
        except httpx2.RequestError as error:
            cause = f"Hitherto at {self._host} did not answer ({type(error).__name__})."
            raise _lost(cause, request) from error


class Client(_BaseClient):
    """One namespace of a server, with the methods, results and errors of `Memory`.

    Threads may share it.
    """

    _HTTP, _TRANSPORT = httpx2.Client, httpx2.HTTPTransport

    def _call(self, endpoints: Sequence[Endpoint], arguments: Any, options: Any) -> BaseModel:
        steps = exchange(endpoints, arguments, options)
        step = _advance(steps, None)
        while isinstance(step, HttpCall):
            with self._built(step) as request:
                response = self._http.send(request)
            step = _advance(steps, content_of(response, step))
        return step

    def close(self) -> None:
        if self._owns_connections:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClient(_BaseClient):
    """As `Client`, with methods to await."""

    _HTTP, _TRANSPORT = httpx2.AsyncClient, httpx2.AsyncHTTPTransport

    async def _call(self, endpoints: Sequence[Endpoint], arguments: Any, options: Any) -> BaseModel:
        steps = exchange(endpoints, arguments, options)
        step = await run_sync(_advance, steps, None)  # In a thread, as it may read or write a file.
        while isinstance(step, HttpCall):
            with self._built(step) as request:
                response = await self._http.send(request)
            step = await run_sync(_advance, steps, content_of(response, step))
        return step

    async def close(self) -> None:
        if self._owns_connections:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _advance(steps: Exchange, answer: bytes | None) -> HttpCall | BaseModel:
    try:
        return next(steps) if answer is None else steps.send(answer)
    except StopIteration as end:
        return end.value


def content_of(response: httpx2.Response, sent: HttpCall) -> bytes:
    status, media_type = response.status_code, response.headers.get("content-type", "")
    is_report = sent.target in _REPORTS and (status, media_type) == (503, "application/json")
    if status == 200 or is_report:
        return response.content
    if (problem := _problem_in(response)) is None:
        cause = f"HTTP {status} came from something other than Hitherto. Check the URL and proxy."
        raise _lost(cause, sent) if status >= 500 else Unavailable(cause)
    error = error_of(problem, status)
    if isinstance(error, OutcomeUnknown):
        error.episode_ids = tuple(problem.get("episode_ids", ()))
    if isinstance(error, RateLimited):
        with suppress(KeyError, ValueError):
            error.retry_after_s = int(response.headers["retry-after"])
    raise error


def _lost(cause: str, sent: HttpCall) -> Unavailable:
    """The request went out, and nobody knows what came of it."""
    if sent.verb == "GET":
        return Unavailable(cause)
    error = OutcomeUnknown(cause)
    error.episode_ids = sent.episode_ids
    return error


def _problem_in(response: httpx2.Response) -> dict[str, Any] | None:
    """A gateway may speak RFC 9457 too, and its 502 or 504 says nothing of the write."""
    is_problem = response.headers.get("content-type") == "application/problem+json"
    if is_problem and response.status_code not in (502, 504):
        with suppress(ValueError, TypeError, KeyError):
            problem = response.json()
            if isinstance(problem["code"], str) and isinstance(problem["detail"], str):
                return problem
    return None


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

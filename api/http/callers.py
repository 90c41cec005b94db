"""Who is calling: the `Memory` that a request may use, and who is turned away at the door."""

import asyncio
from ipaddress import ip_address
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from ...memory.core.checks import shown
from ...memory.facade import Memory
from ...runtime.errors import Forbidden, HithertoError, InvalidInput, Unauthenticated
from ...runtime.network import is_loopback, names_loopback
from .openapi import CLOCKS
from .peers import Peer, peer_at
from .problems import problem_of, route_path

_MAKE_A_KEY = "Make one with `hitherto keys create admin --role admin --all-namespaces`."

_RELAYED = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_DOUBTS: dict[Peer, str] = {
    "proxy": "looks relayed by a proxy",
    "other account": "comes from another account",
    "unknown": "comes from an account that the system does not name",
}


def check_address(memory: Memory, host: str) -> None:
    """Raises unless the server may listen there."""
    if not memory.requires_key() and not is_loopback(host):
        raise InvalidInput(
            f"With no API keys the server listens on loopback only, not on {host!r}. {_MAKE_A_KEY}"
        )


def secret_in(request: HTTPConnection) -> str:
    """Empty if the request has none."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    bearer = secret.strip() if scheme.lower() == "bearer" else ""
    return bearer or request.headers.get("x-api-key", "")


async def admitted(request: HTTPConnection) -> Memory:
    """Held to the caller's key. A server with no keys ignores whatever key is sent."""
    if not hasattr(request.state, "memory"):
        request.state.memory = await run_in_threadpool(_admit, request)
    return request.state.memory


# This puts the key into the OpenAPI document. `admitted` does the checking.
_BEARER = HTTPBearer(auto_error=False, description="An API key. `X-API-Key` is read as well.")


async def _home(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Memory:
    memory, route = await admitted(request), request.scope["route"]
    if route_path(request.scope).startswith("/v1/"):
        await _check_nothing_is_ignored(request, route)
    return memory


async def _check_nothing_is_ignored(request: Request, route: APIRoute) -> None:
    """A misspelt clock would be answered for now, and a misplaced `dry_run` would be no dry run."""
    known = {parameter.alias for parameter in route.dependant.query_params}
    known.update(CLOCKS if request.method == "GET" else ())
    for name in request.query_params.keys() - known:
        raise InvalidInput(f"{shown(name)} is not a query parameter of this route.")
    takes_body = route.body_field or "requestBody" in (route.openapi_extra or {})
    if not takes_body and (await request.body()).strip() not in (b"", b"{}", b"null"):
        raise InvalidInput("This route takes no body. Its options go in the query string.")


Home = Annotated[Memory, Depends(_home)]
"""Held to the caller's key, if the server has any."""


async def _in_namespace(
    home: Home, namespace: Annotated[str, Path(examples=["default"])]
) -> Memory:
    return home.in_namespace(namespace)


InNamespace = Annotated[Memory, Depends(_in_namespace)]


class Gate:
    """Refuses before a body is read. A GET has none, and is left to its route: a few are open."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = HTTPConnection(scope)
            try:
                await _check_own_or_keyed(request)
                if scope["method"] not in ("GET", "HEAD"):
                    await admitted(request)
            except HithertoError as error:
                return await problem_of(error)(scope, receive, send)
        return await self._app(scope, receive, send)


def _admit(request: HTTPConnection) -> Memory:
    memory: Memory = request.app.state.memory
    if request.app.state.local_only and not memory.requires_key():
        return memory
    if not (secret := secret_in(request)):
        raise Unauthenticated("This server needs an API key, as `Authorization: Bearer hk_...`.")
    return memory.with_key(secret)


async def _check_own_or_keyed(request: HTTPConnection) -> None:
    memory: Memory = request.app.state.memory
    if memory.requires_key(cached=True) or not (doubt := await _doubt_about(request)):
        return
    if not await run_in_threadpool(memory.requires_key):
        raise Forbidden(
            "With no API keys this server answers only the programs of the account that runs it, "
            f"and this request {doubt}. Other callers need a key. {_MAKE_A_KEY}"
        )


async def _doubt_about(request: HTTPConnection) -> str | None:
    headers, client, server = request.headers, request.client, request.scope.get("server")
    # First, because uvicorn takes the caller's address from such a header. Stock nginx adds
    # none, but all except its latest versions relay in HTTP/1.0.
    if request.scope.get("http_version") == "1.0" or any(n.startswith(_RELAYED) for n in headers):
        return _DOUBTS["proxy"]
    # A page in the user's browser can reach loopback too; it gives itself away by its name.
    urls = (f"//{headers.get('host', 'localhost')}", headers.get("origin", "//localhost"))
    if not all(map(names_loopback, urls)):
        return "has a Host or an Origin that is not loopback"
    if client and _is_ip(client.host) and not is_loopback(client.host):
        return "comes from another machine"
    if not (client and server and _is_ip(client.host) and _is_ip(server[0])):
        return None  # A call within the process, or a Unix socket, which has permissions.
    return _DOUBTS.get(await asyncio.to_thread(peer_at, client, server))


def _is_ip(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True

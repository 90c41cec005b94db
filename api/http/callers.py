"""Who is calling: the `Memory` that a request may use, and who is turned away at the door."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from ...events.errors import Forbidden, HithertoError, Unauthenticated
from ...memory.facade import Memory
from ...memory.serving import requires_key
from .problems import problem_of

MAKE_A_KEY = "Make one with `hitherto keys create admin --role admin --all-namespaces`."


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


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


class Gate:
    """Refuses before a body is read. A GET has none, and is left to its route: a few are open."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = HTTPConnection(scope)
            try:
                await _check_local_or_keyed(request)
                if scope["method"] not in ("GET", "HEAD"):
                    await admitted(request)
            except HithertoError as error:
                return await problem_of(error)(scope, receive, send)
        return await self._app(scope, receive, send)


def _admit(request: HTTPConnection) -> Memory:
    memory: Memory = request.app.state.memory
    if request.app.state.local_only and not requires_key(memory):
        return memory
    if not (secret := secret_in(request)):
        raise Unauthenticated("This server needs an API key, as `Authorization: Bearer hk_...`.")
    return memory.with_key(secret)


async def _check_local_or_keyed(request: HTTPConnection) -> None:
    """A page in the user's browser can reach loopback too; it gives itself away by its name."""
    headers = request.headers
    urls = (f"//{headers.get('host', 'localhost')}", headers.get("origin", "//localhost"))
    if all(map(_names_loopback, urls)) and not _is_remote(request):
        return
    if not await run_in_threadpool(requires_key, request.app.state.memory):
        raise Forbidden(
            "With no API keys this server answers only requests whose address, Host and Origin "
            f"are loopback. {MAKE_A_KEY}"
        )


def _is_remote(request: HTTPConnection) -> bool:
    """Behind a local proxy, the address is the one that it forwards. A Unix socket has none."""
    try:
        return not ip_address(request.client.host if request.client else "").is_loopback
    except ValueError:
        return False


def _names_loopback(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname)
    except ValueError:
        return False

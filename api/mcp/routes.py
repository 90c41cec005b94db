"""MCP's streamable HTTP transport, as two routes of the server."""

from importlib import import_module

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import Message, Receive, Scope, Send

from ...memory.facade import Memory
from ...runtime.errors import InvalidInput
from ..http.callers import admitted
from ..operations import NAMESPACE_PATH

router = APIRouter(include_in_schema=False)


@router.post("/mcp")
@router.post(f"{NAMESPACE_PATH}/mcp")
async def _mcp(request: Request) -> Response:
    if request.query_params:
        raise InvalidInput(f"MCP takes no query. For a namespace, use {NAMESPACE_PATH}/mcp.")
    home = await admitted(request)
    memory = home.in_namespace(request.path_params.get("namespace", home.namespace))
    # Read here, so that a body past a limit is refused as on any other route.
    body = await request.body()
    # On first use, and in a thread, so that neither the start nor other requests wait for the SDK.
    await run_in_threadpool(import_module, ".server", __package__)
    return _SdkResponse(memory, body)


class _SdkResponse(Response):
    """Lets the SDK answer."""

    def __init__(self, memory: Memory, asked: bytes) -> None:
        super().__init__()
        self._memory = memory
        self._unread: list[Message] = [{"type": "http.request", "body": asked}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from .server import answer_http

        async def replayed() -> Message:
            return self._unread.pop() if self._unread else await receive()

        await answer_http(self._memory, scope, replayed, send)

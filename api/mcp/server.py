"""The tools behind the MCP SDK, on either transport. Importing the SDK takes about a second."""

import logging
from functools import cache
from importlib.metadata import version
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import MCPError, stdio_server, types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from starlette.types import Receive, Scope, Send

from ...memory.core.checks import MAX_REQUEST_BYTES, parse, shown
from ...memory.facade import Memory
from ...runtime.errors import HithertoError
from ..codes import CRASHED
from .replies import failure
from .schemas import mended, schema_of
from .tools import INSTRUCTIONS, TOOLS

_VERSION = version("hitherto")
_SCHEMA_POLL_S = 2

_logger = logging.getLogger("hitherto")


def serve_stdio(memory: Memory) -> None:
    """Until the client closes the standard input."""

    async def serve() -> None:
        changes = _ToolChanges()
        server = server_of(memory, changes)
        options = server.create_initialization_options(NotificationOptions(tools_changed=True))
        async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
            tasks.start_soon(changes.watch, memory)
            await server.run(reading, writing, options)
            tasks.cancel_scope.cancel()

    anyio.run(serve)


async def answer_http(memory: Memory, scope: Scope, receive: Receive, send: Send) -> None:
    """One request. No session outlives it, so any process can take the next, and checks its key."""
    manager = StreamableHTTPSessionManager(
        server_of(memory),
        json_response=True,
        stateless=True,
        max_request_body_size=MAX_REQUEST_BYTES,
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


def server_of(memory: Memory, changes: "_ToolChanges | None" = None) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        has_schema = bool(await run_sync(_has_schema, memory))
        if changes:
            changes.listed = context.session, has_schema
        return types.ListToolsResult(tools=_listed(has_schema))

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {shown(call.name)}.")
        text, failed = await run_sync(_run, memory, call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    return Server(
        "hitherto",
        version=_VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(changes.bus) if changes else None,
    )


def _run(memory: Memory, name: str, given: dict[str, Any]) -> tuple[str, bool]:
    tool = TOOLS[name]
    try:
        arguments = parse(tool.takes, mended(given, schema_of(tool.takes)))
        with memory.one_call():
            return tool.run(memory, arguments), False
    except HithertoError as error:
        return failure(error), True
    except Exception:
        _logger.exception("The MCP tool %s failed.", name)
        return CRASHED, True


def _has_schema(memory: Memory) -> bool | None:
    """None if memory cannot say: that must neither empty the list of tools nor end the server."""
    try:
        with memory.one_call(free=True):
            return bool(memory.schema().types)
    except Exception:
        _logger.debug("The schema could not be read.", exc_info=True)
        return None


class _ToolChanges:
    """Tells a client on stdio when the tools for records come or go. It polls, since any
    process may set a schema."""

    def __init__(self) -> None:
        self.bus = InMemorySubscriptionBus()
        self.listed: tuple[ServerSession, bool] | None = None
        """Who asked for the tools last, and whether there was a schema then."""

    async def watch(self, memory: Memory) -> None:
        while True:
            await anyio.sleep(_SCHEMA_POLL_S)
            if (listed := self.listed) and await run_sync(_has_schema, memory) == (not listed[1]):
                self.listed = listed[0], not listed[1]
                # Each era of the protocol hears one of the two.
                await self.bus.publish(ToolsListChanged())
                await listed[0].send_tool_list_changed()


@cache
def _listed(has_schema: bool) -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=" ".join((tool.takes.__doc__ or "").split()),
            input_schema=schema_of(tool.takes),
            annotations=types.ToolAnnotations(
                title=name.replace("_", " ").capitalize(),
                read_only_hint=tool.effect == "reads",
                destructive_hint=tool.effect == "removes",
                open_world_hint=False,
            ),
        )
        for name, tool in TOOLS.items()
        if has_schema or not tool.needs_schema
    ]

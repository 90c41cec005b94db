"""The tools behind the MCP SDK, on either transport. Importing the SDK takes about a second."""

import logging
from functools import cache
from importlib.metadata import version
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import MCPError, stdio_server, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import NullableSchema, WithDefaultSchema
from starlette.types import Receive, Scope, Send

from ...memory.core.checks import MAX_REQUEST_BYTES, parse, shown
from ...memory.facade import Memory
from ...runtime.errors import HithertoError
from ..codes import CRASHED
from .replies import failure
from .tools import INSTRUCTIONS, TOOLS

_VERSION = version("hitherto")

_logger = logging.getLogger("hitherto")


def serve_stdio(memory: Memory) -> None:
    """Until the client closes the standard input."""

    async def serve() -> None:
        server = server_of(memory)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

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


def server_of(memory: Memory) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_listed())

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
    )


def _run(memory: Memory, name: str, given: dict[str, Any]) -> tuple[str, bool]:
    tool = TOOLS[name]
    # Models often spell "left out" as null.
    given = {field: value for field, value in given.items() if value is not None}
    try:
        return tool.run(memory, parse(tool.takes, given)), False
    except HithertoError as error:
        return failure(error), True
    except Exception:
        _logger.exception("The MCP tool %s failed.", name)
        return CRASHED, True


@cache
def _listed() -> list[types.Tool]:
    listed: list[types.Tool] = []
    for name, tool in TOOLS.items():
        schema = tool.takes.model_json_schema(schema_generator=_Terse)
        del schema["title"]
        hints = types.ToolAnnotations(
            title=name.replace("_", " ").capitalize(),
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "removes",
            open_world_hint=False,
        )
        description = " ".join(schema.pop("description").split())
        schema = _inlined(schema, schema.pop("$defs", {}))
        listed.append(
            types.Tool(name=name, description=description, input_schema=schema, annotations=hints)
        )
    return listed


class _Terse(GenerateJsonSchema):
    """Every conversation pays for these schemas in tokens."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


def _inlined(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Some clients do not follow `$ref`. Here only the items of lists have one."""
    for field in schema["properties"].values():
        if reference := field.get("items", {}).get("$ref"):
            field["items"] = definitions[reference.rpartition("/")[2]]
            field["items"].pop("title", None)
    return schema

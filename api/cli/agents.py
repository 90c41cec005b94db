"""Commands that an agent's own program starts."""

from contextlib import suppress

from ...memory.facade import Memory
from ...memory.serving import wind_down
from .commands import Command


def mcp(memory: Memory) -> None:
    """Serve one namespace to an MCP client, on the standard input and output.

    For MCP over HTTP, run `hitherto serve` and use /mcp.

    Examples:
      hitherto mcp --namespace work
      claude mcp add hitherto -- hitherto mcp
    """
    from ..mcp.server import serve_stdio

    with suppress(KeyboardInterrupt):
        serve_stdio(memory)
    wind_down(memory)


def hook(memory: Memory) -> None:
    """Recall before a Claude Code turn, and store the turn after it.

    Name it as the hook for UserPromptSubmit and for Stop. It reads the event from the standard
    input. It uses the home, or else the server at HITHERTO_URL with HITHERTO_API_KEY.

    Examples:
      hitherto hook --namespace work < event.json
    """
    from ..agents.hook import run

    run(memory)


COMMANDS: list[Command] = [mcp, hook]

"""The doors to `Memory`: the command line, HTTP, MCP, a client, and adapters for agents."""

import os


def default_namespace() -> str:
    """Of every command that is given no `--namespace`."""
    return os.environ.get("HITHERTO_NAMESPACE") or "default"

"""Long-term memory for AI agents that knows when each fact was true and when it was learned."""

from typing import TYPE_CHECKING

from .runtime.errors import (
    Conflict,
    Damaged,
    Forbidden,
    HithertoError,
    InvalidInput,
    NotFound,
    OutcomeUnknown,
    RateLimited,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

if TYPE_CHECKING:
    from .api.agents.memory_tool import AsyncMemoryTool as AsyncMemoryTool
    from .api.agents.memory_tool import MemoryTool as MemoryTool
    from .api.agents.store import LangGraphStore as LangGraphStore
    from .api.client.clients import AsyncClient, Client
    from .memory.facade import Memory

    __version__: str
else:
    # Imported on first use, so that `hitherto --help` starts at once. Those that need an extra
    # stay out of `__all__`, or `import *` would fail without it.
    _LAZY = {
        "Memory": (".memory.facade", None),
        "Client": (".api.client.clients", None),
        "AsyncClient": (".api.client.clients", None),
        "MemoryTool": (".api.agents.memory_tool", "claude"),
        "AsyncMemoryTool": (".api.agents.memory_tool", "claude"),
        "LangGraphStore": (".api.agents.store", "langgraph"),
    }

    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version("hitherto")
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from contextlib import nullcontext
        from importlib import import_module

        from .runtime.extras import needing_extra

        module, extra = _LAZY[name]
        with needing_extra(extra) if extra else nullcontext():
            return getattr(import_module(module, __name__), name)


__all__ = [
    "AsyncClient",
    "Client",
    "Conflict",
    "Damaged",
    "Forbidden",
    "HithertoError",
    "InvalidInput",
    "Memory",
    "NotFound",
    "OutcomeUnknown",
    "RateLimited",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
]

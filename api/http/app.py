"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI

from ...memory.facade import Memory
from ..console import mounting as console
from ..mcp import mounting as mcp
from ..openclaw import mounting as openclaw
from ..supermemory import mounting as supermemory
from . import (
    analysts,
    documents,
    dreams,
    erasure,
    keys,
    monitoring,
    operations,
    overviews,
    reads,
    records,
    summaries,
    writes,
)
from .callers import Gate
from .guards import BodyLimit
from .lanes import Lanes
from .openapi import PROBLEMS, Documented
from .problems import answer_errors_as_problems


def create_app(memory: Memory, *, local_only: bool = True) -> FastAPI:
    """Unless `local_only`, it asks for an API key even while there is none."""
    app = Documented(
        title="Hitherto",
        summary="Long-term memory that knows when each fact was true and when it was learned.",
        version=version("hitherto"),
        responses=PROBLEMS,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name.rstrip("_"),
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.memory, app.state.local_only = memory, local_only
    for door in (
        writes,
        documents,
        reads,
        summaries,
        overviews,
        records,
        dreams,
        analysts,
        operations,
        erasure,
        keys,
        monitoring,
    ):
        app.include_router(door.router)
    for other in (openclaw, supermemory, mcp, console):
        other.mount(app)
    answer_errors_as_problems(app)
    app.add_middleware(BodyLimit)
    app.add_middleware(Gate)
    app.add_middleware(Lanes)
    return app

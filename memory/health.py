"""Whether the service is well."""

from collections import Counter
from typing import Literal

from pydantic import Field

from ..events.claims import Frozen
from ..events.errors import HithertoError
from ..graph.rows import StatusRow
from ..graph.snapshot import Snapshot
from .audit import namespaces
from .engine import Engine
from .listings import current_by_category


class Health(Frozen):
    status: Literal["ok", "degraded"]
    memories: int = Field(description="Current facts, over all namespaces.")
    pending: int
    failed: int
    lag: int = Field(description="Commits that are in the log and not yet in the graph.")
    problems: list[str]


def health(engine: Engine) -> Health:
    """Reports the graph as it stands, without waiting for it to catch up."""
    totals = Counter[object]()
    problems: list[str] = []
    try:
        for namespace in namespaces(engine).namespaces:
            projected = engine.graph.checkpoint(namespace.name).position
            snapshot = Snapshot(engine.graph, namespace.name, projected)
            totals["lag"] += max(namespace.position - projected, 0)
            totals["memories"] += sum(current_by_category(snapshot, engine.now()).values())
            unfinished = ("status", "in", ("pending", "failed"))
            totals.update(snapshot.count_by(StatusRow, "status", unfinished))
    except HithertoError as error:
        problems.append(str(error))
    return Health(
        status="degraded" if problems else "ok",
        memories=totals["memories"],
        pending=totals["pending"],
        failed=totals["failed"],
        lag=totals["lag"],
        problems=problems,
    )

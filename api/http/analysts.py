"""Routes for analysts."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from ...memory.views import results
from .downloads import download
from .parameters import (
    NAMESPACE_PATH,
    AsOf,
    InNamespace,
    KnownAt,
    QueryRequest,
)

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Analyse"])

_FILES = {"graphml": ("application/graphml+xml", "graphml"), "csv": ("application/zip", "zip")}


@router.post("/cypher")
def cypher(
    memory: InNamespace, body: QueryRequest, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Table:
    """A read-only query, with `$namespace`, `$as_of` and `$known_at` filled in.

    On Neo4j it sees every namespace, and only the latest position.
    """
    return memory.cypher(**body.arguments(as_of, known_at))


@router.get(
    "/graph",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type, _ in _FILES.values()}}},
)
def export_graph(
    memory: InNamespace, format: Literal["graphml", "csv"] = "graphml", known_at: KnownAt = None
) -> StreamingResponse:
    """The namespace's graph, as GraphML or as a zip of CSV tables."""
    media_type, ending = _FILES[format]
    return download(
        lambda file: memory.export_graph(file, format=format, known_at=known_at),
        memory.home,
        media_type,
        {"Content-Disposition": f'attachment; filename="graph.{ending}"'},
    )

"""Routes for analysts."""

from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field, StrictFloat, StrictInt

from ...memory import results
from .downloads import download
from .parameters import AS_OF, KNOWN_AT, NAMESPACE_PATH, AsOf, Body, InNamespace, KnownAt

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Analyse"])

_FILES = {"graphml": ("application/graphml+xml", "graphml"), "csv": ("application/zip", "zip")}


class CypherRequest(Body):
    query: str
    parameters: dict[str, Any] | None = Field(
        None, description="Besides `$namespace`, `$as_of` and `$known_at`."
    )
    limit: StrictInt | None = Field(None, description="1,000 rows by default, up to 100,000.")
    timeout_s: StrictFloat | None = Field(None, description="10 by default, up to 300.")
    as_of: str | None = Field(None, description=AS_OF)
    known_at: StrictInt | str | None = Field(None, description=KNOWN_AT)


@router.post("/cypher")
def cypher(
    memory: InNamespace, body: CypherRequest, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Table:
    """A read-only query. On Neo4j it sees every namespace."""
    given = {name: value for name, value in body if value is not None}
    arguments: dict[str, Any] = {"as_of": as_of, "known_at": known_at, **given}
    return memory.cypher(**arguments)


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

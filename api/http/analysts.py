"""Routes for analysts."""

from collections.abc import Iterator
from itertools import chain
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Literal, cast

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field, StrictFloat, StrictInt

from ...memory import results
from .parameters import AS_OF, KNOWN_AT, NAMESPACE_PATH, AsOf, Body, InNamespace, KnownAt

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Analyse"])

_FILES = {"graphml": ("application/graphml+xml", "graphml"), "csv": ("application/zip", "zip")}
_CHUNK_BYTES = 1 << 16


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

    def chunks() -> Iterator[bytes]:
        with TemporaryFile(dir=memory.home) as spool:
            memory.export_graph(cast(BinaryIO, spool), format=format, known_at=known_at)
            spool.seek(0)
            while chunk := spool.read(_CHUNK_BYTES):
                yield chunk

    media_type, ending = _FILES[format]
    headers = {"Content-Disposition": f'attachment; filename="graph.{ending}"'}
    # The first chunk is taken here, so that a failure is still answered as a problem.
    rest = chunks()
    return StreamingResponse(chain([next(rest)], rest), media_type=media_type, headers=headers)

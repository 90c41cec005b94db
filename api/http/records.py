"""Routes for schemas, typed records, SQL and questions."""

import io
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field, StrictInt

from ...memory.records import results
from ...memory.views.results import Asked, Table
from ..arguments import conditions, record_name, text_pairs
from .parameters import NAMESPACE_PATH, AsOf, Body, Clocked, InNamespace, KnownAt, QueryRequest

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Records"])


async def _body(request: Request) -> io.BytesIO:
    return io.BytesIO(await request.body())


def _takes(*media_types: str) -> dict[str, Any]:
    content = {each: {"schema": {"type": "string"}} for each in media_types}
    return {"requestBody": {"required": True, "content": content}}


RawBody = Annotated[io.BytesIO, Depends(_body)]
Paths = Annotated[list[str] | None, Query(description="`Type` or `Type.field`. May be repeated.")]


class WriteRecordsRequest(Body):
    records: list[Any] = Field(description="Each: `type`, `values`, and `id`, `key` or `delete`.")
    at: str | None = None
    speaker: str | None = None
    agent: str | None = None
    session: str | None = None
    episode: str | None = Field(None, description="An id, with which a retry counts once.")
    if_position: StrictInt | None = Field(None, description="409 unless the log is still there.")


class AskRequest(Clocked):
    question: str
    top_k: StrictInt | None = None


@router.put("/schema", openapi_extra=_takes("application/yaml"))
def set_schema(
    memory: InNamespace,
    body: RawBody,
    rename: Annotated[list[str] | None, Query(description="`Type.old=new`, or `Old=New`.")] = None,
    convert: Paths = None,
    clear: Paths = None,
    drop: Paths = None,
    rekey: Paths = None,
    dry_run: bool = False,
) -> results.SchemaChange:
    """The body is an XMD file. The query holds the plan for changes that need one."""
    return memory.set_schema(
        body,
        rename=text_pairs(rename, "rename"),
        convert=convert or (),
        clear=clear or (),
        drop=drop or (),
        rekey=rekey or (),
        dry_run=dry_run,
    )


@router.get("/schema")
def schema(
    memory: InNamespace, as_of: AsOf = None, known_at: KnownAt = None
) -> results.SchemaDetail:
    return memory.schema(as_of=as_of, known_at=known_at)


@router.post("/records")
def write_records(memory: InNamespace, body: WriteRecordsRequest) -> results.RecordsWritten:
    """Creates, updates, renames, deletes, links and unlinks."""
    return memory.write_records(**dict(body))


@router.post("/records/{type}", openapi_extra=_takes("text/csv", "application/jsonl"))
def load_records(
    memory: InNamespace,
    type: str,
    body: RawBody,
    encoding: str | None = None,
    at: str | None = None,
    speaker: str | None = None,
    agent: str | None = None,
    session: str | None = None,
    episode: str | None = None,
    if_position: int | None = None,
) -> results.RecordsWritten:
    """The body is a file with a row for each record."""
    labels: dict[str, Any] = {"at": at, "speaker": speaker, "agent": agent, "session": session}
    return memory.load_records(
        body, type=type, encoding=encoding, episode=episode, if_position=if_position, **labels
    )


@router.get("/records/{type}")
def records(
    memory: InNamespace,
    type: str,
    where: Annotated[list[str] | None, Query(description="`plan=pro`, `seats>5`.")] = None,
    limit: int = 100,
    cursor: str | None = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Records:
    return memory.records(
        type, conditions(where), limit=limit, cursor=cursor, as_of=as_of, known_at=known_at
    )


@router.get("/records/{type}/{name:path}")
def record(
    memory: InNamespace, type: str, name: str, as_of: AsOf = None, known_at: KnownAt = None
) -> results.RecordDetail:
    """`name` is an id, the value of a one-field key, or the key as a JSON object."""
    return memory.record(type, record_name(name), as_of=as_of, known_at=known_at)


@router.get("/lineage/{type}/{name:path}")
def lineage(
    memory: InNamespace, type: str, name: str, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Lineage:
    """Each value that the record's fields have held, and where it came from."""
    return memory.lineage(type, record_name(name), as_of=as_of, known_at=known_at)


@router.post("/sql")
def sql(
    memory: InNamespace, body: QueryRequest, as_of: AsOf = None, known_at: KnownAt = None
) -> Table:
    """One SELECT, on a table for each record type and on `facts`."""
    return memory.sql(**body.arguments(as_of, known_at))


@router.post("/ask")
def ask(
    memory: InNamespace, body: AskRequest, as_of: AsOf = None, known_at: KnownAt = None
) -> Asked:
    """Claude's answer, with its query or citations. Without Claude, the evidence alone."""
    return memory.ask(**body.arguments(as_of, known_at))

"""Routes for operators: health, the log, replay, export and import."""

import time
from functools import lru_cache
from tempfile import TemporaryFile
from typing import BinaryIO, cast

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field, StrictInt

from ...memory.access.results import Status
from ...memory.core.options import Configured
from ...memory.facade import Memory
from ...memory.imports.results import Imported
from ...memory.operations.health import Health
from ...memory.serving import check_role, requires_key
from ...memory.views import results
from ...runtime.errors import Forbidden, Unauthenticated, Unavailable
from .callers import admitted, secret_in
from .downloads import download
from .parameters import KNOWN_AT, NAMESPACE_PATH, Body, Home, InNamespace, KnownAt

router = APIRouter(tags=["Operate"])

_JSON_LINES = "application/x-ndjson"
_STATUS_HOLDS_S = 2


class RebuildRequest(Body):
    into_namespace: str | None = None
    known_at: StrictInt | str | None = Field(None, description=KNOWN_AT)


class ConfigureRequest(Body):
    """What is left out stays as it is."""

    steering: str | None = Field(None, description="Instructions for the Claude extractor.")
    dreaming: bool | None = Field(None, description="If false, no dream runs here.")
    buckets: dict[str, str] | None = Field(None, description="A profile's topics, described.")


@lru_cache(maxsize=1)
def _status(home: Memory, period: int) -> Status:
    """Anyone may ask, and health visits every namespace, so one answer serves for a period."""
    return Status(status=home.health().status)


async def _health(request: Request) -> Health | Status:
    home: Memory = request.app.state.memory
    try:
        return await run_in_threadpool((await admitted(request)).health)
    except Unauthenticated:
        if secret_in(request):
            raise
    except Forbidden:
        pass
    except Unavailable:
        # The log is down, so no key can be checked. Health still says why, if none is needed.
        if request.app.state.local_only and not requires_key(home, cached=True):
            return await run_in_threadpool(home.health)
        return Status(status="degraded")
    return await run_in_threadpool(_status, home, int(time.monotonic() // _STATUS_HOLDS_S))


@router.get("/api/health")
async def health(request: Request, response: Response) -> Health | Status:
    """Answers 503, with the same body, while the status is not `ok`. Once there are API keys, all
    but the status needs a key for all namespaces."""
    report = await _health(request)
    response.status_code = 200 if report.status == "ok" else 503
    return report


@router.get("/v1/namespaces")
def namespaces(memory: Home) -> results.Namespaces:
    return memory.namespaces()


@router.get(f"{NAMESPACE_PATH}/log")
def log(
    memory: InNamespace, limit: int = 20, max_events: int | None = None, known_at: KnownAt = None
) -> results.Log:
    """The latest commits, with their events, or with only the first `max_events` of each."""
    return memory.log(limit=limit, max_events=max_events, known_at=known_at)


@router.get(f"{NAMESPACE_PATH}/digest")
def digest(memory: InNamespace, known_at: KnownAt = None) -> results.Digest:
    """One hash of all that is believed. It does not depend on `as_of`."""
    return memory.digest(known_at=known_at)


@router.post(f"{NAMESPACE_PATH}/rebuild")
def rebuild(memory: InNamespace, body: RebuildRequest | None = None) -> results.Digest:
    """Builds the graph afresh from the log: in place, or into a new, read-only namespace."""
    return memory.rebuild(**dict(body or ()))


@router.post("/v1/rebuild")
def rebuild_all(memory: Home) -> results.Digests:
    return memory.rebuild_all()


@router.get(f"{NAMESPACE_PATH}/position")
def position(memory: InNamespace, at_least: int = 0, timeout_s: float = 10) -> results.Written:
    """Answers once the log and the graph have reached a position, or with 503 after the time."""
    return memory.position(at_least=at_least, timeout_s=timeout_s)


@router.get(f"{NAMESPACE_PATH}/options")
def options(memory: InNamespace, known_at: KnownAt = None) -> Configured:
    return memory.options(known_at=known_at)


@router.patch(f"{NAMESPACE_PATH}/options")
def configure(memory: InNamespace, body: ConfigureRequest) -> Configured:
    """Sets the options that are given, and leaves the others."""
    return memory.configure(**body.model_dump())


@router.get("/v1/organisation/options")
def organisation_options(memory: Home) -> Configured:
    return memory.options(organisation=True)


@router.patch("/v1/organisation/options")
def configure_organisation(memory: Home, body: ConfigureRequest) -> Configured:
    """Sets the steering for all namespaces."""
    return memory.configure(**body.model_dump(), organisation=True)


@router.post(f"{NAMESPACE_PATH}/verify")
def verify(memory: InNamespace) -> results.Verified:
    """Checks that the log's chain is intact and that the graph equals a fresh replay."""
    return memory.verify()


@router.get(
    f"{NAMESPACE_PATH}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {_JSON_LINES: {}}}},
)
def export(memory: InNamespace, known_at: KnownAt = None) -> StreamingResponse:
    """The namespace's whole log, readable, as JSON Lines."""
    return download(lambda file: memory.export(file, known_at=known_at), memory.home, _JSON_LINES)


@router.post(
    f"{NAMESPACE_PATH}/import",
    openapi_extra={"requestBody": {"required": True, "content": {_JSON_LINES: {}}}},
)
async def import_(
    memory: InNamespace, request: Request, speaker: str | None = None, user: str | None = None
) -> Imported:
    """Reads an export into this namespace, which must be empty or share its history. Or reads
    openclaw-supermemory's database, a ChatGPT or Claude export, or Mem0's JSON: `speaker` names
    the user, and `user` picks one `user_id` from Mem0's."""
    await run_in_threadpool(check_role, memory, "admin")
    with TemporaryFile(dir=memory.home) as spool:
        async for chunk in request.stream():
            spool.write(chunk)
        spool.seek(0)
        stream = cast(BinaryIO, spool)
        return await run_in_threadpool(memory.import_, stream, speaker=speaker, user=user)

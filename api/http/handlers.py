"""The routes that do more than call their method: they carry a file, or read or set a header."""

from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import chain
from tempfile import TemporaryFile
from typing import Any, BinaryIO, NamedTuple, TypeVar, cast

from fastapi import Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from ...memory.facade import Memory
from ...runtime.errors import InvalidInput
from ..redaction import redacted

F = TypeVar("F", bound=Callable[..., object])

_CHUNK_BYTES = 1 << 16
_JSON_LINES = "application/x-ndjson"
_GRAPHS = {"graphml": ("application/graphml+xml", "graphml"), "csv": ("application/zip", "zip")}


class Handler(NamedTuple):
    run: Callable[..., Any]
    """Takes the `Memory` and the route's arguments, and any `request` or `response`."""
    takes: tuple[str, ...] = ()
    """The media types of a body that is a file. The arguments are then in the query."""
    gives: tuple[str, ...] = ()
    """Those of an answer that is a file."""


HANDLERS: dict[str, Handler] = {}
"""By the name of the route. A docstring describes it in OpenAPI, in place of the method's."""


def _handler(takes: tuple[str, ...] = (), gives: tuple[str, ...] = ()) -> Callable[[F], F]:
    def register(run: F) -> F:
        HANDLERS[run.__name__] = Handler(run, takes, gives)
        return run

    return register


@_handler()
def ingest_batch(memory: Memory, request: Request, **given: Any) -> object:
    """Remembers up to 1,000 messages, all or none. With the header `Hitherto-Redact: secrets`,
    API tokens and private keys are taken out of their text first."""
    if request.headers.get("hitherto-redact") == "secrets":
        episodes = given["episodes"]
        given["episodes"] = [e.model_copy(update={"text": redacted(e.text)}) for e in episodes]
    return memory.ingest_batch(**given)


@_handler()
def ingest_chat(memory: Memory, file: UploadFile, **given: Any) -> object:
    content = BytesIO(file.file.read())
    content.name = file.filename or "The file"
    return memory.ingest_chat(content, **given)


@_handler()
def add_document(memory: Memory, **given: Any) -> object:
    """Stores a text, or fetches a URL. The same `id` makes a new version."""
    if "content" in given:
        return memory.add_document(**given)
    if "url" not in given:
        raise InvalidInput("Give `content`, or a `url` to fetch.")
    if "name" in given:
        raise InvalidInput("`name` goes with `content`. For a URL, give a `title`.")
    return memory.add_url(**given)


@_handler()
def upload_document(memory: Memory, file: UploadFile, **given: Any) -> object:
    """Stores a file of up to 200 MiB. Its type comes from its content."""
    given.setdefault("name", file.filename)
    return memory.add_document(file.file.read(), **given)


@_handler(takes=("application/yaml",))
async def set_schema(memory: Memory, request: Request, **given: Any) -> object:
    """The body is an XMD file. The query holds the plan for changes that need one."""
    return await run_in_threadpool(memory.set_schema, BytesIO(await request.body()), **given)


@_handler(takes=("text/csv", "application/jsonl"))
async def load_records(memory: Memory, request: Request, **given: Any) -> object:
    """The body is a file with a row for each record."""
    return await run_in_threadpool(memory.load_records, BytesIO(await request.body()), **given)


@_handler(takes=(_JSON_LINES,))
async def import_(memory: Memory, request: Request, **given: Any) -> object:
    await run_in_threadpool(memory.check_role, "admin")  # Before a long upload.
    with TemporaryFile(dir=memory.home) as spool:
        async for chunk in request.stream():
            spool.write(chunk)
        spool.seek(0)
        return await run_in_threadpool(memory.import_, cast(BinaryIO, spool), **given)


@_handler(gives=(_JSON_LINES,))
def export(memory: Memory, **given: Any) -> object:
    return _download(memory, lambda file: memory.export(file, **given), _JSON_LINES)


@_handler(gives=tuple(media_type for media_type, _ in _GRAPHS.values()))
def export_graph(memory: Memory, **given: Any) -> object:
    media_type, ending = _GRAPHS[given["format"]]
    answer = _download(memory, lambda file: memory.export_graph(file, **given), media_type)
    answer.headers["Content-Disposition"] = f'attachment; filename="graph.{ending}"'
    return answer


@_handler()
def create_key(memory: Memory, response: Response, **given: Any) -> object:
    """Once the first key exists, every request needs one."""
    response.headers["Cache-Control"] = "no-store"
    return memory.create_key(**given)


def _download(memory: Memory, write: Callable[[BinaryIO], object], media_type: str) -> Response:
    def chunks() -> Iterator[bytes]:
        with TemporaryFile(dir=memory.home) as spool:
            write(cast(BinaryIO, spool))
            spool.seek(0)
            while chunk := spool.read(_CHUNK_BYTES):
                yield chunk

    # The first chunk is taken here, so that a failure is still answered as a problem.
    rest = chunks()
    return StreamingResponse(chain([next(rest)], rest), media_type=media_type)

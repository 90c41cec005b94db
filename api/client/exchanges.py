"""A call of a client as requests and answers. It does no I/O on the network, so both share it."""

import inspect
import json
import secrets
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import PurePath
from typing import Any, NamedTuple, cast
from urllib.parse import quote, urlencode

from pydantic import BaseModel, ValidationError

from ...memory.core.checks import MAX_FILE_BYTES, MAX_REQUEST_BYTES, as_json
from ...memory.documents.requests import NOT_CONTENT
from ...memory.files.delivery import deliver
from ...memory.files.textfiles import File, read_text, reading
from ...runtime.errors import Forbidden, InvalidInput, TooLarge, Unavailable
from ..arguments import takes_list
from ..operations import ENDPOINTS, PLACE, Endpoint

_SIGNS = ("=", "<", ">")
_NO_NAME = " "
"""A part with no file name would not count as a file. The server ignores a blank one."""


class HttpCall(NamedTuple):
    verb: str
    target: str
    """The path, where a leading `~` stands for the namespace's, and the query."""
    body: Mapping[str, Any] = {}
    """As httpx takes it."""
    episode_ids: tuple[str, ...] = ()


Arguments = dict[str, Any]
"""Those that were given and are not None, so that the server's defaults apply."""
Steps = Generator[HttpCall, bytes, bytes]
"""Yields requests, is sent their answers, and returns the result's JSON."""
Exchange = Generator[HttpCall, bytes, BaseModel]


def exchange(endpoints: Sequence[Endpoint], arguments: Sequence[Any], options: Any) -> Exchange:
    name, signature = endpoints[0].method.__name__, inspect.signature(endpoints[0].method)
    try:
        _, *bound = signature.bind(None, *arguments, **options).arguments.items()
    except TypeError as error:
        raise TypeError(f"Client.{name}() {error}") from None
    given = {argument: value for argument, value in bound if value is not None}
    for argument, value in given.items():
        if isinstance(value, str) and takes_list(signature.parameters[argument].annotation):
            given[argument] = [value]
    endpoint = next((each for each in endpoints if _fits(each, given)), endpoints[0])
    if name in _STEPS:
        content = yield from _STEPS[name](endpoint, given)
    else:
        content = yield _request(endpoint, given)
    try:
        return endpoint.result.model_validate_json(content, extra="ignore")  # It may be newer.
    except ValidationError as error:
        raise Unavailable(
            f"The answer to {name} is not Hitherto's, or is of another version. Check the URL."
        ) from error


def segment(value: object, name: str) -> str:
    """A dot is escaped too, or an id of two dots would climb the path."""
    if not (text := _as_text(value)).strip():
        raise InvalidInput(f"{name} is empty.")
    try:
        return quote(text, safe=":").replace(".", "%2E")
    except UnicodeEncodeError:
        raise InvalidInput(f"{name} is not valid Unicode.") from None


def _fits(endpoint: Endpoint, given: Arguments) -> bool:
    is_implied = all(bool(given.get(name)) == value for name, value in endpoint.fixed.items())
    return is_implied and given.keys() >= set(endpoint.places.values())


def _request(endpoint: Endpoint, given: Arguments, file: bytes | None = None) -> HttpCall:
    """Arguments fill the path's places. The rest are a JSON body, or else the query."""
    rest = _sendable(endpoint, given)
    places = {place: segment(rest.pop(name, ""), name) for place, name in endpoint.places.items()}
    path = PLACE.sub(lambda place: places[place[1]], endpoint.path)
    if file is None and endpoint.verb in ("POST", "PATCH"):
        body = {"content": json.dumps(rest), "headers": {"Content-Type": "application/json"}}
        return HttpCall(endpoint.verb, path, body)
    query = urlencode(rest, doseq=True, errors="replace")
    return HttpCall(endpoint.verb, f"{path}?{query}" if query else path, {"content": file})


def _form(endpoint: Endpoint, given: Arguments, name: str, file: bytes) -> HttpCall:
    fields = {field: _as_text(value) for field, value in _sendable(endpoint, given).items()}
    return HttpCall(endpoint.verb, endpoint.path, {"data": fields, "files": {"file": (name, file)}})


def _sendable(endpoint: Endpoint, given: Arguments) -> Arguments:
    for name in given.keys() & endpoint.local:
        raise InvalidInput(f"`{name}` cannot be given through a server.")
    return as_json({k: v for k, v in given.items() if k not in endpoint.fixed}, "The arguments")


def _as_text(value: object) -> str:
    plain = as_json(value, "The arguments")
    return plain if isinstance(plain, str) else json.dumps(plain)


def _bytes_of(file: File, limit: int = MAX_REQUEST_BYTES) -> bytes:
    """A path is the caller's own, and never reaches the server."""
    with reading(file) as (name, stream):
        if len(content := stream.read(limit + 1)) > limit:
            raise TooLarge(f"{name} is over a request's limit of {limit >> 20} MiB.")
    return content


def _with_id(episode: Any) -> Any:
    """Chosen here, so that a caller who gets no answer can still retry safely."""
    if not isinstance(episode, Mapping):
        return episode
    fields = cast(Mapping[str, Any], episode)
    return {**fields, "id": f"e{secrets.token_hex(8)}"} if fields.get("id") is None else fields


def _ingest(endpoint: Endpoint, given: Arguments) -> Steps:
    named = _with_id(given)
    return (yield _request(endpoint, named)._replace(episode_ids=(named["id"],)))


def _ingest_batch(endpoint: Endpoint, given: Arguments) -> Steps:
    episodes = [_with_id(each) for each in given["episodes"]]
    ids = tuple(str(cast(Any, each)["id"]) for each in episodes if isinstance(each, Mapping))
    return (yield _request(endpoint, given | {"episodes": episodes})._replace(episode_ids=ids))


def _ingest_chat(endpoint: Endpoint, given: Arguments) -> Steps:
    with reading(given.pop("file")) as (name, stream):
        content = _bytes_of(stream)
    return (yield _form(endpoint, given, PurePath(name).name or _NO_NAME, content))


def _add_document(endpoint: Endpoint, given: Arguments) -> Steps:
    if isinstance(given.get("content"), str):
        return (yield _request(endpoint, given))
    if hasattr(content := given.pop("content", None), "read"):
        content = _bytes_of(cast(File, content), MAX_FILE_BYTES)
    if not isinstance(content, bytes | bytearray):
        raise InvalidInput(NOT_CONTENT)
    return (yield _form(ENDPOINTS["upload_document"], given, _NO_NAME, bytes(content)))


def _extract(endpoint: Endpoint, given: Arguments) -> Steps:
    if not isinstance(given.get("schema", ""), str):
        with reading(given["schema"]) as (name, stream):
            given["schema"] = read_text(name, stream, MAX_REQUEST_BYTES)
    return (yield _request(endpoint, given))


def _set_schema(endpoint: Endpoint, given: Arguments) -> Steps:
    schema = given.pop("schema")
    content = schema.encode() if isinstance(schema, str) else _bytes_of(schema)
    if "rename" in given:
        given["rename"] = _as_text(given["rename"])
    return (yield _request(endpoint, given, content))


def _load_records(endpoint: Endpoint, given: Arguments) -> Steps:
    if "type" not in given:
        raise InvalidInput("Through a server, give the `type` of the rows, or use write_records.")
    return (yield _request(endpoint, given, _bytes_of(given.pop("file"))))


def _records(endpoint: Endpoint, given: Arguments) -> Steps:
    given["where"] = [
        f"{test.strip()}{'' if test.strip().endswith(_SIGNS) else '='}"
        f"{'' if value is None else _as_text(value)}"
        for test, value in given.get("where", {}).items()
    ]
    return (yield _request(endpoint, given))


def _create_key(endpoint: Endpoint, given: Arguments) -> Steps:
    if "namespaces" not in given:
        given["namespaces"] = [json.loads((yield _request(ENDPOINTS["stats"], {})))["namespace"]]
    return (yield _request(endpoint, given))


def _health(endpoint: Endpoint, given: Arguments) -> Steps:
    report = yield _request(endpoint, given)
    if report.startswith(b'{"status"') and len(status := json.loads(report)) == 1:
        if status["status"] != "ok":
            raise Unavailable(f"The server is {status['status']}, and says no more to this key.")
        raise Forbidden("This needs a key for all namespaces. `ready` needs none.")
    return report


def _export(endpoint: Endpoint, given: Arguments) -> Steps:
    """The answer is the file, so the result comes from another read of the same position."""
    file, clock = given.pop("file"), {k: v for k, v in given.items() if k == "known_at"}
    if endpoint.name == "export":
        result = yield _request(ENDPOINTS["digest"], clock)
    else:
        result = yield _request(ENDPOINTS["facts"], clock | {"limit": 1})
    given["known_at"] = json.loads(result)["position"]
    deliver([(yield _request(endpoint, given))], file)
    return result


def _import(endpoint: Endpoint, given: Arguments) -> Steps:
    from ...memory.files.databases import is_database, path_of, whole_copy

    with reading(given.pop("file")) as (name, stream), ExitStack() as scratch:
        file: File = stream
        if path_of(stream) and is_database(name, stream):  # The server cannot see its -wal file.
            file = scratch.enter_context(whole_copy(name, stream, None))
        content = _bytes_of(file, MAX_FILE_BYTES)
    return (yield _request(endpoint, given, content))


_STEPS: dict[str, Callable[[Endpoint, Arguments], Steps]] = {
    "ingest": _ingest,
    "ingest_batch": _ingest_batch,
    "ingest_chat": _ingest_chat,
    "add_document": _add_document,
    "extract": _extract,
    "set_schema": _set_schema,
    "load_records": _load_records,
    "records": _records,
    "create_key": _create_key,
    "health": _health,
    "export": _export,
    "export_graph": _export,
    "import_": _import,
}
"""For the methods whose routes take their arguments in another form."""

"""The calls whose route takes their arguments in another form."""

import json
import secrets
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any, cast

from ...memory.core.checks import MAX_FILE_BYTES, MAX_REQUEST_BYTES
from ...memory.documents.requests import NOT_CONTENT
from ...memory.files.delivery import deliver
from ...memory.files.textfiles import File, read_text, reading
from ...runtime.errors import Forbidden, InvalidInput, TooLarge, Unavailable
from .requests import Arguments, Exchange, as_text, request, upload

Route = Callable[[Arguments], Exchange]

_SIGNS = ("=", "<", ">")


def either(name: str, route_with: str, route_without: str) -> Route:
    def exchange(given: Arguments) -> Exchange:
        return (yield request(route_with if name in given else route_without, given))

    return exchange


def deciding(decision: str) -> Route:
    return either("dream", f"POST ~/dreams/{{dream}}/{decision}", f"POST ~/edits/{decision}")


def options(verb: str) -> Route:
    def exchange(given: Arguments) -> Exchange:
        whose = "/v1/organisation" if given.pop("organisation", False) else "~"
        return (yield request(f"{verb} {whose}/options", given))

    return exchange


def ingest(given: Arguments) -> Exchange:
    named = _with_id(given)
    return (yield request("POST ~/episodes", named)._replace(episode_ids=(named["id"],)))


def ingest_batch(given: Arguments) -> Exchange:
    episodes = [_with_id(each) for each in given["episodes"]]
    sent = request("POST ~/episodes/batch", given | {"episodes": episodes})
    ids = tuple(str(cast(Any, each)["id"]) for each in episodes if isinstance(each, Mapping))
    return (yield sent._replace(episode_ids=ids))


def ingest_chat(given: Arguments) -> Exchange:
    if "progress" in given:
        raise InvalidInput("A server reports no `progress`. It answers when the file is done.")
    with reading(given.pop("file")) as (name, stream):
        content = bytes_of(stream)
    return (yield upload("~/episodes/chat", given, PurePath(name).name, content))


def add_document(given: Arguments) -> Exchange:
    if isinstance(content := given.get("content"), str):
        return (yield request("POST ~/documents", given))
    if hasattr(content, "read"):
        content = bytes_of(given["content"], MAX_FILE_BYTES)
    if not isinstance(content, bytes | bytearray):
        raise InvalidInput(NOT_CONTENT)
    fields = {name: value for name, value in given.items() if name not in ("content", "name")}
    return (yield upload("~/documents/upload", fields, given.get("name", ""), bytes(content)))


def extract(given: Arguments) -> Exchange:
    if not isinstance(given.get("schema", ""), str):
        with reading(given["schema"]) as (name, stream):
            given["schema"] = read_text(name, stream, MAX_REQUEST_BYTES)
    return (yield request("POST ~/extract", given))


def set_schema(given: Arguments) -> Exchange:
    schema = given.pop("schema")
    content = schema.encode() if isinstance(schema, str) else bytes_of(schema)
    if "rename" in given:
        given["rename"] = as_text(given["rename"])
    return (yield request("PUT ~/schema", given, content, "application/yaml"))


def load_records(given: Arguments) -> Exchange:
    if "type" not in given:
        raise InvalidInput("Through a server, give the `type` of the rows, or use write_records.")
    content = bytes_of(given.pop("file"))
    return (yield request("POST ~/records/{type}", given, content))


def records(given: Arguments) -> Exchange:
    given["where"] = [
        f"{test.strip()}{'' if test.strip().endswith(_SIGNS) else '='}"
        f"{'' if value is None else as_text(value)}"
        for test, value in given.get("where", {}).items()
    ]
    return (yield request("GET ~/records/{type}", given))


def pin(given: Arguments) -> Exchange:
    return (yield request("PUT ~/facts/{fact}/pin", given, b""))


def rebuild_all(given: Arguments) -> Exchange:
    """The route would ignore `into`, and rebuild every graph in place."""
    if given:
        raise InvalidInput("`into` names a folder, so it cannot be given through a server.")
    return (yield request("POST /v1/rebuild", given))


def create_key(given: Arguments) -> Exchange:
    if "namespaces" not in given:
        given["namespaces"] = [json.loads((yield request("GET ~/stats", {})))["namespace"]]
    return (yield request("POST /v1/keys", given))


def health(given: Arguments) -> Exchange:
    report = yield request("GET /api/health", given)
    if report.startswith(b'{"status"') and len(status := json.loads(report)) == 1:
        if status["status"] != "ok":
            raise Unavailable(f"The server is {status['status']}, and says no more to this key.")
        raise Forbidden("This needs a key for all namespaces. `ready` needs none.")
    return report


def export(given: Arguments) -> Exchange:
    file = given.pop("file")
    digest = yield request("GET ~/digest", given)
    deliver([(yield request("GET ~/export", {"known_at": json.loads(digest)["position"]}))], file)
    return digest


def export_graph(given: Arguments) -> Exchange:
    file = given.pop("file")
    clock = {"known_at": given["known_at"]} if "known_at" in given else {}
    point = yield request("GET ~/facts", clock | {"limit": 1})
    given["known_at"] = json.loads(point)["position"]
    deliver([(yield request("GET ~/graph", given))], file)
    return point


def import_(given: Arguments) -> Exchange:
    content = bytes_of(given.pop("file"), MAX_FILE_BYTES)
    return (yield request("POST ~/import", given, content))


def bytes_of(file: File, limit: int = MAX_REQUEST_BYTES) -> bytes:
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

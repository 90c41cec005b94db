"""A route for each row of the table of operations."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from inspect import Parameter
from typing import Annotated, Any

from fastapi import APIRouter, Form, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from ...memory.facade import Memory
from ..arguments import conditions, record_name, text_pairs, wire_type
from ..operations import ENDPOINTS, NAMESPACE_PATH, Endpoint
from .callers import Home, InNamespace
from .handlers import HANDLERS, Handler
from .models import Body, UploadForm, body_of
from .openapi import CLOCKS, description_of

_SERVED_ELSEWHERE = {"health", "ready", "add_url"}
"""The first two need no key, and the third shares the route of `add_document`."""
_NEEDS_A_BODY = {"add_document", "revert", "approve", "decline", "forget", "erase"}
"""Each of their fields may be left out, but not all of them."""
_READERS: dict[str, dict[str, Callable[[Any], object]]] = {
    "set_schema": {"rename": partial(text_pairs, name="rename")},
    "records": {"where": conditions},
    "record": {"name": record_name},
    "lineage": {"name": record_name},
}
"""For the arguments that a URL can hold only as text."""


def _add(router: APIRouter, endpoint: Endpoint) -> None:
    handler = HANDLERS.get(endpoint.name, Handler(endpoint.method))
    readers = _READERS.get(endpoint.name, {})
    is_async = inspect.iscoroutinefunction(handler.run)
    run = handler.run if is_async else partial(run_in_threadpool, handler.run)

    # A plain `def` would cost a second trip to a thread, to check the answer.
    async def answer(memory: Memory, body: Body | None = None, **given: Any) -> object:
        arguments: dict[str, Any] = dict(endpoint.fixed)
        for name, value in given.items():
            if value is not None:
                read = readers.get(name)
                arguments[endpoint.places.get(name, name)] = read(value) if read else value
        # A clock in the body outranks one in the query.
        return await run(memory, **arguments | (body.arguments() if body else {}))

    vars(answer)["__signature__"] = inspect.Signature(list(_parameters(endpoint, handler)))
    router.add_api_route(
        endpoint.path.replace("~", NAMESPACE_PATH),
        answer,
        methods=[endpoint.verb],
        name=endpoint.name,
        tags=[endpoint.section],
        description=inspect.getdoc(handler.run) or inspect.getdoc(endpoint.method),
        **_media_types(endpoint, handler),
    )


def _parameters(endpoint: Endpoint, handler: Handler) -> Iterator[Parameter]:
    """As FastAPI reads them. A POST or a PATCH has its arguments in the body, others in the URL."""
    yield _parameter("memory", InNamespace if endpoint.path.startswith("~") else Home)
    for name, kind in handler.run.__annotations__.items():
        if kind in (Request, Response):
            yield _parameter(name, kind)
    for place in endpoint.places:
        yield _parameter(place, Annotated[str, Path(description=description_of(endpoint, place))])
    in_query = list(endpoint.parameters)
    if in_query and endpoint.verb in ("POST", "PATCH") and not handler.takes:
        yield _body(endpoint)
        in_query = CLOCKS if "as_of" in in_query else ()
    for name in in_query:
        parameter = endpoint.parameters[name]
        kind, default = wire_type(parameter.annotation, as_text=True), parameter.default
        if default == ():
            kind, default = kind | None, None
        query = Query(description=description_of(endpoint, name))
        yield _parameter(name, Annotated[kind, query], default)


def _body(endpoint: Endpoint) -> Parameter:
    model = body_of(endpoint)
    if issubclass(model, UploadForm):
        return _parameter("body", Annotated[model, Form(media_type="multipart/form-data")])
    is_needed = endpoint.verb == "PATCH" or endpoint.name in _NEEDS_A_BODY
    if is_needed or any(field.is_required() for field in model.model_fields.values()):
        return _parameter("body", model)
    return _parameter("body", model | None, None)


def _parameter(name: str, kind: object, default: object = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)


def _media_types(endpoint: Endpoint, handler: Handler) -> dict[str, Any]:
    if handler.gives:
        files: dict[str, object] = {each: {} for each in handler.gives}
        return {"response_class": StreamingResponse, "responses": {200: {"content": files}}}
    files = {each: {"schema": {"type": "string"}} for each in handler.takes}
    extra = {"requestBody": {"required": True, "content": files}} if files else None
    return {"response_model": endpoint.result, "openapi_extra": extra}


router = APIRouter()
for _endpoint in ENDPOINTS.values():
    if _endpoint.name not in _SERVED_ELSEWHERE:
        _add(router, _endpoint)

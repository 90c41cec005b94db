"""Every error as RFC 9457 problem details, or as the product whose door it is would put it."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from ...memory.core.checks import refusal
from ...runtime.errors import HithertoError, InvalidInput, OutcomeUnknown, RateLimited
from ..codes import CRASHED, ERRORS, code_of

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description=f"One of {', '.join(ERRORS)}. More may be added.")
    detail: str
    episode_ids: tuple[str, ...] = Field((), description="With outcome_unknown: retry with these.")


class Refusal(Response):
    """Problem details, unless the request's path belongs to another product's door."""

    def __init__(
        self, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: object
    ) -> None:
        _, status = ERRORS[code]
        body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
        body |= {"code": code, "detail": detail, **more}
        super().__init__(json.dumps(body), status, headers, MEDIA_TYPE)
        self.detail, self._given_headers = detail, headers
        self.faults: Sequence[Mapping[str, Any]] = ()
        """What pydantic found wrong with the request, if that is the cause."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = getattr(scope.get("app"), "state", None)
        dialects: Mapping[str, Dialect] = getattr(state, "dialects", {})
        for paths, dialect in dialects.items():
            if re.match(paths, route_path(scope)):
                status, body = dialect(self)
                answer = Response(json.dumps(body), status, self._given_headers, "application/json")
                return await answer(scope, receive, send)
        return await super().__call__(scope, receive, send)


Dialect = Callable[[Refusal], tuple[int, object]]
"""Gives the status and the body that another product would."""


def problem_of(error: HithertoError) -> Refusal:
    code = code_of(error)
    _, status = ERRORS[code]
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    if isinstance(error, RateLimited):
        headers = {"Retry-After": str(error.retry_after_s)}
    more = {"episode_ids": error.episode_ids} if isinstance(error, OutcomeUnknown) else {}
    return Refusal(code, str(error), headers, **more)


def answer_errors_as_problems(app: FastAPI, dialects: Mapping[str, Dialect]) -> None:
    """Each dialect stands under a pattern for the start of its product's paths."""
    app.state.dialects = dialects
    for kind in (HithertoError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _as_problem)


async def _as_problem(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        answer = problem_of(_invalid_request(error))
        answer.faults = error.errors()
        return answer
    if isinstance(error, HTTPException):
        if error.status_code in (404, 405):
            return _unrouted(request, error.status_code)
        return Refusal("too_large" if error.status_code == 413 else "invalid_input", error.detail)
    if isinstance(error, HithertoError):
        return problem_of(error)
    # The server logs the exception after this answer.
    return Refusal("internal_error", CRASHED)


def _unrouted(request: Request, status: int) -> Refusal:
    detail = f"There is no {request.method} {request.url.path}."
    if status == 404:
        return Refusal("no_such_route", detail)
    # The framework names only the methods of the first route with this path.
    path, routes = route_path(request.scope), iter_route_contexts(request.app.routes)
    methods = {each for it in routes for each in it.methods or () if it.path_regex.match(path)}
    allowed = ", ".join(sorted(methods)) or "GET"  # The console's files are no route.
    return Refusal("method_not_allowed", f"{detail} It takes {allowed}.", {"Allow": allowed})


def route_path(scope: Scope) -> str:
    return scope["path"].removeprefix(scope.get("root_path", ""))


def _invalid_request(error: RequestValidationError) -> InvalidInput:
    problems = error.errors()
    # A form's field may be bad JSON too. Its place is a name, and the body's an offset.
    if problems[0]["type"] == "json_invalid" and isinstance(problems[0]["loc"][1], int):
        cause, offset = problems[0]["ctx"]["error"], problems[0]["loc"][1]
        line = str(error.body)[:offset].count("\n") + 1
        return InvalidInput(f"The body is not valid JSON at line {line}: {cause}.")
    if isinstance(error.body, bytes):
        return InvalidInput("Send the body as JSON, with `Content-Type: application/json`.")
    return refusal({**each, "loc": each["loc"][1:] or each["loc"]} for each in problems)

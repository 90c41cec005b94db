"""What the routes share: the caller's `Memory`, the namespace, and the two clocks."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request, UploadFile
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import ConfigDict, Field, Json, StrictFloat, StrictInt, field_validator

from ...events.claims import Role
from ...memory.core.bounded import Input
from ...memory.core.checks import shown
from ...memory.facade import Memory
from ...runtime.errors import InvalidInput
from .callers import admitted
from .problems import route_path

NAMESPACE_PATH = "/v1/namespaces/{namespace}"
CLOCKS = ("as_of", "known_at")
AS_OF = "Valid time, ISO 8601: what was true then. A bare date means the end of that day."
KNOWN_AT = "Record time, ISO 8601, or a position in the log: what was believed then."


class Body(Input):
    # FastAPI warns of a body whose schema is left until first use.
    model_config = ConfigDict(defer_build=False)


class Clocked(Body):
    as_of: str | None = Field(None, description=AS_OF)
    known_at: StrictInt | str | None = Field(None, description=KNOWN_AT)

    def arguments(self, as_of: str | None, known_at: str | None) -> dict[str, Any]:
        """The body's clocks outrank those of the query string."""
        given = {name: value for name, value in self if value is not None}
        return {"as_of": as_of, "known_at": known_at, **given}


class QueryRequest(Clocked):
    query: str
    parameters: dict[str, Any] | None = None
    limit: StrictInt | None = Field(None, description="1,000 rows by default, up to 100,000.")
    timeout_s: StrictFloat | None = Field(None, description="10 by default, up to 300.")


class Upload(Body):
    file: UploadFile
    at: str | None = None
    speaker: str | None = None
    role: Role | None = None
    session: str | None = None
    agent: str | None = None
    metadata: Json[dict[str, Any]] | None = Field(None, description="A JSON object.")
    encoding: str | None = Field(None, description="Of a text file that is not Unicode.")

    @field_validator("file", mode="before")
    @classmethod
    def _not_a_name(cls, given: object) -> object:
        if isinstance(given, str):
            raise ValueError("send the file itself with a file name, as curl's -F file=@PATH does")
        return given

    def options(self) -> dict[str, Any]:
        """A form sends a field that was left blank as empty text."""
        return {name: value for name, value in self if name != "file" and value not in (None, "")}


# This puts the key into the OpenAPI document. `admitted` does the checking.
_BEARER = HTTPBearer(auto_error=False, description="An API key. `X-API-Key` is read as well.")


async def _home(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Memory:
    memory, route = await admitted(request), request.scope["route"]
    if route_path(request.scope).startswith("/v1/"):
        await _check_nothing_is_ignored(request, route)
    return memory


async def _check_nothing_is_ignored(request: Request, route: APIRoute) -> None:
    """A misspelt clock would be answered for now, and a misplaced `dry_run` would be no dry run."""
    known = {parameter.alias for parameter in route.dependant.query_params}
    known.update(CLOCKS if request.method == "GET" else ())
    for name in request.query_params.keys() - known:
        raise InvalidInput(f"{shown(name)} is not a query parameter of this route.")
    takes_body = route.body_field or "requestBody" in (route.openapi_extra or {})
    if not takes_body and (await request.body()).strip() not in (b"", b"{}", b"null"):
        raise InvalidInput("This route takes no body. Its options go in the query string.")


Home = Annotated[Memory, Depends(_home)]
"""Held to the caller's key, if the server has any."""


async def _in_namespace(
    home: Home, namespace: Annotated[str, Path(examples=["default"])]
) -> Memory:
    return home.in_namespace(namespace)


InNamespace = Annotated[Memory, Depends(_in_namespace)]
AsOf = Annotated[str | None, Query(description=AS_OF)]
KnownAt = Annotated[str | None, Query(description=KNOWN_AT)]

"""What the routes share: the namespace in the path, and the two clocks in the query."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from pydantic import ConfigDict, Field, StrictFloat, StrictInt

from ...events.claims import Frozen
from ...events.errors import InvalidInput
from ...memory.checks import shown
from ...memory.facade import Memory

NAMESPACE_PATH = "/v1/namespaces/{namespace}"
AS_OF = "Valid time, ISO 8601: what was true then. A bare date means the end of that day."
KNOWN_AT = "Record time, ISO 8601, or a position in the log: what was believed then."


class Body(Frozen):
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


async def _home(request: Request) -> Memory:
    return request.app.state.memory


async def _in_namespace(
    request: Request, namespace: Annotated[str, Path(examples=["default"])]
) -> Memory:
    # A misspelt clock would otherwise be answered, wrongly, for now.
    known = {parameter.alias for parameter in request.scope["route"].dependant.query_params}
    for name in request.query_params.keys() - known - {"as_of", "known_at"}:
        raise InvalidInput(f"{shown(name)} is not a query parameter of this route.")
    return (await _home(request)).in_namespace(namespace)


Home = Annotated[Memory, Depends(_home)]
InNamespace = Annotated[Memory, Depends(_in_namespace)]
AsOf = Annotated[str | None, Query(description=AS_OF)]
KnownAt = Annotated[str | None, Query(description=KNOWN_AT)]

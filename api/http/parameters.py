"""What the routes share: the namespace in the path, and the two clocks in the query."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request

from ...memory.facade import Memory

NAMESPACE_PATH = "/v1/namespaces/{namespace}"
AS_OF = "Valid time, ISO 8601: what was true then. A bare date means the end of that day."
KNOWN_AT = "Record time, ISO 8601, or a position in the log: what was believed then."


async def _home(request: Request) -> Memory:
    return request.app.state.memory


async def _in_namespace(
    request: Request, namespace: Annotated[str, Path(examples=["default"])]
) -> Memory:
    return (await _home(request)).in_namespace(namespace)


Home = Annotated[Memory, Depends(_home)]
InNamespace = Annotated[Memory, Depends(_in_namespace)]
AsOf = Annotated[str | None, Query(description=AS_OF)]
KnownAt = Annotated[str | None, Query(description=KNOWN_AT)]

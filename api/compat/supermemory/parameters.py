"""What its routes share: the namespace, the spelling of bodies, and pages."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query
from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from ....memory.core.bounded import Bounded
from ....memory.core.checks import MAX_PAGE, one_of
from ....memory.facade import Memory
from ...http.callers import Home

T = TypeVar("T")
Json = dict[str, Any]

NAMESPACE_PATH = "/ns/{namespace}"


def _in_namespace(home: Home, namespace: str) -> Memory:
    return home.in_namespace(namespace)


InNamespace = Annotated[Memory, Depends(_in_namespace)]
Include = Annotated[list[str] | None, Query()]
Page = Annotated[int, Query(ge=1)]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]


class CamelBody(Bounded):
    model_config = ConfigDict(frozen=True, extra="forbid", alias_generator=to_camel)


class Ids(CamelBody):
    ids: list[str] = Field(max_length=MAX_PAGE)


def included(given: Sequence[str] | None, *choices: str) -> set[str]:
    """The client repeats the parameter, and the documentation joins its values with commas."""
    names = (name.strip() for each in given or () for name in each.split(","))
    return {one_of(name, choices, "include") for name in names if name}


def paged(items: Sequence[T], page: int, limit: int) -> tuple[Sequence[T], Json]:
    pagination = {"currentPage": page, "limit": limit, "totalItems": len(items)}
    pagination["totalPages"] = -(-len(items) // limit)
    return items[(page - 1) * limit : page * limit], pagination

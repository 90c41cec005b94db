"""What its routes share: the caller's namespace, and the fields of their bodies."""

from typing import Annotated, Any, cast

from fastapi import Depends, Request
from pydantic import AfterValidator, AliasChoices, ConfigDict, Field, field_validator

from ....memory.core.bounded import Bounded
from ....memory.facade import Memory
from ...http.callers import Home

MAX_TOP_K = 100


def _theirs(request: Request, home: Home) -> Memory:
    """The one in the path, or else the key's only one, or else the server's."""
    if "namespace" in request.path_params:
        return home.in_namespace(request.path_params["namespace"])
    key = home.whoami().key if home.key_name else None
    if key and len(key.namespaces) == 1 and not key.namespaces[0].endswith("*"):
        return home.in_namespace(key.namespaces[0])
    return home


CallerMemory = Annotated[Memory, Depends(_theirs)]


class OpenClawBody(Bounded):
    """Unknown fields are ignored, as the product ignores them."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @field_validator("*")
    @classmethod
    def _well_formed(cls, value: object) -> object:
        """JavaScript may cut a text in the middle of an emoji."""
        if isinstance(value, list):
            return list(map(cls._well_formed, cast(list[object], value)))
        return value.encode(errors="replace").decode() if isinstance(value, str) else value


def spelled(default: Any, *names: str) -> Any:
    """A field under each name that the product's code or its documentation gives it."""
    return Field(default, validation_alias=AliasChoices(*names))


def _in_range(top_k: int) -> int:
    if not 1 <= top_k <= MAX_TOP_K:
        raise ValueError(f"top_k must be from 1 to {MAX_TOP_K}")
    return top_k


def _capped(top_k: int) -> int:
    return top_k if 1 <= top_k <= MAX_TOP_K else MAX_TOP_K


TopK = Annotated[int, AfterValidator(_in_range)]
AnyTopK = Annotated[int, AfterValidator(_capped)]
"""Where the product checks none, and takes 0 for all."""

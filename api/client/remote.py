"""Turns a method of `Memory` into a client's, with its signature, types and docstring."""

import inspect
from collections.abc import Callable, Coroutine
from functools import wraps
from types import MethodType
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from pydantic import BaseModel, ValidationError

from ...runtime.errors import Unavailable
from .requests import Arguments, Exchange, request

if TYPE_CHECKING:
    from .clients import AsyncClient, Client

P = ParamSpec("P")
R = TypeVar("R", bound=BaseModel)


class Remote(Generic[P, R]):
    """`route` is as in the reference, or a function for a call that needs more than that."""

    def __init__(
        self, method: Callable[Concatenate[Any, P], R], route: str | Callable[[Arguments], Exchange]
    ) -> None:
        self._method = method
        self._route = route

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[Concatenate[Any, P], R]: ...
    def __get__(self, client: Any, owner: Any) -> Any:
        @wraps(self._method, updated=())
        def call(client: Any, /, *arguments: Any, **options: Any) -> R:
            return self._result(client._run(self._exchange(arguments, options)))

        @wraps(self._method, updated=())
        async def call_async(client: Any, /, *arguments: Any, **options: Any) -> R:
            return self._result(await client._run(self._exchange(arguments, options)))

        chosen = call_async if inspect.iscoroutinefunction(owner._run) else call
        return chosen if client is None else MethodType(chosen, client)

    def _exchange(self, arguments: tuple[Any, ...], options: Arguments) -> Exchange:
        signature = inspect.signature(self._method)
        try:
            _, *bound = signature.bind(None, *arguments, **options).arguments.items()
        except TypeError as error:
            raise TypeError(f"Client.{self._method.__name__}() {error}") from None
        given = {name: value for name, value in bound if value is not None}
        for name, value in given.items():
            if isinstance(value, str) and "Collection[" in str(signature.parameters[name]):
                given[name] = [value]
        if isinstance(self._route, str):
            return (yield request(self._route, given))
        return (yield from self._route(given))

    def _result(self, content: bytes) -> R:
        model: type[R] = self._method.__annotations__["return"]
        try:
            # A newer server may say more.
            return model.model_validate_json(content, extra="ignore")
        except ValidationError as error:
            raise Unavailable(
                f"The answer to {self._method.__name__} is not Hitherto's, or is of another "
                "version. Check the URL."
            ) from error

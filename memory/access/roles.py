"""What each role allows, and the decorator that holds a method of `Memory` to it."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from os import PathLike
from typing import Any, NamedTuple, TypeVar, cast, get_args, get_origin, get_type_hints

from ...events.api_keys import KeyCreated, KeyRole, acting_as, acting_key
from ...runtime.errors import Forbidden

F = TypeVar("F", bound=Callable[..., Any])

EVERYWHERE = "*"

_HOLDERS: dict[KeyRole, tuple[KeyRole, ...]] = {
    "read": ("read", "write", "operate", "analyst", "admin"),
    "write": ("write", "operate", "admin"),
    "operate": ("operate", "admin"),
    "analyst": ("analyst", "admin"),
    "admin": ("admin",),
}
STRING_IS_TEXT = object()
"""In `Annotated`, it marks a file parameter for which a string is the content and not a path."""


class Need(NamedTuple):
    role: KeyRole
    everywhere: bool = False
    """A key for all namespaces."""
    fields: bool = False
    """Whether the method honours field permissions. If not, a key that has any is refused."""
    in_namespace: bool = True
    """If false, the method itself leaves out what lies beyond the key's namespaces."""


def needs(
    role: KeyRole, *, everywhere: bool = False, fields: bool = False, in_namespace: bool = True
) -> Callable[[F], F]:
    """On a handle with a key, checks the key afresh, refuses paths, and names the key in commits.

    The method must do its work before it returns: a generator would run outside all this.
    """
    need = Need(role, everywhere, fields, in_namespace)

    def decorate(method: F) -> F:
        if "." in method.__qualname__:  # Python names it in a TypeError, and a mixin is private.
            method.__qualname__ = f"Memory.{method.__name__}"

        @wraps(method)
        def guarded(memory: Any, *arguments: Any, **options: Any) -> Any:
            key: KeyCreated | None = memory._key
            if key is None:
                return method(memory, *arguments, **options)
            # One method that calls another counts as one call.
            if acting_key() != key.name:
                memory._keyring.admit(key)
            check(key, need, memory.namespace)
            if _files(method):
                given = inspect.signature(method).bind(memory, *arguments, **options).arguments
                _check_no_paths(method, given)
            with acting_as(key.name):
                return method(memory, *arguments, **options)

        vars(guarded)["need"] = need
        return cast(F, guarded)

    return decorate


def check(key: KeyCreated | None, need: Need, namespace: str) -> None:
    if key is None:
        return
    if need.everywhere and EVERYWHERE not in key.namespaces:
        raise Forbidden(f"This needs a key for all namespaces, and {key.name} is not one.")
    if need.in_namespace and not covers(key, namespace):
        raise Forbidden(
            f"The key {key.name} is not for namespace {namespace}. It is for "
            f"{', '.join(key.namespaces)}."
        )
    if key.role not in _HOLDERS[need.role]:
        raise Forbidden(
            f"This needs the role {' or '.join(_HOLDERS[need.role])}, and the key {key.name} has "
            f"{key.role}."
        )
    if has_field_permissions(key) and not need.fields:
        raise Forbidden(
            f"The key {key.name} is for named fields: it reaches only records, their schema and "
            "lineage, and SQL."
        )


def covers(key: KeyCreated | None, namespace: str) -> bool:
    return key is None or any(
        namespace.startswith(each[:-1]) if each.endswith("*") else namespace == each
        for each in key.namespaces
    )


def has_field_permissions(key: KeyCreated) -> bool:
    return bool(key.read_fields or key.write_fields)


def local_parameters(method: Callable[..., object]) -> set[str]:
    """Those that mean something only in the caller's own process: paths and callbacks."""
    paths = {name for name, takes_text in _files(method).items() if not takes_text}
    return paths | {name for name, parts in _types(method).items() if Callable in parts}


def _check_no_paths(method: Callable[..., object], given: dict[str, object]) -> None:
    """Whatever is not an open file may be taken for a path."""
    for name, takes_text in _files(method).items():
        value = given.get(name)
        is_stream = hasattr(value, "read") or hasattr(value, "write")
        is_open = is_stream and not isinstance(value, PathLike)
        if not (value is None or is_open or (takes_text and isinstance(value, str))):
            raise Forbidden(f"{name}: a key cannot reach the server's files by their path.")


@cache
def _files(method: Callable[..., object]) -> dict[str, bool]:
    """The parameters whose type admits a path, and whether each takes a string as text."""
    return {
        name: STRING_IS_TEXT in parts
        for name, parts in _types(method).items()
        if any(isinstance(part, type) and hasattr(part, "__fspath__") for part in parts)
    }


def _types(method: Callable[..., object]) -> dict[str, list[object]]:
    """All that the type of each parameter is made of."""

    def parts(kind: object) -> list[object]:
        return [get_origin(kind) or kind, *(p for each in get_args(kind) for p in parts(each))]

    hints = get_type_hints(method, include_extras=True)
    return {name: parts(kind) for name, kind in hints.items() if name != "return"}

"""LangGraph's filters on values, and its patterns of namespaces."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, cast

from ...runtime.errors import InvalidInput


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    """Numbers, also those written as text; or else two texts, such as dates."""

    def test(value: Any, bound: Any) -> bool:
        try:
            return compare(float(value), float(bound))
        except (TypeError, ValueError):
            return isinstance(value, str) and isinstance(bound, str) and compare(value, bound)

    return test


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": _ordered(operator.gt),
    "$gte": _ordered(operator.ge),
    "$lt": _ordered(operator.lt),
    "$lte": _ordered(operator.le),
}


def matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, list | tuple):
        items = cast(list[Any], wanted)
        is_as_long = isinstance(value, list) and len(cast(list[Any], value)) == len(items)
        return is_as_long and all(map(matches, cast(list[Any], value), items))
    if not isinstance(wanted, Mapping):
        return value == wanted
    pairs = cast(Mapping[str, Any], wanted)
    if any(name.startswith("$") for name in pairs):
        for name in pairs.keys() - _OPERATORS.keys():
            raise InvalidInput(f"filter: {name} is not one of {', '.join(_OPERATORS)}.")
        return all(_OPERATORS[name](value, operand) for name, operand in pairs.items())
    return isinstance(value, dict) and has_fields(cast(dict[str, Any], value), pairs)


def has_fields(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(matches(value.get(name), each) for name, each in wanted.items())


def fits(namespace: tuple[str, ...], end: str, pattern: tuple[str, ...]) -> bool:
    """`end` is prefix or suffix. A `*` stands for any one label."""
    if (spare := len(namespace) - len(pattern)) < 0:
        return False
    labels = namespace if end == "prefix" else namespace[spare:]
    return all(wanted in ("*", label) for wanted, label in zip(pattern, labels, strict=False))

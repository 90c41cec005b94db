"""Filters on metadata."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self, cast

from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr, model_validator

from ....memory.facade import Memory
from ..traces import Traced
from .parameters import CamelBody

Metadata = Mapping[str, Any]

_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_OPPOSITES = {"neq": "eq", "notContains": "contains", "arrayNotContains": "arrayContains"}
_MAX_OPERANDS = 200


class Condition(CamelBody):
    field: str
    operator: Literal[
        "eq",
        "neq",
        "gt",
        "gte",
        "lt",
        "lte",
        "contains",
        "notContains",
        "arrayContains",
        "arrayNotContains",
    ]
    value: StrictBool | StrictInt | StrictFloat | StrictStr
    case_sensitive: bool | None = None

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.operator in _ORDERS and not _is_number(self.value):
            raise ValueError(f"{self.operator} takes a number")
        if "contains" in self.operator.lower() and not isinstance(self.value, str):
            raise ValueError(f"{self.operator} takes a string")
        return self

    def passes(self, metadata: Metadata) -> bool:
        """What lacks the field passes the negative operators only."""
        test = _OPPOSITES.get(self.operator, self.operator)
        return self._holds(test, metadata.get(self.field)) == (test == self.operator)

    def required(self) -> dict[str, Any]:
        """Pairs that whatever passes must have. Not numbers: 1 and 1.0 are one value here."""
        is_exact = self.case_sensitive is not False and not _is_number(self.value)
        return {self.field: self.value} if self.operator == "eq" and is_exact else {}

    def _holds(self, test: str, held: Any) -> bool:
        wanted: Any = self._folded(self.value)
        if test in _ORDERS:
            return _is_number(held) and _ORDERS[test](held, wanted)
        if test == "arrayContains":
            return isinstance(held, list) and wanted in map(self._folded, cast(list[Any], held))
        if test == "contains":
            return isinstance(held, str) and wanted in self._folded(held)
        return self._folded(held) == wanted and isinstance(held, bool) == isinstance(wanted, bool)

    def _folded(self, value: Any) -> Any:
        return (
            value.casefold() if isinstance(value, str) and self.case_sensitive is False else value
        )


class Group(CamelBody):
    operator: Literal["and", "or"]
    operands: list["Filter"] = Field(min_length=1, max_length=_MAX_OPERANDS)

    def passes(self, metadata: Metadata) -> bool:
        joined = all if self.operator == "and" else any
        return joined(each.passes(metadata) for each in self.operands)

    def required(self) -> dict[str, Any]:
        pairs = (pair for each in self.operands for pair in each.required().items())
        return dict(pairs) if self.operator == "and" else {}


Filter = Annotated[Condition | Group, Field(discriminator="operator")]
Group.model_rebuild()


def passing(
    memory: Memory, facts: Sequence[Traced], position: int, wanted: Filter | None
) -> list[Traced]:
    """The facts with a source that passes, each traced to that source."""
    if wanted is None:
        return list(facts)
    later = {source for each in facts for source in each.fact.sources[1:]}
    episodes = memory.lookup(episodes=later, known_at=position).episodes

    def traced_anew(each: Traced) -> Iterable[Traced]:
        others = (episodes[id] for id in each.fact.sources[1:] if id in episodes)
        sources = (source for source in (each.episode, *others) if wanted.passes(source.metadata))
        return [each._replace(episode=source) for source in sources][:1]

    return [found for each in facts for found in traced_anew(each)]


def _is_number(value: object) -> bool:
    return type(value) in (int, float)

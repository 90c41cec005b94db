"""An analyst's Cypher query, checked and put to the store."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Protocol, cast

from ...events.times import from_micros
from ...graph.analysis.queries import MAX_ANSWER_BYTES, CypherResult, Query
from ...graph.cypher.guard import checked
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput, TooLarge
from ..core.checks import check_text, shown
from ..core.moments import KnownAt, Time
from ..core.namespace import Namespace
from ..views.results import Table
from .sql import MAX_QUERY_CHARS, check_limits, if_truncated, named_values

_MAX_PARAMETER_DEPTH = 16
_WAYS_TO_THE_PAST = (
    "For what was true at a date, leave known_at out and filter on $as_of. For what was believed "
    "then, use SQL or an export of the graph: both take known_at."
)


class CypherStore(Protocol):
    @property
    def cypher_sees_the_past(self) -> bool: ...

    def run_cypher(
        self, namespace: Namespace, snapshot: Snapshot, query: Query
    ) -> CypherResult: ...


def cypher(
    namespace: Namespace,
    store: CypherStore,
    text: str,
    parameters: Mapping[str, Any] | None,
    limit: int,
    timeout_s: float,
    as_of: Time | None,
    known_at: KnownAt | None,
) -> Table:
    statement = checked(check_text(text, "query", MAX_QUERY_CHARS))
    check_limits(limit, timeout_s)
    # Read first, so that a commit that lands meanwhile cannot turn the present into the past.
    latest = 0 if known_at is None else namespace.head().position
    point = namespace.viewpoint(as_of, known_at)
    is_answerable = store.cypher_sees_the_past or "known_at" in statement.parameters
    if point.position < latest and not is_answerable:
        raise InvalidInput(
            f"known_at is position {point.position}, but Cypher on Neo4j sees only the latest, "
            f"{latest}. {_WAYS_TO_THE_PAST}"
        )
    then = from_micros(point.as_of)
    ours = {"namespace": namespace.name, "as_of": then, "known_at": point.position}
    values = _parameters(statement.parameters, parameters, ours)
    query = Query(statement.text, values, limit, timeout_s)
    answer, position, warnings = namespace.read_at(
        point.position, lambda snapshot: store.run_cypher(namespace, snapshot, query)
    )
    notices = [*if_truncated(answer, limit), *warnings]
    if known_at is not None and position != point.position:
        notices.append(
            f"Neo4j answered with what is believed at position {position}, not {point.position}: "
            f"it shows only the latest. {_WAYS_TO_THE_PAST}"
        )
    return Table(position=position, as_of=then, notices=notices, **answer._asdict())


def _parameters(used: frozenset[str], given: object, ours: dict[str, Any]) -> dict[str, Any]:
    theirs = named_values(given)
    for name in sorted(ours.keys() & theirs.keys()):
        raise InvalidInput(f"${name} is filled in for you. Give {name} as an option of its own.")
    for name in sorted(used - ours.keys() - theirs.keys()):
        raise InvalidInput(f"The query uses ${name}, and no such parameter was given.")
    return {name: ours[name] if name in ours else _value(name, theirs[name], 0) for name in used}


def _value(name: str, value: object, depth: int) -> object:
    if depth > _MAX_PARAMETER_DEPTH:
        raise TooLarge(f"${name} is nested more than {_MAX_PARAMETER_DEPTH} levels deep.")
    match value:
        case str() if value.strip():
            return check_text(value, f"${name}", MAX_ANSWER_BYTES)
        case None | str() | float():
            return value
        case int() if -(2**63) <= value < 2**63:
            return value
        case datetime() if value.utcoffset() is not None:
            return value.astimezone(UTC)
        case list() | tuple():
            return [_value(name, item, depth + 1) for item in cast("list[object]", value)]
        case dict():
            pairs = cast("dict[object, object]", value).items()
            return {
                check_text(k, f"A key in ${name}"): _value(name, v, depth + 1) for k, v in pairs
            }
        case _:
            raise InvalidInput(
                f"${name} cannot hold {shown(value)}. Give JSON values, with integers of up to "
                "64 bits, or datetimes with an offset."
            )

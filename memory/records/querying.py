"""SQL on a namespace's records and facts."""

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any, cast

from ...events.times import from_micros
from ...graph.analysis.queries import Answer, Query
from ...graph.records import schema_row
from ...graph.snapshot import Snapshot
from ...graph.sql.mirror import Mirror, NarrowMirror
from ...runtime.errors import InvalidInput
from ..access.fields import Sight
from ..core.checks import check_text, shown
from ..querying.queries import MAX_QUERY_CHARS, check_limits, if_truncated
from ..views.results import Table

if TYPE_CHECKING:
    from ..engine import Engine


def sql(
    engine: "Engine",
    graph: Snapshot,
    sight: Sight,
    as_of: int,
    text: str,
    parameters: object,
    limit: int,
    timeout_s: float,
) -> Table:
    check_limits(limit, timeout_s)
    query = Query(
        check_text(text, "query", MAX_QUERY_CHARS), _checked(parameters), limit, timeout_s
    )
    answer = engine.copies.run(graph, *_mirror_for(graph, sight), as_of, query)
    return Table(
        position=graph.position,
        as_of=from_micros(as_of),
        notices=if_truncated(answer, limit),
        **answer._asdict(),
    )


def select(
    engine: "Engine", graph: Snapshot, sight: Sight, table: str, as_of: int, query: Query
) -> Answer:
    """A query of our own on one table, which needs no caps."""
    with engine.copies.lent(graph, *_mirror_for(graph, sight)) as mirror:
        return mirror.select(graph, table, as_of, query)


def _mirror_for(graph: Snapshot, sight: Sight) -> tuple[Hashable, Callable[[], Mirror]]:
    """Its shape, and how to make it."""
    version = schema_row(graph).version
    if sight.is_narrowed:
        return (version, sight.schema.model_dump_json()), lambda: NarrowMirror(sight.schema)
    return version, lambda: Mirror(sight.schema)


def _checked(parameters: object) -> dict[str, Any]:
    if not isinstance(parameters, Mapping | None):
        raise InvalidInput(f"parameters must map names to values, not {shown(parameters)}.")
    given = dict(cast(Mapping[str, Any], parameters or {}))
    for name, value in given.items():
        if not isinstance(value, str | int | float | None):
            raise InvalidInput(f"The parameter {shown(name)} must be text, a number or null.")
    return given

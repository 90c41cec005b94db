"""What analysts ask for: Cypher, and the graph as files."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from tempfile import TemporaryFile
from typing import IO, Any, cast

from ...events.errors import InvalidInput, TooLarge
from ...events.times import from_micros
from ...graph import exports
from ...graph.answers import MAX_ANSWER_BYTES, Answer, Query
from ...graph.cypher import embedded
from ...graph.cypher.guard import checked
from ...graph.snapshot import Snapshot
from ..checks import check_text, shown
from ..engine import Engine
from ..files.delivery import deliver
from ..files.textfiles import File
from ..results import Table
from ..times.moments import Viewpoint
from .queries import MAX_QUERY_CHARS, check_limits, if_truncated

_MAX_PARAMETER_DEPTH = 16
_WRITERS = {"graphml": exports.write_graphml, "csv": exports.write_csv_zip}


def cypher(
    engine: Engine,
    namespace: str,
    point: Viewpoint,
    text: str,
    parameters: Mapping[str, Any] | None,
    limit: int,
    timeout_s: float,
) -> Table:
    statement = checked(check_text(text, "query", MAX_QUERY_CHARS))
    check_limits(limit, timeout_s)
    as_of = from_micros(point.as_of)
    ours = {"namespace": namespace, "as_of": as_of, "known_at": point.position}
    values = _parameters(statement.parameters, parameters, ours)
    query = Query(statement.text, values, limit, timeout_s)
    ask = _on_neo4j if engine.settings.neo4j else _on_a_copy
    answer, position = engine.projector.read(
        namespace, point.position, lambda snapshot: ask(engine, snapshot, query)
    )
    notices = if_truncated(answer, limit)
    if position != point.position:
        notices.append(
            f"Neo4j answered with what is believed at position {position}, not {point.position}: "
            "it shows only the latest. To query an earlier point, rebuild it into a namespace of "
            "its own (`hitherto rebuild --known-at ... --into-namespace ...`)."
        )
    return Table(position=position, as_of=as_of, notices=notices, **answer._asdict())


def write_table(table: Table, file: IO[str]) -> None:
    exports.write_csv(file, table.columns, table.rows)


def export_graph(engine: Engine, namespace: str, position: int, file: File, format: str) -> None:
    if format not in _WRITERS:
        raise InvalidInput(f"format must be graphml or csv, not {shown(format)}.")

    def content() -> Iterator[bytes]:
        # Spooled, because a rebuild that lands meanwhile makes the reading start again.
        with TemporaryFile(dir=engine.home) as spool:

            def write(snapshot: Snapshot) -> None:
                spool.seek(0)
                spool.truncate()
                _WRITERS[format](snapshot, spool)

            engine.projector.read(namespace, position, write)
            spool.seek(0)
            yield from spool

    deliver(content(), file)


def _on_a_copy(engine: Engine, snapshot: Snapshot, query: Query) -> tuple[Answer, int]:
    head = engine.journal.log.head_at(snapshot.namespace, snapshot.position)
    answer = embedded.run(engine.home / "cypher", snapshot, head.hash if head else "", query)
    return answer, snapshot.position


def _on_neo4j(engine: Engine, snapshot: Snapshot, query: Query) -> tuple[Answer, int]:
    from ...graph.neo4j.query import run
    from ...graph.neo4j.store import Neo4jStore

    position = engine.graph.checkpoint(snapshot.namespace).position
    return run(cast("Neo4jStore", engine.graph), query), position


def _parameters(used: frozenset[str], given: object, ours: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InvalidInput(f"parameters must map names to values, not {shown(given)}.")
    theirs = cast("Mapping[str, object]", given or {})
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

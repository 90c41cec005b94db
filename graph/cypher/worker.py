"""The child process that holds ladybug, so that a runaway query or a crash costs only itself."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, cast

import ladybug

from ...runtime.children import Reply, cap_memory, serve
from ..analysis.queries import Query, QueryRows, capped, node

_BUFFER_BYTES = 1 << 30
_MAX_FILE_BYTES = 1 << 36
_THREADS = 2


def _run(job: tuple[str, Query | list[str]]) -> Reply:
    file, work = job
    return _ask(file, work) if isinstance(work, Query) else _build(file, work)


def _open(file: str, *, read_only: bool) -> ladybug.Database:
    return ladybug.Database(
        file,
        read_only=read_only,
        buffer_pool_size=_BUFFER_BYTES,
        max_db_size=_MAX_FILE_BYTES,
        max_num_threads=_THREADS,
    )


def _build(file: str, statements: list[str]) -> dict[str, Any]:
    with _open(file, read_only=False) as database, ladybug.Connection(database) as connection:
        for statement in statements:
            connection.execute(statement)
    return {}


def _ask(file: str, query: Query) -> dict[str, Any]:
    try:
        connection = ladybug.Connection(_open(file, read_only=True))
    except RuntimeError as error:
        return {"unreadable": str(error)}
    # Large lists live outside the buffer pool, and would grow until the timeout.
    cap_memory()
    return _answer(connection, query)._asdict()


def _answer(connection: ladybug.Connection, query: Query) -> QueryRows:
    connection.set_query_timeout(max(1, round(query.timeout_s * 1000)))
    # Given a string, `execute` would paste parameters into it wherever it reads `to_json($name)`.
    prepared = ladybug.PreparedStatement(connection, query.text, query.parameters)
    if not prepared.is_success():
        raise ValueError(prepared.get_error_message())
    result = cast("ladybug.QueryResult", connection.execute(prepared, query.parameters))
    rows = cast("Iterator[list[Any]]", result)
    return capped(result.get_column_names(), rows, query.limit, _native)


def _native(value: Any) -> Any:
    if isinstance(value, Decimal):  # Sums of integers come as these too.
        return int(value) if value == value.to_integral_value() else float(value)
    if not isinstance(value, dict):
        return value
    fields = cast("dict[str, Any]", value)
    if {"_NODES", "_RELS"} <= fields.keys():
        return {"nodes": fields["_NODES"], "edges": fields["_RELS"]}
    if {"_LABEL", "_SRC"} <= fields.keys():
        return {"type": fields["_LABEL"]}
    if {"_LABEL", "_ID"} <= fields.keys():
        return node(fields["_LABEL"], {k: v for k, v in fields.items() if not k.startswith("_")})
    return fields


if __name__ == "__main__":
    serve(_run)

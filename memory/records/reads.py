"""Getting and listing records, and finding them by their words."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import tzinfo
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from ...events.records import RecordType
from ...events.times import from_micros
from ...graph.analysis.queries import Query
from ...graph.records import id_in, reference, schema_at, text_of, values_of
from ...graph.rows import FOREVER, EndRow, RecordRow, WriteRow
from ...graph.snapshot import Snapshot
from ...graph.sql.copies import narrowed
from ...graph.sql.tables import ours, quoted
from ...graph.store import Condition
from ...projector.record_timelines import in_order
from ...projector.records import by_record
from ...runtime.errors import InvalidInput, NotFound
from ...runtime.threads import Lazy
from ...search.options import SearchFilter
from ..core.checks import check_digits, shown
from ..views.records import Record, RecordHit
from .directory import Directory, one_named
from .planner import missing_from
from .requests import checked_name
from .results import RecordDetail, Records
from .tables import Tables
from .values import checked_value, field_named, type_named

if TYPE_CHECKING:
    from ...search.searcher import Searcher


_CONDITION = re.compile(r"(.*?)\s*(!=|<=|>=|=|<|>)?")
_MAX_CONDITIONS = 100
_RELATED = 80
_LINKS_EACH = 10


class RecordCursor(NamedTuple):
    """It pins both clocks, so writes between pages shift nothing."""

    position: int
    as_of: int
    offset: int

    @staticmethod
    def parse(text: str) -> "RecordCursor":
        try:
            cursor = RecordCursor(*map(int, text.split("_")))
            from_micros(cursor.as_of)
            if not 0 <= cursor.offset < FOREVER:
                raise ValueError
        except (ValueError, TypeError, OverflowError, AttributeError):
            raise InvalidInput(f"cursor: {shown(text)} is not the `next` of a page.") from None
        return cursor


def get(tables: Tables, type: str, name: object) -> RecordDetail:
    kind = type_named(tables.sight.schema, type)
    wanted = checked_name(kind, name, tables.namespace.zone)
    directory = Directory(tables.graph, tables.as_of)

    def look() -> RecordRow | None:
        record = one_named(wanted, directory.holder, lambda each: bool(directory.state(each)))
        return directory.state(record) if record else None

    if (row := directory.settled(look)) is None:
        raise NotFound(f"There is no {kind.name} {wanted.spoken} at that time.")
    if tables.sight.is_narrowed:
        (row,) = _holding(tables, kind, [row.record])
    return RecordDetail(
        **vars(show(kind, row)), position=tables.graph.position, as_of=from_micros(tables.as_of)
    )


def listed(
    tables: Tables,
    type: str,
    where: Mapping[str, Any],
    limit: int,
    after: RecordCursor | None = None,
) -> Records:
    kind, offset = type_named(tables.sight.schema, type), after.offset if after else 0
    tables = replace(tables, as_of=after.as_of) if after else tables
    tests, parameters = _tests(kind, where, tables.namespace.zone)
    identity = quoted(ours(kind, "id"))
    text = (
        f"SELECT {identity} FROM {quoted(kind.name)} WHERE {' AND '.join(tests) or 1} "
        f"ORDER BY {', '.join([*map(quoted, kind.key), identity])} "
        f"LIMIT {limit + 1} OFFSET {offset}"
    )
    answer = tables.select(kind.name, Query(text, parameters, limit, inf))
    records = [reference(kind.name, each) for (each,) in answer.rows]
    rows = {row.record: row for row in _holding(tables, kind, records)}
    following = RecordCursor(tables.graph.position, tables.as_of, offset + limit)
    return Records(
        position=following.position,
        as_of=from_micros(following.as_of),
        records=[show(kind, rows[record]) for record in records],
        next="_".join(map(str, following)) if answer.truncated else None,
    )


def found(
    searcher: "Searcher", graph: Snapshot, text: str, where: SearchFilter, top_k: int
) -> list[RecordHit]:
    if not (schema := schema_at(graph)).types:
        return []
    matches = searcher.records(graph, text, where, top_k)
    records = {match.record for match in matches}
    rows = {(row.record, row.ends): row for row in graph.having(RecordRow, "record", records)}
    writes = by_record(sorted(graph.having(WriteRow, "record", records), key=in_order))
    return [
        RecordHit(
            **vars(show(schema.by_name[row.type], row)),
            text=text_of(row),
            score=match.score,
            sources=list(dict.fromkeys(w.episode for w in writes[row.record] if w.at < row.ends)),
        )
        for match in matches
        for row in [rows[match.record, match.ends]]
    ]


def related(searcher: Lazy["Searcher"], graph: Snapshot, text: str, at: int) -> list[RecordRow]:
    """The objects that a text may speak of, and their links. All of them while they are few."""
    holding: list[Condition] = [("ends", ">", at), ("starts", "<=", at)]
    if len(few := graph.select(RecordRow, *holding, limit=_RELATED + 1)) <= _RELATED:
        return sorted(few)
    objects = searcher.get().mentioned_records(graph, text, at, _RELATED // 2)
    links: set[str] = set()
    for record in objects:
        ends = graph.select(EndRow, ("record", "=", record), limit=_LINKS_EACH)
        links.update(end.link for end in ends if len(links) < _RELATED // 2)
    return sorted(graph.select(RecordRow, ("record", "in", {*objects, *links}), *holding))


def show(kind: RecordType, row: RecordRow) -> Record:
    values = values_of(row)
    return Record(
        type=kind.name,
        id=id_in(row.record),
        values={name: values.get(name) for name in kind.by_name},
        missing=missing_from(kind, values),
        valid_from=from_micros(row.starts),
        valid_to=None if row.ends == FOREVER else from_micros(row.ends),
    )


def _holding(tables: Tables, kind: RecordType, records: list[str]) -> list[RecordRow]:
    graph, at = tables.graph, tables.as_of
    if tables.sight.is_narrowed:
        rows = narrowed(kind, graph.having(RecordRow, "record", records))
        return [row for row in rows if row.starts <= at < row.ends]
    return graph.select(
        RecordRow, ("record", "in", records), ("ends", ">", at), ("starts", "<=", at)
    )


def _tests(
    kind: RecordType, where: Mapping[str, Any], zone: tzinfo
) -> tuple[list[str], dict[str, Any]]:
    if not isinstance(cast(object, where), Mapping) or len(where) > _MAX_CONDITIONS:
        raise InvalidInput(f"where maps up to {_MAX_CONDITIONS} fields to values.")
    tests: list[str] = []
    parameters: dict[str, Any] = {}
    for number, (condition, given) in enumerate(where.items()):
        parts = _CONDITION.fullmatch(str(check_digits(condition, "A name in where"))[:200])
        field, sign = field_named(kind, parts and parts[1]), (parts and parts[2]) or "="
        if given is None and sign not in ("=", "!="):
            raise InvalidInput(f"{shown(condition)} needs a value.")
        compared = field if sign in ("=", "!=") else field.model_copy(update={"enum": None})
        parameters[f"v{number}"] = checked_value(compared, given, zone)
        sign = {"=": "IS", "!=": "IS NOT"}.get(sign, sign)
        letters = " COLLATE NOCASE" if field.type == "str" else ""
        tests.append(f"{quoted(field.name)} {sign} :v{number}{letters}")
    return tests, parameters

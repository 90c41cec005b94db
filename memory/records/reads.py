"""Getting and listing records, finding them by their words, and tracing their values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import tzinfo
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from pydantic_core import from_json

from ...events.records import RecordType
from ...events.times import from_micros
from ...events.types import episode_event_id
from ...graph.analysis.queries import Query
from ...graph.records import id_in, reference, schema_at, text_of, values_of
from ...graph.rows import FOREVER, EndRow, RecordRow, WriteRow
from ...graph.snapshot import Snapshot
from ...graph.sql.copies import narrowed
from ...graph.sql.tables import ours, quoted
from ...graph.store import Condition
from ...projector.record_timelines import field_windows, in_order, with_lost_ends
from ...projector.records import by_record, end_rows, lives_by_record
from ...runtime.errors import InvalidInput, NotFound
from ...runtime.threads import Lazy
from ...search.options import SearchFilter
from ..core.checks import check_digits, shown
from ..core.namespace import Namespace
from ..views.records import Record, RecordHit
from ..views.rows import show_episodes
from .directory import Directory, one_named
from .planner import missing_from
from .requests import checked_name
from .results import HeldValue, Lineage, RecordDetail, Records, RecordSource
from .tables import Tables
from .values import checked_value, field_named, type_named

if TYPE_CHECKING:
    from ...search.searcher import Searcher


_CONDITION = re.compile(r"(.*?)\s*(!=|<=|>=|=|<|>)?")
_MAX_CONDITIONS = 100
_RELATED = 80
_LINKS_EACH = 10
_UNQUOTED: dict[str, None] = dict.fromkeys(("words", "span", "speaker", "agent"))
"""Source text, and labels that may repeat a hidden field."""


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


def lineage(tables: Tables, type: str, name: object, scheduled: bool) -> Lineage:
    """Where each value came from, and what it was before. A deleted record has one too."""
    graph, sight, as_of = tables.graph, tables.sight, tables.as_of
    kind = type_named(sight.schema, type)
    directory, wanted = Directory(graph, as_of), checked_name(kind, name, tables.namespace.zone)
    record = directory.settled(
        lambda: one_named(wanted, directory.holder, lambda each: bool(directory.states(each)))
    )
    if record is None:
        raise NotFound(f"There is no {kind.name} {wanted.spoken}.")
    writes = graph.having(WriteRow, "record", [record])
    if kind.is_relation:
        schema = sight.whole
        ends = graph.having(RecordRow, "record", {end.record for end in end_rows(schema, writes)})
        writes = with_lost_ends(schema.by_name[kind.name], writes, lives_by_record(ends))
    episodes = show_episodes(graph, {write.episode for write in writes})
    api_keys = _api_keys(tables.namespace, episodes)

    def source(claim: str) -> RecordSource | None:
        write = writes[int(claim)]
        if (said := episodes.get(write.episode)) is None:
            return None
        start, end = write.span_start, write.span_end
        found = RecordSource(
            episode=said.id,
            at=said.at,
            words=said.text[start:end] or None,
            span=None if start is None or end is None else (start, end),
            speaker=said.speaker,
            role=said.role,
            agent=said.agent,
            api_key=api_keys.get(said.id),
        )
        return found.model_copy(update=_UNQUOTED) if sight.is_narrowed else found

    windows = field_windows(writes)
    fields = {
        field: [
            HeldValue(
                value=from_json(window.claim.value),
                valid_from=from_micros(window.start.time),
                valid_to=window.end and from_micros(window.end.time),
                sources=list(filter(None, map(source, window.sources))),
                ended_by=source(window.end.cause.id) if window.end and window.end.cause else None,
            )
            for window in windows.get(field, ())
            if scheduled or window.start.time <= as_of
        ]
        for field in kind.by_name
    }
    return Lineage(
        position=graph.position,
        as_of=from_micros(as_of),
        type=kind.name,
        id=id_in(record),
        fields=fields,
    )


def _api_keys(namespace: Namespace, episodes: Collection[str]) -> dict[str, str | None]:
    ids = {episode_event_id(each): each for each in episodes}
    positions = namespace.positions(ids)
    named = namespace.home.journal.api_keys(namespace.name, positions.values())
    return {ids[identity]: named.get(position) for identity, position in positions.items()}

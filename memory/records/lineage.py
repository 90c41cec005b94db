"""Where each of a record's values came from, and what it was before."""

from collections.abc import Collection

from pydantic_core import from_json

from ...events.times import from_micros
from ...events.types import episode_event_id
from ...graph.records import id_in
from ...graph.rows import RecordRow, WriteRow
from ...projector.record_timelines import field_windows, with_lost_ends
from ...projector.records import end_rows, lives_by_record
from ...runtime.errors import NotFound
from ..core.namespace import Namespace
from ..views.rows import show_episodes
from .directory import Directory, one_named
from .requests import checked_name
from .results import HeldValue, Lineage, RecordSource
from .tables import Tables
from .values import type_named

_UNQUOTED: dict[str, None] = dict.fromkeys(("words", "span", "speaker", "agent"))
"""Source text, and labels that may repeat a hidden field."""


def lineage(tables: Tables, type: str, name: object, scheduled: bool) -> Lineage:
    """A deleted record has one too."""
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

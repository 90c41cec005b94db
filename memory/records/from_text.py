"""Records from an extraction. They land in the same commit as its claims."""

from typing import NamedTuple

from ...events.claims import Rejection
from ...events.records import Schema
from ...events.types import ClaimsExtracted, Event, extraction_event_id
from ...graph.records import schema_at
from ...graph.rows import EpisodeRow, StatusRow
from ...graph.snapshot import Snapshot
from ...language.extraction import Extraction
from ...projector.rules import FIRST_HAND
from ..access.fields import whole_sight
from ..core.commit import commit_planned
from ..engine import Engine
from .changes import bears_on_records, changes_at
from .planning import Origin, Planned, plan_records
from .results import ExtractedRecord, FieldChange


class Told(NamedTuple):
    planned: Planned
    rejected: list[Rejection]
    unmapped: list[Rejection]


def plan(
    engine: Engine,
    graph: Snapshot,
    schema: Schema,
    episode: EpisodeRow,
    attempt: int,
    extraction: Extraction,
) -> Told:
    """As with facts, what an assistant or a tool says replaces nothing."""
    if not schema.types or episode.role not in FIRST_HAND:
        return Told(Planned([], [], []), [], [])
    proposed, unmapped = list(extraction.records or ()), list[Rejection]()
    if extraction.records is None:
        from .mapping import Mapper

        proposed, unmapped = Mapper(engine, graph, schema, episode).run(extraction.claims)
    origin = Origin(episode.id, episode.at, engine.now(), attempt)
    planned = plan_records(
        graph, whole_sight(schema), origin, [each.request for each in proposed], engine.zone
    )
    events = [
        event.model_copy(update={"span": proposed[accepted.index].span})
        for event, accepted in zip(planned.events, planned.accepted, strict=True)
    ]
    rejected = [
        Rejection(
            text=episode.text[slice(*proposed[each.index].span or (None,))],
            reason=f"as a record of {each.type}: {each.reason}",
        )
        for each in planned.rejected
    ]
    return Told(planned._replace(events=events), rejected, unmapped)


def commit(
    engine: Engine,
    namespace: str,
    episode: EpisodeRow,
    extraction: Extraction,
    outcome: ClaimsExtracted,
    erasures: int,
) -> None:
    def decide(now: Snapshot) -> tuple[list[Event], None]:
        statuses = now.having(StatusRow, "episode", [episode.id])
        if all(status.attempts >= outcome.attempt for status in statuses):
            return [], None  # Another process was quicker, or it was erased.
        if extraction.records is not None and engine.journal.erasures(namespace).count > erasures:
            return [], None  # The model may have been shown records that are now erased.
        told = plan(engine, now, schema_at(now), episode, outcome.attempt, extraction)
        notes = {"rejected": (*outcome.rejected, *told.rejected), "unmapped": tuple(told.unmapped)}
        return [outcome.model_copy(update=notes), *told.planned.events], None

    commit_planned(engine, namespace, decide, bears_on_records)


def preview(told: Told) -> list[ExtractedRecord]:
    return [
        ExtractedRecord(
            **accepted.model_dump(exclude={"index"}), values=event.values, span=event.span
        )
        for event, accepted in zip(told.planned.events, told.planned.accepted, strict=True)
    ]


def report(
    engine: Engine, now: Snapshot, status: StatusRow
) -> tuple[list[FieldChange], list[Rejection]]:
    """What an episode's last extraction changed in records, and its claims that filled none."""
    if status.status != "done" or not schema_at(now).types:
        return [], []
    identity = extraction_event_id(status.episode, status.attempts)
    outcome = engine.journal.find(now.namespace, [identity])[identity]
    position = engine.journal.log.positions(now.namespace, [identity])[identity]
    (episode,) = now.having(EpisodeRow, "id", [status.episode])
    changed = changes_at(Snapshot(now.store, now.namespace, position), episode.at)
    return changed, list(outcome.unmapped if isinstance(outcome, ClaimsExtracted) else ())

"""Structured writes: one episode with no text, and an event for each record that is accepted."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple, cast

from pydantic_core import PydanticSerializationError, to_json

from ...events.api_keys import KeyCreated
from ...events.commits import Head
from ...events.times import from_micros, to_micros
from ...events.types import (
    ClaimsExtracted,
    EpisodeRecorded,
    EpisodeRetracted,
    Event,
    episode_event_id,
    event_id,
)
from ...graph.snapshot import Snapshot
from ...runtime.errors import Conflict, InvalidInput, OutcomeUnknown, TooLarge
from ...runtime.gc_pause import collector_paused
from ..access.fields import Sight, sight_of
from ..access.roles import has_field_permissions
from ..core.checks import shown
from ..core.episodes import CALLER, fingerprint
from ..core.ingest import new_episode, with_ids
from ..core.moments import Time
from ..core.namespace import Namespace
from ..views.records import FieldChange
from .changes import bears_on_records, changes_at
from .planner import Origin, RecordsPlanned, plan_records
from .results import RecordsWritten

MAX_RECORDS = 10_000
_BULK = 1_000


class WriteOptions(NamedTuple):
    at: Time | None
    speaker: str | None
    agent: str | None
    session: str | None
    episode: str | None
    if_position: int | None
    key: KeyCreated | None = None


class _Retried(Exception):
    pass


def write(namespace: Namespace, records: Iterable[object], by: WriteOptions) -> RecordsWritten:
    if isinstance(records, str | Mapping) or not isinstance(cast(object, records), Iterable):
        raise InvalidInput(f"records must be a list, not {shown(cast(object, records))}.")
    given = list(records)
    if len(given) > MAX_RECORDS:
        raise TooLarge(f"A write holds up to {MAX_RECORDS:,} records, not {len(given):,}.")
    if by.if_position is not None and type(by.if_position) is not int:
        raise InvalidInput(f"if_position must be a position, not {shown(by.if_position)}.")
    with collector_paused() if len(given) >= _BULK else nullcontext():
        return _write(namespace, given, by)


def _write(namespace: Namespace, given: list[object], by: WriteOptions) -> RecordsWritten:
    episode = _episode(namespace, given, by)
    identity = episode_event_id(episode.episode)

    def planned_on(graph: Snapshot, at: int, now: int) -> RecordsPlanned:
        origin = Origin(episode.episode, at, now)
        return plan_records(graph, _sight(namespace, graph, by), origin, given, namespace.zone)

    def decide(now: Snapshot) -> tuple[list[Event], tuple[int, RecordsPlanned]]:
        # The head may be ahead of our clock, and this write must still come after it.
        at = to_micros(episode.at) if by.at else namespace.viewpoint().as_of
        planned = planned_on(now, at, namespace.now())
        dated = episode if by.at else episode.model_copy(update={"at": from_micros(at)})
        done = ClaimsExtracted(episode=episode.episode, attempt=1, extractor=CALLER, claims=())
        return [dated, done, *planned.events] if planned.events else [], (at, planned)

    def check(head: Head) -> None:
        if by.episode and namespace.positions([identity]):
            raise _Retried
        if by.if_position not in (None, head.position):
            raise Conflict(
                f"Namespace {namespace} is at position {head.position}, not "
                f"{shown(by.if_position)}. Nothing was written."
            )

    try:
        position, (at, planned) = namespace.commit(decide, bears_on_records, check)
    except OutcomeUnknown as error:
        raise with_ids(error, [episode.episode]) from error
    except _Retried:
        position, at = _first_try(namespace, episode)
        made = namespace.viewpoint(None, position).as_of
        planned = namespace.read_at(position - 1, lambda g: planned_on(g, at, made))

    def changes(after: Snapshot) -> list[FieldChange]:
        sight = sight_of(namespace.home, after, by.key)
        return [each for each in changes_at(after, at) if sight.shows(each.type, each.field)]

    return RecordsWritten(
        position=position,
        episodes=[episode.episode] if planned.events else [],
        accepted=planned.accepted,
        rejected=planned.rejected,
        changed=namespace.read_at(position, changes) if planned.events else [],
    )


def _sight(namespace: Namespace, graph: Snapshot, by: WriteOptions) -> Sight:
    if not (sight := sight_of(namespace.home, graph, by.key)).whole.types:
        raise InvalidInput(f"Namespace {graph.namespace} has no record types. Set a schema first.")
    return sight


def _episode(namespace: Namespace, given: Sequence[object], by: WriteOptions) -> EpisodeRecorded:
    labels = {"at": by.at, "speaker": by.speaker, "agent": by.agent, "session": by.session}
    identity = by.episode or f"e{secrets.token_hex(8)}"
    recorded = new_episode(namespace.home, {"text": "-", "id": identity, **labels}).recorded
    try:
        # Without an id there can be no retry, and no hash of the records outlives their erasure.
        content = to_json(given, fallback=repr).decode() if by.episode else ""
    except PydanticSerializationError as error:
        raise InvalidInput(f"The records must be plain JSON ({error}).") from None
    # Or a retry of another's write would confirm a guess at its hidden values.
    owner = [by.key.name] if by.key and has_field_permissions(by.key) else []
    mark = fingerprint([recorded.fingerprint, content, *owner])
    return recorded.model_copy(update={"text": "", "fingerprint": mark})


def _first_try(namespace: Namespace, episode: EpisodeRecorded) -> tuple[int, int]:
    """The position and the time at which this write was stored."""
    identity = episode_event_id(episode.episode)
    stored = namespace.find([identity])[identity]
    if not isinstance(stored, EpisodeRecorded) or stored.fingerprint != episode.fingerprint:
        raise Conflict(
            f"The episode id {episode.episode!r} is already used in namespace {namespace}, for "
            "other content. Give this write another."
        )
    if namespace.positions([event_id(EpisodeRetracted(episode=episode.episode))]):
        raise Conflict(
            f"The write {episode.episode!r} was retracted. To make it again, give it another id."
        )
    return namespace.positions([identity])[identity], to_micros(stored.at)

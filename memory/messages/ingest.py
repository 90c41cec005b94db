"""Remembering: episodes go into the log first; extraction and indexing follow."""

import json
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from ...events.claims import Rejection
from ...events.commits import Head
from ...events.erasure import FROZEN
from ...events.times import from_micros
from ...events.types import EpisodeRecorded, episode_event_id
from ...graph.rows import StatusRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Conflict, Damaged, InvalidInput, OutcomeUnknown, TooLarge, Unavailable
from ..core.checks import MAX_BATCH, located, parse
from ..core.episodes import EpisodeInput, NewEpisode, prepare
from ..engine import Engine
from ..extraction import attempts
from ..records import from_text
from ..views.results import BatchIngested, BatchItem, Ingested
from ..views.rows import facts_closed_by, facts_stated_in, show_episodes, show_facts, show_recorded
from .notices import claim_notices

T = TypeVar("T")

_RESUME_EVERY_S = 30


class Saved(NamedTuple):
    position: int
    notices: list[str]
    ask_graph: bool
    """False if the graph has nothing to add yet, or could not be reached."""


def new_episode(engine: Engine, fields: object, where: str = "") -> NewEpisode:
    try:
        return prepare(parse(EpisodeInput, fields), engine.zone, from_micros(engine.now()))
    except InvalidInput as error:
        raise located(error, where) from None


def ingest(engine: Engine, namespace: str, fields: Mapping[str, object], wait: bool) -> Ingested:
    episode = new_episode(engine, fields)
    saved = _save(engine, namespace, [episode], wait)
    recorded, position, notices = episode.recorded, saved.position, saved.notices

    def report(now: Snapshot) -> Ingested:
        as_of = engine.viewpoint(namespace, None, None).as_of
        if not (statuses := now.having(StatusRow, "episode", [recorded.episode])):
            raise Conflict(f"Episode {recorded.episode!r} was erased as soon as it was stored.")
        (status,) = statuses
        stored = show_episodes(now, [recorded.episode]).get(recorded.episode)
        changed, unmapped = from_text.report(engine, now, status)
        return Ingested(
            position=position,
            episode=stored or show_recorded(recorded, status),
            facts=show_facts(now, facts_stated_in(now, recorded.episode), as_of),
            superseded=show_facts(now, facts_closed_by(now, recorded.episode), as_of),
            rejected=[Rejection(**rejection) for rejection in json.loads(status.rejected)],
            changed=changed,
            unmapped=unmapped,
            notices=notices + claim_notices(now, [episode]),
        )

    def bare() -> Ingested:
        shown = show_recorded(recorded, _as_saved(episode))
        return Ingested(
            position=position,
            episode=shown,
            facts=[],
            superseded=[],
            rejected=[],
            changed=[],
            unmapped=[],
            notices=notices,
        )

    return _told(engine, namespace, saved, report, bare)


def ingest_batch(
    engine: Engine, namespace: str, batch: Iterable[object], wait: bool
) -> BatchIngested:
    given = list(batch)
    if len(given) > MAX_BATCH:
        raise TooLarge(f"A batch holds up to {MAX_BATCH:,} episodes, not {len(given):,}.")
    episodes = [new_episode(engine, fields, f"episodes[{n}]") for n, fields in enumerate(given)]
    return save_batch(engine, namespace, episodes, wait)


def save_batch(
    engine: Engine, namespace: str, episodes: Sequence[NewEpisode], wait: bool, advise: bool = True
) -> BatchIngested:
    """`advise` is false if the claims are not the caller's own."""
    saved = _save(engine, namespace, episodes, wait)
    own = episodes if advise else ()
    ids = [episode.recorded.episode for episode in episodes]
    statuses, notices = _told(
        engine,
        namespace,
        saved,
        lambda now: (now.having(StatusRow, "episode", ids), claim_notices(now, own)),
        lambda: ([_as_saved(episode) for episode in episodes], list[str]()),
    )
    saved.notices.extend(notices)
    return _batch_result(saved, ids, statuses)


def retry(engine: Engine, namespace: str) -> BatchIngested:
    _read_uploads(engine, namespace)
    before = engine.journal.log.head(namespace).position
    ids = attempts.unfinished(engine, namespace, ("pending", "failed"))
    attempts.extract(engine, namespace, engine.underway.untaken(namespace, ids))
    engine.underway.wait_for(namespace, ids)
    saved = _indexed(engine, namespace, before)
    statuses = engine.read_head(namespace, lambda now: now.having(StatusRow, "episode", ids))
    if left := sum(row.status == "pending" for row in statuses):
        saved.notices.append(f"Episodes that are still pending: {left:,}. Ask again.")
    return _batch_result(saved, ids, statuses)


def resume(engine: Engine, namespace: str) -> None:
    """Finishes, in the background, the extractions and uploads that a crash cut short."""

    def finish_pending() -> None:
        if engine.journal.log.positions(namespace, [FROZEN]):
            return
        before = engine.journal.log.head(namespace).position
        if ids := attempts.abandoned(engine, namespace):
            finish(engine, namespace, ids, before)
        _read_uploads(engine, namespace)

    engine.resumed_at[namespace] = time.monotonic()
    engine.in_background(finish_pending)


def _read_uploads(engine: Engine, namespace: str) -> None:
    from ..documents import uploads

    # One whose file is gone, as after an import, must not stay queued for ever.
    if uploads.files_of(engine.home, namespace) or engine.read_head(namespace, uploads.waiting):
        from ..documents.recognising import read_waiting

        read_waiting(engine, namespace)


def _save(engine: Engine, namespace: str, episodes: Sequence[NewEpisode], wait: bool) -> Saved:
    distinct = _distinct(episodes)
    retried: set[str] = set()

    def check(head: Head) -> None:
        retried.update(check_ids_are_free(engine, namespace, distinct))

    events = [event for episode in distinct for event in episode if event is not None]
    try:
        position = engine.journal.append(namespace, events, check).position
    except OutcomeUnknown as error:
        raise with_ids(error, [episode.recorded.episode for episode in episodes]) from error
    ids = [episode.recorded.episode for episode in distinct if episode.claims is None]
    before = max(position - 1, 0)
    is_due = time.monotonic() > engine.resumed_at.get(namespace, -math.inf) + _RESUME_EVERY_S
    if not wait:
        # A retry may get to some of them first.
        engine.in_background(
            lambda: finish(engine, namespace, engine.underway.untaken(namespace, ids), before)
        )
        if is_due:
            resume(engine, namespace)
        return Saved(position, [], ask_graph=bool(retried))
    try:
        saved = finish(engine, namespace, ids, before)
        if is_due:
            engine.resumed_at[namespace] = time.monotonic()
            # Asked now: in the background it could find this caller's next episode instead.
            if attempts.abandoned(engine, namespace):
                resume(engine, namespace)
    except Unavailable as error:
        engine.resumed_at.pop(namespace, None)
        return Saved(position, [_delayed(error)], ask_graph=False)
    except Damaged as error:
        raise Damaged(f"{error} The write is in the log, at position {position}.") from error
    return saved


def check_ids_are_free(engine: Engine, namespace: str, episodes: Sequence[NewEpisode]) -> list[str]:
    """An id may come again only with the same content. Returns those that do."""
    given = {episode_event_id(e.recorded.episode): e.recorded for e in _distinct(episodes)}
    found = engine.journal.find(namespace, list(given))
    for identity, stored in found.items():
        new = given[identity]
        if not isinstance(stored, EpisodeRecorded):
            raise Conflict(
                f"Episode {new.episode!r} was erased from namespace {namespace}. An id is used "
                "once: give this episode another."
            )
        if stored.fingerprint != new.fingerprint:
            raise Conflict(
                f"Episode {new.episode!r} is already in namespace {namespace} with other content. "
                "An id is used once: give this episode another."
            )
    return list(found)


def _distinct(episodes: Sequence[NewEpisode]) -> list[NewEpisode]:
    by_id: dict[str, NewEpisode] = {}
    for episode in episodes:
        first = by_id.setdefault(episode.recorded.episode, episode)
        if first.recorded.fingerprint != episode.recorded.fingerprint:
            raise Conflict(f"Two different episodes have the id {first.recorded.episode!r}.")
    return list(by_id.values())


def finish(engine: Engine, namespace: str, ids: list[str], indexed_upto: int) -> Saved:
    attempts.extract(engine, namespace, ids)
    return _indexed(engine, namespace, indexed_upto)


def _indexed(engine: Engine, namespace: str, indexed_upto: int) -> Saved:
    position = engine.catch_up(namespace)
    return Saved(position, engine.recall.index(namespace, indexed_upto, position), ask_graph=True)


def _told(
    engine: Engine,
    namespace: str,
    saved: Saved,
    from_graph: Callable[[Snapshot], T],
    from_request: Callable[[], T],
) -> T:
    """What was saved is acknowledged even if the graph cannot say what came of it."""
    if saved.ask_graph:
        try:
            return engine.projector.read(namespace, saved.position, from_graph)
        except Unavailable as error:
            saved.notices.append(_delayed(error))
    return from_request()


def _as_saved(episode: NewEpisode) -> StatusRow:
    status = "pending" if episode.claims is None else "done"
    return StatusRow(episode.recorded.episode, episode.recorded.fingerprint, status)


def _batch_result(saved: Saved, ids: Sequence[str], statuses: Iterable[StatusRow]) -> BatchIngested:
    items = {s.episode: BatchItem(id=s.episode, status=s.status, error=s.error) for s in statuses}
    left = [items[each] for each in ids if each in items]
    erased = [f"{len(ids) - len(left)} of them were erased meanwhile."] * (len(left) < len(ids))
    return BatchIngested(position=saved.position, episodes=left, notices=saved.notices + erased)


def with_ids(error: OutcomeUnknown, ids: list[str]) -> OutcomeUnknown:
    which = f"the id {ids[0]}" if len(ids) == 1 else "the ids in `episode_ids`"
    told = OutcomeUnknown(f"{error} Send it again with {which}, and it counts once.")
    told.episode_ids = tuple(ids)
    return told


def _delayed(error: Unavailable) -> str:
    return f"Saved in the log, but its facts are delayed: {error}"

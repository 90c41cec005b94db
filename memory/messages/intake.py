"""Remembering messages: the core saves them, extraction follows, and the caller is told."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from ...events.claims import Rejection
from ...graph.rows import StatusRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Conflict, Damaged, TooLarge, Unavailable
from ..core.checks import MAX_BATCH
from ..core.episodes import NewEpisode
from ..core.ingest import new_episode, save
from ..core.namespace import Namespace
from ..extraction.queue import Extractions
from ..records.from_text import changes_by
from ..views.results import BatchIngested, BatchItem, Ingested
from ..views.rows import (
    facts_closed_by,
    facts_doubted_by,
    facts_stated_in,
    show_episodes,
    show_facts,
    show_recorded,
)
from .notices import advise_on

T = TypeVar("T")


def remember(
    namespace: Namespace, extractions: Extractions, fields: Mapping[str, object], wait: bool
) -> Ingested:
    episode = new_episode(namespace.home, fields)
    recorded = episode.recorded

    def report(now: Snapshot) -> Ingested:
        as_of = namespace.viewpoint().as_of
        if not (statuses := now.having(StatusRow, "episode", [recorded.episode])):
            raise Conflict(f"Episode {recorded.episode!r} was erased as soon as it was stored.")
        (status,) = statuses
        stored = show_episodes(now, [recorded.episode]).get(recorded.episode)
        changed, unmapped = changes_by(namespace, now, status)
        advice = advise_on(now, [episode])
        return Ingested(
            position=now.position,
            episode=stored or show_recorded(recorded, status),
            facts=show_facts(now, facts_stated_in(now, recorded.episode), as_of),
            superseded=show_facts(now, facts_closed_by(now, recorded.episode), as_of),
            doubted=show_facts(now, facts_doubted_by(now, recorded.episode), as_of),
            similar=show_facts(now, advice.similar, as_of),
            contested=show_facts(now, advice.contested, as_of),
            rejected=[Rejection(**rejection) for rejection in json.loads(status.rejected)],
            changed=changed,
            unmapped=unmapped,
            notices=advice.notices,
        )

    position, notices, result = _take_in(namespace, extractions, [episode], wait, report)
    if result is not None:
        return result.model_copy(update={"notices": notices + result.notices})
    return Ingested(
        position=position,
        episode=show_recorded(recorded, _as_saved(episode)),
        facts=[],
        superseded=[],
        doubted=[],
        similar=[],
        contested=[],
        rejected=[],
        changed=[],
        unmapped=[],
        notices=notices,
    )


def remember_batch(
    namespace: Namespace, extractions: Extractions, batch: Iterable[object], wait: bool
) -> BatchIngested:
    given = list(batch)
    if len(given) > MAX_BATCH:
        raise TooLarge(f"A batch holds up to {MAX_BATCH:,} episodes, not {len(given):,}.")
    episodes = [new_episode(namespace.home, each, f"episodes[{n}]") for n, each in enumerate(given)]
    return remember_episodes(namespace, extractions, episodes, wait)


def remember_episodes(
    namespace: Namespace,
    extractions: Extractions,
    episodes: Sequence[NewEpisode],
    wait: bool,
    advise: bool = True,
) -> BatchIngested:
    """`advise` is false if the claims are not the caller's own."""
    ids = [episode.recorded.episode for episode in episodes]

    def report(now: Snapshot) -> tuple[list[StatusRow], list[str]]:
        advice = advise_on(now, episodes if advise else ())
        return now.having(StatusRow, "episode", ids), advice.notices

    position, notices, result = _take_in(namespace, extractions, episodes, wait, report)
    statuses, advice = result or (list(map(_as_saved, episodes)), list[str]())
    return _batch_result(position, ids, statuses, notices + advice)


def retry(namespace: Namespace, extractions: Extractions) -> BatchIngested:
    ids, (position, notices) = extractions.retry(namespace)
    statuses = namespace.read(lambda now: now.having(StatusRow, "episode", ids))
    if left := sum(row.status == "pending" for row in statuses):
        advice = "" if extractions.reader.pause() else " Ask again."
        notices.append(f"Episodes that are still pending: {left:,}.{advice}")
    return _batch_result(position, ids, statuses, notices)


def _take_in(
    namespace: Namespace,
    extractions: Extractions,
    episodes: Sequence[NewEpisode],
    wait: bool,
    report: Callable[[Snapshot], T],
) -> tuple[int, list[str], T | None]:
    """The position, notices and the report. What was saved is acknowledged even if the graph
    cannot say what came of it, and then there is no report."""
    position, unread, is_retry = save(namespace, episodes)
    notices: list[str] = []
    if not wait:
        extractions.follow_later(namespace, unread, position)
    try:
        if wait:
            position, notices = extractions.follow(namespace, unread, position)
        return position, notices, namespace.read_at(position, report) if wait or is_retry else None
    except Unavailable as error:
        return position, [*notices, f"Saved in the log, but its facts are delayed: {error}"], None
    except Damaged as error:
        raise Damaged(f"{error} The write is in the log, at position {position}.") from error


def _as_saved(episode: NewEpisode) -> StatusRow:
    status = "pending" if episode.claims is None else "done"
    return StatusRow(episode.recorded.episode, episode.recorded.fingerprint, status)


def _batch_result(
    position: int, ids: Sequence[str], statuses: Iterable[StatusRow], notices: list[str]
) -> BatchIngested:
    items = {s.episode: BatchItem(id=s.episode, status=s.status, error=s.error) for s in statuses}
    left = [items[each] for each in ids if each in items]
    erased = [f"{len(ids) - len(left)} of them were erased meanwhile."] * (len(left) < len(ids))
    return BatchIngested(position=position, episodes=left, notices=notices + erased)

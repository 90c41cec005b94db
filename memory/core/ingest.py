"""Saving episodes. They are safe in the log before anything reads them."""

from collections.abc import Sequence
from typing import NamedTuple

from ...events.commits import Head
from ...events.times import from_micros
from ...events.types import EpisodeRecorded, episode_event_id
from ...runtime.errors import Conflict, InvalidInput, OutcomeUnknown
from .checks import located, parse
from .episodes import EpisodeInput, NewEpisode, prepare
from .home import Home
from .namespace import Namespace


class Saved(NamedTuple):
    position: int
    unread: list[str]
    """The episodes that came without claims."""
    is_retry: bool
    """Whether any was there already."""


def new_episode(home: Home, fields: object, where: str = "") -> NewEpisode:
    try:
        return prepare(parse(EpisodeInput, fields), home.zone, from_micros(home.now()))
    except InvalidInput as error:
        raise located(error, where) from None


def save(namespace: Namespace, episodes: Sequence[NewEpisode]) -> Saved:
    """One commit holds them all."""
    distinct = _distinct(episodes)
    retried: set[str] = set()

    def check(head: Head) -> None:
        retried.update(check_ids_are_free(namespace, distinct))

    events = [event for episode in distinct for event in episode if event is not None]
    try:
        position = namespace.append(events, check).position
    except OutcomeUnknown as error:
        raise with_ids(error, [episode.recorded.episode for episode in episodes]) from error
    unread = [episode.recorded.episode for episode in distinct if episode.claims is None]
    return Saved(position, unread, bool(retried))


def check_ids_are_free(namespace: Namespace, episodes: Sequence[NewEpisode]) -> list[str]:
    """An id may come again only with the same content. Returns those that do."""
    given = {episode_event_id(e.recorded.episode): e.recorded for e in _distinct(episodes)}
    found = namespace.find(list(given))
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


def with_ids(error: OutcomeUnknown, ids: list[str]) -> OutcomeUnknown:
    which = f"the id {ids[0]}" if len(ids) == 1 else "the ids in `episode_ids`"
    told = OutcomeUnknown(f"{error} Send it again with {which}, and it counts once.")
    told.episode_ids = tuple(ids)
    return told

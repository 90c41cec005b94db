"""Ingesting a file: all of it is checked first, and a second run adds only what is missing."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ...graph.rows import Status, StatusRow
from ...graph.snapshot import Snapshot
from ...runtime.batches import batched_by_weight
from ...runtime.errors import Conflict
from ..core.checks import MAX_FILE_BYTES
from ..core.episodes import NewEpisode, fingerprint
from ..core.home import Home
from ..core.ingest import check_ids_are_free, new_episode
from ..core.namespace import Namespace
from ..extraction.queue import Extractions
from ..files.textfiles import File, read_text, reading
from ..files.transcripts import Message, is_chat, read_messages
from ..views.results import ChatIngested
from .intake import remember_episodes

Progress = Callable[[int, int], None]
"""Called with how many are done and how many there are."""

_PLACED = "file:"
"""Starts the fingerprint of a message that came with no id."""
_STDIN = "<stdin>"
_BATCH_EPISODES = 100
_BATCH_CHARS = 2_000_000


def ingest_chat(
    namespace: Namespace,
    extractions: Extractions,
    file: File,
    defaults: Mapping[str, object],
    encoding: str | None,
    progress: Progress | None,
) -> ChatIngested:
    with reading(file) as (name, stream):
        text = read_text(name, stream, MAX_FILE_BYTES, encoding)
        saved_at = (
            os.fstat(stream.fileno()).st_mtime_ns if isinstance(file, str | os.PathLike) else None
        )
    messages = read_messages(name, text, namespace.home.times.day_first)
    # A lone message that comes again may well be news again: A, B, A.
    occasion = str(saved_at or namespace.now()) if len(messages) == 1 else ""
    episodes = list(_episodes(namespace.home, messages, defaults, occasion))
    episodes, stored = namespace.read(lambda now: _recognised(now, episodes))
    check_ids_are_free(namespace, episodes)
    finished = {identity for identity, status in stored.items() if status in ("done", "retracted")}
    waiting = [episode for episode in episodes if episode.recorded.episode not in finished]
    notices: list[str] = []
    if not is_chat(name, text) and name != _STDIN:
        notices.append(
            f"{name} is not a chat in JSON, so all of it is one message. To make a document of "
            "it, retract that and use `ingest_file` or `add_document`."
        )
    if textless := len(messages) - len(episodes):
        notices.append(f"Left out {textless} messages with no text, such as tool calls.")
    done, failed = len(episodes) - len(waiting), 0
    report: Progress = progress or (lambda done, total: None)
    report(done, len(episodes))
    for batch in in_batches(waiting):
        saved = remember_episodes(namespace, extractions, batch, wait=True)
        failed += sum(item.status == "failed" for item in saved.episodes)
        notices += saved.notices
        done += len(batch)
        report(done, len(episodes))
    added = len({episode.recorded.episode for episode in episodes} - stored.keys())
    return ChatIngested(
        position=namespace.head().position,
        added=added,
        already_stored=len(episodes) - added,
        failed=failed,
        notices=list(dict.fromkeys(notices)),
    )


def _episodes(
    home: Home, messages: Iterable[Message], defaults: Mapping[str, object], previous: str
) -> Iterator[NewEpisode]:
    """Gives a message that has no id a fingerprint by which it is known the next time.

    A dated message is known wherever it stands; an undated one ("yes") by all before it.
    """
    seen = Counter[str]()
    ids: dict[str, str] = {}
    for where, given in messages:
        if given is None:
            continue
        fields = _with_defaults(given, defaults)
        recorded, claims = new_episode(home, fields, where)
        if fields.get("id") is None:
            seen[recorded.fingerprint] += 1
            place = seen[recorded.fingerprint] if given.get("at") else previous
            mark = _PLACED + fingerprint([recorded.fingerprint, place])
            recorded = recorded.model_copy(update={"fingerprint": mark})
        if ids.setdefault(recorded.episode, recorded.fingerprint) != recorded.fingerprint:
            raise Conflict(
                f"{where}: an earlier, different message has the id {recorded.episode!r}."
            )
        previous = fingerprint([previous, recorded.fingerprint])
        yield NewEpisode(recorded, claims)


def _with_defaults(
    given: Mapping[str, object], defaults: Mapping[str, object]
) -> dict[str, object]:
    fields = {**defaults, **{name: value for name, value in given.items() if value is not None}}
    if given.get("role") not in (None, "user"):
        fields["speaker"] = given.get("speaker")  # The default speaker is the user.
    shared, own = defaults.get("metadata"), given.get("metadata")
    if isinstance(shared, dict) and isinstance(own, dict):
        fields["metadata"] = shared | own
    return fields


def _recognised(
    snapshot: Snapshot, messages: Sequence[NewEpisode]
) -> tuple[list[NewEpisode], dict[str, Status]]:
    """The episodes under the ids that they were stored with, and the status of those that were."""
    marks = {episode.recorded.fingerprint for episode in messages}
    known = snapshot.having(StatusRow, "fingerprint", {m for m in marks if m.startswith(_PLACED)})
    ids = {row.fingerprint: row.episode for row in known}
    episodes = [
        _under_id(episode, ids.get(episode.recorded.fingerprint, episode.recorded.episode))
        for episode in messages
    ]
    rows = snapshot.having(StatusRow, "episode", {episode.recorded.episode for episode in episodes})
    return episodes, {row.episode: row.status for row in rows}


def _under_id(episode: NewEpisode, identity: str) -> NewEpisode:
    return episode._replace(recorded=episode.recorded.model_copy(update={"episode": identity}))


def in_batches(episodes: Iterable[NewEpisode]) -> Iterator[list[NewEpisode]]:
    return batched_by_weight(
        episodes, _BATCH_EPISODES, lambda e: len(e.recorded.text), _BATCH_CHARS
    )

"""Mem0's memories, as its `get_all` returns them: each is an episode with one claim."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from ...events.times import from_micros
from ...events.types import EpisodeRecorded, episode_event_id
from ...runtime.errors import InvalidInput
from ...runtime.unicode import normalized
from ..core.checks import shown
from ..core.home import Home
from ..core.ingest import new_episode
from ..core.namespace import Namespace
from .notes import SPEAKER, Note, NotedEpisode
from .sources import ExportItem, Foreign, Label, parse_at, time_at

_BARE_VERB = re.compile(
    r"(is|was|has|had|does|likes|loves|prefers|enjoys|dislikes|hates|wants|needs|lives|works|uses"
    r"|owns|plans|eats|drinks|plays|speaks|drives|studies|takes|moved|started|went)\b",
    re.IGNORECASE,
)
"""Mem0 leaves out the user: "Likes sci-fi films"."""


class _Mem0Memory(Foreign):
    id: Label
    memory: Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
    user_id: Annotated[Label, AfterValidator(lambda id: normalized("NFC", id))] | None = None
    agent_id: Label | None = None
    run_id: Label | None = Field(None, validation_alias=AliasChoices("run_id", "session_id"))
    created_at: Any = None
    updated_at: Any = None
    expiration_date: Any = None
    categories: list[str] | None = None
    metadata: dict[str, Any] | None = None


def mem0_sources(
    namespace: Namespace, items: Iterable[ExportItem], speaker: str | None, user: str | None
) -> tuple[list[NotedEpisode], list[str]]:
    """Oldest first, and notices."""
    memories = [(where, parse_at(where, _Mem0Memory, item)) for where, item in items]
    users = sorted({memory.user_id for _, memory in memories if memory.user_id})
    user = user and normalized("NFC", user)
    if user is not None and user not in users:
        raise InvalidInput(f"No memory has the user_id {shown(user)}. There are: {shown(users)}.")
    notices: list[str] = []
    if user is None and len(users) > 1:
        if speaker:
            raise InvalidInput(f"A speaker names one user. Choose one of {shown(users)} as well.")
        notices.append(
            f"The memories of {len(users):,} users now share a namespace. To keep them apart, "
            "import each with --user and --namespace."
        )
    chosen = [(where, each) for where, each in memories if user in (None, each.user_id)]
    if blank := sum(not each.memory.strip() for _, each in chosen):
        notices.append(f"Left out memories with no text: {blank:,}.")
    if undated := sum(not (each.created_at or each.updated_at) for _, each in chosen):
        notices.append(f"Memories with no time, which are dated now: {undated:,}.")
    sources = [
        _source(namespace.home, where, each, speaker)
        for where, each in chosen
        if each.memory.strip()
    ]
    sources.sort(key=lambda source: source.episode.at)
    latest = list({source.episode.episode: source for source in sources}.values())
    return _with_earlier_versions(namespace, latest), notices


def _source(home: Home, where: str, memory: _Mem0Memory, speaker: str | None) -> NotedEpisode:
    """An updated memory has only its latest words, so it holds from its update."""
    created = time_at(home, where, "created_at", memory.created_at)
    updated = time_at(home, where, "updated_at", memory.updated_at)
    at: datetime = updated or created or from_micros(home.now())
    kept = {"imported_from": "mem0", "user_id": memory.user_id, "categories": memory.categories}
    kept |= {"created_at": created and created.isoformat()}
    metadata = {name: value for name, value in kept.items() if value} | (memory.metadata or {})
    about, text = (speaker or memory.user_id or "").strip() or SPEAKER, memory.memory.strip()
    fields: dict[str, Any] = {"id": f"mem0:{memory.id}", "text": text, "at": at, "claims": []}
    fields |= {"speaker": about}
    fields |= {"session": memory.run_id, "agent": memory.agent_id, "metadata": metadata}
    note = Note(
        id=memory.id,
        text=text,
        about=about,
        sentence=f"{SPEAKER} {text[0].lower()}{text[1:]}" if _BARE_VERB.match(text) else None,
        ended=time_at(home, where, "expiration_date", memory.expiration_date),
    )
    return NotedEpisode(new_episode(home, fields, where).recorded, [note])


def _with_earlier_versions(namespace: Namespace, new: Sequence[NotedEpisode]) -> list[NotedEpisode]:
    """A memory that was updated since it was imported keeps its id there, and gets another here."""
    earlier: list[NotedEpisode] = []
    settled: list[NotedEpisode] = []
    for version in count(1):
        if not new:
            break
        numbered = [_numbered(source, version) for source in new]
        ids = [episode_event_id(source.episode.episode) for source in numbered]
        nexts = [episode_event_id(_numbered(each, version + 1).episode.episode) for each in new]
        stored, changed = namespace.find([*ids, *nexts]), list[NotedEpisode]()
        for plain, source, identity, next_id in zip(new, numbered, ids, nexts, strict=True):
            old, now = stored.get(identity), source.episode
            if isinstance(old, EpisodeRecorded) and _follows(now, old, stored.get(next_id)):
                successor = _numbered(plain, version + 1).notes[0].id
                note = replace(source.notes[0], text=old.text, successor=successor, ended=None)
                earlier.append(NotedEpisode(old, [note]))
                changed.append(plain)
            else:
                settled.append(source)
        new = changed
    return earlier + settled


def _follows(now: EpisodeRecorded, old: EpisodeRecorded, after_old: object) -> bool:
    """The same words are a new version too, if other words came in between."""
    went_back = isinstance(after_old, EpisodeRecorded) and after_old.at < now.at
    return old.at <= now.at and (old.text != now.text or went_back)


def _numbered(source: NotedEpisode, version: int) -> NotedEpisode:
    suffix, (note,) = f":{version}" if version > 1 else "", source.notes
    episode = source.episode.model_copy(update={"episode": source.episode.episode + suffix})
    return NotedEpisode(episode, [replace(note, id=note.id + suffix)])

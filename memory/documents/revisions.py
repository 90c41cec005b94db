"""The events that turn what is stored of a document into what was sent. Pure but for its ids."""

import json
import secrets
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ...events.commits import canonical_json
from ...events.documents import (
    DocumentQueued,
    DocumentRevised,
    DocumentSpelled,
    DocumentUpdated,
    Kept,
    Part,
    UploadEnded,
)
from ...events.times import from_micros, to_micros
from ...events.types import EpisodeRecorded, Event
from ...graph.rows import FOREVER, DocumentRow, SpellingRow, StatusRow
from ...graph.snapshot import Snapshot
from ...projector.documents import latest_versions, parts_of
from ...runtime.errors import Conflict
from ..core.checks import shown
from ..core.episodes import fingerprint
from .chunks import Cut, CutChunk, role_of
from .requests import NOT_SHAPING, DocumentLabels, DocumentRequest
from .results import Outcome

_OLDEST = datetime.fromisoformat("1900-01-01T00:00Z")
"""A file's own date before this stands for no date."""
_REACH = 4_000
"""How far ahead a line is looked for, so that lines which are nowhere cost little."""


class StoredDocument(NamedTuple):
    latest: DocumentRow | None = None
    parts: Sequence[Part] = ()
    statuses: Mapping[str, StatusRow] = {}
    """Of the chunks that were not erased."""
    spelling: SpellingRow | None = None

    @property
    def standing(self) -> DocumentRow | None:
        return self.latest if self.latest and self.latest.ends == FOREVER else None

    def holds(self, request: DocumentRequest) -> bool:
        """Whether its latest version was made from the same content, and lost nothing since."""
        row = self.standing
        return (
            bool(row and row.revision and row.fingerprint == request.fingerprint)
            and all(part.episode in self.statuses for part in self.parts)
            and (self.spelling is not None or not isinstance(request.content, str))
        )

    def check_version(self, id: str, expected: int | None) -> None:
        """An upload that waits is a version that the caller cannot have seen."""
        row = self.standing
        version, is_queued = (row.version, row.upload and not row.error) if row else (0, False)
        if expected is not None and (is_queued or version != expected):
            state = f"is at version {version}" if row else "does not exist"
            state = "is about to change" if is_queued else state
            raise Conflict(
                f"Document {id!r} {state}, and if_version is {shown(expected)}. Nothing was "
                "written. Read it again."
            )


class DocumentPlan(NamedTuple):
    outcome: Outcome
    events: Sequence[Event] = ()
    added: int = 0
    removed: int = 0
    notices: Sequence[str] = ()


def stored(now: Snapshot, ids: Collection[str]) -> dict[str, StoredDocument]:
    latest = latest_versions(now, ids)
    standing = [row for row in latest.values() if row.ends == FOREVER]
    parts = parts_of(now, standing)
    chunks = {part.episode for each in parts.values() for part in each}
    statuses = {row.episode: row for row in now.having(StatusRow, "episode", chunks)}
    spellings = now.having(SpellingRow, "revision", {row.revision for row in standing})
    spelled = {row.revision: row for row in spellings}
    return {
        each: StoredDocument(row, parts.get(each, ()), statuses, spelled.get(row.revision))
        if (row := latest.get(each))
        else StoredDocument()
        for each in ids
    }


def new_change() -> str:
    return secrets.token_hex(8)


def relabel(row: DocumentRow, given: DocumentLabels, now: int) -> list[Event]:
    labels = _labels(row, given)
    metadata = canonical_json(labels["metadata"]).decode()
    if (metadata, labels["source"], labels["stamp"]) == (row.metadata, row.source, row.stamp):
        return []
    return [
        DocumentUpdated(change=new_change(), document=row.id, made_at=from_micros(now), **labels)
    ]


def keep(row: DocumentRow, given: DocumentLabels, now: int) -> DocumentPlan:
    """The content is as it was, so an upload that was to replace it is no longer wanted."""
    events = relabel(row, given, now)
    outcome = "updated" if events else "unchanged"
    if row.upload or row.error:
        events.append(UploadEnded(change=new_change(), document=row.id, error=None))
    return DocumentPlan(outcome, events)


def queue(
    old: StoredDocument, request: DocumentRequest, upload: str, now: datetime
) -> DocumentPlan:
    given = request.given
    at = request.at or now
    event = DocumentQueued(
        change=upload,
        at=at if old.standing else _moment_of(old, request, at, now)[0],
        title=given.title or request.file_name,
        role=role_of(request, None),
        request=given.model_dump(mode="json", exclude=NOT_SHAPING)
        | {"id": request.id, "at": request.at and request.at.isoformat()},
        **_described(old, request, now),
    )
    return DocumentPlan("queued", [event])


def revise(old: StoredDocument, request: DocumentRequest, cut: Cut, now: datetime) -> DocumentPlan:
    given, row = request.given, old.standing
    at, notices = _moment_of(old, request, cut.at, now)
    free: dict[str, deque[str]] = defaultdict(deque)
    for part in old.parts:
        if status := old.statuses.get(part.episode):
            free[status.fingerprint].append(part.episode)
    events: list[Event] = []
    parts: list[Part] = []
    for passage in cut.passages:
        block, has_facts = passage.block, given.extract and passage.block.prose
        speaker = block.speaker or given.speaker
        said = [block.at and to_micros(block.at), speaker, cut.role, given.session, given.agent]
        mark = fingerprint([passage.text, said, has_facts])
        if free[mark]:
            episode = free[mark].popleft()
        else:
            episode = f"c{secrets.token_hex(8)}"
            events.append(
                EpisodeRecorded(
                    episode=episode,
                    text=passage.text,
                    at=_plausible(block.at, now) or at,
                    speaker=speaker,
                    role=cut.role,
                    session=given.session,
                    agent=given.agent,
                    document=request.id,
                    fingerprint=mark,
                )
            )
        place = (passage.lead, passage.depth, block.page, block.row, block.second)
        parts.append(Part(episode, *place, has_facts))
    change, added = new_change(), len(events)
    spelling = _spelling(request, cut.passages, change)
    is_same = parts == list(old.parts) and _spells_alike(old.spelling, spelling)
    if row and row.revision and is_same and (row.name, row.url) == (given.name, given.url):
        return keep(row, given, to_micros(now))
    revised = DocumentRevised(
        change=change,
        at=at,
        format=cut.format,
        title=cut.title,
        role=cut.role,
        parts=tuple(_against(old.parts, parts)),
        **_described(old, request, now),
    )
    return DocumentPlan(
        "revised" if row and row.revision else "added",
        [*events, revised, *([spelling] if spelling else [])],
        added,
        len(old.parts) - (len(parts) - added),
        [*cut.notices, *notices],
    )


def _moment_of(
    old: StoredDocument, request: DocumentRequest, own: datetime | None, now: datetime
) -> tuple[datetime, list[str]]:
    """Versions follow each other in the order in which they are sent, whatever their dates."""
    wanted = request.at or _plausible(own, now) or now
    if (row := old.latest) is None or not row.version:
        return wanted, []
    earliest = from_micros(row.at if row.ends == FOREVER else row.ends, row.offset_s)
    if not row.revision:  # An upload that followed a deletion, and was dated when it was queued.
        return max(wanted, earliest), []
    if wanted > earliest:
        return wanted, []
    at = max(now, earliest + timedelta(microseconds=1))
    notice = f"`at` is not after the last change to {request.name}, so this version dates from now."
    return at, [notice] if request.at else []


def _plausible(moment: datetime | None, now: datetime) -> datetime | None:
    """A file that is dated ahead would stay hidden until then."""
    return moment if moment and _OLDEST < moment <= now else None


def _labels(row: DocumentRow | None, given: DocumentLabels) -> dict[str, Any]:
    metadata = json.loads(row.metadata) if row and given.metadata is None else given.metadata
    return {
        "metadata": metadata or {},
        "source": given.source or (row and row.source),
        "stamp": given.stamp or (row and row.stamp),
    }


def _described(old: StoredDocument, request: DocumentRequest, now: datetime) -> dict[str, Any]:
    return {
        **request.given.model_dump(include={"name", "url", "speaker", "session", "agent"}),
        **_labels(old.standing, request.given),
        "document": request.id,
        "made_at": now,
        "fingerprint": request.fingerprint,
        "size": request.size,
    }


def _spelling(
    request: DocumentRequest, passages: Sequence[CutChunk], revision: str
) -> DocumentSpelled | None:
    if not isinstance(request.content, str):
        return None
    usual, glue = _glue_of(request.content, (each.text[each.lead :] for each in passages))
    return DocumentSpelled(
        change=new_change(), document=request.id, revision=revision, usual=usual, glue=glue
    )


def _spells_alike(row: SpellingRow | None, event: DocumentSpelled | None) -> bool:
    if row is None or event is None:
        return row is event
    return (row.usual, dict(json.loads(row.glue))) == (event.usual, event.glue)


def _against(old: Sequence[Part], new: Sequence[Part]) -> Iterator[Part | Kept]:
    places = {part: place for place, part in enumerate(old)}
    run: Kept | None = None
    for part in new:
        place = places.get(part)
        if run and place == run.stop:
            run = Kept(run.start, run.stop + 1)
            continue
        if run:
            yield run
        run = None if place is None else Kept(place, place + 1)
        if run is None:
            yield part
    if run:
        yield run


def _glue_of(original: str, bodies: Iterable[str]) -> tuple[str, dict[int, str | None]]:
    """What gives a string back exactly from the lines that its chunks hold: what usually stands
    before a line, and the exceptions by the line's number."""
    before: list[str | None] = []
    cursor = 0
    for line in _lines(bodies):
        found = original.find(line, cursor, cursor + len(line) + _REACH)
        before.append(None if found < 0 else original[cursor:found])
        cursor = cursor if found < 0 else found + len(line)
    before.append(original[cursor:])
    ((usual, _),) = Counter(each for each in before if each is not None).most_common(1)
    return usual, {number: each for number, each in enumerate(before) if each != usual}


def spelled(bodies: Iterable[str], usual: str, glue: Mapping[int, str | None]) -> str:
    return "".join(
        before + line
        for number, line in enumerate([*_lines(bodies), ""])
        if (before := glue.get(number, usual)) is not None
    )


def _lines(bodies: Iterable[str]) -> list[str]:
    return [line for body in bodies for line in body.split("\n") if line]

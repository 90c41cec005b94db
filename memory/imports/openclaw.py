"""openclaw-supermemory's SQLite file: a source text is an episode, and its memories are claims."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO, NamedTuple, cast, get_args

from ...events.claims import Category, Period
from ...events.times import from_micros
from ...events.types import EpisodeRecorded, claim_id
from ...runtime.batches import batched
from ...runtime.errors import InvalidInput
from ..core.checks import MAX_NAME_CHARS, check_text, shown
from ..core.home import Home
from ..core.ingest import new_episode
from ..core.moments import moment
from ..files.databases import may_lack_rows, whole_copy
from ..files.times import loose_time
from ..operations.backups.scratch import scratch
from .notes import Note, NotedEpisode
from .sources import KNOWN

PRODUCT = "openclaw-supermemory"

_COLUMNS = {
    "memories": """id content category confidence document_date event_date source_session
        source_agent source_chunk_id source_chunk is_current superseded_by created_at updated_at""",
    "source_chunks": "id content session_key agent_id document_date created_at",
    "memory_relations": "from_memory to_memory relation",
    "memory_entities": "memory_id entity_name",
    "entity_aliases": "alias canonical",
}
"""Older files lack some of these tables and columns."""
_KEPT = ("id", "confidence", "document_date", "event_date", "created_at")
_EXTENDING = ("extends", "supports", "derives")
_NOTES_PER_EPISODE = 150
"""What is kept of each must fit into an episode's metadata."""
_NO_WAL = (
    "The database came without its -wal file, which holds the latest rows unless its server was "
    "stopped. If it was not, import it again by its path: that adds only what is missing."
)

Row = Mapping[str, str]


class OpenClawExport(NamedTuple):
    sources: list[NotedEpisode]
    aliases: dict[str, str]
    notices: list[str]


def read_database(home: Home, name: str, stream: BinaryIO) -> OpenClawExport:
    with (
        scratch(home.folder) as folder,
        whole_copy(name, stream, folder) as copy,
        closing(sqlite3.connect(copy)) as database,
    ):
        tables = {table: _rows(database, table) for table in _COLUMNS}
        is_theirs = {"content", "document_date"} <= _columns(database, "memories")
    if not is_theirs:
        hint = "If it has a -wal file, that must lie beside it."
        raise InvalidInput(f"{name} is a database with no table of memories. {hint} {KNOWN}")
    reader = _TableReader(home, name, tables)
    sources = list(reader.sources())
    aliases = {row["alias"]: row["canonical"] for row in tables["entity_aliases"]}
    notices = [f"{what}: {count:,}." for what, count in reader.remarks.items() if count]
    return OpenClawExport(sources, aliases, notices + [_NO_WAL] * may_lack_rows(stream))


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    """A view of that name has none: it could run for ever."""
    query = (
        "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND t.name = ?"
    )
    return {name for (name,) in database.execute(query, [table])}


def _rows(database: sqlite3.Connection, table: str) -> list[Row]:
    """In the order of their arrival, with text for every value and "" for a missing one."""
    wanted, present = _COLUMNS[table].split(), _columns(database, table)
    if not present:
        return []
    chosen = ", ".join(f"CAST({name} AS TEXT)" if name in present else "NULL" for name in wanted)
    return [
        {name: (value or "").strip() for name, value in zip(wanted, row, strict=True)}
        for row in database.execute(f"SELECT {chosen} FROM {table} ORDER BY rowid")
    ]


class _TableReader:
    def __init__(self, home: Home, name: str, tables: Mapping[str, Sequence[Row]]) -> None:
        self._home, self._name = home, name
        self._memories = {row["id"]: row for row in tables["memories"] if row["content"]}
        self._chunks = {row["id"]: row for row in tables["source_chunks"] if row["content"]}
        self._entities: dict[str, list[str]] = defaultdict(list)
        for row in tables["memory_entities"]:
            if row["entity_name"]:
                self._entities[row["memory_id"]].append(row["entity_name"][:MAX_NAME_CHARS])
        self._links: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in tables["memory_relations"]:
            kind = "extends" if row["relation"].lower() in _EXTENDING else row["relation"].lower()
            self._links[row["from_memory"], kind].append(row["to_memory"])
        empty = len(tables["memories"]) - len(self._memories)
        self.remarks = Counter({"Left out memories with no text": empty})
        self._successors = _without_circles(
            {
                key: row["superseded_by"]
                for key, row in self._memories.items()
                if _is_over(row) and row["superseded_by"] in self._memories
            }
        )

    def sources(self) -> Iterator[NotedEpisode]:
        groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in self._memories.values():
            origin = row["source_chunk_id"] or row["source_chunk"] or row["id"]
            labels = (row["source_session"], row["source_agent"], row["document_date"])
            groups[origin, *labels].append(row)
        unused = dict(self._chunks)
        for rows in groups.values():
            for some in batched(rows, _NOTES_PER_EPISODE):
                yield self._source(some, unused.pop(some[0]["source_chunk_id"], None) is not None)
        for chunk in unused.values():
            labels = (chunk["session_key"], chunk["agent_id"])
            yield NotedEpisode(self._episode(chunk, chunk["id"], chunk["content"], *labels, []), [])

    def _source(self, rows: Sequence[Row], is_first_of_chunk: bool) -> NotedEpisode:
        first = rows[0]
        chunk = self._chunks.get(first["source_chunk_id"])
        text = chunk["content"] if chunk else first["source_chunk"]
        text = text or "\n".join(row["content"] for row in rows)
        identity = first["source_chunk_id"] if is_first_of_chunk else first["id"]
        labels = (first["source_session"], first["source_agent"])
        episode = self._episode(first, identity, text, *labels, rows)
        return NotedEpisode(episode, [self._note(row, episode.at) for row in rows])

    def _episode(
        self, row: Row, identity: str, text: str, session: str, agent: str, memories: Sequence[Row]
    ) -> EpisodeRecorded:
        episode = f"openclaw:{identity}"
        kept = {
            claim_id(episode, 1, number): {name: each[name][:40] for name in _KEPT if each[name]}
            for number, each in enumerate(memories)
        }
        fields: dict[str, Any] = {"id": episode, "text": text, "claims": []}
        fields |= {"session": session[:MAX_NAME_CHARS], "agent": agent[:MAX_NAME_CHARS]}
        fields |= {"at": self._said(row), "metadata": {"imported_from": PRODUCT, "memories": kept}}
        return new_episode(self._home, fields, f"{self._name}, row {shown(identity)}").recorded

    def _note(self, row: Row, at: datetime) -> Note:
        category, successor = row["category"].lower(), self._successors.get(row["id"])
        is_orphan = _is_over(row) and successor is None
        orphans = "Superseded memories with no successor, which end when they were last changed"
        self.remarks[orphans] += is_orphan
        return Note(
            id=check_text(row["id"], f"{self._name}: a memory's id"),
            text=row["content"],
            category=cast(Category, category) if category in get_args(Category) else None,
            entities=tuple(self._entities[row["id"]]),
            happened=self._day(row["event_date"]) if category == "event" else None,
            successor=successor,
            ended=(_stamp(row["updated_at"]) or at) if is_orphan else None,
            extends=tuple(self._links[row["id"], "extends"]),
            contradicts=tuple(self._links[row["id"], "contradicts"]),
        )

    def _said(self, row: Row) -> datetime:
        """The product stores any words as a date: "last week" is read as of when it was stored."""
        now, fault = from_micros(self._home.now()), "no readable date"
        stored = _stamp(row["created_at"]) or now
        with suppress(InvalidInput):
            spelled = loose_time(row["document_date"], "document_date", self._home.times, stored)
            said = moment(spelled, "document_date", self._home.zone)
            if said <= max(now, stored):
                return said
            fault = "a date in the future"  # They are current there, and would not be here.
        self.remarks[f"Texts with {fault}, which are dated when they were stored"] += 1
        return stored

    def _day(self, text: str) -> Period | None:
        with suppress(InvalidInput):
            start = moment(text[:10], "event_date", self._home.zone)
            return Period(start=start, end=start + timedelta(days=1), precision="day")
        return None


def _is_over(row: Row) -> bool:
    return row["is_current"].lower() in ("0", "0.0", "false")


def _without_circles(successors: dict[str, str]) -> dict[str, str]:
    """A model chose them, unchecked. The last memory of a circle to arrive loses its successor."""
    arrival = {key: number for number, key in enumerate(successors)}
    seen = set[str]()
    for start in arrival:
        key, path = start, list[str]()
        while key in successors and key not in seen:
            seen.add(key)
            path.append(key)
            key = successors[key]
        if key in path:
            del successors[max(path[path.index(key) :], key=arrival.__getitem__)]
    return successors


def _stamp(text: str) -> datetime | None:
    with suppress(InvalidInput):
        return moment(text, "created_at", UTC)
    return None

"""Everything that search knows of one namespace, at every position up to the last that it read."""

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...graph.rows import (
    FOREVER,
    AliasRow,
    DoubtedRow,
    EpisodeRow,
    FactRow,
    ForgottenRow,
    MentionRow,
    RecordRow,
    SourceRow,
)
from ...graph.store import GraphStore
from ...language.english.cues import has_figure, in_first_person, mentions_time, refers_back
from ...runtime.batches import batched
from .columns import Column, Ints, Parts, prefixed
from .corpus import Corpus, WordTerms
from .strings import NONE, MetadataIds, NameIds, StringIds
from .tables import IdTable, VersionTable, flag, moment, number
from .texts import TextCache, embedded_text, fact_keywords, record_keywords

T = TypeVar("T")

_BATCH = 10_000
_MAX_INSERTED_SHARE = 0.005
"""Past this share of new turns, sorting them all is quicker than finding each one's place."""


class Cues(NamedTuple):
    """Numbers up to 127 that the caller reads from each row, and gets back by name."""

    version: str
    """Changes when the same row would give other numbers."""
    episode_names: Sequence[str]
    """The percentages `news`, `lasting` and `change` must be among them."""
    of_episode: Callable[[EpisodeRow], Sequence[int]]
    fact_names: Sequence[str]
    of_fact: Callable[[FactRow], Sequence[int]]


class SearchIndex:
    """Not thread-safe. If `advance` raises, the index is torn and must be dropped."""

    def __init__(self, *, with_vectors: bool, cues: Cues) -> None:
        self.with_vectors = with_vectors
        self.cues = cues
        self.text_cache = TextCache()
        self.position = 0
        self.unsaved = 0
        """How many rows it has read from the graph since it was made, loaded or saved."""
        self.terms = StringIds()
        self.vocabulary = vocabulary = WordTerms(self.terms)
        to_embed = embedded_text if with_vectors else None
        self.labels = labels = StringIds()
        self.names = names = NameIds()
        self.metadata = metadata = MetadataIds()
        self._episode_ids = episode_ids = StringIds()
        # A fact has the id of one of its claims, so they share their numbers.
        self._claim_ids = claim_ids = StringIds()
        self._record_ids = record_ids = StringIds()
        self.episodes = IdTable(
            EpisodeRow,
            ["id"],
            episode_ids,
            Corpus(vocabulary, embedded_text, to_embed),
            id=number(lambda row: episode_ids[row.id]),
            at=moment(lambda row: row.at),
            local_at=moment(lambda row: row.at + row.offset_s * 1_000_000),
            ends=moment(lambda row: _or_forever(row.valid_to)),
            arrival=moment(lambda row: row.arrival),
            speaker=number(lambda row: names.as_spoken(row.speaker) if row.speaker else NONE),
            by_user=flag(lambda row: row.role == "user"),
            is_source=flag(lambda row: row.role == "tool" or row.document is not None),
            session=number(lambda row: NONE if row.session is None else labels[row.session]),
            agent=number(lambda row: NONE if row.agent is None else labels[row.agent]),
            metadata=number(lambda row: metadata[row.metadata]),
            asks=flag(lambda row: "?" in row.text or "？" in row.text),
            personal=flag(lambda row: in_first_person(row.text)),
            refers_back=flag(lambda row: refers_back(row.text)),
            mentions_time=flag(lambda row: mentions_time(row.text)),
            has_figure=flag(lambda row: has_figure(row.text)),
        )
        self.facts = IdTable(
            FactRow,
            ["id"],
            claim_ids,
            Corpus(vocabulary, fact_keywords, to_embed),
            id=number(lambda row: claim_ids[row.id]),
            subject=number(lambda row: names.as_spoken(row.subject)),
            category=number(lambda row: labels[row.category]),
            by_user=flag(lambda row: row.role == "user"),
            by_tool=flag(lambda row: row.role == "tool"),
            personal=flag(lambda row: embedded_text(row) != row.text),
            valid_from=moment(lambda row: row.valid_from),
            valid_to=moment(lambda row: _or_forever(row.valid_to)),
            is_single=flag(lambda row: row.lane == row.slot),
            pinned=flag(lambda row: row.pinned),
            ended_by=number(lambda row: claim_ids[row.ended_by] if row.ended_by else NONE),
            happened_from=moment(lambda row: _or_forever(row.happened_from)),
            happened_to=moment(lambda row: _or_forever(row.happened_to)),
        )
        self.episodes.note(cues.episode_names, cues.of_episode)
        self.facts.note(cues.fact_names, cues.of_fact)
        self.records = IdTable(
            RecordRow,
            ["id", "ends"],
            record_ids,
            Corpus(vocabulary, record_keywords, None),
            id=number(lambda row: record_ids[row.record]),
            starts=moment(lambda row: row.starts),
            ends=moment(lambda row: row.ends),
            is_link=flag(lambda row: bool(row.links)),
        )
        self.sources = VersionTable(
            SourceRow,
            ["claim", "fact"],
            claim=number(lambda row: claim_ids[row.claim]),
            fact=number(lambda row: claim_ids[row.fact]),
            episode=number(lambda row: episode_ids[row.episode]),
        )
        self.mentions = VersionTable(
            MentionRow,
            ["fact", "name"],
            fact=number(lambda row: claim_ids[row.fact]),
            name=number(lambda row: names[row.entity]),
        )
        self.aliases = VersionTable(
            AliasRow,
            ["name"],
            name=number(lambda row: names[row.key]),
            entity=number(lambda row: names[row.entity_key]),
        )
        self.forgotten = VersionTable(
            ForgottenRow,
            ["claim"],
            claim=number(lambda row: claim_ids[row.claim]),
            episode=number(lambda row: episode_ids[row.episode]),
        )
        self.doubts = VersionTable(
            DoubtedRow,
            ["fact", "episode"],
            fact=number(lambda row: claim_ids[row.fact]),
            episode=number(lambda row: episode_ids[row.episode]),
            at=moment(lambda row: row.at),
        )
        self.turns = Column(np.int32)
        """The episodes' rows, thread by thread in the order of their saying."""
        self._tables: dict[str, VersionTable[Any]] = self._members(VersionTable)
        self._strings = self._members(StringIds)

    def advance(self, graph: GraphStore, namespace: str, upto: int) -> None:
        """Reads what changed since the last call, up to a later position."""
        for table in self._tables.values():
            for batch in batched(
                graph.versions(namespace, table.kind, self.position, upto), _BATCH
            ):
                table.apply(batch, self.position)
                self.unsaved += len(batch)
        self.episodes.link()
        self.facts.link()
        self._place_turns()
        for strings in self._strings.values():
            strings.tidy()
        self.position = upto

    @property
    def size(self) -> int:
        """The number of rows that have a vector, or are to have one."""
        return len(self.facts) + len(self.episodes)

    def threads(self, rows: Ints) -> Ints:
        """An episode's thread is its session. Without one it is its agent, as a negative."""
        sessions = self.episodes["session"].take(rows)
        return np.where(sessions == NONE, -2 - self.episodes["agent"].take(rows), sessions)

    def parts(self) -> Parts:
        """All but the position, and the texts that wait for vectors."""
        parts: Parts = {"turns": self.turns}
        for name, holder in (self._tables | self._strings).items():
            parts |= prefixed(name, holder.parts())
        return parts

    @property
    def nbytes(self) -> int:
        """An estimate of the memory held, without the text cache's."""
        holders = (self.vocabulary, *self._tables.values(), *self._strings.values())
        return sum(holder.nbytes for holder in holders)

    def _members(self, kind: type[T]) -> dict[str, T]:
        return {name: each for name, each in vars(self).items() if isinstance(each, kind)}

    def _place_turns(self) -> None:
        at, arrival = self.episodes["at"], self.episodes["arrival"]
        session, agent = self.episodes["session"], self.episodes["agent"]
        turns = self.turns.values

        def key(row: int) -> tuple[int, ...]:
            thread = -2 - agent.item(row) if session.item(row) == NONE else session.item(row)
            return thread, at.item(row), arrival.item(row)

        if len(at) - len(turns) > _MAX_INSERTED_SHARE * len(at):
            order = np.lexsort((arrival, at, self.threads(np.arange(len(at)))))
            self.turns.adopt(order.astype(np.int32))
        elif added := sorted(range(len(turns), len(at)), key=key):
            before = [bisect(turns, key(row), key=key) for row in added]
            self.turns.adopt(np.insert(turns, before, added))


def _or_forever(time: int | None) -> int:
    return FOREVER if time is None else time

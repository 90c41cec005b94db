"""`Memory`: the one way in, for Python callers and for every other door."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing, suppress
from copy import copy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, Literal, Self, TypeVar

from ..events.claims import Category, Role
from ..events.errors import InvalidInput
from ..graph.snapshot import Snapshot
from . import audit, corrections, extracting, ingest, listings, lookback, results, transfer
from .checks import check_namespace, check_page, check_text
from .engine import Engine
from .health import Health, health
from .ingest_file import Progress, ingest_file
from .moments import KnownAt, Time
from .searching import Kind, search
from .settings import CONFIG_FILE, config_template, find_home, load_settings
from .textfiles import File

T = TypeVar("T")


class Memory:
    """One namespace of a home. Threads may share it, and processes may share its home.

    Reads take two clocks. `as_of` is valid time: what was true then. `known_at` is record time,
    or a position in the log: what was believed then. Errors derive from `HithertoError`.
    """

    def __init__(
        self, home: str | PathLike[str] | None = None, namespace: str = "default", **settings: Any
    ) -> None:
        """`settings` outrank the environment and `config.yaml`."""
        self._namespace = check_namespace(namespace)
        folder = find_home(home)
        self._parts = Engine(folder, load_settings(folder, settings))
        self._owns_engine = True

    @property
    def home(self) -> Path:
        return self._parts.home

    @property
    def namespace(self) -> str:
        return self._namespace

    def in_namespace(self, namespace: str) -> Self:
        """A cheap handle on another namespace, good until this `Memory` is closed."""
        other = copy(self)
        other._namespace, other._owns_engine = check_namespace(namespace), False
        return other

    def close(self) -> None:
        """Waits for the extractions that run in the background."""
        if self._owns_engine:
            self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def init(self) -> results.Initialized:
        """Does now what would happen on first use: fetches the model and resumes unfinished
        extractions. Also writes a `config.yaml` of comments, if there is none."""
        with suppress(FileExistsError), (self.home / CONFIG_FILE).open("x") as config:
            config.write(config_template())
        for namespace in self.namespaces().namespaces:
            ingest.resume(self._engine, namespace.name)
        return results.Initialized(home=str(self.home), notices=self._engine.recall.prepare())

    def ingest(
        self,
        text: str,
        *,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        session: str | None = None,
        agent: str | None = None,
        id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        claims: Iterable[Mapping[str, Any]] | None = None,
        wait: bool = True,
    ) -> results.Ingested:
        """Remembers one message. A retry with the same `id` counts once.

        With `claims`, no extractor runs. With `wait=False` it returns once the message is safe.
        """
        fields = {"text": text, "at": at, "speaker": speaker, "role": role, "session": session}
        fields |= {"agent": agent, "id": id, "metadata": metadata, "claims": claims}
        return ingest.ingest(self._engine, self._namespace, fields, wait)

    def ingest_batch(
        self, episodes: Iterable[Mapping[str, Any]], *, wait: bool = True
    ) -> results.BatchIngested:
        """Remembers up to 1,000 messages, all or none. Each has the arguments of `ingest`."""
        return ingest.ingest_batch(self._engine, self._namespace, episodes, wait)

    def ingest_file(
        self,
        file: File,
        *,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        session: str | None = None,
        agent: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> results.FileIngested:
        """Remembers a text, or chat messages in JSON or JSON Lines. Run it again to resume.

        `at` to `metadata` fill in what a message leaves out.
        """
        defaults = {"at": at, "speaker": speaker, "role": role, "session": session, "agent": agent}
        defaults |= {"metadata": metadata}
        return ingest_file(self._engine, self._namespace, file, defaults, encoding, progress)

    def extract(
        self,
        text: str,
        *,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
    ) -> results.Extracted:
        """What `ingest` would make of a text. Stores nothing."""
        fields = {"text": text, "at": at, "speaker": speaker, "role": role}
        return extracting.dry_run(self._engine, ingest.new_episode(self._engine, fields).recorded)

    def retry(self) -> results.BatchIngested:
        """Extracts the episodes that are pending or failed."""
        return ingest.retry(self._engine, self._namespace)

    def search(
        self,
        query: str,
        *,
        top_k: int = 10,
        all: bool = False,
        kinds: Collection[Kind] | None = None,
        agent: str | None = None,
        session: str | None = None,
        category: Category | None = None,
        metadata: Mapping[str, Any] | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Searched:
        """Facts and episodes, best first. `all` adds the ended and superseded ones and, unless
        `as_of` is given, those yet to start."""
        return search(
            self._engine,
            self._namespace,
            self._engine.viewpoint(self._namespace, as_of, known_at),
            query,
            top_k=top_k,
            ended=all,
            scheduled=all and as_of is None,
            kinds=kinds,
            agent=agent,
            session=session,
            category=category,
            metadata=metadata,
        )

    def facts(
        self,
        *,
        all: bool = False,
        limit: int = 100,
        cursor: str | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Facts:
        """A page of facts, oldest first. `all` is as in `search`."""
        check_page(limit, "limit")
        after = None if cursor is None else listings.Cursor.parse(cursor)

        def page(snapshot: Snapshot, moment: int) -> results.Facts:
            moment = after.as_of if after else moment
            return listings.facts(snapshot, moment, all, all and as_of is None, after, limit)

        return self._read(as_of, after.position if after else known_at, page)

    def episode(
        self, id: str, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.EpisodeDetail:
        """One episode, its status and its facts."""
        check_text(id, "the episode's id")
        return self._read(as_of, known_at, lambda graph, then: lookback.episode(graph, then, id))

    def history(
        self,
        name: str,
        *,
        limit: int = 100,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.History:
        """The latest facts about an entity, past ones too, and the facts that they replaced."""
        check_text(name, "name")
        check_page(limit, "limit")
        return self._read(
            as_of,
            known_at,
            lambda graph, then: lookback.history(graph, then, name, limit, as_of is None),
        )

    def why(
        self, fact: str, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.Why:
        """The words that a fact came from, what it replaced, and what ended it."""
        check_text(fact, "the fact's id")
        return self._read(as_of, known_at, lambda graph, then: lookback.why(graph, then, fact))

    def diff(
        self,
        *,
        from_as_of: Time | None = None,
        from_known_at: KnownAt | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
        limit: int = 100,
    ) -> results.Diff:
        """What changed from one point to another, on either clock or on both.

        With a valid time it compares the facts that held; with none, all that was believed.
        """
        check_page(limit, "limit")
        if from_as_of is None and from_known_at is None:
            raise InvalidInput("A diff needs a starting point: give from_as_of or from_known_at.")
        engine, namespace = self._engine, self._namespace
        end = engine.viewpoint(namespace, as_of, known_at)
        known_then = end.position if from_known_at is None else from_known_at
        start = engine.viewpoint(namespace, as_of if from_as_of is None else from_as_of, known_then)

        def compare(graph: Snapshot) -> results.Diff:
            first, last = (replace(graph, position=point.position) for point in (start, end))
            only_holding = from_as_of is not None or as_of is not None
            return lookback.diff(first, start.as_of, last, end.as_of, only_holding, limit)

        return engine.projector.read(namespace, max(start.position, end.position), compare)

    def log(self, *, limit: int = 20, known_at: KnownAt | None = None) -> results.Log:
        """The latest commits, with their events."""
        upto = self._position(known_at)
        return audit.log(self._engine, self._namespace, upto, check_page(limit, "limit"))

    def stats(self, *, as_of: Time | None = None, known_at: KnownAt | None = None) -> results.Stats:
        return self._read(as_of, known_at, listings.stats)

    def entities(
        self, *, limit: int = 100, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.Entities:
        check_page(limit, "limit")
        return self._read(
            as_of, known_at, lambda graph, then: listings.entities(graph, then, limit)
        )

    def aliases(
        self, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.Aliases:
        return self._read(as_of, known_at, listings.aliases)

    def add_alias(self, alias: str, entity: str) -> results.Written:
        """Makes two names one entity, and so their timelines one."""
        return corrections.add_alias(self._engine, self._namespace, alias, entity)

    def remove_alias(self, alias: str) -> results.Written:
        return corrections.remove_alias(self._engine, self._namespace, alias)

    def retract(self, episode: str, *, reason: str | None = None) -> results.Retracted:
        """Withdraws an episode and reopens what it had closed. Earlier `known_at`s keep it."""
        return corrections.retract(self._engine, self._namespace, episode, reason)

    def digest(self, *, known_at: KnownAt | None = None) -> results.Digest:
        """One hash of all that is believed."""
        return audit.digest_at(self._engine, self._namespace, self._position(known_at))

    def rebuild(
        self, *, into: str | PathLike[str] | None = None, known_at: KnownAt | None = None
    ) -> results.Digest:
        """Builds the graph afresh from the log: in place, or `into` a separate home, which may
        stop at `known_at`."""
        if into is None:
            if known_at is not None:
                raise InvalidInput("A rebuild up to known_at needs `into`: a separate home for it.")
            return audit.rebuild(self._engine, self._namespace)
        position, folder = self._position(known_at), find_home(into)
        if folder.resolve() == self.home.resolve():
            raise InvalidInput(f"{into} is this home. Rebuild into a separate one.")
        with closing(Engine(folder, self._engine.settings)) as target:
            transfer.copy(self._engine, target, self._namespace, position)
            return audit.digest_at(target, self._namespace, position)

    def verify(self) -> results.Verified:
        """Checks that the log's chain is intact and that the graph equals a fresh replay."""
        return audit.verify(self._engine, self._namespace)

    def export(self, file: File, *, known_at: KnownAt | None = None) -> results.Digest:
        """Writes the namespace's whole log, readable, as JSON Lines."""
        position = self._position(known_at)
        transfer.export(self._engine, self._namespace, position, file)
        return audit.digest_at(self._engine, self._namespace, position)

    def import_(self, file: File) -> results.Digest:
        """Reads an export into this namespace, which must be empty or share its history."""
        position = transfer.import_(self._engine, self._namespace, file)
        return audit.digest_at(self._engine, self._namespace, position)

    def namespaces(self) -> results.Namespaces:
        return audit.namespaces(self._engine)

    def health(self) -> Health:
        return health(self._engine)

    def project(self, *, until: Event | None = None) -> results.Namespaces:
        """Brings every namespace's graph up to the log; with `until`, keeps doing so till then."""
        from . import projecting

        projecting.project(self._engine, until)
        return self.namespaces()

    def cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        limit: int = 1_000,
        timeout_s: float = 10,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Table:
        """Runs a read-only query, with `$namespace`, `$as_of` and `$known_at` as parameters."""
        from .analysis import cypher

        point = self._engine.viewpoint(self._namespace, as_of, known_at)
        return cypher(self._engine, self._namespace, point, query, parameters, limit, timeout_s)

    def export_graph(
        self,
        file: File,
        *,
        format: Literal["graphml", "csv"] = "graphml",
        known_at: KnownAt | None = None,
    ) -> results.Written:
        """Writes the graph for other tools: GraphML, or a zip of CSV tables."""
        from .analysis import export_graph

        position = self._position(known_at)
        export_graph(self._engine, self._namespace, position, file, format)
        return results.Written(position=position)

    @property
    def _engine(self) -> Engine:
        if self._parts.is_closed:
            raise InvalidInput("This Memory is closed. Open another.")
        return self._parts

    def _position(self, known_at: KnownAt | None) -> int:
        return self._engine.viewpoint(self._namespace, None, known_at).position

    def _read(
        self, as_of: Time | None, known_at: KnownAt | None, look: Callable[[Snapshot, int], T]
    ) -> T:
        position, moment = self._engine.viewpoint(self._namespace, as_of, known_at)
        return self._engine.projector.read(
            self._namespace, position, lambda snapshot: look(snapshot, moment)
        )

"""The methods of `Memory` that search and look back."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Literal

from ...events.claims import Category
from ...graph.snapshot import Snapshot
from ...runtime.errors import Forbidden, InvalidInput
from ..access.keys import why_no_cypher
from ..access.roles import has_field_permissions, needs
from ..core.checks import check_page, check_text
from ..core.moments import KnownAt, Time
from ..files.textfiles import File
from ..reads import entities, explanations, history, pages, stats, timelines
from ..reads import results as overviews
from ..recall.search import Kind, search
from ..views import diffs, results
from .handle import Handle


class Recalling(Handle):
    @needs("read")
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
        entity: str | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Searched:
        """Facts and episodes, best first. `all` adds the ended and superseded ones and, unless
        `as_of` is given, those yet to start."""
        return search(
            self._namespace,
            self._engine.searcher,
            self._namespace.viewpoint(as_of, known_at),
            query,
            top_k=top_k,
            ended=all,
            scheduled=all and as_of is None,
            kinds=kinds,
            agent=agent,
            session=session,
            category=category,
            metadata=metadata,
            entity=entity,
        )

    @needs("read")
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
        after = None if cursor is None else pages.Cursor.parse(cursor)

        def page(snapshot: Snapshot, moment: int) -> results.Facts:
            moment = after.as_of if after else moment
            return pages.facts(snapshot, moment, all, all and as_of is None, after, limit)

        return self._read(as_of, after.position if after else known_at, page)

    @needs("read")
    def episodes(
        self,
        *,
        session: str | None = None,
        agent: str | None = None,
        speaker: str | None = None,
        limit: int = 100,
        cursor: str | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Episodes:
        """A page of what was said by `as_of`, newest first."""
        check_page(limit, "limit")
        after = None if cursor is None else pages.Cursor.parse(cursor)
        labels = {"session": session, "agent": agent, "speaker": speaker}

        def page(snapshot: Snapshot, moment: int) -> results.Episodes:
            moment = after.as_of if after else moment
            return pages.episodes(snapshot, moment, labels, after, limit)

        return self._read(as_of, after.position if after else known_at, page)

    @needs("read")
    def episode(
        self, id: str, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.EpisodeDetail:
        """One episode, its status and its facts."""
        check_text(id, "the episode's id")
        return self._read(as_of, known_at, lambda graph, then: history.episode(graph, then, id))

    @needs("read")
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
            lambda graph, then: history.history(graph, then, name, limit, as_of is None),
        )

    @needs("read")
    def why(
        self, fact: str, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.Why:
        """The words that a fact came from, what it replaced, and what ended it."""
        check_text(fact, "the fact's id")
        return self._read(
            as_of,
            known_at,
            lambda graph, then: explanations.why(self._namespace, graph, then, fact),
        )

    @needs("read")
    def trail(self, fact: str, *, known_at: KnownAt | None = None) -> overviews.Trail:
        """The events behind a fact: those that stated it, edited it and ended it."""
        check_text(fact, "the fact's id")
        return self._read(
            None, known_at, lambda graph, _: explanations.trail(self._namespace, graph, fact)
        )

    @needs("read", fields=True)
    def clocks(
        self, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> overviews.Clocks:
        """The point that these arguments name on both clocks, and how far each clock reaches."""
        point = self._namespace.viewpoint(as_of, known_at)
        found = timelines.clocks(self._namespace, point)
        if self._key and has_field_permissions(self._key):
            return found.model_copy(update={"earliest": None, "latest": None})
        return found

    @needs("read")
    def timeline(
        self,
        facts: Collection[str] | None = None,
        *,
        limit: int = 40,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> overviews.Timeline:
        """Up to `limit` slots with their values, past and scheduled: the slots of `facts`, or
        else those that changed last before `as_of`."""
        check_page(limit, "limit")
        ids = [facts] if isinstance(facts, str) else facts
        return self._read(
            as_of, known_at, lambda graph, then: timelines.timeline(graph, then, ids, limit)
        )

    @needs("read")
    def neighbourhood(
        self,
        name: str,
        *,
        limit: int = 60,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> overviews.Neighbourhood:
        """The entities within two steps of one, with up to `limit` connections that hold."""
        check_text(name, "name")
        check_page(limit, "limit")
        return self._read(
            as_of, known_at, lambda graph, then: entities.neighbourhood(graph, then, name, limit)
        )

    @needs("read")
    def failures(self, *, limit: int = 100, known_at: KnownAt | None = None) -> overviews.Failures:
        """The episodes whose extraction failed. `retry` tries them again."""
        check_page(limit, "limit")
        return self._read(None, known_at, lambda graph, _: stats.failures(graph, limit))

    @needs("read")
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
        engine, namespace = self._engine, self.namespace
        end = engine.namespace(namespace).viewpoint(as_of, known_at)
        known_then = end.position if from_known_at is None else from_known_at
        start = engine.namespace(namespace).viewpoint(
            as_of if from_as_of is None else from_as_of, known_then
        )

        def compare(graph: Snapshot) -> results.Diff:
            first, last = (replace(graph, position=point.position) for point in (start, end))
            only_holding = from_as_of is not None or as_of is not None
            return diffs.diff(first, start.as_of, last, end.as_of, only_holding, limit)

        return engine.projector.read(namespace, max(start.position, end.position), compare)

    @needs("read")
    def stats(self, *, as_of: Time | None = None, known_at: KnownAt | None = None) -> results.Stats:
        return self._read(
            as_of, known_at, lambda graph, then: stats.stats(self._engine.census, graph, then)
        )

    @needs("read")
    def entities(
        self, *, limit: int = 100, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.Entities:
        check_page(limit, "limit")
        return self._read(
            as_of,
            known_at,
            lambda graph, then: entities.entities(self._engine.census, graph, then, limit),
        )

    @needs("read")
    def aliases(
        self, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.Aliases:
        return self._read(as_of, known_at, entities.aliases)

    @needs("analyst")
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
        """Runs a read-only query, with `$namespace`, `$as_of` and `$known_at` as parameters.

        On Neo4j it sees every namespace, and only the latest position.
        """
        from ..querying.cypher import cypher

        sees_all = self._engine.storage.cypher_sees_every_namespace
        if self._key and (reason := why_no_cypher(self._key, sees_all)):
            raise Forbidden(reason)
        return cypher(
            self._namespace,
            self._engine.storage,
            query,
            parameters,
            limit,
            timeout_s,
            as_of,
            known_at,
        )

    @needs("read")
    def export_graph(
        self,
        file: File,
        *,
        format: Literal["graphml", "csv"] = "graphml",
        known_at: KnownAt | None = None,
    ) -> results.Written:
        """Writes the graph for other tools: GraphML, or a zip of CSV tables."""
        from ..querying.graph_files import export_graph

        position = self._position(known_at)
        export_graph(self._namespace, position, file, format)
        return results.Written(position=position)

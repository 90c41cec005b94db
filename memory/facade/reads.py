"""The methods of `Memory` that list what it holds, and look back."""

from collections.abc import Collection
from dataclasses import replace
from typing import get_args

from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ..access.roles import has_field_permissions, needs
from ..core.checks import check_page, check_text, one_of
from ..core.moments import KnownAt, Time
from ..reads import entities, explanations, history, pages, stats, timelines
from ..reads.lookups import Tallied, lookup, tally
from ..reads.results import Clocks, Failures, Lookup, Neighbourhood, Tally, Timeline, Trail
from ..views import diffs, results
from .handle import Handle


class ReadMethods(Handle):
    @needs("read")
    def facts(
        self,
        *,
        all: bool = False,
        doubted: bool = False,
        limit: int = 100,
        cursor: str | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Facts:
        """A page of facts, oldest first. `all` is as in `search`. `doubted` keeps only those that
        a later episode may have replaced."""
        check_page(limit, "limit")
        after = None if cursor is None else pages.Cursor.parse(cursor)

        def page(snapshot: Snapshot, moment: int) -> results.Facts:
            moment = after.as_of if after else moment
            return pages.facts(snapshot, moment, all, all and as_of is None, doubted, after, limit)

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
    def trail(self, fact: str, *, known_at: KnownAt | None = None) -> Trail:
        """The events behind a fact: those that stated it, edited it and ended it."""
        check_text(fact, "the fact's id")
        return self._read(
            None, known_at, lambda graph, _: explanations.trail(self._namespace, graph, fact)
        )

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
        namespace = self._namespace
        end = namespace.viewpoint(as_of, known_at)
        known_then = end.position if from_known_at is None else from_known_at
        start = namespace.viewpoint(as_of if from_as_of is None else from_as_of, known_then)

        def compare(graph: Snapshot) -> results.Diff:
            first, last = (replace(graph, position=point.position) for point in (start, end))
            only_holding = from_as_of is not None or as_of is not None
            return diffs.diff(first, start.as_of, last, end.as_of, only_holding, limit)

        return namespace.read_at(max(start.position, end.position), compare)

    @needs("read")
    def timeline(
        self,
        facts: Collection[str] | None = None,
        *,
        limit: int = 40,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> Timeline:
        """Up to `limit` slots with their values, past and scheduled: the slots of `facts`, or
        else those that changed last before `as_of`."""
        check_page(limit, "limit")
        ids = [facts] if isinstance(facts, str) else facts
        return self._read(
            as_of, known_at, lambda graph, then: timelines.timeline(graph, then, ids, limit)
        )

    @needs("read", fields=True)
    def clocks(self, *, as_of: Time | None = None, known_at: KnownAt | None = None) -> Clocks:
        """The point that these arguments name on both clocks, and how far each clock reaches."""
        point = self._namespace.viewpoint(as_of, known_at)
        found = timelines.clocks(self._namespace, point)
        if self._key and has_field_permissions(self._key):
            return found.model_copy(update={"earliest": None, "latest": None})
        return found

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

    @needs("read")
    def neighbourhood(
        self,
        name: str,
        *,
        limit: int = 60,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> Neighbourhood:
        """The entities within two steps of one, with up to `limit` connections that hold."""
        check_text(name, "name")
        check_page(limit, "limit")
        return self._read(
            as_of, known_at, lambda graph, then: entities.neighbourhood(graph, then, name, limit)
        )

    @needs("read")
    def stats(self, *, as_of: Time | None = None, known_at: KnownAt | None = None) -> results.Stats:
        return self._read(
            as_of, known_at, lambda graph, then: stats.stats(self._engine.census, graph, then)
        )

    @needs("read")
    def failures(self, *, limit: int = 100, known_at: KnownAt | None = None) -> Failures:
        """The episodes whose extraction failed. `retry` tries them again."""
        check_page(limit, "limit")
        return self._read(None, known_at, lambda graph, _: stats.failures(graph, limit))

    @needs("read")
    def lookup(
        self,
        *,
        facts: Collection[str] = (),
        episodes: Collection[str] = (),
        known_at: KnownAt | None = None,
    ) -> Lookup:
        """Many facts and episodes by their ids, in one read."""
        ids = _ids(facts, "a fact's id"), _ids(episodes, "an episode's id")
        return self._read(
            None, known_at, lambda graph, now: lookup(self._namespace, graph, now, *ids)
        )

    @needs("read")
    def tally(self, of: Tallied, *, known_at: KnownAt | None = None) -> Tally:
        """How many episodes have each `session`, or each `metadata` object, spelled as JSON.
        Or how many times facts have each kind of `link`."""
        one_of(of, get_args(Tallied), "of")
        return self._read(None, known_at, lambda graph, _: tally(graph, of))


def _ids(given: Collection[str], name: str) -> list[str]:
    return [check_text(each, name) for each in ([given] if isinstance(given, str) else given)]

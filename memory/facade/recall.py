"""The methods of `Memory` that search, and answer from what they find."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from ...events.claims import Category
from ...events.times import from_micros
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ...search.options import SearchFilter
from ..access.roles import needs
from ..core.checks import MAX_TEXT_CHARS, check_page, check_text, shown
from ..core.moments import KnownAt, Time
from ..recall import results
from ..recall.inquiry import Inquiry, checked_labels
from ..recall.search import Kind, search
from ..views.results import Asked, Searched
from .handle import Handle

_CONTEXT_TOKENS = range(100, 100_001)


class RecallMethods(Handle):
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
        metadata_test: Callable[[Mapping[str, Any]], bool] | None = None,
        entity: str | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> Searched:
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
            metadata_test=metadata_test,
            entity=entity,
        )

    @needs("read")
    def context(
        self,
        query: str,
        *,
        max_tokens: int = 2_000,
        entity: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Context:
        """What memory holds on `query`, as text for a prompt: a short profile, any total or list
        that it asks for, and what was said. `entity` to `metadata` filter all, as in `search`."""
        from ..recall.prompt.context import context

        if max_tokens not in _CONTEXT_TOKENS or isinstance(max_tokens, float):
            raise InvalidInput(
                f"max_tokens must be a number from 100 to 100,000, not {shown(max_tokens)}."
            )
        query = check_text(query, "query", MAX_TEXT_CHARS)
        entity = None if entity is None else check_text(entity, "entity")
        labels = checked_labels(agent, session, metadata)
        return self._read(
            as_of,
            known_at,
            lambda now, then: context(self._inquiry(now, then, entity, labels), query, max_tokens),
        )

    @needs("read")
    def profile(
        self,
        name: str | None = None,
        *,
        limit: int = 20,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Profile:
        """What holds of an entity, or of the whole namespace: lasting facts, recent context and
        topic buckets, with up to `limit` facts in each."""
        from ..recall.profile import profile

        entity = None if name is None else check_text(name, "name")
        check_page(limit, "limit")
        return self._read(
            as_of, known_at, lambda graph, then: profile(self._inquiry(graph, then, entity), limit)
        )

    @needs("read")
    def count(
        self,
        kind: str | None = None,
        *,
        entity: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        limit: int = 100,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Counted:
        """Counts the distinct events of a kind, such as "trip", and sums their amounts. A bare
        date as `since` or `until` includes that day. `limit` cuts the lists, not the totals."""
        from ..recall.totals.counts import count, span_of

        kind = None if kind is None else check_text(kind, "kind")
        entity = None if entity is None else check_text(entity, "entity")
        span = span_of(since, until, self._engine.zone)
        check_page(limit, "limit")
        return self._read(
            as_of,
            known_at,
            lambda graph, then: count(self._inquiry(graph, then, entity), kind, span, limit),
        )

    @needs("read")
    def total(self, question: str, *, limit: int = 100) -> results.Total | None:
        """Puts a question of how many, how much or how long to `count`. None if it is no such."""
        from ..recall.totals.questions import count_asked

        now = from_micros(self._engine.now()).astimezone(self._engine.zone)
        if not (asked := count_asked(check_text(question, "question", MAX_TEXT_CHARS), now)):
            return None
        kind, entity, since, until, _ = asked
        counted = self.count(kind, entity=entity, since=since, until=until, limit=limit)
        return results.Total(**vars(counted), **asked._asdict())

    @needs("read")
    def ask(
        self,
        question: str,
        *,
        top_k: int = 20,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> Asked:
        """A model's answer, with its query or citations. Without a model, the evidence alone."""
        from ..queries.questions import ask

        engine, point = self._engine, self._namespace.viewpoint(as_of, known_at)
        find = partial(search, self._namespace, engine.searcher, point, top_k=top_k)
        return ask(self._namespace, engine.copies, find, engine.model, question)

    def _inquiry(
        self, snapshot: Snapshot, as_of: int, entity: str | None, labels: SearchFilter | None = None
    ) -> Inquiry:
        searcher = self._engine.searcher
        return Inquiry(self._namespace, searcher, snapshot, as_of, entity, labels or SearchFilter())

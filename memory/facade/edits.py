"""The methods of `Memory` that put it right: they retract, edit, revert and erase."""

from collections.abc import Collection, Iterable, Mapping
from threading import Event
from typing import Any

from ...events.edits import EditKind, EditStatus
from ...events.times import to_micros
from ...runtime.errors import InvalidInput
from ..access.roles import needs
from ..core.checks import MAX_PAGE, check_page, check_text
from ..core.moments import KnownAt, Time, moment
from ..edits import aliases, audit, pin_forget, results, retraction
from ..edits.builders import author_of
from ..edits.manual import submit
from ..edits.revert import revert
from ..edits.review import review
from ..edits.settle import settle
from ..erasure.results import Erasure, Erasures
from ..extraction.reprocess import reprocess
from ..views.results import Retracted, Written
from .recall import RecallMethods

_SPARE_HITS = 100
"""Search may rank facts that lack a word of the query above those that have all."""


class EditMethods(RecallMethods):
    @needs("write")
    def retract(self, episode: str, *, reason: str | None = None) -> Retracted:
        """Withdraws an episode and reopens what it had closed. Earlier `known_at`s keep it."""
        return retraction.retract(self._namespace, episode, reason)

    @needs("write")
    def add_alias(self, alias: str, entity: str, *, author: str | None = None) -> Written:
        """Makes two names one entity, and so their timelines one."""
        return aliases.add_alias(self._namespace, alias, entity, author)

    @needs("write")
    def remove_alias(self, alias: str, *, author: str | None = None) -> Written:
        return aliases.remove_alias(self._namespace, alias, author)

    @needs("write")
    def pin(self, fact: str, *, author: str | None = None) -> results.Marked:
        """Keeps a fact from fading and from dreams' edits. A newer value still supersedes it."""
        return pin_forget.mark(self._namespace, "pin", [fact], author_of(author))

    @needs("write")
    def unpin(self, fact: str, *, author: str | None = None) -> results.Marked:
        return pin_forget.mark(self._namespace, "unpin", [fact], author_of(author))

    @needs("write")
    def settle(
        self,
        fact: str,
        holds: bool,
        *,
        at: Time | None = None,
        ended_by: str | None = None,
        reason: str | None = None,
        author: str | None = None,
        dry_run: bool = False,
    ) -> results.Marked:
        """Says whether a fact still holds. If it does, its doubts are dropped. If not, it ends at
        `at`, by default when the first episode that doubts it was said, or else now. `ended_by`
        names the episode that replaced it: that gives the time, and its retraction undoes this."""
        end, by = self._micros(at, "at"), author_of(author)
        check_text(fact, "the fact's id")
        cause = None if ended_by is None else check_text(ended_by, "ended_by")
        return settle(self._namespace, fact, holds, end, cause, by, reason, dry_run)

    @needs("write")
    def forget(
        self,
        facts: Collection[str] | None = None,
        *,
        query: str | None = None,
        top_k: int = 10,
        reason: str | None = None,
        author: str | None = None,
        dry_run: bool = False,
    ) -> results.Marked:
        """Takes facts out of recall: those named, or current ones with all the words of `query`.

        What they replaced stays replaced. History keeps them, and a revert brings them back.
        """
        if (facts is None) == (query is None):
            raise InvalidInput("Give either facts or a query.")
        by = author_of(author)
        if query is None:
            ids, notices = [facts] if isinstance(facts, str) else list(facts or ()), list[str]()
        else:
            ids, notices = self._meant(query, check_page(top_k, "top_k"))
        done = pin_forget.mark(self._namespace, "forget", ids, by, reason, dry_run)
        return done.model_copy(update={"notices": notices})

    @needs("operate")
    def dream(self, *, dry_run: bool = False, now: Time | None = None) -> results.Dreamt:
        """Consolidates what changed since the last run. `now` is taken for the present."""
        return self._engine.dreamer.dream(self._namespace, self._micros(now, "now"), dry_run)

    @needs("operate")
    def edit(
        self,
        edits: Iterable[Mapping[str, Any]],
        *,
        author: str | None = None,
        dry_run: bool = False,
    ) -> results.Dreamt:
        """Makes your own merges, rewordings and derivations, as one run."""
        least = self._engine.settings.dream_confidence
        return submit(self._namespace, edits, author_of(author), least, dry_run)

    @needs("operate")
    def reprocess(
        self,
        episodes: Collection[str] | None = None,
        *,
        session: str | None = None,
        author: str | None = None,
        review: bool = False,
        dry_run: bool = False,
    ) -> results.Dreamt:
        """Extracts episodes again, by default all, as one run that can be reverted.

        With `review` the new claims wait for approval, which applies exactly what was shown.
        """
        by, extractions = author_of(author), self._engine.extractions
        return reprocess(self._namespace, extractions, episodes, session, by, review, dry_run)

    @needs("read")
    def dreams(self, *, limit: int = 20, known_at: KnownAt | None = None) -> results.Dreams:
        """The latest runs."""
        check_page(limit, "limit")
        return self._read(
            None, known_at, lambda graph, _: audit.runs(self._namespace, graph, limit)
        )

    @needs("read")
    def edits(
        self,
        *,
        dream: str | None = None,
        kind: EditKind | None = None,
        status: EditStatus | None = None,
        entity: str | None = None,
        author: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        limit: int = 1_000,
        cursor: str | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Edits:
        """Edits with the claims that they name. `status="proposed"` is the review queue."""
        check_page(limit, "limit")
        start, end = self._micros(since, "since"), self._micros(until, "until", end_of_day=True)
        wanted = audit.EditFilter(dream, kind, status, entity, author, start, end)
        return self._read(
            None,
            known_at,
            lambda graph, now: audit.edits(self._namespace, graph, now, wanted, cursor, limit),
        )

    @needs("operate")
    def revert(
        self,
        dream: str | None = None,
        *,
        edits: Collection[str] | None = None,
        since: Time | None = None,
        reason: str | None = None,
        author: str | None = None,
        dry_run: bool = False,
    ) -> results.Reverted:
        """Undoes a run, some edits, or every run and alias since a time. Later writes are kept."""
        start, by = self._micros(since, "since"), author_of(author)
        return revert(self._namespace, dream, edits, start, reason, by, dry_run)

    @needs("operate")
    def approve(
        self,
        dream: str | None = None,
        *,
        edits: Collection[str] | None = None,
        reason: str | None = None,
        author: str | None = None,
    ) -> results.Decided:
        """Applies edits that wait for review: those of a run, or those named."""
        return review(self._namespace, "approve", dream, edits, reason, author_of(author))

    @needs("operate")
    def decline(
        self,
        dream: str | None = None,
        *,
        edits: Collection[str] | None = None,
        reason: str | None = None,
        author: str | None = None,
    ) -> results.Decided:
        """Refuses edits that wait for review. They are not proposed again."""
        return review(self._namespace, "decline", dream, edits, reason, author_of(author))

    @needs("admin")
    def erase(
        self,
        episodes: Collection[str] | None = None,
        *,
        document: str | None = None,
        entity: str | None = None,
        everything: bool = False,
        dry_run: bool = False,
    ) -> Erasure:
        """Destroys content and all that came of it, in history too. It cannot be undone.

        `dry_run` gives a preview. Otherwise it returns a receipt once the scrubbing is done.
        """
        from ..erasure.erase import erase
        from ..erasure.targets import target_of

        target = target_of(episodes, document, entity, everything)
        return erase(self._engine.scrubber, self._namespace, target, dry_run, self._key)

    @needs("operate")
    def erasures(self, *, limit: int = 20) -> Erasures:
        """The latest erasures, and whether this home has scrubbed its files of each."""
        return self._engine.scrubber.latest(self._namespace, check_page(limit, "limit"))

    @needs("admin", everywhere=True)
    def finish_erasures(self, *, until: Event | None = None) -> None:
        """Scrubs this home of the erasures that were cut short, or made through another home. With
        `until`, it keeps doing so till then."""
        if until is None:
            self._engine.scrubber.finish_all()
        else:
            self._engine.scrubber.follow(until)

    def _meant(self, query: str, top_k: int) -> tuple[list[str], list[str]]:
        from ..edits.forget_query import meant

        found = self.search(query, top_k=min(top_k + _SPARE_HITS, MAX_PAGE), kinds=["fact"])
        hits = [hit.id for hit in found.results]
        return self._read(None, found.position, lambda graph, _: meant(graph, query, hits, top_k))

    def _micros(self, time: Time | None, name: str, end_of_day: bool = False) -> int | None:
        if time is None:
            return None
        return to_micros(moment(time, name, self._engine.zone, end_of_day=end_of_day))

"""Records from an extraction. They land in the same commit as its claims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from ...events.claims import Rejection
from ...events.records import Schema
from ...events.types import ClaimsExtracted, Event, extraction_event_id
from ...graph.records import id_in, schema_at, values_of
from ...graph.rows import EpisodeRow, StatusRow
from ...graph.snapshot import Snapshot
from ...graph.sql.pool import SqlPool
from ...language.extraction import Extraction, ExtractorContext, KnownRecord
from ...projector.rules import FIRST_HAND
from ...runtime.threads import Lazy
from ..access.fields import whole_sight
from ..core.namespace import Namespace
from ..views.records import ExtractedRecord, FieldChange
from .changes import bears_on_records, changes_at
from .planner import Origin, RecordsPlanned, plan_records
from .reads import related
from .tables import Tables

if TYPE_CHECKING:
    from ...search.searcher import Searcher

_SCANNED_CHARS = 16_000


class Filled(NamedTuple):
    planned: RecordsPlanned
    rejected: list[Rejection]
    unmapped: list[Rejection]

    def preview(self) -> list[ExtractedRecord]:
        return [
            ExtractedRecord(
                **accepted.model_dump(exclude={"index"}), values=event.values, span=event.span
            )
            for event, accepted in zip(self.planned.events, self.planned.accepted, strict=True)
        ]


@dataclass(frozen=True)
class RecordFiller:
    """All that extraction needs to know of schemas and records."""

    copies: SqlPool
    searcher: Lazy["Searcher"]
    draft: Schema | None = None
    """To try in place of the namespace's schema."""

    def has_types(self, now: Snapshot) -> bool:
        return bool(self._in_force(now)[1].types)

    def brief(
        self,
        namespace: Namespace,
        now: Snapshot,
        window: Sequence[EpisodeRow],
        context: ExtractorContext,
    ) -> ExtractorContext:
        """Adds the schema, and the records that the window may speak of."""
        graph, schema = self._in_force(now)
        if not schema.types:
            return context
        earlier = (turn.utterance.text for turn in reversed(context.recent))
        text = "\n".join([*(f"{each.speaker or ''} {each.text}" for each in window), *earlier])
        rows = related(self.searcher, graph, text[:_SCANNED_CHARS], max(e.at for e in window))
        known = (KnownRecord(row.type, id_in(row.record), values_of(row)) for row in rows)
        return replace(context, schema=schema, records=tuple(known))

    def plan(
        self,
        namespace: Namespace,
        now: Snapshot,
        episode: EpisodeRow,
        extraction: Extraction,
        attempt: int = 1,
    ) -> Filled:
        """As with facts, what an assistant or a tool says replaces nothing."""
        graph, schema = self._in_force(now)
        if not schema.types or episode.role not in FIRST_HAND:
            return Filled(RecordsPlanned([], [], []), [], [])
        proposed, unmapped = list(extraction.records or ()), list[Rejection]()
        if extraction.records is None:
            from .claim_mapper import ClaimMapper

            sight = whole_sight(schema_at(graph))
            stored = Tables(namespace, self.copies, graph, sight, episode.at)
            proposed, unmapped = ClaimMapper(stored, schema, episode).run(extraction.claims)
        origin = Origin(episode.id, episode.at, namespace.now(), attempt)
        planned = plan_records(
            graph, whole_sight(schema), origin, [each.request for each in proposed], namespace.zone
        )
        events = [
            event.model_copy(update={"span": proposed[accepted.index].span})
            for event, accepted in zip(planned.events, planned.accepted, strict=True)
        ]
        rejected = [
            Rejection(
                text=episode.text[slice(*proposed[each.index].span or (None,))],
                reason=f"as a record of {each.type}: {each.reason}",
            )
            for each in planned.rejected
        ]
        return Filled(planned._replace(events=events), rejected, unmapped)

    def commit(
        self,
        namespace: Namespace,
        episode: EpisodeRow,
        extraction: Extraction,
        outcome: ClaimsExtracted,
        began_at: int,
    ) -> None:
        def decide(now: Snapshot) -> tuple[list[Event], None]:
            statuses = now.having(StatusRow, "episode", [episode.id])
            if all(status.attempts >= outcome.attempt for status in statuses):
                return [], None  # Another process was quicker, or it was erased.
            if extraction.records is not None and namespace.erasures().position > began_at:
                return [], None  # The model may have been shown records that are now erased.
            planned, rejected, unmapped = self.plan(
                namespace, now, episode, extraction, outcome.attempt
            )
            notes = {"rejected": (*outcome.rejected, *rejected), "unmapped": tuple(unmapped)}
            return [outcome.model_copy(update=notes), *planned.events], None

        namespace.commit(decide, bears_on_records)

    def _in_force(self, now: Snapshot) -> tuple[Snapshot, Schema]:
        """A draft that differs from the schema has no records yet."""
        schema = schema_at(now)
        if self.draft is None or self.draft.model_dump() == schema.model_dump():
            return now, schema
        return replace(now, position=0), self.draft


def changes_by(
    namespace: Namespace, now: Snapshot, status: StatusRow
) -> tuple[list[FieldChange], list[Rejection]]:
    """What an episode's last extraction changed in records, and its claims that filled none."""
    if status.status != "done" or not schema_at(now).types:
        return [], []
    identity = extraction_event_id(status.episode, status.attempts)
    outcome = namespace.find([identity])[identity]
    position = namespace.positions([identity])[identity]
    (episode,) = now.having(EpisodeRow, "id", [status.episode])
    changed = changes_at(Snapshot(now.store, now.namespace, position), episode.at)
    return changed, list(outcome.unmapped if isinstance(outcome, ClaimsExtracted) else ())

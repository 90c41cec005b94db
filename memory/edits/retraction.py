"""Withdrawing an episode. It is one more event, and history keeps what went before."""

from dataclasses import replace

from ...events.types import EpisodeRecorded, EpisodeRetracted, episode_event_id, event_id
from ...graph.rows import FactRow, SourceRow, WriteRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import NotFound
from ..core.checks import MAX_CLAIM_CHARS, check_text
from ..core.namespace import Namespace
from ..records.changes import bears_on_records, check_keys_stay_unique
from ..views.results import Retracted
from ..views.rows import facts_closed_by, facts_stated_in, oldest_first, show_facts


def retract(namespace: Namespace, episode: str, reason: str | None) -> Retracted:
    check_text(episode, "the episode's id")
    event = EpisodeRetracted(
        episode=episode, reason=reason and check_text(reason, "reason", MAX_CLAIM_CHARS)
    )
    stored = namespace.find([episode_event_id(episode)])
    if not any(isinstance(each, EpisodeRecorded) for each in stored.values()):
        raise NotFound(
            f"Namespace {namespace} has no episode {episode!r}. To retract a fact, give the "
            "episode that `why` shows as its source."
        )

    def plan(now: Snapshot) -> tuple[list[EpisodeRetracted], None]:
        check_keys_stay_unique(now, now.having(WriteRow, "episode", [episode]))
        return [event], None

    namespace.commit(plan, bears_on_records)
    (position,) = namespace.positions([event_id(event)]).values()
    as_of = namespace.viewpoint().as_of

    def report(after: Snapshot) -> Retracted:
        before = replace(after, position=position - 1)
        stated = facts_stated_in(before, episode)
        sources = before.having(SourceRow, "fact", {fact.id for fact in stated})
        supported = {source.fact for source in sources if source.episode != episode}
        closed = {fact.id: fact.valid_to for fact in facts_closed_by(before, episode)}
        reopened = [f for f in after.having(FactRow, "id", closed) if f.valid_to != closed[f.id]]
        return Retracted(
            position=position,
            removed=show_facts(before, [f for f in stated if f.id not in supported], as_of),
            reopened=show_facts(after, oldest_first(reopened), as_of),
        )

    return namespace.read_at(position, report)

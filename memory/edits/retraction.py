"""Putting memory right. Each correction is one more event, and history keeps what went before."""

from dataclasses import replace

from ...events.claims import name_key
from ...events.edits import EditMade
from ...events.types import EpisodeRecorded, EpisodeRetracted, episode_event_id, event_id
from ...graph.relations import edit_of, edits_naming, entity_target, paths_to_entities
from ...graph.rows import AliasRow, FactRow, SourceRow, WriteRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import Conflict, InvalidInput, NotFound
from ..core.checks import MAX_CLAIM_CHARS, check_text
from ..core.namespace import Namespace
from ..dreams.authors import author_of
from ..records.changes import bears_on_records
from ..records.unique_keys import check_keys_stay_unique
from ..views.results import Retracted, Written
from ..views.rows import facts_closed_by, facts_stated_in, oldest_first, show_facts
from .builders import NO_REASON, as_events, bears_on_edits, on_names
from .revert import decision


def retract(namespace: Namespace, episode: str, reason: str | None) -> Retracted:
    check_text(episode, "the episode's id")
    event = EpisodeRetracted(
        episode=episode, reason=reason and check_text(reason, "reason", MAX_CLAIM_CHARS)
    )
    log = namespace.home.journal.log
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
    (position,) = log.positions(namespace.name, [event_id(event)]).values()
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


def add_alias(namespace: Namespace, alias: str, entity: str, author: str | None) -> Written:
    key, entity_key = name_key(check_text(alias, "alias")), name_key(check_text(entity, "entity"))
    if key == entity_key:
        raise InvalidInput(f"{alias!r} and {entity!r} are already one name: case does not count.")

    def plan(now: Snapshot) -> tuple[list[EditMade], None]:
        for row in now.having(AliasRow, "key", [key]):
            if row.entity_key == entity_key:
                return [], None
            raise Conflict(f"{alias!r} is already an alias of {row.entity!r}. Remove that first.")
        if key in paths_to_entities(now, [entity_key])[entity_key]:
            raise Conflict(f"{entity!r} is already an alias of {alias!r}.")
        edit = on_names("merge_entities", alias.strip(), entity.strip(), NO_REASON)
        return as_events(now, [edit], namespace.now(), author_of(author)), None

    return Written(position=namespace.commit(plan, bears_on_edits)[0])


def remove_alias(namespace: Namespace, alias: str, author: str | None) -> Written:
    """Reverts the merges that made the name an alias."""
    key = name_key(check_text(alias, "alias"))

    def plan(now: Snapshot) -> tuple[list[EditMade], None]:
        if not now.having(AliasRow, "key", [key]):
            raise NotFound(f"Namespace {namespace} has no alias {alias!r}.")
        named = edits_naming(now, [entity_target(alias)])
        merges = [row for row in named if (row.kind, row.status) == ("merge_entities", "applied")]
        own = [row for row in merges if name_key(edit_of(row).names[0]) == key]
        return decision(namespace.home, now, "revert", own or merges, None, author_of(author)), None

    return Written(position=namespace.commit(plan, bears_on_edits)[0])

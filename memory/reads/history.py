"""One episode with its facts, and one entity's facts over time."""

from typing import TYPE_CHECKING

from ...events.claims import name_key
from ...events.times import from_micros
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import FactRow, MentionRow, SourceRow
from ...graph.snapshot import Snapshot
from ..views.results import EpisodeDetail, History
from ..views.rows import (
    facts_stated_in,
    names_of,
    not_found,
    oldest_first,
    show_episodes,
    show_facts,
)

if TYPE_CHECKING:
    pass


def episode(snapshot: Snapshot, as_of: int, identity: str) -> EpisodeDetail:
    shown = show_episodes(snapshot, [identity])
    if not shown:
        raise not_found(snapshot, "episode", identity)
    return EpisodeDetail(
        position=snapshot.position,
        as_of=from_micros(as_of),
        episode=shown[identity],
        facts=show_facts(snapshot, facts_stated_in(snapshot, identity), as_of),
    )


def history(snapshot: Snapshot, as_of: int, name: str, limit: int, scheduled: bool) -> History:
    key = entity_keys(snapshot, [name_key(name)])[name_key(name)]
    keys = with_aliases(snapshot, [key])
    mentions = snapshot.having(MentionRow, "entity", keys)
    about = snapshot.having(FactRow, "id", {mention.fact for mention in mentions})
    own = [fact for fact in about if scheduled or fact.valid_from <= as_of]
    claims = {source.claim for source in snapshot.having(SourceRow, "fact", {f.id for f in own})}
    facts = oldest_first([*own, *snapshot.having(FactRow, "ended_by", claims)])
    spelled, aliases = names_of(snapshot, name)
    return History(
        position=snapshot.position,
        as_of=from_micros(as_of),
        name=spelled,
        aliases=aliases,
        facts=show_facts(snapshot, facts[-limit:], as_of),
        truncated=len(facts) > limit,
    )

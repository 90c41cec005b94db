"""Looking back: a name's history, why a fact is believed, and what changed between two points."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...events.claims import name_key
from ...events.times import from_micros
from ...graph.relations import entity_keys, with_aliases
from ...graph.rows import AliasRow, ClaimRow, FactRow, LinkRow, MentionRow, SourceRow, is_derived
from ...graph.snapshot import Snapshot
from ..edits import audit
from ..views.diffs import Side, compare
from ..views.results import Diff, EpisodeDetail, History, Source, Why
from ..views.rows import (
    facts_stated_in,
    holds,
    not_found,
    oldest_first,
    resolve_facts,
    show_episodes,
    show_facts,
)
from .causes import edits_behind

if TYPE_CHECKING:
    from ..engine import Engine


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
    aliases = snapshot.having(AliasRow, "key", keys)
    spellings = [alias.entity for alias in aliases if alias.entity_key == key]
    spellings += [mention.name for mention in mentions if mention.entity == key]
    return History(
        position=snapshot.position,
        as_of=from_micros(as_of),
        name=min(spellings, default=name),
        aliases=sorted(alias.name for alias in aliases),
        facts=show_facts(snapshot, facts[-limit:], as_of),
        truncated=len(facts) > limit,
    )


def why(engine: "Engine", snapshot: Snapshot, as_of: int, identity: str) -> Why:
    """`identity` is the id of a fact or of any of its claims."""
    row = resolve_facts(snapshot, [identity])[identity]
    (fact,) = show_facts(snapshot, [row], as_of)
    premises = [
        link.target for link in snapshot.having(LinkRow, "claim", [row.id]) if is_derived(row)
    ]
    sources = snapshot.having(SourceRow, "fact", [row.id])
    edits = [edit for edit in edits_behind(snapshot, row) if edit.status == "applied"]
    replaced = oldest_first(snapshot.having(FactRow, "id", fact.supersedes))
    successor = snapshot.having(FactRow, "id", [fact.superseded_by] if fact.superseded_by else [])
    return Why(
        position=snapshot.position,
        as_of=from_micros(as_of),
        fact=fact,
        sources=_evidence(snapshot, premises or [source.claim for source in sources]),
        edits=audit.stored(engine, snapshot, edits),
        supersedes=show_facts(snapshot, replaced, as_of),
        superseded_by=next(iter(show_facts(snapshot, successor, as_of)), None),
        ended_by=next(iter(_evidence(snapshot, [row.ended_by] if row.ended_by else [])), None),
    )


def diff(
    start: Snapshot, start_as_of: int, end: Snapshot, end_as_of: int, only_holding: bool, limit: int
) -> Diff:
    """Compares all that is believed at two points, or only the facts that hold at them."""

    def side(snapshot: Snapshot, as_of: int) -> Side:
        facts = [f for f in snapshot.select(FactRow) if not only_holding or holds(f, as_of)]
        return Side(snapshot, as_of, facts)

    return compare(side(start, start_as_of), side(end, end_as_of), limit)


def _evidence(snapshot: Snapshot, claim_ids: Sequence[str]) -> list[Source]:
    claims = snapshot.having(ClaimRow, "id", claim_ids)
    episodes = show_episodes(snapshot, {claim.episode for claim in claims})
    evidence: list[Source] = []
    for claim in sorted(claims, key=lambda claim: (claim.said, claim.arrival, claim.number)):
        said, start, end = episodes[claim.episode], claim.span_start, claim.span_end
        span = None if start is None or end is None else (start, end)
        evidence.append(Source(words=said.text[start:end], span=span, episode=said))
    return evidence

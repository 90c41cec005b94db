"""Why a fact is believed: the words, the edits and the events behind it."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter

from ...events.claims import attribute_key, name_key
from ...events.erasure import Tombstone
from ...events.times import from_micros
from ...events.types import Event, episode_event_id, event_id, extraction_event_id
from ...graph.relations import edit_of, edits_naming
from ...graph.rows import (
    ClaimRow,
    DoubtRow,
    EditRow,
    FactRow,
    LinkRow,
    SourceRow,
    TargetRow,
    is_derived,
)
from ...graph.snapshot import Snapshot
from ...projector.edits import root_of
from ...projector.rules import CLOSING
from ..core.namespace import Namespace
from ..edits import audit
from ..views.results import Source, Why
from ..views.rows import oldest_first, resolve_facts, show_commit, show_episodes, show_facts
from .results import Trail

_COMMITS_AN_END = 10


def trail(namespace: Namespace, snapshot: Snapshot, fact: str) -> Trail:
    wanted = _event_ids(snapshot, fact)
    found = namespace.positions(wanted).values()
    positions = sorted({each for each in found if each <= snapshot.position})
    shown = sorted({*positions[:_COMMITS_AN_END], *positions[-_COMMITS_AN_END:]})

    def is_wanted(event: Event | Tombstone) -> bool:
        return not isinstance(event, Tombstone) and event_id(event) in wanted

    return Trail(
        position=snapshot.position,
        commits=[
            show_commit(entry, filter(is_wanted, entry.events))
            for position in shown
            for entry in namespace.entries(position - 1, position)
        ],
        truncated=len(shown) < len(positions),
    )


def _event_ids(snapshot: Snapshot, fact: str) -> set[str]:
    row = resolve_facts(snapshot, [fact])[fact]
    own = {source.claim for source in snapshot.having(SourceRow, "fact", [row.id])}
    premises = snapshot.having(LinkRow, "claim", [row.id]) if is_derived(row) else []
    others = {link.target for link in premises} | ({row.ended_by} if row.ended_by else set[str]())
    edits = {edit.id for edit in edits_behind(snapshot, row)}
    decisions = {target.edit for target in snapshot.having(TargetRow, "target", edits)}
    ids = {f"edit:{edit}" for edit in edits | decisions}
    for claim in snapshot.having(ClaimRow, "id", own | others):
        ids |= {episode_event_id(claim.episode), extraction_event_id(claim.episode, claim.attempt)}
    for doubt in snapshot.having(DoubtRow, "claim", own):
        ids |= {episode_event_id(doubt.episode), extraction_event_id(doubt.episode, doubt.attempt)}
    return ids


def why(namespace: Namespace, snapshot: Snapshot, as_of: int, identity: str) -> Why:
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
    doubting = show_episodes(snapshot, fact.doubted_by)
    return Why(
        position=snapshot.position,
        as_of=from_micros(as_of),
        fact=fact,
        sources=_evidence(snapshot, premises or [source.claim for source in sources]),
        edits=audit.show_stored(namespace, snapshot, edits),
        supersedes=show_facts(snapshot, replaced, as_of),
        superseded_by=next(iter(show_facts(snapshot, successor, as_of)), None),
        ended_by=next(iter(_evidence(snapshot, [row.ended_by] if row.ended_by else [])), None),
        doubted_by=[doubting[each] for each in fact.doubted_by],
    )


def _evidence(snapshot: Snapshot, claim_ids: Sequence[str]) -> list[Source]:
    claims = [claim for claim in snapshot.having(ClaimRow, "id", claim_ids) if claim.episode]
    episodes = show_episodes(snapshot, {claim.episode for claim in claims})
    evidence: list[Source] = []
    for claim in sorted(claims, key=lambda claim: (claim.said, claim.arrival, claim.number)):
        said, start, end = episodes[claim.episode], claim.span_start, claim.span_end
        span = None if start is None or end is None else (start, end)
        evidence.append(Source(words=said.text[start:end], span=span, episode=said))
    return evidence


def edits_behind(snapshot: Snapshot, fact: FactRow) -> list[EditRow]:
    """Those that made it or name it, and the merges of names without which its claims, the one
    that closed it and those that it closed would not have met. Oldest first."""
    own = {source.claim for source in snapshot.having(SourceRow, "fact", [fact.id])}
    closed = {other.claim for other in snapshot.having(FactRow, "ended_by", own)}
    met = snapshot.having(ClaimRow, "id", {*own, *closed, *filter(None, [fact.ended_by])})
    edits = [
        *snapshot.having(EditRow, "id", [fact.id]),
        *edits_naming(snapshot, own),
        *snapshot.having(EditRow, "id", [(fact.ended_by or "").partition(CLOSING)[0]]),
        *_joining(snapshot, "merge_entities", name_key, {c.subject_key for c in met}),
        *_joining(snapshot, "merge_attributes", attribute_key, {c.attribute_key for c in met}),
    ]
    return sorted(set(edits), key=attrgetter("arrival"))


def _joining(
    snapshot: Snapshot, kind: str, key_of: Callable[[str], str], keys: set[str]
) -> list[EditRow]:
    """The merges in force on the ways between these keys."""
    if len(keys) < 2:
        return []
    parents: dict[str, str] = {}
    links: dict[EditRow, tuple[str, str]] = {}
    for row in snapshot.select(
        EditRow, ("kind", "=", kind), ("status", "=", "applied"), order=("arrival",)
    ):
        name, into = map(key_of, edit_of(row).names)
        if (root := root_of(parents, name)) != (target := root_of(parents, into)):
            parents[root], links[row] = target, (name, into)
    # The links form trees. Once every twig that leads to no key is cut, the ways are left.
    while True:
        ends = Counter(key for pair in links.values() for key in pair)
        twigs = {key for key, count in ends.items() if count == 1} - keys
        if not twigs:
            return list(links)
        links = {row: pair for row, pair in links.items() if twigs.isdisjoint(pair)}

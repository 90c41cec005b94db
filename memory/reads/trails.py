"""The events behind one fact."""

from typing import TYPE_CHECKING

from ...events.erasure import Tombstone
from ...events.types import Event, episode_event_id, event_id, extraction_event_id
from ...graph.rows import ClaimRow, LinkRow, SourceRow, TargetRow, is_derived
from ...graph.snapshot import Snapshot
from ..views.rows import resolve_facts, show_commit
from .causes import edits_behind
from .overviews import Trail

if TYPE_CHECKING:
    from ..engine import Engine


_COMMITS_AN_END = 10


def trail(engine: "Engine", snapshot: Snapshot, fact: str) -> Trail:
    wanted = _event_ids(snapshot, fact)
    found = engine.journal.log.positions(snapshot.namespace, wanted).values()
    positions = sorted({each for each in found if each <= snapshot.position})
    shown = sorted({*positions[:_COMMITS_AN_END], *positions[-_COMMITS_AN_END:]})

    def is_wanted(event: Event | Tombstone) -> bool:
        return not isinstance(event, Tombstone) and event_id(event) in wanted

    return Trail(
        position=snapshot.position,
        commits=[
            show_commit(entry, filter(is_wanted, entry.events))
            for position in shown
            for entry in engine.journal.read(snapshot.namespace, position - 1, position)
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
    return ids

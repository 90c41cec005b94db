"""Turns as a prompt needs them: each with its facts, and with what became of those."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...events.times import from_micros
from ...graph.relations import edits_naming, in_force
from ...graph.rows import ClaimRow, DoubtedRow, EpisodeRow, FactRow, SourceRow, StatusRow
from ...graph.snapshot import Snapshot
from ...runtime.batches import grouped
from ..edits.builders import DREAM
from ..views.citations import citations
from ..views.results import Citation
from ..views.rows import doubts_at


@dataclass(frozen=True, slots=True, eq=False)
class StatedFact:
    """A fact, as one turn states it."""

    fact: FactRow
    claim: ClaimRow | None
    """None if a dream derived the fact."""
    is_outdated: bool
    """Whether it held when it was said, and no longer does."""
    is_inferred: bool
    """Whether an edit derived or worded it. A dream's wording of a plan is left aside: it adds
    nothing to the dates, and once said that the plan had taken place."""
    is_parsed: bool
    """Whether only the local extractor vouches for it. It then says no more than its words."""
    doubts: Sequence[DoubtedRow]
    """Oldest first."""

    @property
    def text(self) -> str:
        return self.fact.text if self.is_inferred or self.claim is None else self.claim.text

    @property
    def span(self) -> tuple[int, int] | None:
        if self.claim is None or self.claim.span_start is None or self.claim.span_end is None:
            return None
        return self.claim.span_start, self.claim.span_end

    def caveat(self, episode: EpisodeRow) -> str:
        """Empty if it is sure. Its date is that of the words that are the reason."""
        if not self.doubts:
            return ""
        day = from_micros(self.doubts[-1].at, episode.offset_s).date()
        return f"maybe outdated, see {day}"

    def is_within(self, sentence: tuple[int, int]) -> bool:
        """A claim that names no words of its turn may come from any."""
        own = self.span
        return own[0] < sentence[1] and sentence[0] < own[1] if own else self.claim is not None


class RecalledTurn(NamedTuple):
    episode: EpisodeRow
    statements: list[StatedFact]
    citation: Citation | None


def load_turns(snapshot: Snapshot, ids: Collection[str], as_of: int) -> dict[str, RecalledTurn]:
    episodes = {row.id: row for row in snapshot.having(EpisodeRow, "id", ids)}
    sources = snapshot.having(SourceRow, "episode", ids)
    statuses = snapshot.having(StatusRow, "episode", {source.episode for source in sources})
    parsed = {status.episode for status in statuses if status.extractor == "local"}
    facts = {row.id: row for row in snapshot.having(FactRow, "id", {s.fact for s in sources})}
    claims = {row.id: row for row in snapshot.having(ClaimRow, "id", {s.claim for s in sources})}
    rewrites = edits_naming(snapshot, [claim.id for claim in claims.values() if claim.wording])
    authors = {each: edit.author for edit in in_force(rewrites, "rewrite") for each in edit.claims}
    dreamt = {claim for claim, author in authors.items() if author == DREAM}
    doubts = grouped(doubts_at(snapshot, facts.values(), as_of), lambda doubt: doubt.fact)

    # A value that resumes is a second fact of the same claim. The last one to start counts.
    stated: dict[str, dict[str, StatedFact]] = defaultdict(dict)
    for source in sorted(sources, key=lambda source: facts[source.fact].valid_from):
        fact, claim = facts[source.fact], claims.get(source.claim)
        if fact.valid_from <= as_of or source.claim not in stated[source.episode]:
            ends, said = fact.valid_to, episodes[source.episode].at
            is_inferred = claim is None or (bool(claim.wording) and claim.id not in dreamt)
            stated[source.episode][source.claim] = StatedFact(
                fact,
                claim,
                is_outdated=ends is not None
                and ends <= as_of
                and bool(fact.ended_by or said < ends),
                is_inferred=is_inferred,
                is_parsed=source.episode in parsed and not (is_inferred or fact.pinned),
                doubts=doubts[fact.id],
            )
    cited = citations(snapshot, episodes.values())
    return {
        id: RecalledTurn(row, list(stated[id].values()), cited.get(id))
        for id, row in episodes.items()
    }

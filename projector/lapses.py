"""Ends a fact once every chunk that states it has left its document.

The end is a claim of our own making, so the kernel treats it as any other. It is derived again
whenever its slot changes, since another source may turn up or go.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ..graph.records import FOREVER
from ..graph.rows import ClaimRow, LapseRow
from .draft import Draft
from .kernel import timeline
from .routing import set_aside
from .stretches import whole_lanes

_END = "-lapsed"


def end_unsupported(draft: Draft, ended: Mapping[str, int]) -> None:
    """`ended` has the chunks that the commit ends or extracts late, each with when it left."""
    removed = draft.removed(ClaimRow)
    stale = draft.having(LapseRow, "claim", {claim.id for claim in removed})
    times = {row.claim: row.at for row in stale}
    lapsed = {claim.id: claim for claim in draft.having(ClaimRow, "id", times)}
    for claim in draft.having(ClaimRow, "episode", ended):
        if not claim.id.endswith(_END):
            lapsed[claim.id], times[claim.id] = claim, ended[claim.episode]
    draft.remove(draft.having(LapseRow, "claim", times))
    slots = {claim.slot for claim in (*removed, *draft.added(ClaimRow), *lapsed.values())}
    for claim in lapsed.values():
        if claim.slot and times[claim.id] <= claim.start:  # A plan, withdrawn before it began.
            draft.remove([claim])
            claim = set_aside(claim)
            draft.add([claim])
        draft.add([LapseRow(claim.id, claim.slot, times[claim.id])])

    lapses = draft.having(LapseRow, "slot", slots - {""})
    ends = {f"{each}{_END}" for each in (*times, *(row.claim for row in lapses))}
    draft.remove(draft.having(ClaimRow, "id", ends))
    claims = draft.having(ClaimRow, "slot", {row.slot for row in lapses})
    draft.add(_ends(claims, {row.claim: row.at for row in lapses}))


def _ends(claims: Sequence[ClaimRow], lapses: Mapping[str, int]) -> Iterator[ClaimRow]:
    stated: dict[tuple[str, str, bool], list[tuple[ClaimRow, int]]] = defaultdict(list)
    for lane, inputs in whole_lanes(claims).items():
        for first_hand in (True, False):
            for window in timeline(lane, inputs, first_hand):
                closes = window.end.time if window.end else FOREVER
                value = (window.claim.value_lane, window.claim.polarity, first_hand)
                stated[value] += [(source, closes) for source in window.sources.values()]
    for sources in stated.values():
        sources.sort(key=lambda pair: (pair[0].start, pair[0].id))
        # How far the sources so far support the value, and the one whose lapse ends that.
        reach, last = -FOREVER, None
        for source, closes in sources:
            if last and source.start > reach:
                yield _end_of(last, reach)
                last = None
            lapse = lapses.get(source.id, FOREVER)
            if min(lapse, closes) > reach:
                reach, last = min(lapse, closes), source if lapse < closes else None
            elif lapse == reach < closes:
                last = source
        if last:
            yield _end_of(last, reach)


def _end_of(claim: ClaimRow, moment: int) -> ClaimRow:
    return claim._replace(
        id=f"{claim.id}{_END}",
        mode="end",
        text=f"Its document no longer says: {claim.text}",
        start=moment,
        said=moment,
        # It comes after what the new version says, which may thus supersede the fact instead.
        arrival=FOREVER,
        end=None,
        start_precision=None,
        end_precision=None,
        wording=None,
        pinned=0,
        forgotten=0,
    )

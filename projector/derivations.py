"""Derived facts. Each holds for as long as all its premises do."""

from collections.abc import Iterator, Sequence

from ..events.edits import EditMade
from ..graph.draft import Draft
from ..graph.relations import edits_naming, first_sources, in_force
from ..graph.rows import EditRow, FactRow, LinkRow, Row, SourceRow
from .facts import mentions
from .rules import FIRST_HAND
from .slots import entity_lines


def rederive(draft: Draft, changed: Sequence[EditMade]) -> None:
    """Follows the changes that the draft makes to the facts, and to the edits in force."""
    ids = {edit.edit for edit in changed if edit.kind == "derive"}
    if draft.before.select(EditRow, ("kind", "=", "derive"), limit=1):
        facts = {fact.id for fact in draft.changed(FactRow)}
        sources = draft.having(SourceRow, "fact", facts)
        claims = {s.claim for s in (*sources, *draft.changed(SourceRow))}
        ids |= {row.id for row in edits_naming(draft, claims) if row.kind == "derive"}
    stale = draft.having(FactRow, "id", ids)
    draft.remove([*stale, *(mention for fact in stale for mention in mentions(fact))])
    draft.remove([*draft.having(SourceRow, "fact", ids), *draft.having(LinkRow, "claim", ids)])

    edits = in_force(draft.having(EditRow, "id", ids), "derive")
    stated = first_sources(draft, {claim for edit in edits for claim in edit.claims})
    premises = {f.id: f for f in draft.having(FactRow, "id", {s.fact for s in stated.values()})}
    for edit in edits:
        if all(claim in stated for claim in edit.claims):
            sources = [stated[claim] for claim in edit.claims]
            draft.add(_rows(edit, sources, [premises[source.fact] for source in sources]))


def _rows(edit: EditMade, sources: Sequence[SourceRow], facts: Sequence[FactRow]) -> Iterator[Row]:
    last_to_start = max(facts, key=lambda fact: fact.valid_from)
    ends = [(f.valid_to, f.valid_to_precision) for f in facts if f.valid_to is not None]
    end, end_precision = min(ends, key=lambda pair: pair[0], default=(None, None))
    if edit.derived is None or (end is not None and end <= last_to_start.valid_from):
        return
    claim, identity = edit.derived, edit.edit
    fact = last_to_start._replace(
        id=identity,
        slot=identity,
        lane=identity,
        claim=identity,
        text=claim.text,
        subject=claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        polarity=claim.polarity,
        category=claim.category,
        role=next((f.role for f in facts if f.role not in FIRST_HAND), last_to_start.role),
        entities=entity_lines(claim),
        valid_to=end,
        valid_to_precision=end_precision,
        ended_by=None,
        happened_from=None,
        happened_to=None,
        happened_precision=None,
        inferred=1,
        pinned=0,
    )
    yield from (fact, *mentions(fact))
    # The edit stands in for a claim in each of the premises' episodes.
    for number, episode in enumerate(dict.fromkeys(source.episode for source in sources)):
        yield SourceRow(identity, f"{identity}+{number}" if number else identity, episode)
    yield from (LinkRow(identity, "derived_from", source.claim) for source in sources)

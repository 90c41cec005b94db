"""Edits that an operator makes by hand. They form a run, and are audited and reverted like one."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from ...events.claims import name_key
from ...events.edits import DreamRecorded, Edit
from ...events.times import from_micros
from ...events.types import Event
from ...graph.rows import ClaimRow, FactRow, is_derived
from ...graph.snapshot import Snapshot
from ...projector.edits import can_merge
from ...runtime.errors import InvalidInput, TooLarge
from ..core.bounded import Input
from ..core.checks import MAX_BATCH, MAX_CLAIM_CHARS, check_text, located, parse
from ..core.episodes import ClaimInput, checked_claim
from ..core.namespace import Namespace
from ..views.rows import resolve_facts
from . import audit, results
from .builders import NO_REASON, as_events, bears_on_edits, new_id, on_facts, on_names

if TYPE_CHECKING:
    from ..engine import Engine


_FACTS = {"merge_facts": (2, 100), "rewrite": (1, 1), "derive": (1, 100)}
"""How many facts an edit of each kind names: at least, and at most."""


class EditInput(Input):
    kind: Literal["merge_facts", "merge_entities", "merge_attributes", "rewrite", "derive"]
    facts: list[str] = Field([], description="The facts to merge or reword, or the premises.")
    name: str | None = Field(None, description="The entity or attribute that merges.")
    into: str | None = Field(None, description="The one into which it merges.")
    text: str | None = Field(None, description="The wording of a reworded or merged fact.")
    claim: ClaimInput | None = Field(None, description="What is derived.")
    reason: str = NO_REASON
    confidence: float = Field(1.0, ge=0, le=1)


def submit(
    namespace: Namespace, given: Iterable[object], author: str, dry_run: bool
) -> results.Dreamt:
    requests = list(given)
    if len(requests) > MAX_BATCH:
        raise TooLarge(f"A run takes up to {MAX_BATCH:,} edits, not {len(requests):,}.")
    if not requests:
        raise InvalidInput("edits is empty.")
    moment = namespace.now()
    run = DreamRecorded(dream=new_id(), made_at=from_micros(moment), author=author)

    def plan(now: Snapshot) -> tuple[list[Event], results.Dreamt]:
        edits = _checked(namespace.home, now, requests)
        least = namespace.home.settings.dream_confidence
        events = as_events(now, edits, moment, author, run.dream, lambda e: e.confidence < least)
        return [run, *events], results.Dreamt(
            position=now.position,
            id=run.dream,
            dry_run=dry_run,
            held=None,
            edits=audit.planned(now, events),
            notices=[],
        )

    position, result = namespace.commit(plan, bears_on_edits, dry_run=dry_run)
    return result if dry_run else audit.committed(result, position)


def _checked(engine: "Engine", now: Snapshot, requests: Sequence[object]) -> list[Edit]:
    parsed: list[EditInput] = []
    edits: list[Edit] = []
    try:
        for request in requests:
            parsed.append(parse(EditInput, request))
    except InvalidInput as error:
        raise located(error, f"edits[{len(parsed)}]") from None
    facts = resolve_facts(now, {each for request in parsed for each in request.facts})
    claims = {c.id: c for c in now.having(ClaimRow, "id", {f.claim for f in facts.values()})}
    try:
        for request in parsed:
            edits.append(_edit(engine, request, [facts[each] for each in request.facts], claims))
    except InvalidInput as error:
        raise located(error, f"edits[{len(edits)}]") from None
    return edits


def _edit(
    engine: "Engine", given: EditInput, facts: list[FactRow], claims: dict[str, ClaimRow]
) -> Edit:
    kind, reason = given.kind, check_text(given.reason, "reason", MAX_CLAIM_CHARS)
    if kind in ("merge_entities", "merge_attributes"):
        name, into = check_text(given.name, "name").strip(), check_text(given.into, "into").strip()
        if name_key(name) == name_key(into):
            raise InvalidInput(f"{name!r} and {into!r} are already one name: case does not count.")
        return on_names(kind, name, into, reason, given.confidence)
    facts = list(dict.fromkeys(facts))
    least, most = _FACTS[kind]
    if not least <= len(facts) <= most:
        raise InvalidInput(f"{kind} takes {least} to {most} different facts, not {len(facts)}.")
    if any(map(is_derived, facts)):
        raise InvalidInput("an edit cannot name a derived fact. Name its premises.")
    if kind == "derive":
        if given.claim is None:
            raise InvalidInput("derive needs a claim.")
        if given.claim.valid_from or given.claim.valid_to or given.claim.mode == "end":
            raise InvalidInput("a derived fact holds while its premises do, and has no dates.")
        derived = checked_claim(given.claim, from_micros(engine.now()), engine.zone)
        return on_facts(kind, facts, reason, given.confidence, derived=derived)
    if not all(can_merge(claims[fact.claim], claims[facts[0].claim]) for fact in facts):
        raise InvalidInput(
            "these facts cannot merge: they differ in polarity or mode, or are `set` values of "
            "different slots. For those, merge the entities or the attributes."
        )
    has_text = given.text is not None or kind == "rewrite"
    text = check_text(given.text, "text", MAX_CLAIM_CHARS) if has_text else None
    return on_facts(kind, facts, reason, given.confidence, text=text)

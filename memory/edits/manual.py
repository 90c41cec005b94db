"""Edits that an operator makes by hand. They form a run, and are audited and reverted like one."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, TypeVar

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
from .audit import commit_edits, show_run
from .builders import NO_REASON, as_events, new_id, on_facts, on_names
from .results import Dreamt

T = TypeVar("T")
U = TypeVar("U")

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
    namespace: Namespace, given: Iterable[object], author: str, least: float, dry_run: bool
) -> Dreamt:
    """An edit with less confidence than `least` waits for review."""
    listed = list(given)
    if len(listed) > MAX_BATCH:
        raise TooLarge(f"A run takes up to {MAX_BATCH:,} edits, not {len(listed):,}.")
    if not listed:
        raise InvalidInput("edits is empty.")
    requests, moment = _each(partial(parse, EditInput), listed), namespace.now()
    run = DreamRecorded(dream=new_id(), made_at=from_micros(moment), author=author)

    def plan(now: Snapshot) -> tuple[list[Event], Dreamt]:
        facts = resolve_facts(now, {each for request in requests for each in request.facts})
        claims = {c.id: c for c in now.having(ClaimRow, "id", {f.claim for f in facts.values()})}
        edits = _each(partial(_edit, namespace, facts, claims), requests)
        events = as_events(now, edits, moment, author, run.dream, lambda e: e.confidence < least)
        return [run, *events], show_run(now, run, events, dry_run)

    return commit_edits(namespace, plan, dry_run)


def _each(check: Callable[[T], U], edits: Iterable[T]) -> list[U]:
    """An error says which of them it is about."""
    checked: list[U] = []
    try:
        for edit in edits:
            checked.append(check(edit))
    except InvalidInput as error:
        raise located(error, f"edits[{len(checked)}]") from None
    return checked


def _edit(
    namespace: Namespace, by_id: dict[str, FactRow], claims: dict[str, ClaimRow], given: EditInput
) -> Edit:
    kind, reason = given.kind, check_text(given.reason, "reason", MAX_CLAIM_CHARS)
    if kind in ("merge_entities", "merge_attributes"):
        name, into = check_text(given.name, "name").strip(), check_text(given.into, "into").strip()
        if name_key(name) == name_key(into):
            raise InvalidInput(f"{name!r} and {into!r} are already one name: case does not count.")
        return on_names(kind, name, into, reason, given.confidence)
    facts = list(dict.fromkeys(by_id[each] for each in given.facts))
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
        derived = checked_claim(given.claim, from_micros(namespace.now()), namespace.zone)
        return on_facts(kind, facts, reason, given.confidence, derived=derived)
    if not all(can_merge(claims[fact.claim], claims[facts[0].claim]) for fact in facts):
        raise InvalidInput(
            "these facts cannot merge: they differ in polarity or mode, or are `set` values of "
            "different slots. For those, merge the entities or the attributes."
        )
    has_text = given.text is not None or kind == "rewrite"
    text = check_text(given.text, "text", MAX_CLAIM_CHARS) if has_text else None
    return on_facts(kind, facts, reason, given.confidence, text=text)

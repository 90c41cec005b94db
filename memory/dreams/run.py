"""One dream: what it looks at, the rounds in which it proposes, and its commit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...events.claims import Usage
from ...events.edits import DreamRecorded, Edit, EditMade
from ...events.times import from_micros, to_micros
from ...events.types import Event, OptionChanged
from ...graph.draft import Batch
from ...graph.relations import first_facts, signature_of
from ...graph.rows import DreamRow, EditRow, EpisodeRow, FactRow, is_derived
from ...graph.snapshot import Snapshot
from ...projector.projection import position_of, project
from ...runtime.errors import Conflict
from ...runtime.threads import Lazy
from ..core.namespace import Namespace, Overtaken
from ..core.options import options_at
from ..edits.audit import committed, show_run
from ..edits.builders import DREAM, as_events, new_id
from ..edits.results import Dreamt
from .derivations import derive
from .fact_merges import merge_facts
from .name_merges import merge_attributes, merge_entities
from .past_plans import rewrite_plans
from .proposer_input import Catalogue, ProposerInput
from .revisions import reconsider
from .settings import DreamSettings

if TYPE_CHECKING:
    from ...language.llm.model import LanguageModel
    from ...search.searcher import Searcher
    from .consultant import Consultant

_ALWAYS_ALLOWED = 20
"""So many facts may change, however few there are."""

Proposer = Callable[[ProposerInput], Iterable[Edit]]


class DreamOvertaken(Conflict):
    """Edits or options changed between a dream's look and its commit."""


@dataclass(frozen=True)
class Dreamer:
    settings: DreamSettings
    model: Lazy["LanguageModel"] | None
    """None unless the user chose to send text to a model."""
    searcher: Lazy["Searcher"]

    def dream(
        self, namespace: Namespace, now: int | None, dry_run: bool, run_id: str | None = None
    ) -> Dreamt:
        """Raises `Conflict` if the namespace takes no dreams, or if edits landed meanwhile."""
        moment = namespace.now()
        present = moment if now is None else now
        run = DreamRecorded(
            dream=run_id or new_id(),
            made_at=from_micros(moment),
            author=DREAM,
            now=from_micros(present),
        )

        def plan(graph: Snapshot) -> tuple[list[Event], Dreamt]:
            if graph.having(DreamRow, "id", [run.dream]):
                raise DreamOvertaken(f"Dream {run.dream} has already run in namespace {namespace}.")
            if not options_at(graph).dreaming:
                raise Conflict(f"Namespace {namespace} is excluded from dreaming by its options.")
            return self._plan(run, first_input(namespace, graph, present), dry_run)

        def outdates(event: object) -> bool:
            return isinstance(event, DreamRecorded | EditMade | OptionChanged)

        try:  # Only once, as a plan may cost calls to a model.
            position, result = namespace.commit(plan, outdates, dry_run=dry_run, attempts=1)
        except Overtaken:
            raise DreamOvertaken(
                f"Another dream, an edit, an option or an erasure reached namespace {namespace} "
                "while this dream ran. Nothing was written; run it again."
            ) from None
        return result if dry_run else committed(result, position)

    def _plan(
        self, run: DreamRecorded, given: ProposerInput, dry_run: bool
    ) -> tuple[list[Event], Dreamt]:
        graph = given.graph
        consultant = self._consultant()
        rounds = _Rounds(given, run, self.settings.dream_confidence, consultant)
        rounds.finish()
        held = _why_held(len(rounds.touched), graph, self.settings.dream_share)
        events = [e.model_copy(update={"needs_review": True}) if held else e for e in rounds.events]
        usage = consultant.usage if consultant and consultant.usage != Usage() else None
        run = run.model_copy(update={"covers": graph.position, "held": held, "usage": usage})
        result = show_run(graph, run, events, dry_run)
        result.notices.extend(consultant.notices() if consultant else ())
        return [run, *events], result

    def _consultant(self) -> "Consultant | None":
        if self.model is None:
            return None
        from .consultant import Consultant

        return Consultant(self.model.get(), self.searcher)


def first_input(namespace: Namespace, graph: Snapshot, now: int) -> ProposerInput:
    runs = graph.select(DreamRow, ("covers", ">", 0), order=("arrival",), descending=True, limit=1)
    after = runs[0].covers if runs else 0
    if runs and position_of(runs[0].arrival) == after + 1:
        # That run rehearsed its commit, and so has looked at the outcome too.
        after += 1
    episodes = (
        list(graph.store.versions(graph.namespace, EpisodeRow, after, graph.position))
        if runs
        else []
    )
    facts = graph.store.versions(graph.namespace, FactRow, after, graph.position)
    return ProposerInput(
        graph=graph,
        catalogue=Catalogue(graph),
        changed=[fact for fact, _, until in facts if until is None and not is_derived(fact)],
        heard=[episode for episode, _, until in episodes if until is None],
        retracted={episode.id for episode, _, until in episodes if until is not None},
        now=now,
        last_now=runs[0].now if runs else None,
        date_order=namespace.home.times.date_order,
    )


class _Rounds:
    """Each proposer sees the graph with the edits before it in force, and is shown the facts
    that those changed, until none has any left to see."""

    def __init__(
        self,
        given: ProposerInput,
        run: DreamRecorded,
        least: float,
        consultant: "Consultant | None",
    ) -> None:
        self.events: list[EditMade] = []
        self.touched: set[str] = set()
        """The facts that the edits change, add or remove."""
        self._given = given
        self._batch = Batch(given.graph)
        self._changed = list(given.changed)
        self._seen: dict[Proposer, int] = {}
        self._run, self._least, self._consultant = run, least, consultant

    def finish(self) -> None:
        if reverts := list(reconsider(self._given)):
            self._rehearse(reverts)
        # Names settle before facts merge, and facts before anything is built on their words.
        proposers = (merge_entities, merge_attributes, merge_facts, rewrite_plans, derive)
        while waiting := [p for p in proposers if self._seen.get(p, -1) < len(self._changed)]:
            self._ask(waiting[0])
        if self._consultant:
            self._ask(self._consultant.reconcile)
            self._ask(self._consultant.derive)

    def _ask(self, proposer: Proposer) -> None:
        given = replace(self._given, changed=self._changed[self._seen.get(proposer, 0) :])
        if proposer in self._seen:
            given = replace(given, last_now=given.now)
        seen = len(self._changed)
        edits = {signature_of(edit): edit for edit in proposer(given)}
        made = {row.signature for row in given.graph.having(EditRow, "signature", edits)}
        if fresh := [edit for signature, edit in edits.items() if signature not in made]:
            self._rehearse(self._consultant.reworded(fresh) if self._consultant else fresh)
        # A merge of names that waits changes no fact, but those names may have other partners.
        if not (fresh and proposer in (merge_entities, merge_attributes)):
            self._seen[proposer] = seen

    def _rehearse(self, edits: list[Edit]) -> None:
        graph, moment = self._given.graph, to_micros(self._run.made_at)
        events = as_events(
            graph, edits, moment, DREAM, self._run.dream, lambda e: e.confidence < self._least
        )
        changes = project(graph, events)
        self._batch.add(changes)
        after, opened = self._batch.after, [r for r in changes.opened if isinstance(r, FactRow)]
        self.events += events
        self.touched |= {r.id for r in (*opened, *changes.closed) if isinstance(r, FactRow)}
        # The facts of a merge that waits are looked at again too.
        merged = {claim for edit in edits if edit.kind == "merge_facts" for claim in edit.claims}
        again = after.having(FactRow, "id", set(first_facts(after, merged).values()))
        self._changed += [fact for fact in dict.fromkeys((*opened, *again)) if not is_derived(fact)]
        self._given = replace(self._given, graph=after)


def _why_held(touched: int, graph: Snapshot, share: float) -> str | None:
    if (
        touched <= _ALWAYS_ALLOWED
        or share == 1
        or touched <= share * (total := graph.count(FactRow))
    ):
        return None
    return f"It would change {touched:,} of {total:,} facts, and dream_share allows {share:.0%}."

"""One dream: what it looks at, the rounds in which it proposes, and its commit."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from ...events.claims import Usage
from ...events.edits import DreamRecorded, Edit, EditMade
from ...events.times import from_micros
from ...events.types import Event, OptionChanged
from ...graph.draft import Batch
from ...graph.relations import first_facts, signature_of
from ...graph.rows import DreamRow, EditRow, EpisodeRow, FactRow, is_derived
from ...graph.snapshot import Snapshot
from ...projector.projection import position_of, project
from ...runtime.errors import Conflict
from ...runtime.extras import needing_extra
from ..core.namespace import Namespace, Overtaken
from ..core.options import options_at
from ..edits import audit, results
from ..edits.builders import DREAM, as_events, new_id
from .derivations import derive
from .fact_merges import merge_facts
from .name_merges import merge_attributes, merge_entities
from .past_plans import rewrite_plans
from .proposer_input import Catalogue, Scene
from .revisions import reconsider

if TYPE_CHECKING:
    from ..engine import Engine


if TYPE_CHECKING:
    from .consultant import Consultant

_ALWAYS_ALLOWED = 20
"""So many facts may change, however few there are."""

Proposer = Callable[[Scene], Iterable[Edit]]


class DreamOvertaken(Conflict):
    """Edits or options changed between a dream's look and its commit."""


def dream(
    namespace: Namespace, now: int | None, dry_run: bool, run_id: str | None = None
) -> results.Dreamt:
    """Raises `Conflict` if the namespace takes no dreams, or if other edits landed meanwhile."""
    moment, identity = namespace.now(), run_id or new_id()
    present = moment if now is None else now

    def plan(graph: Snapshot) -> tuple[list[Event], results.Dreamt]:
        if graph.having(DreamRow, "id", [identity]):
            raise DreamOvertaken(f"Dream {identity} has already run in namespace {namespace}.")
        if not options_at(graph).dreaming:
            raise Conflict(f"Namespace {namespace} is excluded from dreaming by its options.")
        with _consultant(namespace.home) as consultant:
            run = _Run(
                namespace.home,
                opening_scene(namespace.home, graph, present),
                identity,
                moment,
                consultant,
            )
            run.finish()
        held = _why_held(len(run.touched), graph, namespace.home.settings.dream_share)
        events = [e.model_copy(update={"needs_review": True}) if held else e for e in run.events]
        record = DreamRecorded(
            dream=identity,
            made_at=from_micros(moment),
            author=DREAM,
            covers=graph.position,
            now=from_micros(present),
            held=held,
            usage=consultant.usage if consultant and consultant.usage != Usage() else None,
        )
        result = results.Dreamt(
            position=graph.position,
            id=identity,
            dry_run=dry_run,
            held=held,
            edits=audit.planned(graph, events),
            notices=consultant.notices() if consultant else [],
            usage=record.usage or Usage(),
        )
        return [record, *events], result

    def outdates(event: object) -> bool:
        return isinstance(event, DreamRecorded | EditMade | OptionChanged)

    try:  # Only once, as a plan may cost calls to a model.
        position, result = namespace.commit(plan, outdates, dry_run=dry_run, attempts=1)
    except Overtaken:
        raise DreamOvertaken(
            f"Another dream, an edit, an option or an erasure reached namespace {namespace} while "
            "this dream ran. Nothing was written; run it again."
        ) from None
    return result if dry_run else audit.committed(result, position)


def opening_scene(engine: "Engine", graph: Snapshot, now: int) -> Scene:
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
    return Scene(
        graph=graph,
        catalogue=Catalogue(graph),
        changed=[fact for fact, _, until in facts if until is None and not is_derived(fact)],
        heard=[episode for episode, _, until in episodes if until is None],
        retracted={episode.id for episode, _, until in episodes if until is not None},
        now=now,
        last_now=runs[0].now if runs else None,
        date_order=engine.times.date_order,
    )


class _Run:
    """Each proposer sees the graph with the edits before it in force, and is shown the facts
    that those changed, until none has any left to see."""

    def __init__(
        self,
        engine: "Engine",
        scene: Scene,
        identity: str,
        moment: int,
        consultant: "Consultant | None",
    ) -> None:
        self.events: list[EditMade] = []
        self.touched: set[str] = set()
        """The facts that the edits change, add or remove."""
        self._scene = scene
        self._batch = Batch(scene.graph)
        self._changed = list(scene.changed)
        self._seen: dict[Proposer, int] = {}
        self._identity, self._moment, self._consultant = identity, moment, consultant
        self._least = engine.settings.dream_confidence

    def finish(self) -> None:
        if reverts := list(reconsider(self._scene)):
            self._rehearse(reverts)
        # Names settle before facts merge, and facts before anything is built on their words.
        proposers = (merge_entities, merge_attributes, merge_facts, rewrite_plans, derive)
        while waiting := [p for p in proposers if self._seen.get(p, -1) < len(self._changed)]:
            self._ask(waiting[0])
        if self._consultant:
            self._ask(self._consultant.derive)

    def _ask(self, proposer: Proposer) -> None:
        scene = replace(self._scene, changed=self._changed[self._seen.get(proposer, 0) :])
        if proposer in self._seen:
            scene = replace(scene, last_now=scene.now)
        seen = len(self._changed)
        edits = {signature_of(edit): edit for edit in proposer(scene)}
        made = {row.signature for row in scene.graph.having(EditRow, "signature", edits)}
        if fresh := [edit for signature, edit in edits.items() if signature not in made]:
            self._rehearse(self._consultant.reworded(fresh) if self._consultant else fresh)
        # A merge of names that waits changes no fact, but those names may have other partners.
        if not (fresh and proposer in (merge_entities, merge_attributes)):
            self._seen[proposer] = seen

    def _rehearse(self, edits: list[Edit]) -> None:
        graph = self._scene.graph
        events = as_events(
            graph, edits, self._moment, DREAM, self._identity, lambda e: e.confidence < self._least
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
        self._scene = replace(self._scene, graph=after)


def _why_held(touched: int, graph: Snapshot, share: float) -> str | None:
    if (
        touched <= _ALWAYS_ALLOWED
        or share == 1
        or touched <= share * (total := graph.count(FactRow))
    ):
        return None
    return f"It would change {touched:,} of {total:,} facts, and dream_share allows {share:.0%}."


@contextmanager
def _consultant(engine: "Engine") -> Generator["Consultant | None"]:
    if engine.settings.uses_claude:
        with needing_extra("claude"):
            from .consultant import Consultant

        with closing(Consultant(engine.settings)) as consultant:
            yield consultant
    else:
        yield None

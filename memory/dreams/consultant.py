"""A model's part in a dream. Whatever goes wrong is a notice, and the dream goes on without it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ...events.claims import Usage
from ...events.edits import Edit
from ...events.times import from_micros
from ...graph.rows import FactRow
from ...language.llm import dreams
from ...language.llm.failures import Failed
from ...language.llm.model import LanguageModel
from ...language.similarity.paraphrases import Phrasing
from ...language.wording.plans import is_past_plan, may_be_plan
from ...runtime.batches import batched
from ...runtime.threads import Lazy
from ..edits.builders import on_facts
from . import conflicts
from .derivations import is_premise, unheard_of
from .proposer_input import MAX_FACT_CHARS, PAGE, ProposerInput, on_same_entities

if TYPE_CHECKING:
    from ...search.searcher import Searcher

T = TypeVar("T")

_MAX_CALLS = 20
_NEIGHBOURS = 10


class Consultant:
    """Serves one run."""

    def __init__(self, model: LanguageModel, searcher: Lazy["Searcher"]) -> None:
        self._model, self._searcher = model, searcher
        self.usage = Usage()
        self._calls = 0
        self._rejected = 0
        self._stopped: str | None = None
        self._cut_short: str | None = None

    def notices(self) -> list[str]:
        rejected = (
            f"{self._rejected} of the model's suggestions failed the checks and were left out."
        )
        return [
            *filter(None, [self._cut_short, self._stopped, rejected if self._rejected else None])
        ]

    def reworded(self, edits: Sequence[Edit]) -> list[Edit]:
        better = list(edits)
        worded = [
            index
            for index, edit in enumerate(edits)
            if edit.text and not _tells_of_a_plan(edit.text)
        ]
        for page in batched(worded, PAGE):
            if not self._may_call():
                break
            drafts = [dreams.DraftWording(edits[at].before, edits[at].after) for at in page]
            answer = self._take(dreams.reword(self._model, drafts))
            if answer is None:
                break
            self._rejected += sum(text is None for text in answer.values())
            for index, text in ((page[number], text) for number, text in answer.items() if text):
                better[index] = edits[index].model_copy(update={"text": text, "after": text})
        return better

    def reconcile(self, given: ProposerInput) -> list[Edit]:
        """Closings of facts that later ones have put out of date, at most one for each."""
        searcher, stored = self._searcher.get(), given.catalogue.stored
        nearest = partial(searcher.neighbours, stored, as_of=given.now, count=_NEIGHBOURS)
        edits: dict[str, Edit] = {}
        for number, page in enumerate(conflicts.pages(given, nearest)):
            if number == _MAX_CALLS // 2:  # The other calls are kept for derivations.
                self._cut_short = "Only the newest of the changed facts were checked for conflicts."
                break
            if not self._may_call():
                break
            answer = self._take(dreams.find_conflicts(self._model, list(map(_dated, page.facts))))
            if answer is None:
                break
            found = [each and conflicts.closing(given, page, each) for each in answer]
            self._rejected += found.count(None)
            for edit in filter(None, found):
                edits.setdefault(edit.claims[0], edit)
        return list(edits.values())

    def derive(self, given: ProposerInput) -> Iterator[Edit]:
        edits: list[Edit] = []
        for facts in _pages(given):
            if not self._may_call():
                break
            stated = [Phrasing(f.subject, f.attribute, f.value, f.text) for f in facts]
            answer = self._take(dreams.derive(self._model, stated))
            if answer is None:
                break
            self._rejected += answer.count(None)
            reason = "A model concluded it from these facts."
            edits += [
                on_facts("derive", [facts[i] for i in premises], reason, confidence, derived=claim)
                for premises, claim, confidence in filter(None, answer)
            ]
        return unheard_of(given.graph, edits)

    def _may_call(self) -> bool:
        if self._calls == _MAX_CALLS and not self._stopped:
            self._stopped = f"A dream calls a model up to {_MAX_CALLS} times; rules did the rest."
        self._calls += 1
        return not self._stopped

    def _take(self, outcome: dreams.Checked[T] | Failed) -> T | None:
        """A failed call may have cost tokens too."""
        self.usage = Usage.total([self.usage, outcome.usage])
        if isinstance(outcome, Failed):
            self._stopped = f"The dream went on without the model. {outcome.reason}"
            return None
        return outcome.suggestions


def _dated(told: conflicts.ToldFact) -> dreams.DatedFact:
    fact, day = told.fact, from_micros(told.claims[-1].said).date()
    return dreams.DatedFact(fact.subject, fact.attribute, fact.text, day.isoformat())


def _tells_of_a_plan(text: str) -> bool:
    """The model is shown none: no check could catch every way to say that it took place."""
    return may_be_plan(text) or is_past_plan(text)


def _is_certain(fact: FactRow) -> bool:
    was_ahead = fact.happened_from is not None and fact.happened_from > fact.valid_from
    return is_premise(fact) and not (was_ahead or _tells_of_a_plan(fact.text))


def _pages(given: ProposerInput) -> Iterator[list[FactRow]]:
    """The changed facts, newest first, each page filled up with others on the same entities."""
    graph = given.graph
    changed = sorted(filter(_is_certain, given.changed), key=lambda f: (-f.valid_from, f.id))
    for page in batched(changed, PAGE // 2):
        own = graph.having(FactRow, "id", [fact.id for fact in page])
        facts = [
            fact
            for fact in dict.fromkeys((*own, *on_same_entities(graph, own)))
            if _is_certain(fact) and len(fact.text) + len(fact.value) <= MAX_FACT_CHARS
        ][:PAGE]
        if len(facts) > 1:
            yield sorted(facts, key=lambda fact: (fact.valid_from, fact.id))

"""What a proposer is shown."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...events.claims import name_key
from ...graph.relations import all_names
from ...graph.rows import ClaimRow, EpisodeRow, FactRow, MentionRow, is_derived
from ...graph.snapshot import Snapshot
from ...language.dates.sentence import Order
from ...language.similarity.names import attribute_stem, first_name, parse_name
from ...language.wording.plans import may_be_plan
from ...runtime.batches import grouped

PAGE = 100
"""How many facts a model is shown at once."""
MAX_FACT_CHARS = 500


class Catalogue:
    """What a namespace holds as a run begins. Each list costs one query, made when first needed."""

    def __init__(self, stored: Snapshot) -> None:
        self.stored = stored

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """The keys of entities' names by their stem, the most used first."""
        return grouped(self._by_use(MentionRow, "entity"), lambda key: parse_name(key).stem)

    @cached_property
    def full_names(self) -> dict[str | None, list[str]]:
        """Stems, by the first name in them."""
        return grouped(self.names, first_name)

    @cached_property
    def attributes(self) -> dict[str, list[str]]:
        """Likewise for attributes."""
        return grouped(self._by_use(ClaimRow, "attribute_key"), attribute_stem)

    @cached_property
    def plans(self) -> list[str]:
        """Sentences, because a caller's claim may have its date nowhere else."""
        return list(filter(may_be_plan, map(str, self.stored.count_by(FactRow, "text"))))

    def _by_use(self, kind: type[MentionRow | ClaimRow], field: str) -> list[str]:
        uses = {str(key): count for key, count in self.stored.count_by(kind, field).items()}
        return sorted(uses, key=lambda key: (-uses[key], -len(key.encode()), key))


@dataclass(frozen=True, slots=True)
class ProposerInput:
    graph: Snapshot
    """With the run's earlier edits in force."""
    catalogue: Catalogue
    changed: Sequence[FactRow]
    """The facts to look at. Some may have changed again since."""
    heard: Sequence[EpisodeRow]
    """The episodes that arrived since the last run, if there was one."""
    retracted: Collection[str]
    """The ids of those that were retracted since."""
    now: int
    last_now: int | None
    """Plans that were over by then have been looked at."""
    date_order: Order


def is_editable(fact: FactRow) -> bool:
    return not fact.pinned and not is_derived(fact)


def on_same_entities(graph: Snapshot, facts: Sequence[FactRow]) -> list[FactRow]:
    """The newest facts that name what these do, up to a page of them."""
    keys = {name_key(name) for fact in facts for name in fact.entities.splitlines()}
    ids = {mention.fact for mention in graph.having(MentionRow, "entity", all_names(graph, keys))}
    order = ("valid_from", "id")
    return graph.select(FactRow, ("id", "in", ids), order=order, descending=True, limit=PAGE)

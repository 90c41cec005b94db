"""One look at a namespace through its search index."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

from ...events.times import from_micros
from ...graph.snapshot import Snapshot
from ...search.options import SearchFilter
from ..core.checks import check_label
from ..core.episodes import check_metadata
from ..core.namespace import Namespace

if TYPE_CHECKING:
    from ...search.index.view import View
    from ...search.searcher import Searcher

T = TypeVar("T")


def checked_labels(agent: object, session: object, metadata: object) -> SearchFilter:
    agent, session = _label(agent, "agent"), _label(session, "session")
    return SearchFilter(agent=agent, session=session, metadata=check_metadata(metadata or {}))


def _label(given: object, name: str) -> str | None:
    return given if isinstance(given, str | None) else check_label(given, name)


@dataclass(frozen=True)
class Inquiry:
    namespace: Namespace
    searcher: "Searcher"
    snapshot: Snapshot
    as_of: int
    entity: str | None = None
    labels: SearchFilter = field(default_factory=SearchFilter)

    def where(self, *, ended: bool, scheduled: bool = False) -> SearchFilter:
        return replace(
            self.labels, as_of=self.as_of, entity=self.entity, ended=ended, scheduled=scheduled
        )

    @property
    def admits_records(self) -> bool:
        """A record has no label and names no entity."""
        return self.entity is None and self.labels == SearchFilter()

    def look_up(self, look: Callable[["View"], T]) -> T:
        return self.searcher.look_up(self.snapshot, look)

    def notices(self) -> list[str]:
        """A mistyped namespace, or the wrong clock, would look like a question with no answer."""
        if self.snapshot.position:
            return []
        if (first := self.namespace.home.log.head_at(self.namespace.name, 1)) is None:
            return [f"Nothing has been written to namespace {self.namespace} yet."]
        return [
            f"known_at is before the first write, at {from_micros(first.recorded_at).isoformat()}. "
            "For what was true at an earlier time, give as_of."
        ]

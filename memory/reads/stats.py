"""How much a namespace holds, and what failed in it."""

from collections import Counter
from collections.abc import Mapping
from typing import cast

from ...events.times import from_micros
from ...graph.rows import FactRow, StatusRow
from ...graph.snapshot import Snapshot
from ...graph.store import Condition
from ..views.results import Stats
from ..views.rows import show_episodes
from .census import Census
from .entities import aliases_by_entity, facts_by_entity
from .results import Failures

SHOWN_FAILURES = 10


def failure_causes(snapshot: Snapshot) -> Counter[str]:
    counts = snapshot.count_by(StatusRow, "error", ("status", "=", "failed"))
    return Counter({str(cause): count for cause, count in counts.items()})


def failures(snapshot: Snapshot, limit: int) -> Failures:
    failed: Condition = ("status", "=", "failed")
    rows = snapshot.select(StatusRow, failed, order=("episode",), limit=limit)
    episodes = show_episodes(snapshot, [row.episode for row in rows]).values()
    return Failures(
        position=snapshot.position,
        episodes=sorted(episodes, key=lambda episode: (episode.at, episode.id)),
        total=snapshot.count(StatusRow, failed),
    )


def stats(census: Census, snapshot: Snapshot, as_of: int) -> Stats:
    statuses = Counter(census.count(snapshot, StatusRow, "status"))
    categories = current_by_category(census, snapshot, as_of)
    return Stats(
        namespace=snapshot.namespace,
        position=snapshot.position,
        as_of=from_micros(as_of),
        episodes=statuses.total() - statuses["retracted"],
        pending=statuses["pending"],
        failed=statuses["failed"],
        retracted=statuses["retracted"],
        facts=sum(census.count(snapshot, FactRow, "valid_to").values()),
        current_facts=sum(categories.values()),
        categories=categories,
        entities=len(facts_by_entity(census, snapshot, aliases_by_entity(snapshot))),
        failures=dict(failure_causes(snapshot).most_common(SHOWN_FAILURES)),
        input_tokens=_total(census, snapshot, "input_tokens"),
        output_tokens=_total(census, snapshot, "output_tokens"),
    )


def _total(census: Census, snapshot: Snapshot, field: str) -> int:
    return sum(int(n or 0) * count for n, count in census.count(snapshot, StatusRow, field).items())


def current_by_category(census: Census, snapshot: Snapshot, as_of: int) -> dict[str, int]:
    started = Counter(census.count(snapshot, FactRow, "category"))
    started.subtract(snapshot.count_by(FactRow, "category", ("valid_from", ">", as_of)))
    ended = Counter(snapshot.count_by(FactRow, "category", ("valid_to", "<=", as_of)))
    return dict(sorted((str(category), count) for category, count in (started - ended).items()))


def current_facts(census: Census, snapshot: Snapshot, as_of: int) -> int:
    """Quick for the present, which few facts have yet to reach."""
    ends = cast(Mapping[int | None, int], census.count(snapshot, FactRow, "valid_to"))
    unended = sum(count for end, count in ends.items() if end is None or end > as_of)
    return unended - snapshot.count(FactRow, ("valid_from", ">", as_of))

"""Lists and counts of what is believed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from heapq import nsmallest
from itertools import islice
from typing import Literal, NamedTuple, cast

from ...events.claims import name_key
from ...events.times import from_micros
from ...graph.relations import entity_keys
from ...graph.rows import AliasRow, EpisodeRow, FactRow, MentionRow, R, StatusRow
from ...graph.selection import Condition, Scalar
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ..core.checks import check_label, shown
from ..views.results import Alias, Aliases, Entities, Entity, Episodes, Facts, Stats
from ..views.rows import holds, show_episodes, show_facts
from .census import census
from .overviews import Failures

_ARRIVAL = re.compile("[0-9]{1,18}")
_SCAN_PAGE = 1_000
SHOWN_FAILURES = 10


class Cursor(NamedTuple):
    """A place in a listing. It pins both clocks, so writes between pages shift nothing."""

    position: int
    as_of: int
    time: int
    """With `tie`, of the last row that was shown."""
    tie: str

    @staticmethod
    def parse(text: str) -> "Cursor":
        try:
            position, as_of, time, tie = text.split("_")
            cursor = Cursor(int(position), int(as_of), int(time), tie)
            # These raise on values that no page gave out.
            _ = from_micros(cursor.as_of), from_micros(cursor.time), tie.encode()
        except (ValueError, OverflowError, AttributeError):
            raise _not_a_cursor(text) from None
        return cursor

    def __str__(self) -> str:
        return "_".join(map(str, self))


def facts(
    snapshot: Snapshot, as_of: int, ended: bool, scheduled: bool, after: Cursor | None, limit: int
) -> Facts:
    started: list[Condition] = [] if scheduled else [("valid_from", "<=", as_of)]
    start = after and (after.time, after.tie)
    rows = _in_order(snapshot, FactRow, started, ("valid_from", "id"), ">", start, _SCAN_PAGE)
    page = list(islice((row for row in rows if ended or holds(row, as_of)), limit + 1))
    last = page[limit - 1] if len(page) > limit else None
    return Facts(
        position=snapshot.position,
        as_of=from_micros(as_of),
        facts=show_facts(snapshot, page[:limit], as_of),
        next=str(Cursor(snapshot.position, as_of, last.valid_from, last.id)) if last else None,
    )


def episodes(
    snapshot: Snapshot, as_of: int, labels: Mapping[str, object], after: Cursor | None, limit: int
) -> Episodes:
    """`labels` are the values that fields must have, or None for any."""
    if after and not _ARRIVAL.fullmatch(after.tie):
        raise _not_a_cursor(str(after))
    where: list[Condition] = [("at", "<=", as_of)]
    for name, label in labels.items():
        if label is not None:
            where.append((name, "=", check_label(label, name).strip()))
    start = after and (after.time, int(after.tie))
    rows = _in_order(snapshot, EpisodeRow, where, ("at", "arrival"), "<", start, limit + 1)
    page = list(islice((r for r in rows if r.valid_to is None or as_of < r.valid_to), limit + 1))
    last = page[limit - 1] if len(page) > limit else None
    by_id = show_episodes(snapshot, [row.id for row in page[:limit]])
    return Episodes(
        position=snapshot.position,
        as_of=from_micros(as_of),
        episodes=[by_id[row.id] for row in page[:limit]],
        next=str(Cursor(snapshot.position, as_of, last.at, str(last.arrival))) if last else None,
    )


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


def stats(snapshot: Snapshot, as_of: int) -> Stats:
    statuses = Counter(census(snapshot, StatusRow, "status"))
    categories = current_by_category(snapshot, as_of)
    return Stats(
        namespace=snapshot.namespace,
        position=snapshot.position,
        as_of=from_micros(as_of),
        episodes=statuses.total() - statuses["retracted"],
        pending=statuses["pending"],
        failed=statuses["failed"],
        retracted=statuses["retracted"],
        facts=sum(census(snapshot, FactRow, "valid_to").values()),
        current_facts=sum(categories.values()),
        categories=categories,
        entities=len(_facts_by_entity(snapshot, _aliases_by_entity(snapshot))),
        failures=dict(failure_causes(snapshot).most_common(SHOWN_FAILURES)),
        input_tokens=_total(snapshot, "input_tokens"),
        output_tokens=_total(snapshot, "output_tokens"),
    )


def _total(snapshot: Snapshot, field: str) -> int:
    return sum(int(n or 0) * count for n, count in census(snapshot, StatusRow, field).items())


def current_by_category(snapshot: Snapshot, as_of: int) -> dict[str, int]:
    started = Counter(census(snapshot, FactRow, "category"))
    started.subtract(snapshot.count_by(FactRow, "category", ("valid_from", ">", as_of)))
    ended = Counter(snapshot.count_by(FactRow, "category", ("valid_to", "<=", as_of)))
    return dict(sorted((str(category), count) for category, count in (started - ended).items()))


def current_facts(snapshot: Snapshot, as_of: int) -> int:
    """Quick for the present, which few facts have yet to reach."""
    ends = cast(Mapping[int | None, int], census(snapshot, FactRow, "valid_to"))
    unended = sum(count for end, count in ends.items() if end is None or end > as_of)
    return unended - snapshot.count(FactRow, ("valid_from", ">", as_of))


def entities(snapshot: Snapshot, as_of: int, limit: int) -> Entities:
    aliases = _aliases_by_entity(snapshot)
    counts = _facts_by_entity(snapshot, aliases)
    first = [key for _, key in nsmallest(limit, ((-count, key) for key, count in counts.items()))]
    about = _facts_about(snapshot, first, aliases)
    rows = snapshot.having(FactRow, "id", set[str]().union(*about.values()))
    current = {fact.id for fact in rows if holds(fact, as_of)}
    names = spellings(snapshot, first)
    listed = [
        Entity(
            name=names[key],
            aliases=sorted(alias.name for alias in aliases.get(key, ())),
            facts=counts[key],
            current_facts=len(about[key] & current),
        )
        for key in first
    ]
    return Entities(
        position=snapshot.position,
        as_of=from_micros(as_of),
        entities=listed,
        truncated=len(counts) > limit,
    )


def spellings(snapshot: Snapshot, keys: Collection[str]) -> dict[str, str]:
    """The name under which each entity is shown."""
    spoken = snapshot.count_by(MentionRow, "name", ("entity", "in", keys)) if keys else {}
    given = [alias.entity for alias in snapshot.having(AliasRow, "entity_key", keys)]
    return {name_key(name): name for name in sorted([*map(str, spoken), *given], reverse=True)}


def _aliases_by_entity(snapshot: Snapshot) -> dict[str, list[AliasRow]]:
    rows = snapshot.select(AliasRow)
    roots = entity_keys(snapshot, {row.key for row in rows})
    grouped: dict[str, list[AliasRow]] = {}
    for row in rows:
        grouped.setdefault(roots[row.key], []).append(row)
    return grouped


def _facts_by_entity(snapshot: Snapshot, aliases: dict[str, list[AliasRow]]) -> dict[str, int]:
    counts = cast(dict[str, int], dict(census(snapshot, MentionRow, "entity")))
    for each in aliases.values():
        for alias in each:
            counts.pop(alias.key, None)
    # One fact may mention an entity under two of its names, so those counts cannot be added up.
    about = _facts_about(snapshot, aliases, aliases)
    counts.update((key, len(facts)) for key, facts in about.items())
    return counts


def _facts_about(
    snapshot: Snapshot, keys: Collection[str], aliases: dict[str, list[AliasRow]]
) -> dict[str, set[str]]:
    roots = {key: key for key in keys} | {a.key: key for key in keys for a in aliases.get(key, ())}
    about: dict[str, set[str]] = defaultdict(set)
    for mention in snapshot.having(MentionRow, "entity", roots):
        about[roots[mention.entity]].add(mention.fact)
    return about


def aliases(snapshot: Snapshot, as_of: int) -> Aliases:
    rows = snapshot.select(AliasRow, order=("key",))
    listed = [Alias(alias=row.name, entity=row.entity) for row in rows]
    return Aliases(position=snapshot.position, as_of=from_micros(as_of), aliases=listed)


def _in_order(
    snapshot: Snapshot,
    kind: type[R],
    where: list[Condition],
    order: tuple[str, str],
    onwards: Literal["<", ">"],
    after: tuple[Scalar, Scalar] | None,
    size: int,
) -> Iterator[R]:
    """Rows by a time and a field that breaks ties, fetched `size` at a time."""
    time, tie = order

    def page(*more: Condition) -> list[R]:
        down = onwards == "<"
        return snapshot.select(kind, *where, *more, order=order, descending=down, limit=size)

    while rows := (
        page((time, "=", after[0]), (tie, onwards, after[1])) or page((time, onwards, after[0]))
        if after
        else page()
    ):
        yield from rows
        after = getattr(rows[-1], time), getattr(rows[-1], tie)


def _not_a_cursor(text: str) -> InvalidInput:
    return InvalidInput(f"cursor: {shown(text)} is not the `next` of a page.")

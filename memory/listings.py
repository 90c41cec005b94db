"""Lists and counts of what is believed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..events.errors import InvalidInput
from ..events.times import from_micros
from ..graph.aliases import entity_keys
from ..graph.rows import AliasRow, FactRow, MentionRow, StatusRow
from ..graph.snapshot import Snapshot
from ..graph.store import Condition
from .checks import shown
from .results import Alias, Aliases, Entities, Entity, Facts, Stats
from .views import holds, show_facts

_SCAN_PAGE = 1_000
SHOWN_FAILURES = 10


class Cursor(NamedTuple):
    """A place in a listing. It pins both clocks, so writes between pages shift nothing."""

    position: int
    as_of: int
    valid_from: int
    fact: str

    @staticmethod
    def parse(text: str) -> "Cursor":
        try:
            position, as_of, valid_from, fact = text.split("_")
            cursor = Cursor(int(position), int(as_of), int(valid_from), fact)
            # These raise on values that no page gave out.
            _ = from_micros(cursor.as_of), from_micros(cursor.valid_from), fact.encode()
        except (ValueError, OverflowError, AttributeError):
            raise InvalidInput(f"cursor: {shown(text)} is not the `next` of a page.") from None
        return cursor


def facts(
    snapshot: Snapshot, as_of: int, ended: bool, scheduled: bool, after: Cursor | None, limit: int
) -> Facts:
    started: list[Condition] = [] if scheduled else [("valid_from", "<=", as_of)]
    rows = _in_order(snapshot, started, after and (after.valid_from, after.fact))
    page = list(islice((row for row in rows if ended or holds(row, as_of)), limit + 1))
    last = page[limit - 1] if len(page) > limit else None
    cursor = last and Cursor(snapshot.position, as_of, last.valid_from, last.id)
    return Facts(
        position=snapshot.position,
        as_of=from_micros(as_of),
        facts=show_facts(snapshot, page[:limit], as_of),
        next="_".join(map(str, cursor)) if cursor else None,
    )


def failure_causes(snapshot: Snapshot) -> Counter[str]:
    counts = snapshot.count_by(StatusRow, "error", ("status", "=", "failed"))
    return Counter({str(cause): count for cause, count in counts.items()})


def stats(snapshot: Snapshot, as_of: int) -> Stats:
    statuses = Counter(snapshot.count_by(StatusRow, "status"))
    categories = current_by_category(snapshot, as_of)
    names = {str(key) for key in snapshot.count_by(MentionRow, "entity")}
    return Stats(
        namespace=snapshot.namespace,
        position=snapshot.position,
        as_of=from_micros(as_of),
        episodes=statuses.total() - statuses["retracted"],
        pending=statuses["pending"],
        failed=statuses["failed"],
        retracted=statuses["retracted"],
        facts=snapshot.count(FactRow),
        current_facts=sum(categories.values()),
        categories=categories,
        entities=len(set(entity_keys(snapshot, names).values())),
        failures=dict(failure_causes(snapshot).most_common(SHOWN_FAILURES)),
        input_tokens=_total(snapshot, "input_tokens"),
        output_tokens=_total(snapshot, "output_tokens"),
    )


def _total(snapshot: Snapshot, field: str) -> int:
    return sum(int(n or 0) * count for n, count in snapshot.count_by(StatusRow, field).items())


def current_by_category(snapshot: Snapshot, as_of: int) -> dict[str, int]:
    started = Counter(snapshot.count_by(FactRow, "category", ("valid_from", "<=", as_of)))
    ended = Counter(snapshot.count_by(FactRow, "category", ("valid_to", "<=", as_of)))
    return dict(sorted((str(category), count) for category, count in (started - ended).items()))


def entities(snapshot: Snapshot, as_of: int, limit: int) -> Entities:
    mentions, aliases = snapshot.select(MentionRow), snapshot.select(AliasRow)
    roots = entity_keys(snapshot, {m.entity for m in mentions} | {alias.key for alias in aliases})
    current = {fact.id for fact in snapshot.select(FactRow) if holds(fact, as_of)}
    about: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, list[str]] = defaultdict(list)
    other_names: dict[str, list[str]] = defaultdict(list)
    for mention in mentions:
        about[roots[mention.entity]].add(mention.fact)
        spellings[mention.entity].append(mention.name)
    for alias in aliases:
        other_names[roots[alias.key]].append(alias.name)
        spellings[alias.entity_key].append(alias.entity)
    ranked = sorted(about, key=lambda key: (-len(about[key]), key))
    listed = [
        Entity(
            name=min(spellings[key]),
            aliases=sorted(other_names[key]),
            facts=len(about[key]),
            current_facts=len(about[key] & current),
        )
        for key in ranked[:limit]
    ]
    return Entities(
        position=snapshot.position,
        as_of=from_micros(as_of),
        entities=listed,
        truncated=len(ranked) > limit,
    )


def aliases(snapshot: Snapshot, as_of: int) -> Aliases:
    rows = snapshot.select(AliasRow, order=("key",))
    listed = [Alias(alias=row.name, entity=row.entity) for row in rows]
    return Aliases(position=snapshot.position, as_of=from_micros(as_of), aliases=listed)


def _in_order(
    snapshot: Snapshot, where: list[Condition], after: tuple[int, str] | None
) -> Iterator[FactRow]:
    """Facts by start and id, fetched a page at a time."""

    def page(*more: Condition) -> list[FactRow]:
        return snapshot.select(FactRow, *where, *more, order=("valid_from", "id"), limit=_SCAN_PAGE)

    while rows := (
        page(("valid_from", "=", after[0]), ("id", ">", after[1]))
        or page(("valid_from", ">", after[0]))
        if after
        else page()
    ):
        yield from rows
        after = rows[-1].valid_from, rows[-1].id

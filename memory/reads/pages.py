"""Facts and episodes, a page at a time."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Literal, NamedTuple

from ...events.times import from_micros
from ...graph.rows import EpisodeRow, FactRow, R
from ...graph.snapshot import Snapshot
from ...graph.store import Condition, Scalar
from ...runtime.errors import InvalidInput
from ..core.checks import check_label, shown
from ..views.results import Episodes, Facts
from ..views.rows import facts_in_doubt, has_ended, show_episodes, show_facts

_ARRIVAL = re.compile("[0-9]{1,18}")
_SCAN_PAGE = 1_000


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
    snapshot: Snapshot,
    as_of: int,
    ended: bool,
    scheduled: bool,
    doubted: bool,
    after: Cursor | None,
    limit: int,
) -> Facts:
    where: list[Condition] = [] if scheduled else [("valid_from", "<=", as_of)]
    if doubted:
        where = [("id", "in", facts_in_doubt(snapshot, as_of))]
    start = after and (after.time, after.tie)
    rows = _in_order(snapshot, FactRow, where, ("valid_from", "id"), ">", start, _SCAN_PAGE)
    page = list(islice((row for row in rows if ended or not has_ended(row, as_of)), limit + 1))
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

"""A record's writes in, its states out. Each field is a slot in the timeline kernel. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from pydantic_core import from_json, to_json

from ..events.records import RecordType, Value
from ..graph.records import Values, encoded, ends_of, key_of, values_of
from ..graph.rows import FOREVER, ClaimRow, RecordRow, WriteRow
from ..runtime.priority import give_way
from .kernel import Window, timeline

EXISTS = ""
"""The slot that says whether the record is there at all."""

Life = tuple[int, int]
in_order = attrgetter("at", "arrival")

_BLANK = ClaimRow._make([None] * len(ClaimRow._fields))._replace(
    number=0, role="user", polarity="positive"
)


class _State(NamedTuple):
    starts: int
    ends: int
    values: Values


def field_windows(writes: Sequence[WriteRow]) -> dict[str, list[Window]]:
    """A claim's value is JSON, and its id is its write's place in `writes`."""
    slots: dict[str, list[ClaimRow]] = defaultdict(list)
    exists = False
    for place, write in sorted(enumerate(writes), key=lambda pair: in_order(pair[1])):
        given = _given(write) if exists else _at_start(write)
        exists = not write.deletes
        stated = {EXISTS: True, **given} if exists else dict.fromkeys(slots)
        for name, value in stated.items():
            text = "" if value is None else to_json(value).decode()
            claim = _BLANK._replace(
                id=str(place),
                slot=name,
                value=text,
                value_lane=f"={text}",
                mode="set" if text else "end",
                start=write.at,
                said=write.at,
                arrival=write.arrival,
            )
            slots[name].append(claim)
    return {name: timeline(name, claims, first_hand=True) for name, claims in slots.items()}


def states(
    kind: RecordType, record: str, writes: Sequence[WriteRow], seed: RecordRow | None = None
) -> list[RecordRow]:
    """One row for each stretch over which no field changes.

    `seed` stands for all the writes before `writes`: it is the state that they left.
    """
    give_way()
    if len(writes) == 1:
        found = _after_one(writes[0], seed)
    else:
        first = seed and WriteRow(record, seed.starts, 0, "", kind.name, seed.values, 0)
        found = _across(field_windows([first, *writes] if first else writes))
    rows: list[RecordRow] = []
    for starts, ends, stored in found:
        values = kind.defaults | stored
        text = encoded(values)
        if rows and (rows[-1].ends, rows[-1].values) == (starts, text):
            starts = rows.pop().starts
        links = "\n".join(ends_of(kind, values).values()) if kind.is_relation else ""
        rows.append(RecordRow(record, ends, starts, kind.name, key_of(kind, values), text, links))
    return rows


def lives(rows: Iterable[RecordRow]) -> list[Life]:
    """The stretches over which one record exists."""
    found: list[Life] = []
    for row in sorted(rows, key=attrgetter("starts")):
        goes_on = found and found[-1][1] == row.starts
        found.append((found.pop()[0] if goes_on else row.starts, row.ends))
    return found


def with_lost_ends(
    kind: RecordType, writes: Sequence[WriteRow], lives_of: Mapping[str, Sequence[Life]]
) -> list[WriteRow]:
    """A link's writes, and those that `on_delete` makes when the record in a role goes."""
    given = sorted(writes, key=in_order)
    implied: list[WriteRow] = []
    until = dict.fromkeys(kind.by_name, FOREVER)
    for write in reversed(given):
        values = _given(write)
        for role, end in ends_of(kind, values).items():
            spans = lives_of.get(end, ())
            lost = next((ends for starts, ends in spans if starts <= write.at < ends), write.at)
            if lost < until[role]:
                cascades = int(kind.by_name[role].on_delete == "cascade")
                implied.append(
                    WriteRow(
                        write.record, lost, FOREVER, "", kind.name, encoded({role: None}), cascades
                    )
                )
        until |= dict.fromkeys(until if write.deletes else values, write.at)
    # Clearing a role would bring back a link that another role's loss has deleted.
    gone = [each.at for each in implied if each.deletes]
    return given + [
        each
        for each in implied
        if each.deletes
        or not any(_stays_gone(since, each.at, given) for since in gone if since <= each.at)
    ]


def _stays_gone(since: int, at: int, writes: Sequence[WriteRow]) -> bool:
    return not any(since < write.at <= at for write in writes)


def _given(write: WriteRow) -> dict[str, Value | None]:
    return from_json(write.values)


def _at_start(write: WriteRow) -> dict[str, Value | None]:
    return from_json(write.key) | _given(write) if write.key else _given(write)


def _after_one(write: WriteRow, seed: RecordRow | None) -> list[_State]:
    """What the kernel makes of one write, without its cost. `verify` checks that they agree."""
    before = [_State(seed.starts, write.at, values_of(seed))] if seed else []
    if write.deletes:
        return before
    merged = before[0].values | _given(write) if before else _at_start(write)
    kept = {name: value for name, value in merged.items() if value is not None}
    return [*before, _State(write.at, FOREVER, kept)]


def _across(windows: Mapping[str, Sequence[Window]]) -> list[_State]:
    changes: dict[int, dict[str, Value | None]] = defaultdict(dict)
    for name, timeline_of_field in windows.items():
        held = [w for w in timeline_of_field if w.end is None or w.start.time < w.end.time]
        for window in held:
            changes[window.end.time if window.end else FOREVER][name] = None
        for window in held:
            changes[window.start.time][name] = from_json(window.claim.value)
    found: list[_State] = []
    now: dict[str, Value | None] = {}
    for starts, ends in pairwise(sorted(changes)):
        now |= changes[starts]
        if now.get(EXISTS):
            values = {name: value for name, value in now.items() if name and value is not None}
            found.append(_State(starts, ends, values))
    return found

"""How rows lie in Neo4j: one `HithertoRow` node for each version, whatever its kind.

The row is one JSON property, which costs a fifth of a property for each field. Each lookup is a
number made from the generation and a checksum of the text, so no key can pass the index's limit.
Two texts may share a number, so whoever reads tests the rows again.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, cast
from zlib import crc32

from pydantic_core import from_json, to_json

from ...runtime.errors import Damaged
from ..lookups import Lookup, lookups_of
from ..rows import FactRow, R, Row, StatusRow
from ..store import Checkpoint, Scalar
from ..tables import PROJECTION, TABLES

OPEN = 1 << 62
"""The `until` of a row that is still believed."""
_PLACE_BITS, _POSITION_BITS = 22, 35
_COUNTED: dict[type[Row], tuple[str, ...]] = {
    FactRow: ("category", "valid_to"),
    StatusRow: ("status",),
}
"""Fields that are properties too, so that Neo4j can count a whole table by them."""


class Layout(NamedTuple):
    number: int
    indexes: dict[Lookup, tuple[str, str]]
    """The two properties of the index behind each lookup. All kinds share the indexes."""
    keys: list[tuple[str, int | None]]
    """For each key property, the place in the row of its text."""
    copies: dict[str, tuple[str, int]]
    """The fields that are properties too, each with that property and its place in the row."""


@cache
def layout_of(kind: type[Row]) -> Layout:
    layout, place = Layout(list(TABLES).index(kind), {}, [], {}), kind._fields.index
    for number, lookup in enumerate(each for each in lookups_of(kind) if not each.number):
        layout.indexes[lookup] = (f"key{number}", "until")
    for number, lookup in enumerate(each for each in lookups_of(kind) if each.number):
        layout.indexes[lookup] = (f"group{number}", f"order{number}")
    for lookup, (first, second) in layout.indexes.items():
        layout.keys.append((first, place(lookup.text) if lookup.text else None))
        if lookup.number:
            name = lookup.number if lookup.number not in layout.copies else second
            layout.copies[name] = (second, place(lookup.number))
    for field in _COUNTED.get(kind, ()):
        layout.copies.setdefault(field, (field, place(field)))
    return layout


def schema() -> dict[str, str]:
    """All on labels of our own, so that none binds or slows a user's nodes."""
    pairs = {pair for kind in TABLES for pair in layout_of(kind).indexes.values()}
    pairs |= {("generation", "opened"), ("generation", "closed")}
    indexes = {f"hitherto_row_{'_'.join(pair)}": ("Row", pair) for pair in sorted(pairs)}
    indexes["hitherto_view"] = ("View", ("_generation", "_key"))
    unique = {"Checkpoint": "namespace", "Spare": "generation", "Log": "kind"}
    return {
        name: f"CREATE INDEX {name} IF NOT EXISTS FOR (n:Hitherto{label}) ON (n.{a}, n.{b})"
        for name, (label, (a, b)) in indexes.items()
    } | {
        f"hitherto_{label.lower()}": f"CREATE CONSTRAINT hitherto_{label.lower()} IF NOT EXISTS "
        f"FOR (n:Hitherto{label}) REQUIRE n.{field} IS UNIQUE"
        for label, field in unique.items()
    }


@cache
def signature() -> int:
    """Changes with the tables, after which a stored graph must be rebuilt.

    It covers the names of `Layout`, `Lookup` and their fields too.
    """
    return crc32(repr([PROJECTION, *((kind._fields, layout_of(kind)) for kind in TABLES)]).encode())


def state_of(checkpoint: Checkpoint, tables: Iterable[str]) -> str:
    """A checkpoint, and the tables that have rows, as one property."""
    return to_json([signature(), checkpoint, sorted(tables)]).decode()


def checkpoint_in(state: str) -> Checkpoint:
    """Whichever version wrote it."""
    return Checkpoint(*from_json(state)[1])


def read_state(namespace: str, state: str) -> tuple[Checkpoint, list[str]]:
    written_by, checkpoint, tables = from_json(state)
    if written_by != signature():
        raise Damaged(
            f"Another version of Hitherto wrote the graph of namespace {namespace} in Neo4j. "
            f"Run `hitherto rebuild -n {namespace}`."
        )
    return Checkpoint(*checkpoint), tables


def serial(kind: type[Row], position: int) -> int:
    """The lowest `opened` or `closed` of the rows of one kind and commit. They count up."""
    return (layout_of(kind).number << _POSITION_BITS | position) << _PLACE_BITS


def position_in(opened: int) -> int:
    return opened >> _PLACE_BITS & (1 << _POSITION_BITS) - 1


def key(generation: int, kind: type[Row], text: Scalar | None) -> int:
    base = generation ^ layout_of(kind).number << 32
    return base if text is None else base ^ checksum(str(text))


def checksum(text: str, start: int = 0) -> int:
    return crc32(text.encode(errors="surrogatepass"), start)


def properties(generation: int, row: Row, opened: int, until: int | None) -> dict[str, Any]:
    kind = type(row)
    layout, base = layout_of(kind), key(generation, kind, None)
    found = {
        "generation": generation,
        "opened": opened,
        "until": until or OPEN,
        "row": to_json(row).decode(),
    }
    if until:
        found["closed"] = serial(kind, until)
    for name, place in layout.keys:
        if place is None:
            found[name] = base
        elif isinstance(text := row[place], str):
            found[name] = base ^ crc32(text.encode())
    for name, place in layout.copies.values():
        if (value := row[place]) is not None:
            found[name] = value
    return found


def beginning(row: Row) -> str:
    """The start of the row's JSON, as far as the end of its key."""
    last = max(map(row._fields.index, TABLES[type(row)].key))
    return to_json(row[: last + 1]).decode()[:-1]


def decoded(kind: type[R], texts: list[str]) -> list[R]:
    make = cast(Any, kind)._make
    return [make(fields) for fields in from_json(f"[{','.join(texts)}]")]

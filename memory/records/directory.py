"""Which record a key or an id names at one moment."""

from collections import defaultdict
from collections.abc import Callable, Collection
from operator import attrgetter
from typing import NamedTuple, TypeVar

from ...graph.records import id_in, reference
from ...graph.rows import EndRow, RecordRow, WriteRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from .requests import GivenName

T = TypeVar("T")


class Holder(NamedTuple):
    record: str
    is_past: bool
    """Whether the record was deleted with this key, which it has kept since."""
    twin: str | None = None
    """Another that has the key too, as a retracted or a late rename can bring about."""

    def alone(self) -> str:
        if self.twin:
            raise InvalidInput(
                f"Two records share this key: {id_in(self.record)} and {id_in(self.twin)}. Name "
                "one by its id, to rename or delete it."
            )
        return self.record


class Directory:
    """Answers "none" to what it has not fetched, and notes the question. `settled` runs a piece of
    work until it asks nothing new, so that a bulk write costs a few queries and not one each."""

    def __init__(self, graph: Snapshot, at: int) -> None:
        self._graph, self._at = graph, at
        self._rows: dict[str, list[RecordRow]] = {}
        self._keys: dict[str, list[RecordRow]] = {}
        self._links: dict[str, list[str]] = {}
        self._later: dict[str, list[WriteRow]] = {}
        self._wanted: dict[str, set[str]] = defaultdict(set)

    def settled(self, work: Callable[[], T]) -> T:
        while True:
            result = work()
            if not self._wanted:
                return result
            self.fetch()

    def fetch(self) -> None:
        wanted, self._wanted = self._wanted, defaultdict(set)
        self._fetch(self._keys, "key", wanted["keys"])
        self._later |= {record: [] for record in wanted["later"]}
        for write in self._writes_after(wanted["later"]) if wanted["later"] else ():
            self._later[write.record].append(write)
        self._links |= {record: [] for record in wanted["links"]}
        for end in sorted(self._graph.having(EndRow, "record", wanted["links"])):
            self._links[end.record].append(end.link)
            wanted["rows"].add(end.link)
        wanted["rows"].update(row.record for key in wanted["keys"] for row in self._keys[key])
        self._fetch(self._rows, "record", wanted["rows"] - self._rows.keys())

    def state(self, record: str) -> RecordRow | None:
        return next((row for row in self.states(record) if self._holds(row)), None)

    def states(self, record: str) -> list[RecordRow]:
        """From the moment on, or else the past ones; none if it never existed."""
        return self._looked_up(self._rows, "rows", record)

    def holder(self, key: str) -> Holder | None:
        """The record that has the key, or is next to have it, or was deleted with it."""
        rows = self._looked_up(self._keys, "keys", key)
        if rows and rows[0].ends > self._at:
            twin = next((row.record for row in rows[1:] if self._holds(row)), None)
            return Holder(rows[0].record, is_past=False, twin=twin)
        if rows and self.states(rows[-1].record)[-1:] == rows[-1:]:
            return Holder(rows[-1].record, is_past=True)
        return None

    def links_to(self, record: str) -> list[str]:
        """Every link that has ever named it."""
        return self._looked_up(self._links, "links", record)

    def later_writes(self, record: str) -> list[WriteRow]:
        """Earliest first."""
        return self._looked_up(self._later, "later", record)

    def _writes_after(self, records: Collection[str]) -> list[WriteRow]:
        later = self._graph.select(WriteRow, ("record", "in", records), ("at", ">", self._at))
        return sorted(later, key=attrgetter("at", "arrival"))

    def _holds(self, row: RecordRow) -> bool:
        return row.starts <= self._at < row.ends

    def _looked_up(self, known: dict[str, list[T]], table: str, name: str) -> list[T]:
        if (found := known.get(name)) is None:
            self._wanted[table].add(name)
        return found or []

    def _fetch(self, known: dict[str, list[RecordRow]], field: str, names: set[str]) -> None:
        if not names:
            return
        name_of = attrgetter(field)
        rows = self._graph.select(RecordRow, (field, "in", names), ("ends", ">", self._at))
        rows += self._graph.having(RecordRow, field, names.difference(map(name_of, rows)))
        known |= {name: [] for name in names}
        for row in sorted(rows, key=attrgetter("starts", "record")):
            known[name_of(row)].append(row)


def one_named(
    name: GivenName, holder: Callable[[str], Holder | None], exists: Callable[[str], bool]
) -> str | None:
    """The record that exists under the name, be that an id or a key."""
    by_key = holder(name.key) if name.key else None
    candidates = (by_key and by_key.alone(), name.id and reference(name.kind.name, name.id))
    found = {record for record in candidates if record and exists(record)}
    if len(found) > 1:
        raise InvalidInput(
            f"{name.spoken} is the id of one {name.kind.name} and the key of another. Give "
            f'{{"id": ...}} or {{"{name.kind.key[0]}": ...}}.'
        )
    return next(iter(found), None)

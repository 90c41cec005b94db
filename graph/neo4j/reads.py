"""Fetching the rows of one generation. Neo4j narrows them down by an index; we do the rest.

Neo4j shows a commit to readers bit by bit: first the nodes, then the indexes. Its writer holds the
checkpoint's lock until the end, so a reader that sees the checkpoint move waits for that lock.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..lookups import Seek
from ..rows import R, Row
from ..store import Checkpoint, Condition, Counts, Selection, Version
from .connection import Neo4jConnection
from .layout import decoded, key, layout_of, position_in, serial

_PAGE_ROWS = 5_000
_OF_KIND = "n.generation = $generation AND n.opened >= $first AND n.opened < $end"
_BELIEVED = f"{_OF_KIND} AND n.until > $position"
_BY_OPENING = "MATCH (n:HithertoRow) USING INDEX n:HithertoRow(generation, opened)"
_CHECKPOINT = "MATCH (c:HithertoCheckpoint {namespace: $namespace})"
_LOCK = "SET c.locked = true REMOVE c.locked"


def settled_state(connection: Neo4jConnection, namespace: str, known: str) -> str | None:
    """The checkpoint's state, once all that it covers can be read. `known` is one such state."""
    records = connection.run(
        f"{_CHECKPOINT} WITH c, c.state AS state "
        f"FOREACH (new IN [each IN [state] WHERE each <> $known] | {_LOCK}) RETURN state",
        namespace=namespace,
        known=known,
    )
    return records[0][0] if records else None


class Swapped(Exception):
    """The generation is no longer the live one, so its rows may be half deleted."""


@dataclass(frozen=True, slots=True)
class RowReader:
    connection: Neo4jConnection
    namespace: str
    checkpoint: Checkpoint
    """A settled one."""

    def seek(self, position: int, wanted: Selection[R], seek: Seek) -> list[R]:
        kind, where, order, descending, limit = wanted
        match, parameters = self._matching(position, kind, seek, where)
        if limit is None or (order and not seek.is_ordered):
            texts = self._sought(f"{match} WITH collect(n.row) AS found", parameters)
            return wanted.arranged(wanted.among(decoded(kind, texts)))
        direction = " DESC" if descending else ""
        by = ", ".join(f"n.{name}{direction}" for name in layout_of(kind).indexes[seek.lookup])
        statement = (
            f"{match} WITH n {f'ORDER BY {by}' if order else ''} LIMIT $most "
            "WITH collect(n.row) AS found"
        )
        most = limit + 1
        while True:
            page = decoded(kind, self._sought(statement, parameters | {"most": most}))
            rows = list(wanted.among(page))
            if len(page) == most and order:
                # Rows that tie with the last may have been cut off.
                last = getattr(page[-1], order[0])
                rows = [row for row in rows if getattr(row, order[0]) != last]
            if len(page) < most or len(rows) >= limit:
                return wanted.arranged(rows)
            most *= 8

    def scan(self, position: int, wanted: Selection[R]) -> list[R]:
        kind = wanted.kind
        tests, parameters = _on_copies(kind, wanted.where)
        statement = (
            f"{_BY_OPENING} WHERE {_BELIEVED}{tests} "
            "WITH n ORDER BY n.generation, n.opened LIMIT $most "
            "WITH [collect(n.row), max(n.opened)] AS found"
        )
        parameters |= _span(kind, 0, position) | {"position": position, "most": _PAGE_ROWS}
        rows: list[R] = []
        while True:
            texts, last = self._collect(statement, parameters)
            rows += wanted.among(decoded(kind, texts))
            if len(texts) < _PAGE_ROWS:
                return rows
            parameters["first"] = last + 1

    def count(self, position: int, wanted: Selection[R], by: str | None) -> Counts:
        """Every field that is named must be among the layout's copies."""
        kind = wanted.kind
        tests, parameters = _on_copies(kind, wanted.where)
        group = f"n.{layout_of(kind).copies[by][0]}" if by else "null"
        statement = (
            f"{_BY_OPENING} WHERE {_BELIEVED}{tests} "
            f"WITH {group} AS value, count(*) AS rows WITH collect([value, rows]) AS found"
        )
        parameters |= _span(kind, 0, position) | {"position": position}
        return dict(self._collect(statement, parameters))

    def closed(self, kind: type[R], after: int, upto: int) -> list[Version[R]]:
        """The rows that were believed at `after` and closed by `upto`."""
        statement = (
            "MATCH (n:HithertoRow) USING INDEX n:HithertoRow(generation, closed) "
            "WHERE n.generation = $generation AND n.closed >= $first AND n.closed < $end "
            "AND n.opened < $first WITH n ORDER BY n.opened "
            "WITH [collect(n.row), collect(n.opened), collect(n.until)] AS found"
        )
        return _versions(kind, upto, *self._collect(statement, _span(kind, after, upto)))

    def opened(self, kind: type[R], first: int, upto: int) -> tuple[list[Version[R]], int | None]:
        """A page of the rows opened from the serial `first` on, and where the next starts."""
        statement = (
            f"{_BY_OPENING} WHERE {_OF_KIND} WITH n ORDER BY n.generation, n.opened LIMIT $most "
            "WITH [collect(n.row), collect(n.opened), collect(n.until)] AS found"
        )
        parameters = {"first": first, "end": serial(kind, upto + 1), "most": _PAGE_ROWS}
        texts, openings, untils = self._collect(statement, parameters)
        following = openings[-1] + 1 if len(openings) == _PAGE_ROWS else None
        return _versions(kind, upto, texts, openings, untils), following

    def _matching(
        self, position: int, kind: type[Row], seek: Seek, where: Sequence[Condition]
    ) -> tuple[str, dict[str, Any]]:
        first, second = layout_of(kind).indexes[seek.lookup]
        keys = list({key(self.checkpoint.generation, kind, text) for text in seek.texts})
        tests, parameters = _on_copies(kind, [c for c in where if c[0] != seek.lookup.number])
        if seek.lookup.number:
            tests += f" AND n.{second} >= $low AND n.{second} <= $high"
        statement = (
            f"MATCH (n:HithertoRow) USING INDEX n:HithertoRow({first}, {second}) "
            f"WHERE n.{first} {'= $keys[0]' if seek.is_ordered else 'IN $keys'} "
            f"AND {_BELIEVED}{tests}"
        )
        sought = {"keys": keys, "low": seek.low, "high": seek.high, "position": position}
        return statement, parameters | sought | _span(kind, 0, position)

    def _sought(self, statement: str, parameters: dict[str, Any]) -> Any:
        """Closing a row moves its entries in the lookups' indexes, and a seek may then miss it."""
        found, position = self._run(statement, parameters)
        if position == self.checkpoint.position:
            return found
        locked = f"{_CHECKPOINT} {_LOCK} WITH count(*) AS locked {statement}"
        return self._collect(locked, parameters)

    def _collect(self, statement: str, parameters: dict[str, Any]) -> Any:
        return self._run(statement, parameters)[0]

    def _run(self, statement: str, parameters: dict[str, Any]) -> list[Any]:
        """The statement's `found`, and the checkpoint's position after it."""
        # Deleting starts only after a swap, so the generation is checked last.
        records = self.connection.run(
            f"{statement} {_CHECKPOINT} WHERE c.generation = $generation RETURN found, c.position",
            namespace=self.namespace,
            generation=self.checkpoint.generation,
            **parameters,
        )
        if not records:
            raise Swapped
        return records[0]


def _span(kind: type[Row], after: int, upto: int) -> dict[str, int]:
    return {"first": serial(kind, after + 1), "end": serial(kind, upto + 1)}


def _on_copies(kind: type[Row], where: Sequence[Condition]) -> tuple[str, dict[str, Any]]:
    """Those of the conditions that Neo4j can test."""
    copies, tests = layout_of(kind).copies, ""
    parameters: dict[str, Any] = {}
    for condition in where:
        if condition[0] in copies:
            name = f"value{len(parameters)}"
            tests += f" AND n.{copies[condition[0]][0]} {condition[1]} ${name}"
            parameters[name] = list(condition[2]) if condition[1] == "in" else condition[2]
    return tests, parameters


def _versions(
    kind: type[R], upto: int, texts: list[str], openings: list[int], untils: list[int]
) -> list[Version[R]]:
    return [
        Version(row, position_in(opened), until if until <= upto else None)
        for row, opened, until in zip(decoded(kind, texts), openings, untils, strict=True)
    ]

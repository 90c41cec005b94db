"""The node that names the one log that feeds this database.

Cypher sees the whole database, and the API keys that guard it are in that log. So a process on
any other log neither reads nor writes it.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ...events.log import Log
from ...runtime.errors import Unavailable
from .layout import checkpoint_in

Run = Callable[[str, dict[str, Any]], list[list[Any]]]

IS_OURS = "($feeder IS NULL OR EXISTS { (:HithertoLog {kind: 'feeder', id: $feeder}) })"

_CHECK = (
    "Check HITHERTO_KAFKA, HITHERTO_KAFKA_TOPIC and HITHERTO_HOME, or name an empty database. "
    "If this log replaces the other, stop the other's processes and run"
)
_CLAIM = """MERGE (l:HithertoLog {kind: 'feeder'})
SET l.locked = true REMOVE l.locked
WITH l WHERE coalesce(l.id, '') = $previous
SET l.id = $id, l.log = $log, l.name = $name"""


class OtherLog(Unavailable):
    """The database belongs to a log other than this process's."""


class Feeder(NamedTuple):
    kind: Literal["embedded", "kafka"]
    name: str
    id: str = ""
    """The log's identity, a space, and where it is. Empty for a log that is not made yet, and in
    the mark of version 0.1."""

    def may_follow(self, other: "Feeder") -> bool:
        """Whether this may be the other log, moved. It has yet to show the same commits."""
        if other.kind == "kafka":
            return self.kind == "kafka" and bool(self.id) and other.id in ("", self.id)
        return self.kind == "kafka" or self.id.partition(" ")[0] == other.id.partition(" ")[0]


def check(feeder: Feeder, run: Run) -> None:
    """Writes nothing, and needs no open log. New topics pass beside an embedded log's graph,
    since that log may be about to be imported."""
    _check_mark(feeder, _mark(run))
    if feeder.kind == "embedded" and _checkpoints(run):
        raise _other_commits(feeder.name)


def admit(feeder: Feeder, log: Log, run: Run) -> None:
    """Marks the database as this log's, if no other has it and the log holds all that it shows."""
    while not (mark := _mark(run)) or mark.id != feeder.id:
        _check_mark(feeder, mark)
        check_commits(feeder.name, log, run)
        ours = {"id": feeder.id, "log": feeder.kind, "name": feeder.name}
        run(_CLAIM, {"previous": mark.id if mark else "", **ours})


def check_commits(name: str, log: Log, run: Run) -> None:
    """That the log, in `name`, holds all that the graph was built from."""
    for namespace, state in _checkpoints(run):
        reached = checkpoint_in(state)
        head = log.head_at(namespace, reached.position)
        if head is None or head.hash != reached.hash:
            raise _other_commits(name)


def _mark(run: Run) -> Feeder | None:
    found = run(
        "MATCH (l:HithertoLog) RETURN coalesce(l.log, 'kafka'), coalesce(l.name, 'its topics'), "
        "coalesce(l.id, '') AS id ORDER BY id DESC LIMIT 1",
        {},
    )
    return Feeder(*found[0]) if found else None


def _checkpoints(run: Run) -> list[list[Any]]:
    return run("MATCH (c:HithertoCheckpoint) WHERE c.position > 0 RETURN c.namespace, c.state", {})


def _check_mark(feeder: Feeder, mark: Feeder | None) -> None:
    if mark and not feeder.may_follow(mark):
        whose = "A Kafka log" if mark.kind == "kafka" else "An embedded log"
        raise OtherLog(
            f"{whose} feeds this Neo4j database, from {mark.name}. This process is on another "
            f"log, in {feeder.name}. {_CHECK} `MATCH (l:HithertoLog) DELETE l` on Neo4j."
        )


def _other_commits(name: str) -> OtherLog:
    return OtherLog(
        f"This Neo4j database was built from another log, with commits that are not in "
        f"{name}. {_CHECK} `MATCH (n:HithertoCheckpoint|HithertoView|HithertoRow|"
        "HithertoSpare|HithertoLog) CALL (n) { DETACH DELETE n } IN TRANSACTIONS` on Neo4j."
    )

"""The node that says that a Kafka log feeds this database, and so keeps embedded logs out.

An embedded log leaves none, which lets a deployment move from it to Kafka on the same database.
"""

from collections.abc import Callable
from typing import Any, Literal

from ...events.errors import Unavailable

LogKind = Literal["embedded", "kafka"]
Run = Callable[[str], list[list[Any]]]

IS_MARKED = "EXISTS { (:HithertoLog) }"


class FedByKafka(Unavailable):
    pass


def admit(log: LogKind | None, run: Run) -> None:
    if log == "kafka":
        run("MERGE (:HithertoLog {kind: 'kafka'})")
    elif log == "embedded" and run(f"RETURN {IS_MARKED}")[0][0]:
        raise FedByKafka(
            "A Kafka log feeds this Neo4j database, and `kafka` is not set. Set HITHERTO_KAFKA, "
            "or unset HITHERTO_NEO4J. To hand the database to an embedded log, stop the processes "
            "on Kafka, run `MATCH (l:HithertoLog) DELETE l` on Neo4j, and then "
            "`hitherto rebuild --all-namespaces`."
        )

"""An analyst's Cypher on Neo4j."""

import logging
import threading
from concurrent.futures import Future, wait
from typing import Any, LiteralString, cast

from neo4j import NotificationClassification, ResultSummary, Session
from neo4j.exceptions import BrokenRecordError, Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import DateTime, Duration

from ...runtime.errors import InvalidInput, Unavailable
from ..analysis import property_graph
from ..analysis.queries import CypherResult, Query, QueryRows, capped, node
from ..snapshot import Snapshot
from .store import Neo4jStore

_GRACE_S = 1
_THREAD = "hitherto-cypher"
_OUR_NAMES = {*property_graph.NODES, *property_graph.EDGES}.union(*property_graph.NODES.values())

# The driver would log each warning with the query's text. The analyst gets them as notices.
logging.getLogger("neo4j.notifications").addFilter(lambda record: record.threadName != _THREAD)


def run(snapshot: Snapshot, query: Query) -> CypherResult:
    """Sees the latest position of every namespace, whichever the snapshot's is.

    The server notices its timeout late in some expressions, so we keep a deadline too.
    """
    store = cast(Neo4jStore, snapshot.store)
    position = store.checkpoint(snapshot.namespace).position
    outcome = Future[tuple[QueryRows, list[str]]]()

    def ask() -> None:
        try:
            with store.read_session() as session:
                answer = _answer(session, query)
            outcome.set_result(answer)
        except Neo4jError as error:
            outcome.set_exception(Unavailable(f"Neo4j cannot begin the query: {error.message}"))
        except BaseException as error:
            outcome.set_exception(error)

    _check_view(store)
    # A daemon, lest an abandoned query keep the process from ending.
    threading.Thread(target=ask, name=_THREAD, daemon=True).start()
    if not wait([outcome], query.timeout_s + _GRACE_S).done:
        raise query.timed_out()
    answer, notices = outcome.result()
    _check_view(store)
    return CypherResult(answer, position, notices)


def _check_view(store: Neo4jStore) -> None:
    store.check_admission()
    if store.is_rebuilding():
        raise Unavailable(
            "A namespace on Neo4j is half rebuilt, so Cypher could answer wrongly. Try again when "
            "the rebuild is done."
        )


def _answer(session: Session, query: Query) -> tuple[QueryRows, list[str]]:
    try:
        # A timeout that rounds to no milliseconds would mean none at all.
        transaction = session.begin_transaction(timeout=max(query.timeout_s, 0.001))
        try:
            result = transaction.run(cast("LiteralString", query.text), query.parameters)
            answer = capped(result.keys(), result, query.limit, _native)
            return answer, _unknown_names(result.consume())
        finally:
            transaction.close()  # It is never committed.
    except (BrokenRecordError, ValueError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"The answer cannot be shown: {error.__cause__ or error}.") from error
    except Neo4jError as error:
        if "TransactionTimedOut" in (error.code or ""):
            raise query.timed_out() from error
        if _is_the_querys_fault(error):
            raise InvalidInput(f"Neo4j cannot run the query: {error.message}") from error
        raise Unavailable(f"Neo4j failed during the query: {error.message}") from error


def _unknown_names(summary: ResultSummary) -> list[str]:
    """Neo4j also warns of the model's own names while nothing bears them, which is no mistake."""
    warnings = (
        each.status_description.removeprefix("warn: ")
        for each in summary.gql_status_objects
        if each.classification == NotificationClassification.UNRECOGNIZED
    )
    return [
        f"Neo4j warns: {warning}"
        for warning in dict.fromkeys(warnings)
        if warning.partition("`")[2].partition("`")[0] not in _OUR_NAMES
    ]


def _is_the_querys_fault(error: Neo4jError) -> bool:
    marks = (".Statement.", ".Procedure.", "Memory", "StackOverFlow", "Security.Forbidden")
    return any(mark in (error.code or "") for mark in marks)


def _native(value: Any) -> Any:
    match value:
        case Node():
            labels = sorted(
                value.labels, key=lambda label: (label not in property_graph.NODES, label)
            )
            label = labels[0] if labels else None
            known = property_graph.NODES.get(label or "")
            return node(label, {k: v for k, v in value.items() if known is None or k in known})
        case Relationship():
            return {"type": value.type}
        case Path():
            return {"nodes": value.nodes, "edges": value.relationships}
        case DateTime():
            return value.to_native()
        case Duration():
            return value.iso_format()
        case _:
            return value

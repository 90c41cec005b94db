"""Answers a question from SQL or from retrieved memories, and shows what the answer rests on."""

from collections.abc import Callable
from typing import Any

from ...events.times import to_micros
from ...graph.records import schema_at
from ...graph.snapshot import Snapshot
from ...graph.sql import tables
from ...graph.sql.pool import SqlPool
from ...language.llm.answers import next_step
from ...language.llm.failures import Failed
from ...language.llm.model import LanguageModel
from ...runtime.errors import InvalidInput, Unavailable
from ...runtime.threads import Lazy
from ..access.fields import whole_sight
from ..core.checks import MAX_CLAIM_CHARS, check_text
from ..core.namespace import Namespace
from ..records.tables import Tables
from ..views.results import Asked, EpisodeHit, FactHit, Hit, Searched, Table
from .sql import sql

_MAX_QUERIES = 3
_MAX_ROWS = 200
_TIMEOUT_S = 10
_MAX_TEXT_CHARS = 2_000
_MAX_ROWS_CHARS = 50_000
_SHOWN = {
    "kind",
    "id",
    "text",
    "status",
    "speaker",
    "role",
    "at",
    "valid_from",
    "valid_to",
    "happened",
}
_NO_MODEL = (
    "This is the evidence alone. An answer needs a model: set HITHERTO_EXTRACTOR=claude and "
    "ANTHROPIC_API_KEY, or HITHERTO_EXTRACTOR=openai. Text then goes to that model."
)


def ask(
    namespace: Namespace,
    copies: SqlPool,
    search: Callable[[str], Searched],
    model: Lazy[LanguageModel] | None,
    question: str,
) -> Asked:
    """The tables are read at the moment at which `search` looks."""
    found = search(check_text(question, "question", MAX_CLAIM_CHARS))
    if model is None:
        return _asked(found, notices=[*found.notices, _NO_MODEL])
    queries: list[dict[str, Any]] = []
    document = {
        "question": question,
        "as_of": found.as_of.isoformat(),
        "evidence": [_evidence(hit) for hit in found.results],
        "tables": namespace.read_at(found.position, _tables),
        "queries": queries,
    }
    query, table = None, None
    while True:
        may_query = len(queries) < _MAX_QUERIES
        outcome = next_step(model.get(), document | {"may_query": may_query})
        if isinstance(outcome, Failed):
            raise Unavailable(f"The question was not answered. {outcome.reason}")
        step = outcome.answer
        if not step.sql.strip() or not may_query:
            break
        try:
            table, query = _run(namespace, copies, found, step.sql), step.sql
            shown = table.model_dump(mode="json", include={"columns", "rows", "truncated"})
        except InvalidInput as error:
            shown = {"error": str(error)}
        queries.append({"sql": step.sql, **shown})
    offered = {hit.id for hit in found.results}
    citations = [each for each in dict.fromkeys(step.citations) if each in offered]
    notices, is_found = list(found.notices), step.found and bool(step.answer.strip())
    if is_found and not citations and table is None:
        is_found = False
        notices.append("The model's answer rested on nothing in memory, so it is left out.")
    return _asked(
        found,
        found=is_found,
        answer=step.answer if is_found else None,
        query=query,
        table=table,
        citations=citations if is_found else [],
        notices=notices,
    )


def _evidence(hit: Hit) -> dict[str, Any]:
    shown = hit.model_dump(mode="json", include=_SHOWN) | {"text": hit.text[:_MAX_TEXT_CHARS]}
    if isinstance(hit, FactHit) and hit.doubted_by:
        shown["doubted_by"] = hit.doubted_by
    if isinstance(hit, EpisodeHit) and hit.citation:
        shown["document"] = hit.citation.label
    return shown


def _run(namespace: Namespace, copies: SqlPool, found: Searched, text: str) -> Table:
    def look(graph: Snapshot) -> Table:
        sight, as_of = whole_sight(schema_at(graph)), to_micros(found.as_of)
        return sql(
            Tables(namespace, copies, graph, sight, as_of), text, None, _MAX_ROWS, _TIMEOUT_S
        )

    table = namespace.read_at(found.position, look)
    if len(table.model_dump_json()) > _MAX_ROWS_CHARS:
        raise InvalidInput(f"Its rows pass {_MAX_ROWS_CHARS:,} characters. Return less.")
    return table


def _tables(graph: Snapshot) -> list[dict[str, Any]]:
    schema = schema_at(graph)
    return [
        {"name": table.name, "columns": list(table.columns)[:-2]}
        | (
            kind.model_dump(exclude_defaults=True)
            if (kind := schema.by_name.get(table.name))
            else {}
        )
        for table in tables.of_schema(schema)
    ]


def _asked(searched: Searched, **parts: Any) -> Asked:
    blank: dict[str, Any] = dict.fromkeys(("answer", "found", "query", "table")) | {"citations": []}
    return Asked(
        position=searched.position, as_of=searched.as_of, evidence=searched.results, **blank | parts
    )

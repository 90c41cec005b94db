"""Walked by test_openclaw.py, under both of their prefixes."""

from . import READ, WRITE, Rule

QUERY = {"query": "Where does Ada live?"}
ROUTES = {
    "POST /ingest": Rule(WRITE, {"text": "[user]: Hello."}),
    "POST /entities/merge": Rule(WRITE, {"old_name": "A", "new_name": "a"}),
    "POST /entities/alias": Rule(WRITE, {"alias": "A", "canonical": "B"}),
    "POST /entity/{name}/merge": Rule(WRITE, {"alias": "C"}),
    **{f"POST /{path}": Rule(READ, QUERY) for path in ("search", "search_entities", "recall")},
    "POST /aggregate": Rule(READ, {"question": "What?"}),
    **{
        f"POST /{path}": Rule(READ)
        for path in (
            *("startup-context", "cache/refresh", "refresh_cache"),
            *("ingest_raw", "ingest-media", "search_events", "aggregate_search", "reembed"),
        )
    },
    **{
        f"GET /{path}": Rule(READ)
        for path in (
            *("stats", "graph", "entities"),
            *("history/{name}", "profile/{name}", "entity/{name}"),
        )
    },
}
WALKED_ELSEWHERE = {
    route.replace(" ", f" {prefix}/api")
    for route in ROUTES
    for prefix in ("", "/openclaw/{namespace}")
} | {"GET /openclaw/{namespace}/api/health"}

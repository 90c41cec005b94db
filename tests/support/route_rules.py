"""Who may use each route. It is written by hand and imports nothing of the product, so that the
tests that walk it check the table of operations and do not repeat it."""

from typing import NamedTuple

from crm import customer

READ = {"read", "write", "operate", "analyst", "admin"}
WRITE = {"write", "operate", "admin"}
OPERATE = {"operate", "admin"}
ANALYSE = {"analyst", "admin"}
ADMIN = {"admin"}


class Rule(NamedTuple):
    roles: set
    body: object = None
    fields: bool = False
    """Whether a key with field permissions gets in."""
    everywhere: bool = False


QUERY = {"query": "Where does Ada live?"}
IDS = {"ids": ["x"]}
UPLOAD = "a file"

RULES = {
    "POST ~/episodes": Rule(WRITE, {"text": "Hello.", "claims": []}),
    "POST ~/episodes/batch": Rule(WRITE, {"episodes": []}),
    "POST ~/episodes/chat": Rule(WRITE, UPLOAD),
    "POST ~/extract": Rule(WRITE, {"text": " "}),
    "POST ~/retry": Rule(WRITE),
    "POST ~/episodes/{id}/retract": Rule(WRITE),
    "POST ~/aliases": Rule(WRITE, {"alias": "A", "entity": "B"}),
    "DELETE ~/aliases/{alias}": Rule(WRITE),
    "PUT ~/facts/{id}/pin": Rule(WRITE),
    "DELETE ~/facts/{id}/pin": Rule(WRITE),
    "POST ~/facts/{id}/settle": Rule(WRITE, {"holds": True}),
    "POST ~/forget": Rule(WRITE, QUERY),
    "POST ~/documents": Rule(WRITE, {"content": "", "id": "empty"}),
    "POST ~/documents/batch": Rule(WRITE, {"documents": []}),
    "POST ~/documents/upload": Rule(WRITE, UPLOAD),
    "PATCH ~/documents/{id}": Rule(WRITE, {}),
    "DELETE ~/documents/{id}": Rule(WRITE),
    "POST ~/search": Rule(READ, QUERY),
    "POST ~/context": Rule(READ, QUERY),
    "POST ~/ask": Rule(READ, {"question": "Where does Ada live?"}),
    **{
        f"GET ~/{path}": Rule(READ)
        for path in (
            *("facts", "facts/{id}/why", "episodes/{id}", "history/{name}", "diff", "stats"),
            *("episodes", "entities", "aliases", "profile", "profile/{name}", "count", "graph"),
            *("dreams", "dreams/{id}", "edits", "log", "digest", "position", "options"),
            *("timeline", "neighbourhood/{name}", "facts/{id}/trail", "failures"),
            *("documents", "documents/{id}", "document-versions/{id}"),
        )
    },
    "GET ~/clocks": Rule(READ, fields=True),
    "POST ~/cypher": Rule(ANALYSE, {"query": "CREATE (n)"}),
    "PUT ~/schema": Rule(OPERATE),
    "GET ~/schema": Rule(READ, fields=True),
    "POST ~/records": Rule(WRITE, {"records": [customer("Delta")]}, fields=True),
    "POST ~/records/{type}": Rule(WRITE, fields=True),
    "GET ~/records/{type}": Rule(READ, fields=True),
    "GET ~/records/{type}/{name}": Rule(READ, fields=True),
    "GET ~/lineage/{type}/{name}": Rule(READ, fields=True),
    "POST ~/sql": Rule(READ, {"query": "SELECT * FROM Customer"}, fields=True),
    "POST ~/dreams": Rule(OPERATE),
    "POST ~/edits": Rule(OPERATE, {"edits": []}),
    "POST ~/reprocess": Rule(OPERATE, {"episodes": ["x"]}),
    **{
        f"POST ~/{what}/{decision}": Rule(OPERATE, {})
        for what in ("dreams/{id}", "edits")
        for decision in ("revert", "approve", "decline")
    },
    "PATCH ~/options": Rule(OPERATE, {}),
    "POST ~/rebuild": Rule(OPERATE),
    "POST ~/check-model": Rule(OPERATE),
    "POST ~/verify": Rule(OPERATE),
    "GET ~/export": Rule(OPERATE),
    "POST ~/import": Rule(ADMIN),
    "DELETE ~/episodes/{id}": Rule(ADMIN),
    "POST ~/erase": Rule(ADMIN, {"entity": "Ada", "dry_run": True}),
    "GET ~/erasures": Rule(OPERATE),
    "GET /metrics": Rule(OPERATE, everywhere=True),
    "GET /v1/namespaces": Rule(READ, fields=True),
    "GET /v1/whoami": Rule(READ, fields=True),
    "POST /v1/rebuild": Rule(OPERATE, everywhere=True),
    "GET /v1/organisation/options": Rule(ADMIN, everywhere=True),
    "PATCH /v1/organisation/options": Rule(ADMIN, {}, everywhere=True),
    "POST /v1/keys": Rule(ADMIN, {"name": "new", "namespaces": ["x"]}, everywhere=True),
    "GET /v1/keys": Rule(ADMIN, everywhere=True),
    "DELETE /v1/keys/{name}": Rule(ADMIN, everywhere=True),
}

OPENCLAW = {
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
"""Under both of its prefixes."""

SUPERMEMORY = {
    "POST ~/document": Rule(WRITE, {"content": " "}),
    "POST ~/document/batch": Rule(WRITE, {"documents": []}),
    "POST ~/document/file": Rule(WRITE, UPLOAD),
    "POST ~/document/file/{id}": Rule(WRITE, UPLOAD),
    "PATCH ~/document/file/{id}": Rule(WRITE, UPLOAD),
    "PATCH ~/document/{id}": Rule(WRITE, {}),
    "GET ~/document/{id}": Rule(READ),
    "DELETE ~/document": Rule(ADMIN, IDS),
    "POST ~/search": Rule(READ, QUERY),
    "POST ~/profile": Rule(READ, {}),
    "POST ~/list/{type}": Rule(READ, {}),
    "POST ~/list/documents/memory-counts": Rule(READ, {"ids": []}),
    "GET ~/memories/{id}": Rule(READ),
    "DELETE ~/memories": Rule(WRITE, IDS),
    "DELETE ~/memories/semantic": Rule(WRITE, QUERY | {"dryRun": True}),
    "GET ~/profile/buckets": Rule(READ),
    "PUT ~/profile/buckets": Rule(OPERATE, {"buckets": {}}),
    "DELETE ~/profile/buckets": Rule(OPERATE, {"buckets": []}),
    "GET ~": Rule(READ),
    "PATCH ~": Rule(OPERATE, {}),
    "DELETE ~": Rule(ADMIN),
    "GET /ns": Rule(READ),
    "GET /organization": Rule(ADMIN, everywhere=True),
    "PATCH /organization": Rule(ADMIN, {}, everywhere=True),
}
"""`~` is `/ns/{namespace}` here."""
UNSUPPORTED = [
    f"{method} {path}"
    for path in ("/connectors", "~/connectors{rest}", "/feedback", "/v3/{rest}", "/v4/{rest}")
    for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
]

OTHER_PROTOCOLS = {
    *("POST /mcp", "POST ~/mcp", "GET /openclaw/{namespace}/api/health"),
    *(route.replace(" ", f" {p}/api") for route in OPENCLAW for p in ("", "/openclaw/{namespace}")),
    *(route.replace("~", "/ns/{namespace}") for route in (*SUPERMEMORY, *UNSUPPORTED)),
}
"""OpenAPI leaves them out, and the tests of their own doors walk them."""

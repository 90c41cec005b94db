"""Walked by test_supermemory.py. `~` is `/ns/{namespace}` here."""

from . import ADMIN, OPERATE, READ, WRITE, Rule

IDS = {"ids": ["x"]}
QUERY = {"query": "Where does Ada live?"}
UPLOAD = "a file"
ROUTES = {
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
UNSUPPORTED = [
    f"{method} {path}"
    for path in ("/connectors", "~/connectors{rest}", "/feedback", "/v3/{rest}", "/v4/{rest}")
    for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
]
WALKED_ELSEWHERE = {route.replace("~", "/ns/{namespace}") for route in (*ROUTES, *UNSUPPORTED)}

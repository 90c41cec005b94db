from crm import customer

from . import ADMIN, ANALYSE, OPERATE, READ, WRITE, Rule

QUERY = {"query": "Where does Ada live?"}
RULES = {
    "POST ~/episodes": Rule(WRITE, {"text": "Hello.", "claims": []}),
    "POST ~/episodes/batch": Rule(WRITE, {"episodes": []}),
    "POST ~/extract": Rule(WRITE, {"text": " "}),
    "POST ~/retry": Rule(WRITE),
    "POST ~/episodes/{id}/retract": Rule(WRITE),
    "POST ~/aliases": Rule(WRITE, {"alias": "A", "entity": "B"}),
    "DELETE ~/aliases/{alias}": Rule(WRITE),
    "PUT ~/facts/{id}/pin": Rule(WRITE),
    "DELETE ~/facts/{id}/pin": Rule(WRITE),
    "POST ~/forget": Rule(WRITE, QUERY),
    "POST ~/search": Rule(READ, QUERY),
    "POST ~/context": Rule(READ, QUERY),
    "POST ~/ask": Rule(READ, {"question": "Where does Ada live?"}),
    **{
        f"GET ~/{path}": Rule(READ)
        for path in (
            *("facts", "facts/{id}/why", "episodes/{id}", "history/{name}", "diff", "stats"),
            *("episodes", "entities", "aliases", "profile", "profile/{name}", "count", "graph"),
            *("dreams", "dreams/{id}", "edits", "log", "digest", "position", "options"),
        )
    },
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

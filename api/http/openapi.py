"""The OpenAPI document: what holds for all routes, and so is declared by none."""

from typing import Any

from fastapi import FastAPI

from .parameters import CLOCKS, NAMESPACE_PATH
from .problems import MEDIA_TYPE, Problem

PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": "`code` names the kind of error, and `detail` its cause.",
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for status in ("4XX", "5XX")
}
_IGNORED = {
    "in": "query",
    "schema": {"type": "string"},
    "description": "Accepted, as on every read, and ignored: this answer does not depend on it.",
}


class Documented(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        for path, operations in document["paths"].items():
            if path.startswith(NAMESPACE_PATH) and "get" in operations:
                parameters = operations["get"]["parameters"]
                declared = {each["name"] for each in parameters}
                parameters += [
                    {"name": name, **_IGNORED} for name in CLOCKS if name not in declared
                ]
        return document

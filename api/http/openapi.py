"""The OpenAPI document: what it says of arguments, and what holds for all routes."""

from typing import Any

from fastapi import FastAPI

from ..operations import NAMESPACE_PATH, Endpoint
from .problems import MEDIA_TYPE, Problem

CLOCKS = ("as_of", "known_at")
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
_DESCRIPTIONS = {
    "as_of from_as_of": (
        "Valid time, ISO 8601: what was true then. A bare date means the end of that day."
    ),
    "known_at from_known_at": (
        "Record time, ISO 8601, or a position in the log: what was believed then."
    ),
    "ingest.wait ingest_batch.wait": (
        "If false, answers once the episode is safe in the log, before extraction and indexing."
    ),
    "add_document.wait add_documents.wait": (
        "If false, answers once it is searchable by keywords, or queued for OCR or transcription."
    ),
    "add_document.id": "The same id makes a new version.",
    "add_document.name": "By default the name that the file is sent under.",
    "add_document.url": "Where it comes from. It is not fetched.",
    "add_document.at": "By default its own date, or else now.",
    "add_document.extract": "Whether to draw facts from it.",
    "add_document.encoding ingest_chat.encoding": "Of a text file that is not Unicode.",
    "extract.schema": "XMD text, to try it out.",
    "search.all": "Ended and superseded memories too.",
    "search.metadata context.metadata": "Pairs that the episode must have.",
    "search.entity": "Only memories about it, by any of its names.",
    "context.entity": "Only this entity's profile and memories.",
    "timeline.facts": "A fact's id. May be repeated.",
    "count.kind": "A word or phrase, such as trip.",
    "count.since count.until": "ISO 8601. A bare date includes that day.",
    "rename": "`Type.old=new`, or `Old=New`.",
    "convert clear drop rekey": "`Type` or `Type.field`. May be repeated.",
    "write_records.records": "Each: `type`, `values`, and `id`, `key` or `delete`.",
    "write_records.episode load_records.episode": "An id, with which a retry counts once.",
    "if_position": "409 unless the log is still there.",
    "where": "`plan=pro`, `seats>5`.",
    "record.name lineage.name": "An id, the value of a one-field key, or the key as a JSON object.",
    "sql.limit cypher.limit": "Rows, up to 100,000.",
    "sql.timeout_s cypher.timeout_s": "Up to 300.",
    "author": "By default the key's name, or `operator`.",
    "edits.author": "Only by them.",
    "dream.now": "The moment to take for the present.",
    "reprocess.episodes": "By default, all.",
    "reprocess.review": "The new claims wait for approval.",
    "revert.edits approve.edits decline.edits": "By default, all of the dream's.",
    "revert.since": "Every run and alias since then.",
    "erase.entity": "Every episode and record that mentions it.",
    "erase.everything": "The whole namespace.",
    "erase.dry_run": "Only a preview.",
    "steering": "Instructions for a model that extracts.",
    "dreaming": "If false, no dream runs here.",
    "buckets": "A profile's topics, described.",
}
"""Under the arguments that each is for. A bare name holds for every method."""
_BY_NAME = {name: text for names, text in _DESCRIPTIONS.items() for name in names.split()}


def description_of(endpoint: Endpoint, argument: str) -> str | None:
    return _BY_NAME.get(f"{endpoint.method.__name__}.{argument}") or _BY_NAME.get(argument)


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

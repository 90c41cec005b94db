"""The body of each route, made from the signature of its method."""

from collections.abc import Mapping
from inspect import Parameter
from typing import Annotated, Any

from fastapi import UploadFile
from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    Json,
    StrictBool,
    StrictFloat,
    StrictInt,
    create_model,
    field_validator,
)
from pydantic.alias_generators import to_pascal

from ...memory.access.keys import KeyInput
from ...memory.core.bounded import Input
from ...memory.core.episodes import EpisodeInput, Text
from ...memory.documents.requests import DocumentInput, DocumentLabels
from ...memory.edits.manual import EditInput
from ..arguments import wire_type
from ..operations import Endpoint
from .openapi import description_of


class Body(Input):
    # FastAPI warns of a body whose schema is left until first use.
    model_config = ConfigDict(defer_build=False)

    def arguments(self) -> dict[str, Any]:
        """What is null is left to the method's default. Items stay parsed."""
        return {name.rstrip("_"): value for name, value in self if value is not None}


class UploadForm(Body):
    file: UploadFile
    metadata: Json[dict[str, Any]] | None = Field(None, description="A JSON object.")

    @field_validator("file", mode="before")
    @classmethod
    def _not_a_name(cls, given: object) -> object:
        if isinstance(given, str):
            raise ValueError("send the file itself with a file name, as curl's -F file=@PATH does")
        return given

    def arguments(self) -> dict[str, Any]:
        """A form sends a field that was left blank as empty text."""
        return {name: value for name, value in super().arguments().items() if value != ""}


class _TextOrUrl(DocumentInput):
    content: str | None = Field(None, description="The text itself. Left out, `url` is fetched.")


class BatchDocument(DocumentInput):
    content: str


_BASES: Mapping[str, type[Input]] = {
    "ingest": EpisodeInput,
    "add_document": _TextOrUrl,
    "update_document": DocumentLabels,
    "create_key": KeyInput,
    "ingest_chat": UploadForm,
    "upload_document": UploadForm,
}
"""Where there is a model of the request already. The signature adds what that lacks."""

_TYPES: Mapping[str, Any] = {
    "ingest_batch.episodes": list[EpisodeInput],
    "add_documents.documents": list[Annotated[BatchDocument, AfterValidator(dict)]],
    "edit.edits": list[EditInput],
    "write_records.records": list[Any],
    "erase.everything": StrictBool,
    "erase.dry_run": StrictBool,
    "context.entity": Text,
    "agent": Text,
    "session": Text,
    "if_position": StrictInt,
    "limit": StrictInt,
    "timeout_s": StrictFloat,
}
"""Where a signature says too little. A bare name holds for every route."""


def body_of(endpoint: Endpoint) -> type[Body]:
    base = _BASES.get(endpoint.name, Body)
    fields: dict[str, Any] = {}
    for name, parameter in endpoint.parameters.items():
        if name in base.model_fields:
            continue
        kind = _TYPES.get(f"{endpoint.name}.{name}") or _TYPES.get(name)
        kind = kind or wire_type(parameter.annotation, as_text=False)
        is_required = parameter.default is Parameter.empty
        # A read takes null for any option. A write must not take it for "no dry run".
        if parameter.default is None or ("as_of" in endpoint.parameters and not is_required):
            kind = kind | None
        is_taken = hasattr(Body, name)  # Pydantic has a `schema` of its own.
        fields[name + "_" * is_taken] = (
            kind,
            Field(
                ... if is_required else parameter.default,
                alias=name if is_taken else None,
                description=description_of(endpoint, name),
            ),
        )
    bases = base if issubclass(base, Body) else (base, Body)
    model: Any = create_model(
        f"{to_pascal(endpoint.name)}Request", __base__=bases, __module__=__name__, **fields
    )
    return model

"""The settings of readers, the URL fetcher and connectors."""

import json
from typing import Annotated, cast

from pydantic import BeforeValidator, Field, field_validator

from ...events.claims import Frozen
from ..core.checks import check_namespace


class SyncSource(Frozen):
    """A place to sync from. It names the variables that hold its secrets, never the secrets."""

    source: str
    namespace: Annotated[str, BeforeValidator(check_namespace)] | None = None
    """By default, the one that is asked to sync."""
    encoding: str | None = None
    endpoint: str | None = None
    user_variable: str | None = None
    secret_variable: str | None = None


def _listed(sources: object) -> object:
    """A variable holds the list as JSON, and a bare string stands for a source with defaults."""
    if isinstance(sources, str):
        sources = json.loads(sources) if sources.lstrip().startswith("[") else [sources]
    if not isinstance(sources, list):
        return sources
    return [{"source": s} if isinstance(s, str) else s for s in cast(list[object], sources)]


class DocumentSettings(Frozen):
    ocr_languages: str = Field(
        "eng", pattern=r"^\w+(\+\w+)*$", description="Tesseract's languages, such as eng+deu."
    )
    whisper_model: str | None = Field(
        None, description="A folder or a Hugging Face repository with a Whisper model in ONNX."
    )
    allowed_networks: str | None = Field(
        None, description="Private networks that a fetched URL may lead to, such as 10.0.0.0/8."
    )
    sync_sources: Annotated[tuple[SyncSource, ...] | None, BeforeValidator(_listed)] = Field(
        None, description="The folders, feeds, buckets and mailboxes to sync."
    )

    @field_validator("allowed_networks")
    @classmethod
    def _known_networks(cls, listed: str | None) -> str | None:
        from .fetcher import networks

        networks(listed)
        return listed

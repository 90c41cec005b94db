"""An import's result as a person reads it."""

from collections.abc import Iterable

from pydantic import BaseModel

from ...memory.imports.results import Imported
from .hints import suggest
from .layout import Part


def parts(result: BaseModel) -> Iterable[Part] | None:
    if not isinstance(result, Imported):
        return None
    aliases = f" Aliases added: {result.aliases:,}." if result.aliases else ""
    failed = [f"Extractions that failed: {result.failed:,}. Run `{suggest('retry')}`."]
    return [
        f"Episodes added from {result.product}: {result.added:,}. Already stored: "
        f"{result.already_stored:,}.{aliases} Position {result.position}.",
        f"Digest: {result.digest}",
        *(failed if result.failed else ()),
    ]

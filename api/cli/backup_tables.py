"""Backups as a person reads them."""

from collections.abc import Iterable

from pydantic import BaseModel
from rich.table import Table

from ...memory.operations.results import Backup
from .layout import table, when


def parts(result: BaseModel) -> Iterable[str | Table] | None:
    if not isinstance(result, Backup):
        return None
    heading = f"The backup of {when(result.taken_at)} holds"
    if not result.namespaces:
        return [f"{heading} no namespaces."]
    rows = [(name, str(position)) for name, position in result.namespaces.items()]
    return [
        f"{heading}:",
        table(("Namespace", "Position"), rows),
        f"The log: {result.log}",
        f"Erasures and revocations are included up to {when(result.erasures_until)}.",
    ]

"""API keys as a person reads them."""

from collections.abc import Iterable

from pydantic import BaseModel
from rich.table import Table

from ...memory.access.results import ApiKey, ApiKeys, KeyChanged, KeyMade
from .layout import Part, table, when


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case KeyMade():
            return ["This secret is not shown again:", result.secret, _table([result.key])]
        case KeyChanged():
            return [f"The key {result.key.name} is revoked."]
        case ApiKeys(keys=[]):
            return ["There are no keys, so the server answers on loopback only, and asks for none."]
        case ApiKeys():
            return [_table(result.keys)]
        case _:
            return None


def _table(keys: Iterable[ApiKey]) -> Table:
    headings = ("Key", "Status", "Role", "Namespaces", "Fields", "Calls a minute", "Expires")
    return table(headings, map(_row, keys))


def _row(key: ApiKey) -> list[str]:
    fields = [*key.read_fields, *(f"{path} (write)" for path in key.write_fields)]
    return [
        key.name,
        key.status,
        key.role,
        ", ".join(key.namespaces),
        ", ".join(fields) or "all",
        f"{key.rate:,}",
        when(key.expires) if key.expires else "never",
    ]

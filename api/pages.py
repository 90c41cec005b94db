"""Every page of a listing, from a home or from a server."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

from ..memory.core.checks import MAX_PAGE
from ..memory.documents.results import Document

if TYPE_CHECKING:
    from ..memory.facade import Memory
    from .client.clients import Client

Backing: TypeAlias = "Memory | Client"


def every_document(memory: Backing, prefix: str | None = None) -> Iterator[Document]:
    """As they stood when the first page was read."""
    page = memory.documents(prefix=prefix, limit=MAX_PAGE)
    yield from page.documents
    while cursor := page.next:
        page = memory.documents(
            prefix=prefix, limit=MAX_PAGE, cursor=cursor, known_at=page.position
        )
        yield from page.documents

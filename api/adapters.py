"""Every page of a listing, from a home or from a server."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from ..memory.core.checks import MAX_PAGE
from ..results import Document, Documents, Edits, Facts

if TYPE_CHECKING:
    from ..memory.facade import Memory
    from .client.clients import Client

Backing: TypeAlias = "Memory | Client"
Page = TypeVar("Page", Documents, Edits, Facts)


def pages(read: Callable[..., Page], **options: Any) -> Iterator[Page]:
    """As they stood when the first was read."""
    yield (page := read(limit=MAX_PAGE, **options))
    while page.next:
        yield (page := read(limit=MAX_PAGE, cursor=page.next, known_at=page.position, **options))


def every_document(memory: Backing, prefix: str | None = None) -> Iterator[Document]:
    return (each for page in pages(memory.documents, prefix=prefix) for each in page.documents)

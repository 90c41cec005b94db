"""What the adapters for agents and for other products share, on a home or on a server."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from ..memory.core.checks import MAX_PAGE
from ..results import Document, DocumentDetail, Documents, Edits, Facts
from ..runtime.errors import Conflict, NotFound

if TYPE_CHECKING:
    from ..memory.facade import Memory
    from .client.clients import Client

Backing: TypeAlias = "Memory | Client"
T = TypeVar("T")
Page = TypeVar("Page", Documents, Edits, Facts)


def pages(read: Callable[..., Page], **options: Any) -> Iterator[Page]:
    """As they stood when the first was read."""
    yield (page := read(limit=MAX_PAGE, **options))
    while page.next:
        yield (page := read(limit=MAX_PAGE, cursor=page.next, known_at=page.position, **options))


def every_document(memory: Backing, prefix: str | None = None) -> Iterator[Document]:
    return (each for page in pages(memory.documents, prefix=prefix) for each in page.documents)


def document_or_none(memory: Backing, id: str) -> DocumentDetail | None:
    try:
        return memory.document(id)
    except NotFound:
        return None


def version_of(found: DocumentDetail | None) -> int:
    """As `if_version` takes it."""
    return found.document.version if found else 0


def rewrite(memory: Backing, id: str, write: Callable[[DocumentDetail | None], T]) -> T:
    """`write` stores what it makes of the document, with `if_version`. It runs again whenever
    another writer got in first, in any process, so that neither's text is lost."""
    old = document_or_none(memory, id)
    while True:
        try:
            return write(old)
        except Conflict:
            tried, old = old, document_or_none(memory, id)
            if version_of(old) == version_of(tried):
                raise

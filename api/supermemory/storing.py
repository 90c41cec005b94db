"""A request to store something, as the arguments of `add_document`."""

import re
import secrets
import threading
from collections.abc import Generator, Iterable
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Literal

from ...memory.documents.results import Document
from ...memory.facade import Memory
from ...runtime.errors import InvalidInput, NotFound
from .parameters import Body

_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_WAITED_BYTES = 256 << 10
_WAITED_DOCUMENTS = 25
_NO_FACTS = "superrag"
_APPENDING = [threading.Lock() for _ in range(64)]


class Labels(Body):
    supporting_context: str | None = None
    metadata: dict[str, Any] | None = None
    group: dict[str, Any] | None = None
    date: str | None = None


class Processing(Body):
    task_type: Literal["memory", "superrag"] | None = None
    dreaming: Literal["dynamic", "instant"] | None = None
    """It makes no difference: each document is read as it comes."""


class Options(Labels, Processing):
    pass


def arguments(
    labels: Labels, task: Processing, old: Document | None, **more: Any
) -> dict[str, Any]:
    if labels.group:
        raise InvalidInput(
            "Hitherto does not support `group`. Use a namespace to isolate memories, or `metadata` "
            "to filter them."
        )
    if labels.supporting_context:
        raise InvalidInput(
            "Hitherto does not support `supportingContext` on a document. Set it on the namespace."
        )
    # The stamp carries the task over to the versions that name none.
    stamp = task.task_type or (old.stamp if old else None)
    given = {"metadata": labels.metadata, "at": labels.date, "stamp": stamp}
    return given | {"extract": stamp != _NO_FACTS} | more


def new_id() -> str:
    return f"d{secrets.token_hex(10)}"


def is_url(content: str) -> bool:
    return bool(_URL.fullmatch(content.strip()))


def is_quick(size: int, count: int = 1) -> bool:
    """Whether to answer once the facts are drawn. The client gives up after a minute."""
    return size <= _WAITED_BYTES and count <= _WAITED_DOCUMENTS


def stored(memory: Memory, id: str | None) -> tuple[Document | None, str]:
    """The document of that id, and its text."""
    with suppress(NotFound):
        if id is not None:
            detail = memory.document(id)
            return detail.document, detail.text
    return None, ""


def appended(text: str, more: str) -> str:
    """A retry adds nothing, and a conversation that comes again whole adds only its new turns."""
    if not more.strip():
        raise InvalidInput("content is empty.")
    if not text or more.startswith(f"{text.rstrip()}\n"):
        return more
    return text if f"\n\n{text}".endswith(f"\n\n{more}") else f"{text}\n\n{more}"


@contextmanager
def appending(memory: Memory, ids: Iterable[str | None]) -> Generator[None]:
    """Two appends to one document must not both start from the same text."""
    with ExitStack() as held:
        for number in sorted({hash((memory.namespace, id)) % len(_APPENDING) for id in ids if id}):
            held.enter_context(_APPENDING[number])
        yield

"""What a connector does: it lists what its source holds, and reads an item when asked."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol
from urllib.parse import quote

from ....events.claims import Role


class SourceItem(NamedTuple):
    id: str
    """The document's id. It names the source too, and holds no secret."""
    name: str
    stamp: str
    """Changes whenever the content does, and costs no download."""
    read: Callable[[], bytes]
    """Raises `InvalidInput` if this item fails, and `Unavailable` if the source does."""
    title: str | None = None
    at: datetime | None = None
    url: str | None = None
    role: Role | None = None


def always(stamp: str) -> bool:
    return True


def never(stamp: str) -> bool:
    return False


class Listing(NamedTuple):
    items: Sequence[SourceItem]
    cursor: str = ""
    """Lets the next listing see at once that nothing has changed."""
    would_list: Callable[[str], bool] = always
    """Whether an item with this stamp would be listed if it still existed."""
    problems: Sequence[tuple[str, str]] = ()
    """The parts that could not be listed, and why."""


class Connector(Protocol):
    @property
    def name(self) -> str:
        """The same for the same source. It holds no secret."""
        ...

    @property
    def prefix(self) -> str:
        """How the id of each of its items starts."""
        ...

    def list(self, cursor: str) -> Listing | None:
        """Every page of the source, or None if it is as it was at `cursor`."""
        ...

    def close(self) -> None: ...


def printable(name: str) -> str:
    """Fit for an id, whatever a file is called."""
    escaped = "".join(c if c.isprintable() else quote(c, errors="surrogateescape") for c in name)
    return escaped[:-1] + "%20" if escaped.endswith(" ") else escaped


def mark(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]

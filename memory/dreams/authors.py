"""In whose name an edit is made."""

from ...events.api_keys import acting_key
from ...runtime.errors import InvalidInput
from ..core.checks import check_text

DREAM = "dream"
ERASURE = "erasure"

# A dream may take back its own edits, and erasure reads them as drawn from what was said.
_RESERVED = (DREAM, ERASURE)


def author_of(given: str | None = None) -> str:
    """The name that a caller gave, or else that of their key."""
    if given is None:
        key = acting_key() or "operator"
        return f"key:{key}" if key.casefold() in _RESERVED else key
    if check_text(given, "author").strip().casefold() in _RESERVED:
        raise InvalidInput(
            f"author: {given!r} is kept for Hitherto's own edits. Give another name."
        )
    return given

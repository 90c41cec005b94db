"""Optional parts, and how to install one that is missing."""

from collections.abc import Generator
from contextlib import contextmanager

from .errors import Unavailable


@contextmanager
def needing_extra(extra: str) -> Generator[None]:
    """Wraps the imports that the extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Unavailable(
            f"This needs Hitherto's `{extra}` extra ({error.name} is missing). In Hitherto's "
            f"source folder, run: pip install '.[{extra}]'"
        ) from error

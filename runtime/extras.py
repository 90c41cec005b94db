"""Optional parts, and how to install one that is missing."""

import os
import shlex
import sys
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
            f"This needs Hitherto's `{extra}` extra ({error.name} is missing). {_remedy(extra)}"
        ) from error


def _remedy(extra: str) -> str:
    """Names the extra's packages, and not the folder, wheel or repository that Hitherto came from.

    That may be gone or hold another version by now, and its address is not for every caller.
    """
    from importlib.metadata import distributions
    from importlib.util import find_spec

    ours = next(iter(distributions(name="hitherto")), None)
    declared = [line.partition(";") for line in (ours and ours.requires) or ()]
    wanted = [name.strip() for name, _, marker in declared if f'extra == "{extra}"' in marker]
    if not ours or not wanted:
        return f"In Hitherto's source folder, run: pip install '.[{extra}]'"
    # A bare `pip` may belong to another environment, and this one may have none.
    if find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    elif (ours.read_text("INSTALLER") or "").strip() == "uv":
        installer = ["uv", "pip", "install", "--python", sys.executable]
    else:
        installer = ["pip", "--python", sys.executable, "install"]
    return f"To add it, run: {' '.join(map(_quoted, [*installer, *wanted]))}"


def _quoted(word: str) -> str:
    quoted = shlex.quote(word)
    return f'"{word}"' if os.name == "nt" and quoted != word else quoted

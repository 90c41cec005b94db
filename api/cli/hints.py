"""Commands that a result suggests. Pasted, they must reach the memory that it came from."""

import shlex
from contextvars import ContextVar

from ...memory.facade import Memory
from ...memory.settings import find_home
from .. import default_namespace

_flags: ContextVar[tuple[str, ...]] = ContextVar("flags", default=())


def aim_at(memory: Memory) -> None:
    namespace = () if memory.namespace == default_namespace() else ("-n", memory.namespace)
    home = () if memory.home == find_home(None) else ("--home", str(memory.home))
    _flags.set((*namespace, *home))


def suggest(*words: str) -> str:
    return shlex.join(["hitherto", *words, *_flags.get()])

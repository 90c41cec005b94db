"""What was read from a namespace's texts, kept for the next read."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

MAX_BYTES = 32 << 20
_ENTRY_BYTES, _BYTES_A_CHARACTER = 2_000, 16


class TextCache:
    """Calls a pure function with the arguments after it, or gives its earlier result. Those hold
    users' words, so they are kept with the index, where an erasure drops them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self.nbytes = 0
        """An estimate, from the length of the texts among the arguments."""

    def __call__(self, function: Callable[..., Any], *arguments: Hashable) -> Any:
        key = (function, *arguments)
        with self._lock:
            if kept := self._kept.get(key):
                self._kept.move_to_end(key)
                return kept[0]
        result = function(*arguments)
        texts = (getattr(each, "text", each) for each in arguments)
        size = _ENTRY_BYTES + _BYTES_A_CHARACTER * sum(len(t) for t in texts if isinstance(t, str))
        with self._lock:
            if size <= MAX_BYTES and key not in self._kept:
                self._kept[key] = result, size
                self.nbytes += size
            while self.nbytes > MAX_BYTES:
                self.nbytes -= self._kept.popitem(last=False)[1][1]
        return result

"""Shares the interpreter, which runs one thread at a time, in favour of short requests.

A short request hands the GIL over dozens of times, and each time waits behind every busy thread.
So long work runs one thread at a time, and pauses while a short request is under way. Every wait
has a deadline, since the work may hold a lock that the others need.
"""

import math
import threading
from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic, thread_time

_LONG_CPU_S = 0.02
_WAIT_S = 0.1
"""The longest wait, and how long a request has priority."""
_MIN_RUN = 0.25
"""Of a pause: how long the work then goes on, however many requests come."""
_STEP_S = 0.0001
_QUIET_S = 10


class _Work(threading.local):
    request: object = ()
    cpu_at_start = 0.0
    runs_until = 0.0


_request = ContextVar[object]("request", default=None)
_work = _Work()
_changed = threading.Condition()
_short: dict[object, float] = {}
"""When each request's priority ends."""
_turn: dict[object, float] = {}
"""The one long request that may run, and when its turn lapses."""
_quiet_from = 0.0


@contextmanager
def prioritised() -> Generator[None]:
    """Around a request, on the event loop. It has priority until it proves to be long."""
    global _quiet_from
    token, _work.runs_until = _request.set(request := object()), math.inf
    with _changed:
        _short[request], _quiet_from = monotonic() + _WAIT_S, monotonic() + _QUIET_S
    try:
        yield
    finally:
        _request.reset(token)
        with _changed:
            _short.pop(request, None)
            _turn.pop(request, None)
            _changed.notify_all()


def give_way() -> None:
    """For a step that long work repeats. Outside a server it does nothing."""
    if (now := monotonic()) > _quiet_from or now < _work.runs_until:
        return
    if _work.request is not (request := _request.get()):
        _work.request, _work.cpu_at_start = request, thread_time()
    paused_s = 0
    if thread_time() - _work.cpu_at_start >= _LONG_CPU_S:
        with _changed:
            _short.pop(request, None)
            _turn.pop(request, None)
            _wait_out(_turn)
            _turn.clear()
            _turn[request] = monotonic() + _WAIT_S
            paused_s = _wait_out(_short)
    _work.runs_until = monotonic() + max(_STEP_S, _MIN_RUN * paused_s)


def _wait_out(ends: dict[object, float]) -> float:
    """Gives the seconds that it waited."""
    began = monotonic()
    while (left := min(max(ends.values(), default=0), began + _WAIT_S) - monotonic()) > 0:
        _changed.wait(left)
    return monotonic() - began

"""Pausing Python's cycle collector, whose walks take a quarter of a bulk write's time."""

import gc
from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Generator[None]:
    """Whoever paused it resumes it, so writes that overlap cannot keep it off."""
    was_running = gc.isenabled()
    if was_running:
        gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()

"""Child processes that run callers' queries and read their files, under caps of time and memory.

Neither SQLite nor ladybug can be interrupted inside a function, so a runaway query ends with its
process. Jobs go to a child pickled, and its replies come back as lines of JSON.
"""

import faulthandler
import json
import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import Unavailable

MAX_CHILDREN = 4
MAX_BYTES = 1 << 30
"""What a query may take, beyond what its child holds when it starts."""
_MAX_IN_NAMESPACE = 2
_NICENESS = 5
"""Queries give way to the server's other work."""

Reply = dict[str, Any]

serving = threading.Event()
"""Set if this process is a server, which one caller's file must not bring down."""

_running: list[str] = []
"""The namespace of each query."""
_changed = threading.Condition()
_children = weakref.WeakSet["Child"]()
_is_ending = threading.Event()


@contextmanager
def place(namespace: str, wait_s: float) -> Generator[None]:
    """Among the few queries that may run at once, of which no namespace gets all."""

    def is_free() -> bool:
        return len(_running) < MAX_CHILDREN and _running.count(namespace) < _MAX_IN_NAMESPACE

    with _changed:
        if not _changed.wait_for(is_free, wait_s):
            raise Unavailable("Too many queries are running. Try again.")
        _running.append(namespace)
    try:
        yield
    finally:
        with _changed:
            _running.remove(namespace)
            _changed.notify_all()


class Child:
    """Runs a module that calls `serve`. It ends when it is closed or dropped, or its parent is."""

    def __init__(self, module: str, folder: Path | None = None) -> None:
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
        except OSError as error:
            raise Unavailable(f"Cannot start a process: {error}.") from error
        self.close: Callable[[], object] = weakref.finalize(self, _end, self._process)
        with _changed:
            _children.add(self)
        if _is_ending.is_set():
            self.close()
            raise Unavailable("The server is stopping.")

    def kill(self) -> None:
        """Unlike `close`, it may be called while another thread waits for a reply."""
        self._process.kill()

    @property
    def is_alive(self) -> bool:
        """Never in a fork of its parent, which cannot wait for it."""
        return self._process.poll() is None

    def ask(self, job: object, timeout_s: float) -> Reply:
        """Raises `TimeoutError`. Any other failure is the reply's `error`."""
        jobs, replies = self._process.stdin, self._process.stdout
        assert jobs and replies
        deadline, line = time.monotonic() + timeout_s, b""
        try:
            with suppress(OSError):
                pickle.dump((job, timeout_s), jobs)
                jobs.flush()
                line = replies.readline()
        finally:
            if not line.endswith(b"\n"):
                self.close()
        if line.endswith(b"\n"):
            return json.loads(line)
        if time.monotonic() >= deadline:
            raise TimeoutError(f"no answer within {timeout_s:g} s")
        status = self._process.returncode
        return {"error": f"it crashed (exit status {status}).", "status": status}


def end_all() -> None:
    """For a process that is about to exit, and would wait for the threads that wait for them."""
    _is_ending.set()
    with _changed:
        for child in _children:
            child.kill()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def serve(answer: Callable[[Any], Reply]) -> None:
    """The child's side."""
    if sys.platform != "win32":
        os.nice(_NICENESS)
    with suppress(EOFError):
        while True:
            job, timeout_s = pickle.load(sys.stdin.buffer)
            # This thread needs no GIL, and ends the process even if the parent has been killed.
            faulthandler.dump_traceback_later(max(timeout_s, 0.001), exit=True)
            with _cap_lifted_after():
                try:
                    line = json.dumps(answer(job))
                except MemoryError:
                    line = json.dumps({"error": f"it needs over {MAX_BYTES >> 30} GiB of memory."})
                except Exception as error:
                    line = json.dumps({"error": str(error) or type(error).__name__})
            faulthandler.cancel_dump_traceback_later()
            print(line, flush=True)
            del job, line


def cap_memory(max_bytes: int = MAX_BYTES) -> None:
    """For the rest of the child's job. Only Linux enforces it."""
    if sys.platform == "linux":
        import resource

        pages = int(Path("/proc/self/statm").read_text().split()[0])
        cap = pages * resource.getpagesize() + max_bytes
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or cap < soft:
            resource.setrlimit(resource.RLIMIT_AS, (cap, hard))


@contextmanager
def _cap_lifted_after() -> Generator[None]:
    with ExitStack() as after:
        if sys.platform == "linux":
            import resource

            limits = resource.getrlimit(resource.RLIMIT_AS)
            after.callback(resource.setrlimit, resource.RLIMIT_AS, limits)
        yield

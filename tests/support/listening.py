"""The real server on a loopback port, in a thread: a process of its own takes seconds to start."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from hitherto.api.server import create_app


@contextmanager
def listening(memory):
    """Gives its URL."""
    server = uvicorn.Server(uvicorn.Config(create_app(memory), log_config=None, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()

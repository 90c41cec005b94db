"""The real application on a loopback port, in a thread of this process."""

import runpy
import socket
import threading
from contextlib import contextmanager

import uvicorn
from paths import ROOT

from hitherto.api.http.observer import Observer
from hitherto.api.server import create_app

EXAMPLES = ROOT / "examples"


@contextmanager
def served(memory):
    """Its URL."""
    config = uvicorn.Config(Observer(create_app(memory)), log_config=None, ws="none")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def run_example(name, monkeypatch, capsys, **environment):
    """What it prints."""
    for variable, value in {"HITHERTO_EMBEDDINGS": "none", **environment}.items():
        monkeypatch.setenv(variable, value)
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out

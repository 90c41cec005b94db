"""The back ends that the conformance suites run on, and what a test may do behind their backs."""

from contextlib import contextmanager

from hitherto.events.sqlite_log import SqliteLog
from hitherto.graph.sqlite_store import SqliteStore

NAMES = ["embedded"]


class Embedded:
    def __init__(self, home):
        self.home = home
        home.mkdir(exist_ok=True)

    def open_log(self):
        return SqliteLog(self.home / "log.db")

    def open_graph(self):
        return SqliteStore(self.home / "graph.db")

    def delete_graph(self):
        """Close every `Memory` first."""
        for path in self.home.glob("graph.db*"):
            path.unlink()


@contextmanager
def prepared(name, home, monkeypatch):
    yield {"embedded": Embedded}[name](home)

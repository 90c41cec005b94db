import os

import backends
import pytest
from hypothesis import HealthCheck, settings

from hitherto import Memory

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own home, settings or keys."""
    for name in list(os.environ):
        if name.startswith(("HITHERTO_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HITHERTO_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(params=backends.NAMES)
def backend(request, home, monkeypatch):
    """Runs a test on each pairing of log and graph. Ask for it before `memory`."""
    with backends.prepared(request.param, home, monkeypatch) as prepared:
        yield prepared


@pytest.fixture
def open_memory(home):
    """Opens another `Memory` on the test's home; on keywords alone unless told otherwise."""
    opened = []

    def open_one(**settings):
        opened.append(Memory(**{"home": home, "embeddings": "none", **settings}))
        return opened[-1]

    yield open_one
    for memory in opened:
        memory.close()


@pytest.fixture
def memory(open_memory):
    return open_memory()

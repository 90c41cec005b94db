import gc
import os
import sys
from types import SimpleNamespace

import backends
import pytest
from backends import servers
from hypothesis import HealthCheck, settings
from scripted_claude import ScriptedClaude
from scripted_openai import ScriptedOpenAI

from hitherto import Memory

GIVEN = {
    name.removeprefix("HITHERTO_TEST_"): value
    for name, value in os.environ.items()
    if name.startswith("HITHERTO_TEST_") and value
}

# No test or fixture sees the user's own servers, settings or keys. Workers inherit the rest.
for name in list(os.environ):
    if name.startswith(("HITHERTO_", "ANTHROPIC_", "OPENAI_")) and not name.startswith(
        "HITHERTO_TEST_"
    ):
        del os.environ[name]

# Or each of the many child processes would compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# Its idle threads spin, in every process that imports numpy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line(
        "markers",
        "embedded_will_do: asks nothing of a back end that other tests do not, "
        "so only a full run (HITHERTO_TEST_FULL=1) repeats it on the servers",
    )
    config.addinivalue_line("markers", "slow: only a full run has it")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, one worker takes all that use the shared servers, so they start once.

    Other files each stay with one worker. The longest go first, so that the workers end together.
    """

    def uses_shared_servers(item):
        backend = item.callspec.params.get("backend") if hasattr(item, "callspec") else None
        asked = {"kafka_server", "neo4j_server"}.intersection(item.fixturenames)
        return bool(asked) or backend not in (None, "embedded")

    if not backends.IS_FULL_RUN:
        items[:] = [
            item
            for item in items
            if not (uses_shared_servers(item) and item.get_closest_marker("embedded_will_do"))
            and not item.get_closest_marker("slow")
        ]
    items.sort(
        key=lambda item: (not uses_shared_servers(item), "new_server" not in item.fixturenames)
    )
    for item in items:
        group = "servers" if uses_shared_servers(item) else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_finish():
    """Spares the garbage collector its walks through the modules and the collected tests."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def new_server(tmp_path_factory):
    """Makes a server, not yet started, that a test may kill: `with new_server("kafka") as it`."""
    if missing := servers.missing_tools():
        pytest.skip(f"starting a server needs {' and '.join(missing)}")

    def make(name, **options):
        folder = tmp_path_factory.mktemp(name)
        if name == "kafka":
            return servers.Kafka(folder, **options)
        version = GIVEN.get("NEO4J_VERSION", servers.NEO4J_VERSION)
        return servers.Neo4j(folder, version, java_home=GIVEN.get("NEO4J_JAVA_HOME"), **options)

    return make


@pytest.fixture(scope="session")
def kafka_server(request):
    """Has `.address`."""
    if "KAFKA" in GIVEN:
        yield SimpleNamespace(address=GIVEN["KAFKA"])
    else:
        with request.getfixturevalue("new_server")("kafka") as server:
            yield server


@pytest.fixture(scope="session")
def neo4j_server(request):
    """Has `.url` and `.password`."""
    if "NEO4J" in GIVEN:
        yield SimpleNamespace(url=GIVEN["NEO4J"], password=GIVEN.get("NEO4J_PASSWORD", ""))
    else:
        with request.getfixturevalue("new_server")("neo4j") as server:
            yield server


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own home."""
    monkeypatch.setenv("HITHERTO_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(params=backends.PAIRINGS if backends.IS_FULL_RUN else backends.BOTH_ENDS)
def backend(request, home, monkeypatch):
    """Runs a test embedded, and on Kafka with Neo4j. Ask for it before `memory`."""
    with backends.prepared(request.param, home, monkeypatch, request.getfixturevalue) as prepared:
        yield prepared


@pytest.fixture
def claude(monkeypatch):
    """The scripted server. Ask for it before `memory`."""
    with ScriptedClaude() as server:
        server.install(monkeypatch)
        yield server


@pytest.fixture(params=[ScriptedClaude, ScriptedOpenAI])
def llm(request, monkeypatch):
    """The same, behind each transport in turn."""
    with request.param() as server:
        server.install(monkeypatch)
        yield server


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

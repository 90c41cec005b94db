"""The compose file's services, each killed in turn under a write load."""

import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from typing import NamedTuple

import backends
import composed
import httpx2
import pytest
from backends import commit_after, eventually

from hitherto import Unavailable
from hitherto.events.commits import Head
from hitherto.graph.neo4j.store import Neo4jStore
from hitherto.memory.settings import load_settings
from hitherto.runtime.errors import OutcomeUnknown

pytestmark = pytest.mark.slow

NAMESPACES = ("a", "d")
"""On different partitions."""
HANG_S = 60
"""Long, because a Neo4j that has just started is slow to plan its first queries."""


class Answer(NamedTuple):
    writer: int
    namespace: str
    episode: str
    status: int


class Load:
    """A writer for each API and namespace. Each sends an episode until it is acknowledged."""

    def __init__(self, urls):
        self.writers = [(url, namespace) for url in urls for namespace in NAMESPACES]
        self.answers = []
        self._pause_s = 0.25
        self._stop = threading.Event()
        self._running = []

    @contextmanager
    def running(self):
        with ThreadPoolExecutor(len(self.writers)) as pool:
            self._running = [pool.submit(self._write, n) for n in range(len(self.writers))]
            try:
                yield self
            finally:
                self._stop.set()
        for writer in self._running:
            writer.result()

    @contextmanager
    def slowed(self):
        usual, self._pause_s = self._pause_s, 2
        yield
        self._pause_s = usual

    def until_each_gets(self, status, times=2):
        start = len(self.answers)

        def has_happened():
            for writer in self._running:
                if writer.done():
                    writer.result()
            writers = [answer.writer for answer in self.answers[start:] if answer.status == status]
            return all(writers.count(number) >= times for number in range(len(self.writers)))

        eventually(has_happened)

    def _write(self, writer):
        url, namespace = self.writers[writer]
        with httpx2.Client(base_url=url, trust_env=False, timeout=HANG_S) as client:
            for number in count():
                episode, status = f"{writer}-{number}", None
                body = {"id": episode, "text": f"Ada lives in Town{number}."}
                while status != 200:
                    if self._stop.wait(self._pause_s):
                        return
                    response = client.post(f"/v1/namespaces/{namespace}/episodes", json=body)
                    status = response.status_code
                    assert status in (200, 503), response.text
                    self.answers.append(Answer(writer, namespace, episode, status))


@pytest.fixture(scope="module")
def stack(new_server):
    """Servers that no other test uses."""
    stack = composed.Stack(new_server("kafka"), new_server("neo4j"))
    with ExitStack() as running:
        for server in (stack.kafka, stack.neo4j):
            running.callback(server.kill)
            server.launch()
        stack.kafka.wait()
        stack.neo4j.wait()
        yield stack


def health(url):
    try:
        return httpx2.get(f"{url}/api/health", trust_env=False, timeout=HANG_S).json()
    except httpx2.ConnectError:
        return None


def recorded_ids(memory):
    commits = memory.log(limit=1000)
    while True:
        events = (event for commit in commits.commits for event in commit.events)
        yield from (event["episode"] for event in events if event["type"] == "episode_recorded")
        if not commits.next:
            return
        commits = memory.log(limit=1000, known_at=commits.next)


def test_every_acknowledged_write_is_there_once(stack, home, tmp_path, monkeypatch, open_memory):
    home.mkdir()
    for name, value in stack.environment.items():
        monkeypatch.setenv(name, value)
    apis = [stack.service("api", tmp_path / name) for name in ("first", "second")]
    projector, urls = stack.service("projector", tmp_path / "projector"), [api.url for api in apis]
    with ExitStack() as running:
        for service in (*apis, projector):
            service.start()
            running.callback(service.kill)
        eventually(lambda: all((health(url) or {}).get("status") == "ok" for url in urls))
        assert apis[0].passes_its_check() and projector.passes_its_check()

        with Load(urls).running() as load:
            load.until_each_gets(200)
            for part, meanwhile in ((projector, 200), (stack.kafka, 503), (stack.neo4j, 200)):
                part.kill()
                load.until_each_gets(meanwhile)
                # So that the backlog does not depend on how long this machine takes to start it.
                with load.slowed():
                    if part is not projector:
                        assert health(urls[0])["status"] == "degraded"
                    if part is stack.neo4j:
                        assert not apis[0].passes_its_check() and not projector.passes_its_check()
                    part.start()
                    eventually(lambda: all(health(url)["status"] == "ok" for url in urls))
                load.until_each_gets(200)

        # Nothing reads this namespace, so only the projector can bring it into the graph.
        with closing(backends.OnKafka(home).open_log()) as log:
            log.append("unread", *commit_after(Head()))
        with closing(Neo4jStore(load_settings(home, {}))) as graph:
            eventually(lambda: graph.checkpoint("unread").position == 1)

        memory = open_memory()
        for namespace in NAMESPACES:
            sent = [answer for answer in load.answers if answer.namespace == namespace]
            stored = list(recorded_ids(memory.in_namespace(namespace)))
            assert len(stored) == len(set(stored))
            assert {answer.episode for answer in sent if answer.status == 200} <= set(stored)
            memory.in_namespace(namespace).retry()
            assert memory.in_namespace(namespace).verify().problems == []
        assert (memory.health().status, memory.health().pending) == ("ok", 0)
        found = httpx2.post(
            f"{urls[0]}/v1/namespaces/a/search",
            json={"query": "Where does Ada live?"},
            trust_env=False,
            timeout=HANG_S,
        )
        assert "Town" in found.json()["results"][0]["text"]
        assert "running again" in projector.output.read_text()
        for service in (*apis, projector):
            service.process.terminate()
        assert [service.process.wait(HANG_S) for service in (*apis, projector)] == [0, 0, 0]


def test_a_send_to_a_stalled_broker_has_an_unknown_outcome(stack, home, monkeypatch):
    broker = stack.kafka
    home.mkdir()
    monkeypatch.setenv("HITHERTO_KAFKA_TIMEOUT_S", "2")
    with backends.on_kafka(broker, home, monkeypatch) as on, closing(on.open_log()) as log:
        first, keys = commit_after(Head(), "x")
        second, later_keys = commit_after(first.head, "y")
        log.append("a", first, keys + later_keys)

        os.kill(broker.pid(), signal.SIGSTOP)
        try:
            with pytest.raises(OutcomeUnknown):
                log.append("a", second, later_keys)
            with pytest.raises(Unavailable):
                log.head("a")
        finally:
            os.kill(broker.pid(), signal.SIGCONT)

        def head():
            try:
                return log.head("a")
            except Unavailable:
                return None

        eventually(head)
        log.append("a", second, later_keys)
        assert [stored.body for stored in log.read("a", 0, 9)] == [first.body, second.body]


def test_a_fresh_database_holds_nothing_that_was_erased(stack, home, monkeypatch, open_memory):
    """The runbook in docs/erasure.md."""
    for name, value in stack.environment.items():
        monkeypatch.setenv(name, value)
    memory, data = open_memory(namespace="runbook"), stack.neo4j.folder / "data"

    def is_in_neo4js_files(word):
        return any(word in path.read_bytes() for path in data.rglob("*") if path.is_file())

    memory.ingest("I live in Porto.", speaker="Ana", at="2025-01-01")
    memory.ingest("I moved to Zyxwovia.", speaker="Ana", id="secret")
    memory.erase("secret")
    digest = memory.digest()
    stack.neo4j.kill()
    assert is_in_neo4js_files(b"Zyxwovia")

    for folder in ("databases", "transactions"):
        shutil.rmtree(data / folder / "neo4j")
    stack.neo4j.start()
    eventually(lambda: memory.health().status == "ok")
    assert memory.rebuild_all().namespaces["runbook"] == digest
    assert is_in_neo4js_files(b"Porto")
    assert not is_in_neo4js_files(b"Zyxwovia")

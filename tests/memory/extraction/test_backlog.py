"""A failing service pauses extraction, which resumes by itself. No episode is paid for twice."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from backends import eventually
from doors import run, spawn
from fastapi.testclient import TestClient
from markers import MARKER, values
from scripted_claude import claim, claims, failure, refusal

from hitherto import Memory
from hitherto.api.server import create_app
from hitherto.memory import engine
from hitherto.memory.extraction import queue

OSLO = "I live in Oslo."
HOUR = timedelta(hours=1)


@pytest.fixture(autouse=True)
def looks_rarely(monkeypatch):
    monkeypatch.setattr(engine, "_LOOK_EVERY_S", 3600)


@pytest.fixture
def looks_often(looks_rarely, monkeypatch):
    monkeypatch.setattr(engine, "_LOOK_EVERY_S", 0.05)


def limit():
    return failure(429, retry_after_s=3600)


def let_the_pause_end(home):
    (path,), draft = (home / "extraction").glob("*.pause"), home / "draft"
    draft.write_text(json.dumps(json.loads(path.read_text()) | {"until": str(now() - HOUR)}))
    draft.replace(path)


def now():
    return datetime.now(UTC)


def batch(count):
    return [{"text": f"Turn {number}.", "session": "s"} for number in range(count)]


def sent(claude):
    return [text for request in claude.requests for text in request.texts]


def counts(memory):
    health = memory.health()
    return health.status, health.pending, health.failed


class TestAPause:
    def test_a_limit_stops_all_calls_of_the_home(self, claude, open_memory):
        claude.otherwise, memory, before = limit(), open_memory(), now()
        results = [
            memory.ingest_batch(batch(40)),
            memory.in_namespace("other").ingest(OSLO),
            open_memory().add_document(OSLO),
            open_memory().retry(),
        ]
        memory.ingest(OSLO, wait=False)
        memory.close()

        assert len(claude.requests) == 1
        assert all("Extraction is paused" in " ".join(each.notices) for each in results)
        assert counts(open_memory()) == ("paused", 43, 0)
        pause = open_memory().health().pause
        assert before + HOUR <= pause.until <= now() + HOUR
        assert pause.asked and not pause.lasting and "429" in pause.cause

    def test_each_model_has_its_own(self, claude, open_memory):
        claude.queue(limit(), failure(429, retry_after_s=60))
        claude.otherwise = claims()
        first, second, third = (open_memory(claude_model=name) for name in "abc")
        for memory in (first, second, third, first, second):
            memory.in_namespace(memory._engine.settings.llm.model).ingest(OSLO)
            assert first.health().pause.until > now() + HOUR / 2

        assert second.health().pause.until < now() + HOUR / 2
        assert third.health().pause is None

    def test_a_command_tells_of_it_once_and_retry_fails(self, claude, home):
        claude.queue(limit())
        claude.otherwise = claims()
        assert spawn("ingest", OSLO, "--home", home).stderr.count("Extraction is paused") == 1

        held = run("retry", "--home", home, check=False)
        assert (held.returncode, held.stderr.count("Extraction is paused")) == (1, 1)
        let_the_pause_end(home)
        assert run("retry", "--home", home).returncode == 0

    def test_no_caller_sits_out_a_wait_of_seconds(self, claude, memory):
        claude.queue(failure(429, retry_after_s=20), claims())

        assert memory.ingest(OSLO).episode.status == "pending"

    def test_an_open_process_resumes_every_namespace_in_order(
        self, claude, looks_often, memory, home
    ):
        claude.queue(limit())
        claude.otherwise = claims()
        days = [f"2025-01-{day:02}" for day in range(20, 0, -1)]
        memory.ingest_batch([{"text": day, "at": day} for day in days])
        memory.in_namespace("other").ingest(OSLO)
        let_the_pause_end(home)

        eventually(lambda: not list((home / "extraction").iterdir()))
        assert counts(memory) == ("ok", 0, 0)
        assert [text for text in sent(claude)[8:] if text != OSLO] == sorted(days)

    def test_a_restart_resumes_without_a_write(self, claude, looks_often, open_memory, home):
        claude.queue(limit(), claims(claim(OSLO, "Ana", "home", "Oslo")))
        with open_memory(namespace="ana") as memory:
            memory.ingest(OSLO, speaker="Ana")
        let_the_pause_end(home)

        restarted = open_memory()
        assert eventually(lambda: values(restarted.in_namespace("ana"))) == ["Oslo"]

    @pytest.mark.parametrize("command", [lambda memory: memory.ingest(OSLO), Memory.retry])
    def test_a_short_command_finishes_every_namespace(self, claude, open_memory, home, command):
        claude.queue(limit())
        claude.otherwise = claims()
        with open_memory(namespace="ana") as memory:
            memory.ingest_batch(batch(20))
        let_the_pause_end(home)
        assert "hitherto retry" in open_memory().health().problems[0]

        with open_memory() as memory:
            command(memory)
        assert counts(open_memory()) == ("ok", 0, 0)

    def test_closing_cuts_short_what_nobody_asked_for(self, claude, looks_often, memory, home):
        claude.queue(limit())
        memory.ingest_batch(batch(24))
        claude.otherwise, background = (stall := Stall()), memory._engine.background
        let_the_pause_end(home)
        with ThreadPoolExecutor() as pool, stall.holding():
            pool.submit(memory.close)
            eventually(lambda: background.is_stopping)

        assert len(claude.requests) == 2

    def test_the_wait_grows_where_the_service_names_none(self, claude, memory):
        claude.otherwise = failure(529)
        for number, wait_s in enumerate([5, 10, 20, 40, 80, 160, 300, 300], 1):
            before, wait = now(), timedelta(seconds=wait_s)
            memory.retry() if number > 1 else memory.ingest_batch(batch(20))
            assert before + wait <= memory.health().pause.until <= now() + wait
            assert len(claude.requests) == number

        claude.otherwise = claims()
        memory.retry()
        assert counts(memory) == ("ok", 0, 0)

    def test_a_bad_key_is_tried_once_and_a_good_one_ends_it(self, claude, open_memory, monkeypatch):
        claude.otherwise = claims()
        with monkeypatch.context() as patched:
            patched.setenv("ANTHROPIC_API_KEY", "wrong")
            with open_memory() as memory:
                memory.ingest_batch(batch(20))
                (notice,) = memory.ingest(OSLO).notices
                assert memory.health().pause.lasting
        assert [request.texts[0] for request in claude.requests] == ["Turn 0.", "Hello."]
        assert "ANTHROPIC_API_KEY" in notice and "hitherto retry" in notice

        with open_memory() as memory:
            assert memory.ingest("Thanks!").episode.status == "done"
        assert counts(open_memory()) == ("ok", 0, 0)

    def test_rules_take_the_models_backlog_only_when_told(self, claude, open_memory):
        claude.otherwise = limit()
        open_memory().ingest(OSLO, id="m1")
        with open_memory(extractor="local") as local:
            assert local.ingest("Thanks!").episode.status == "done"

        assert open_memory().episode("m1").episode.status == "pending"
        assert [each.status for each in open_memory(extractor="local").retry().episodes] == ["done"]

    def test_a_forget_outlasts_an_erasure_in_a_pause(self, claude, looks_often, memory, home):
        claude.queue(claims(), claims(claim("She rows", MARKER, "sport", "rowing", mode="add")))
        memory.ingest(f"My sister is {MARKER}.", at="2025-01-01", session="s", id="secret")
        memory.forget([memory.ingest("She rows.", at="2025-01-02", session="s").facts[0].id])
        claude.queue(limit(), claims(claim("She rows", "someone", "sport", "rowing", mode="add")))
        assert "Extraction is paused" in " ".join(memory.erase("secret").notices)
        let_the_pause_end(home)

        eventually(lambda: not list((home / "extraction").iterdir()))
        assert (len(claude.requests), memory.stats().pending, values(memory)) == (4, 0, [])

    def test_a_server_shows_it_and_stays_in_service(self, claude, memory):
        claude.otherwise = limit()
        memory.ingest(OSLO)
        pause = memory.health().pause
        with TestClient(create_app(memory), base_url="http://127.0.0.1") as http:
            health, metrics = http.get("/api/health"), http.get("/metrics").text

        assert (health.status_code, health.json()["status"]) == (200, "paused")
        assert health.json()["pause"] == pause.model_dump(mode="json")
        assert "hitherto_extraction_paused 1.0" in metrics
        end = metrics.split('hitherto_extraction_pause_end_seconds{cause="passing"} ')[1].split()[0]
        assert float(end) == pause.until.timestamp()


class TestOneBadTurn:
    def test_a_refused_turn_fails_alone(self, claude, memory):
        claude.otherwise = lambda request: refusal() if "Turn 3." in request.texts else claims()
        result = memory.ingest_batch(batch(20))

        assert [n for n, each in enumerate(result.episodes) if each.status != "done"] == [3]
        assert counts(memory) == ("ok", 0, 1)

    def test_a_turn_that_draws_server_errors_does_not_block_the_rest(self, claude, memory):
        claude.otherwise = lambda request: failure(500) if "Turn 3." in request.texts else claims()
        first = memory.ingest_batch(batch(20))
        assert counts(memory) == ("paused", 20, 0)
        memory.retry()

        assert counts(memory) == ("ok", 0, 1)
        assert memory.episode(first.episodes[3].id).episode.status == "failed"

    def test_one_namespaces_settings_do_not_pause_the_home(self, claude, memory):
        claude.otherwise = lambda request: failure(403) if "Odd" in request.system else claims()
        memory.configure(steering="Odd steering.")

        assert memory.ingest(OSLO).episode.status == "failed"
        assert memory.in_namespace("other").ingest(OSLO).episode.status == "done"

    @pytest.mark.parametrize(("status", "hello"), [(500, failure(500)), (429, claims())])
    def test_no_turn_is_blamed_for_the_service(self, claude, memory, status, hello):
        claude.otherwise = lambda request: hello if request.texts == ["Hello."] else failure(status)
        memory.ingest_batch(batch(20))
        memory.retry()

        assert counts(memory) == ("paused", 20, 0)


class Stall:
    """A reply that is held back until told."""

    def __init__(self):
        self._began, self._may_end = threading.Event(), threading.Event()

    def __call__(self, request):
        self._began.set()
        assert self._may_end.wait(90)
        return claims()

    @contextmanager
    def holding(self):
        try:
            assert self._began.wait(90)
            yield
        finally:
            self._may_end.set()


on_each_log = pytest.mark.parametrize("backend", ["embedded", "kafka"], indirect=True)


@pytest.fixture
def second_home(backend, home, tmp_path):
    """On Kafka, another home on the same log."""
    return home if backend.name == "embedded" else tmp_path / "second"


_INGEST = """
import sys
from hitherto import Memory
from hitherto.events.kafka import leases
leases._TERM_S = 6
with Memory(sys.argv[1], embeddings="none") as memory:
    memory.ingest(sys.argv[2], id="m1")
"""


@contextmanager
def ingesting(home):
    with subprocess.Popen([sys.executable, "-P", "-c", _INGEST, home, OSLO]) as process:
        try:
            yield process
        finally:
            process.kill()


def waits(memory):
    return memory._engine.extractions._waiting._value < queue._MAX_WAITING


class TestPaidOnce:
    def test_an_id_sent_again_waits_for_the_first(self, claude, memory):
        claude.otherwise = stall = Stall()
        with ThreadPoolExecutor() as pool:
            calls = [pool.submit(memory.ingest, OSLO, id="m1")]
            with stall.holding():
                calls.append(pool.submit(memory.ingest, OSLO, id="m1"))
                eventually(lambda: waits(memory))

        assert [call.result().episode.status for call in calls] == ["done", "done"]
        assert sent(claude) == [OSLO]

    def test_a_queued_document_that_a_retry_reaches_first(self, claude, memory, monkeypatch):
        claude.otherwise, queued = (stall := Stall()), []
        monkeypatch.setattr(memory._engine.background, "submit", lambda _, job: queued.append(job))
        memory.add_document(OSLO, wait=False)
        with ThreadPoolExecutor() as pool:
            calls = [pool.submit(memory.retry)]
            with stall.holding():
                calls += [pool.submit(job) for job in queued]
                eventually(lambda: waits(memory))

        assert not any(call.exception() for call in calls)
        assert sent(claude) == [OSLO]

    @on_each_log
    def test_another_process_is_waited_for(self, claude, second_home, memory):
        claude.queue(stall := Stall())
        claude.otherwise = claims()
        with ingesting(second_home) as process, ThreadPoolExecutor() as pool:
            with stall.holding():
                assert memory.ingest("Thanks!").episode.status == "done"
                retry = pool.submit(memory.retry)
                eventually(lambda: waits(memory))
            assert process.wait(90) == 0

        assert [each.status for each in retry.result().episodes] == ["done"]
        assert sent(claude) == [OSLO, "Thanks!"]

    @on_each_log
    def test_a_killed_holder_is_taken_over(self, claude, second_home, memory):
        claude.queue(stall := Stall(), claims())
        with ingesting(second_home) as process, ThreadPoolExecutor() as pool, stall.holding():
            retry = pool.submit(memory.retry)
            eventually(lambda: waits(memory))
            process.kill()
            assert [each.status for each in retry.result(90).episodes] == ["done"]

        assert memory.verify().ok

    def test_a_killed_process_is_followed_up_unasked(self, claude, looks_often, home, open_memory):
        claude.queue(stall := Stall(), claims())
        with ingesting(home) as process, stall.holding():
            memory = open_memory()
            process.kill()
            eventually(lambda: memory.episode("m1").episode.status == "done")

    @on_each_log
    def test_racing_homes_share_out_the_ids(self, claude, second_home, open_memory):
        leases = [open_memory(home=second_home), open_memory()]
        leases = [each._engine.extractions._leases for each in leases] * 2
        ids, together = [f"m{number}" for number in range(10)], threading.Barrier(4)

        def take(number):
            together.wait(90)
            with leases[number].take("default", ids[number:]) as mine:
                together.wait(90)
                return sorted(mine)

        for _ in range(5):
            with ThreadPoolExecutor(4) as pool:
                taken = [each for mine in pool.map(take, range(4)) for each in mine]
            assert sorted(taken) == ids
        assert leases[0].held("default", ids) == set()

    @pytest.mark.parametrize("backend", ["kafka"], indirect=True)
    def test_a_lease_is_renewed_and_adds_no_commit(self, claude, backend, memory, monkeypatch):
        monkeypatch.setattr("hitherto.events.kafka.leases._TERM_S", 1)
        leases = memory._engine.extractions._leases
        with leases.take("default", ["m1"]):
            (first,) = leases._leases("default").values()
            eventually(lambda: time.time() > first.until and leases.held("default", ["m1"]))

        assert (leases._leases("default"), memory.namespaces().namespaces) == ({}, [])

"""The guarantees, on both back ends, through the public doors alone."""

import json
import random
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from backends import PAIRINGS
from histories import generate, read_dated

from hitherto import Conflict
from hitherto.language.local import LocalExtractor
from hitherto.memory.core.background import Background
from hitherto.memory.core.home import Home

pytestmark = pytest.mark.usefixtures("backend")


def lives_in(city, subject="Ada", **fields):
    claims = [{"subject": subject, "attribute": "home", "value": city}]
    return {"text": f"{subject} lives in {city}.", "claims": claims, **fields}


def start_python(script, *arguments):
    """Another process on the test's home, with `memory` open."""
    opening = "import sys\nfrom hitherto import Memory\nmemory = Memory(embeddings='none')\n"
    command = [sys.executable, "-u", "-c", opening + textwrap.dedent(script), *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def recorded_ids(memory):
    commits = memory.log(limit=1000).commits
    events = [event for commit in commits for event in commit.events]
    return [event["episode"] for event in events if event["type"] == "episode_recorded"]


def fill(memory):
    memory.ingest("The launch date is May 4. Ruth is the launch lead.", at="2025-01-10", id="a")
    memory.ingest("The launch date is June 9.", at="2025-02-10", id="b")
    memory.ingest_batch([said.episode() for said in generate(random.Random(1), 20, 30)])
    memory.retract("m3")
    memory.add_alias("Ruthie", "Ruth")


def fail(*arguments):
    raise RuntimeError("not to be called")


class TestTheLogIsTheOnlyTruth:
    @pytest.mark.parametrize("backend", PAIRINGS, indirect=True)
    def test_a_deleted_graph_comes_back_the_same(self, backend, open_memory, monkeypatch):
        memory = open_memory()
        fill(memory)
        positions = range(memory.digest().position + 1)
        digests = [memory.digest(known_at=position) for position in positions]
        facts = memory.facts(all=True).facts
        memory.close()

        backend.delete_graph()
        monkeypatch.setattr(LocalExtractor, "extract", fail)
        monkeypatch.setattr(Home, "now", lambda self: 0)
        memory = open_memory()

        assert [memory.digest(known_at=position) for position in positions] == digests
        assert memory.facts(all=True).facts == facts
        assert len({digest.digest for digest in digests}) > 4

    def test_a_rebuild_changes_nothing(self, memory):
        fill(memory)
        before, hits = memory.digest(), memory.search("launch date").results

        assert memory.rebuild() == before
        assert memory.search("launch date").results == hits != []
        assert memory.verify().problems == []

    def test_readers_never_see_a_rebuild_half_done(self, memory):
        fill(memory)
        with ThreadPoolExecutor(1) as pool:
            rebuilds = pool.submit(lambda: [memory.rebuild() for _ in range(4)])
            number = 0
            while not rebuilds.done():
                number += 1
                memory.ingest(**lives_in(f"Town {number}", "Bo"))
                assert memory.history("Bo").facts[-1].value == f"Town {number}"
            rebuilds.result()
        assert memory.verify().problems == []


class TestAnAcknowledgedWriteSurvives:
    def test_kill_9_loses_and_doubles_nothing(self, open_memory):
        acknowledged = set()
        for round_number, writes in enumerate((1, 7, 19)):
            with start_python(
                """
                for number in range(10_000):
                    pair = [f"{sys.argv[1]}-{number}-{half}" for half in "ab"]
                    memory.ingest_batch({"text": f"My code is {i}.", "id": i} for i in pair)
                    print(*pair)
                """,
                str(round_number),
            ) as writer:
                lines = [writer.stdout.readline() for _ in range(writes)]
                writer.kill()
                acknowledged.update(" ".join(lines + writer.stdout.readlines()).split())

        memory = open_memory()
        stored = recorded_ids(memory)
        assert len(acknowledged) >= 54
        assert acknowledged <= set(stored)
        assert len(stored) == len(set(stored))
        assert {identity[:-1] + half for identity in stored for half in "ab"} == set(stored)
        assert memory.verify().problems == []

    def test_a_retry_counts_once(self, memory):
        first = memory.ingest("I live in Oslo.", id="m1")
        again = memory.ingest("I live in Oslo.", id="m1")

        assert again == first
        assert recorded_ids(memory) == ["m1"]

    @pytest.mark.parametrize(
        "change",
        [{"text": "I live in Lima."}, {"at": "2020-01-01"}, {"speaker": "Bo"}, {"claims": []}],
    )
    def test_the_same_id_with_other_content_is_refused(self, memory, change):
        position = memory.ingest("I live in Oslo.", id="m1").position
        batch = [
            {"text": "Innocent.", "id": "m2"},
            {"text": "I live in Oslo.", "id": "m1", **change},
        ]

        with pytest.raises(Conflict, match="m1"):
            memory.ingest_batch(batch)
        assert memory.stats().position == position

    def test_racing_writers_count_each_id_once(self, open_memory):
        writers = [open_memory() for _ in range(3)]

        def write_all(memory):
            for number in range(8):
                memory.ingest(f"My code is {number}.", at=f"2025-01-0{number + 1}", id=str(number))

        with ThreadPoolExecutor(3) as pool:
            list(pool.map(write_all, writers))

        assert sorted(recorded_ids(writers[0])) == list("01234567")
        assert writers[0].stats().position == 16
        assert writers[0].verify().problems == []


class TestTheEpisodeIsSavedFirst:
    def test_it_is_pending_while_the_extractor_runs(self, open_memory, monkeypatch):
        memory, observer, seen = open_memory(), open_memory(), []
        extract = LocalExtractor.extract

        def watched(*arguments):
            seen.append(observer.episode("m1").episode.status)
            return extract(*arguments)

        monkeypatch.setattr(LocalExtractor, "extract", watched)
        result = memory.ingest("Thanks!", id="m1")

        assert seen == ["pending"]
        assert (result.episode.status, result.facts) == ("done", [])

    @pytest.mark.embedded_will_do
    def test_a_failure_is_kept_and_can_be_retried(self, memory, monkeypatch):
        with monkeypatch.context() as broken:
            broken.setattr(LocalExtractor, "extract", fail)
            episode = memory.ingest("I live in Oslo.").episode

        assert (episode.status, episode.error) == ("failed", "RuntimeError: not to be called")
        assert memory.stats().failed == memory.health().failed == 1
        assert [hit.id for hit in memory.search("Oslo").results] == [episode.id]
        assert [item.status for item in memory.retry().episodes] == ["done"]
        assert [fact.value for fact in memory.facts().facts] == ["Oslo"]

    def test_work_that_a_crash_cut_short_resumes(self, open_memory):
        with start_python(
            """
            import os
            from hitherto.language.local import LocalExtractor
            LocalExtractor.extract = lambda *arguments: os._exit(9)
            memory.ingest("I live in Oslo.", id="m1")
            """
        ) as writer:
            assert writer.wait() == 9

        with open_memory() as memory:
            assert memory.stats().pending == 1
            memory.ingest("Thanks!")
        assert [fact.value for fact in open_memory().episode("m1").facts] == ["Oslo"]

    @pytest.mark.embedded_will_do
    def test_a_caller_need_not_wait(self, open_memory):
        with open_memory() as memory:
            result = memory.ingest("I live in Oslo.", id="m1", wait=False)

        assert (result.position, result.episode.status) == (1, "pending")
        assert open_memory().ingest("I live in Oslo.", id="m1", wait=False).episode.status == "done"

    @pytest.mark.embedded_will_do
    def test_a_running_process_finishes_anothers_work(self, open_memory, monkeypatch):
        running = open_memory()
        running.ingest("Thanks!")
        with monkeypatch.context() as crashed:
            crashed.setattr(Background, "submit", lambda *given: None)
            open_memory().ingest("I live in Oslo.", wait=False)

        monkeypatch.setattr("hitherto.memory.extraction.queue._RESUME_EVERY_S", 0)
        running.ingest("Thanks again!")
        running.close()
        assert [fact.value for fact in open_memory().facts().facts] == ["Oslo"]


class TestThePastIsStable:
    def test_no_later_write_changes_a_past_view(self, memory):
        def view(known_at):
            clocks = {"known_at": known_at, "as_of": "2025-12-31"}
            reads = [
                memory.facts(all=True, **clocks),
                memory.search("Where does Ada live?", all=True, **clocks),
                memory.history("Ada", **clocks),
                memory.entities(**clocks),
                memory.aliases(**clocks),
                memory.stats(**clocks),
                memory.log(known_at=known_at),
                memory.digest(known_at=known_at),
            ]
            return [read.model_dump() for read in reads]

        views = {}
        for write in (
            lambda: memory.ingest(**lives_in("Oslo", at="2025-03-01", id="oslo")),
            lambda: memory.ingest(**lives_in("Lima", at="2025-06-01", id="lima")),
            lambda: memory.ingest(**lives_in("Pune", at="2025-04-01")),
            lambda: memory.ingest(**lives_in("Oslo", at="2025-01-01")),
            lambda: memory.ingest(**lives_in("Cork", "Addie", at="2025-07-01")),
            lambda: memory.add_alias("Addie", "Ada"),
            lambda: memory.retract("lima"),
        ):
            position = write().position
            views[position] = views[datetime.now(UTC)] = view(position)
        memory.rebuild()

        assert {known_at: view(known_at) for known_at in views} == views
        assert "Lima" not in json.dumps(views[1], default=str)

    def test_record_time_rises_when_the_clock_falls(self, open_memory, monkeypatch):
        open_memory().ingest(**lives_in("Oslo"))
        monkeypatch.setattr(Home, "now", lambda self: 1_000_000)
        memory = open_memory()
        memory.ingest(**lives_in("Lima", "Bo"))
        memory.ingest(**lives_in("Pune", "Cy"))

        third, second, first = (commit.recorded_at for commit in memory.log().commits)
        assert first < second < third
        assert len(memory.facts().facts) == 3


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.embedded_will_do) for seed in (1, 2, 3))]
)
def test_arrival_order_does_not_matter(memory, monkeypatch, seed):
    monkeypatch.setattr(LocalExtractor, "read", read_dated)
    rng = random.Random(seed)
    history = generate(rng, size=24, days=40, oddness=0.7, distinct_times=True, dated=0.3)
    in_order, shuffled = memory.in_namespace("in-order"), memory.in_namespace("shuffled")

    in_order.ingest_batch(said.episode() for said in sorted(history, key=lambda said: said.said))
    for said in history:
        shuffled.ingest(**said.episode())

    assert shuffled.facts(all=True).facts == in_order.facts(all=True).facts != []
    assert shuffled.digest().digest == in_order.digest().digest


class TestNamespacesAreApart:
    def test_nothing_crosses(self, memory):
        ours = memory.in_namespace("team-eu")
        ours.ingest(**lives_in("Oslo", at="2025-01-01", id="m1"))
        ours.ingest(**lives_in("Cork", "Bo", at="2025-01-01"))

        def view():
            reads = (ours.search("Ada lives in Oslo"), ours.entities(), ours.stats(), ours.digest())
            return [read.model_dump(exclude={"as_of"}) for read in reads]

        before = view()
        for name in ("team_eu", "TEAM-EU", "team-eu.", "team"):
            theirs = memory.in_namespace(name)
            assert theirs.ingest(**lives_in("Lima", at="2025-02-01", id="m1")).position == 1
            theirs.ingest_batch(lives_in("Oslo", f"Person {number}") for number in range(20))
            theirs.add_alias("Bo", "Ada")
            theirs.retract("m1")
            theirs.rebuild()

        assert view() == before
        assert before[0]["results"]

    def test_an_unwritten_namespace_reads_as_empty_and_stays_unwritten(self, memory):
        memory.ingest(**lives_in("Oslo"))
        empty = memory.in_namespace("nobody")

        assert empty.search("Oslo").results == empty.facts().facts == empty.log().commits == []
        assert empty.verify().ok
        assert empty.rebuild().position == 0
        assert [namespace.name for namespace in memory.namespaces().namespaces] == ["default"]


class TestReadsSeeEarlierWrites:
    def test_of_another_process(self, memory):
        memory.ingest("Ada lives in Oslo.", at="2025-01-01")
        assert memory.search("Where does Ada live?", kinds=["fact"]).results[0].value == "Oslo"

        with start_python("memory.ingest('Ada lives in Lima.', at='2025-02-01')") as writer:
            assert writer.wait() == 0

        hits = memory.search("Where does Ada live?", kinds=["fact"]).results
        assert [hit.value for hit in hits] == ["Lima"]

    def test_that_nobody_has_projected(self, open_memory, monkeypatch):
        monkeypatch.setattr(Background, "submit", lambda *given: None)
        open_memory().ingest(**lives_in("Oslo"), wait=False)

        assert [fact.value for fact in open_memory().facts().facts] == ["Oslo"]

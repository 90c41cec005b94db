"""Rebuild into another home, export and import, and what `verify` notices."""

import io
import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hitherto import Conflict, Damaged, InvalidInput, Memory, Unavailable


@pytest.fixture
def story(memory):
    memory.ingest("Zoë lives in Tromsø.", at="2025-01-10T09:00+01:00", id="a", metadata={"n": None})
    memory.ingest("Zoë lives in Lima.\u2028Really.", at="2025-02-10", id="b")
    memory.add_alias("Z", "Zoë")
    memory.retract("b")
    return memory


def exported(memory, **options):
    stream = io.BytesIO()
    memory.export(stream, **options)
    return stream.getvalue()


def tamper(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        assert connection.execute(statement).rowcount


@pytest.mark.usefixtures("backend")
class TestCarryingANamespace:
    def test_export_and_import_keep_the_whole_past(self, story, tmp_path):
        story.export(tmp_path / "out.jsonl")
        copy = story.in_namespace("copy")

        assert copy.import_(tmp_path / "out.jsonl").digest == story.digest().digest
        assert copy.log() == story.log()
        assert copy.facts(known_at=4) == story.facts(known_at=4)
        assert copy.search("Where does Zoë live?").results[0].sources == ["a"]
        assert copy.verify().ok
        assert copy.ingest("Still writable.").position == 8

    def test_an_import_resumes_and_a_second_one_changes_nothing(self, story):
        copy = story.in_namespace("copy")
        for data in (exported(story, known_at=3), exported(story), exported(story)):
            copy.import_(io.BytesIO(data))

        assert copy.log() == story.log()

    @pytest.mark.embedded_will_do
    def test_an_import_never_mixes_two_histories(self, story):
        other = story.in_namespace("other")
        other.ingest("Mine.", claims=[])

        with pytest.raises(Conflict, match="differs at position 1"):
            other.import_(io.BytesIO(exported(story)))
        assert other.stats().position == 1

    @pytest.mark.embedded_will_do
    def test_a_rebuild_to_a_past_point_is_a_home_of_its_own(self, story, tmp_path):
        moment = story.log(known_at=4).commits[0].recorded_at
        result = story.rebuild(into=tmp_path / "past", known_at=moment)

        assert result == story.digest(known_at=4)
        assert story.stats().position == 6
        assert (tmp_path / "past" / "log.db").exists()
        with pytest.raises(Conflict, match="already holds"):
            story.rebuild(into=tmp_path / "past", known_at=2)


@pytest.mark.usefixtures("backend")
class TestReplayForOperators:
    def test_a_past_point_goes_into_a_read_only_namespace(self, story):
        result = story.rebuild(known_at=4, into_namespace="past")
        past = story.in_namespace("past")

        assert result.digest == story.digest(known_at=4).digest
        assert [fact.value for fact in past.facts().facts] == ["Lima"]
        assert story.rebuild(known_at=4, into_namespace="past") == result
        for write in (lambda: past.ingest("Hello."), lambda: past.retract("a")):
            with pytest.raises(Conflict, match="read-only"):
                write()
        with pytest.raises(Conflict, match="already holds"):
            story.rebuild(known_at=2, into_namespace="past")

    @pytest.mark.embedded_will_do
    def test_a_read_only_namespace_can_be_copied_again(self, story):
        first = story.rebuild(known_at=4, into_namespace="past")

        assert story.in_namespace("past").rebuild(into_namespace="again") == first

    @pytest.mark.embedded_will_do
    def test_a_copy_of_nothing_does_not_use_up_the_name(self, memory):
        with pytest.raises(InvalidInput, match="nothing to copy"):
            memory.in_namespace("misspelt").rebuild(into_namespace="past")

        assert memory.namespaces().namespaces == []

    @pytest.mark.embedded_will_do
    def test_an_episode_that_was_pending_in_a_copy_is_left_so(self, open_memory, caplog):
        with open_memory() as memory:
            memory.ingest("Bo lives in Cork.")
            memory.rebuild(known_at=1, into_namespace="past")
            memory.init()

        assert "Extraction stopped" not in caplog.text
        assert open_memory().health().pending == 0

    def test_everything_is_rebuilt(self, story):
        story.in_namespace("other").ingest("Bo lives in Cork.")
        before = {name: story.in_namespace(name).digest() for name in ("default", "other")}

        assert story.rebuild_all().namespaces == before

    def test_an_embedded_home_moves_here_and_back(self, memory, tmp_path):
        embedded = {"kafka": "", "neo4j": "", "embeddings": "none"}
        with Memory(tmp_path / "before", **embedded) as before:
            before.configure(steering="Be brief.", organisation=True)
            for name in ("a", "b"):
                before.in_namespace(name).ingest(f"The code is {name}-1.")
            digests = before.rebuild_all()

        assert memory.import_home(tmp_path / "before") == digests
        assert memory.rebuild_all(into=tmp_path / "after") == digests
        with Memory(tmp_path / "after", **embedded) as after:
            assert after.in_namespace("b").log() == memory.in_namespace("b").log()
            assert after.options(organisation=True).steering == "Be brief."

    def test_a_read_can_wait_for_a_position(self, story):
        with pytest.raises(Unavailable, match="still at position 6"):
            story.position(at_least=7, timeout_s=0)
        with ThreadPoolExecutor(1) as pool:
            waited = pool.submit(story.position, at_least=7, timeout_s=60)
            story.ingest("Hello.", claims=[])
        assert waited.result().position == 7


def test_an_export_goes_through_a_link(story, tmp_path):
    (tmp_path / "latest").symlink_to(tmp_path / "backup.jsonl")
    story.export(tmp_path / "latest")

    assert (tmp_path / "backup.jsonl").read_bytes() == exported(story)


def test_a_past_home_opens_by_itself(story, tmp_path):
    story.rebuild(into=tmp_path / "past", known_at=4)

    with Memory(tmp_path / "past", embeddings="none") as past:
        assert [fact.value for fact in past.facts().facts] == ["Lima"]
        assert past.verify().ok


def test_a_rebuild_never_cuts_the_live_home_short(story):
    with pytest.raises(InvalidInput, match="separate home"):
        story.rebuild(known_at=2)
    with pytest.raises(InvalidInput, match="is this home"):
        story.rebuild(known_at=2, into=story.home)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_survives_being_saved_on_windows(story, encoding):
    saved = exported(story).decode().replace("\n", "\r\n\r\n").encode(encoding)

    assert story.in_namespace("copy").import_(io.BytesIO(saved)).digest == story.digest().digest


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines[:-1], "not whole: it ends at position 5"),
        (lambda lines: [*lines[:-1], lines[-1][:40]], "line 7: not valid JSON"),
        (lambda lines: lines[:2] + lines[3:], "line 3: it has position 3, not 2"),
        (lambda lines: [line.replace(b"Lima", b"Pune") for line in lines], "line 4: .* its hash"),
        (lambda lines: lines[1:], "not an export that Hitherto knows"),
        (lambda lines: [lines[0].replace(b'export":1', b'export":2')], "format 2; upgrade"),
        (lambda lines: [], "is empty"),
    ],
)
def test_a_spoiled_export_writes_nothing(story, spoil, cause):
    copy = story.in_namespace("copy")
    data = b"\n".join(spoil(exported(story).splitlines()))

    with pytest.raises(InvalidInput, match=cause):
        copy.import_(io.BytesIO(data))
    assert copy.stats().position == 0


def test_the_log_holds_no_readable_content(story):
    assert "Lima" in story.log().model_dump_json()
    story.close()

    stored = (story.home / "log.db").read_bytes()
    assert b"episode_recorded" in stored
    assert b"Lima" not in stored


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE fact SET value = 'Pune' WHERE until > 6",
        "UPDATE fact SET value = 'Pune' WHERE until <= 6",
        "DELETE FROM source",
        "UPDATE episode SET text = 'Other words'",
    ],
)
def test_verify_notices_a_changed_graph_and_rebuild_mends_it(story, statement):
    before = story.verify()
    tamper(story.home / "graph.db", statement)

    assert "differs from a replay" in story.verify().problems[0]
    story.rebuild()
    assert story.verify() == before


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (
            "UPDATE commits SET body = replace(body, 'episode:b', 'episode:c') WHERE position = 3",
            "position 3: its bytes do not match its hash",
        ),
        ("UPDATE commits SET body = 'torn' WHERE position = 2", "position 2: its bytes are not"),
        ("DELETE FROM commits WHERE position = 2", "position 2: the commit is missing"),
        ("DELETE FROM commits WHERE position = 6", "a commit that this log does not hold"),
        ("DELETE FROM events WHERE position = 3", "index of events is wrong at position 3"),
        ("DELETE FROM keys", "position 1: the key of event episode:a is missing"),
        ("UPDATE keys SET secret = zeroblob(32)", "position 1: .* does not open with its key"),
    ],
)
def test_verify_says_where_the_log_is_damaged(story, statement, cause):
    tamper(story.home / "log.db", statement)

    result = story.verify()
    assert not result.ok
    assert re.search(cause, result.problems[0])


def test_a_failed_rebuild_leaves_the_graph_as_it_was(story):
    facts = story.facts().facts
    tamper(story.home / "log.db", "DELETE FROM keys")

    with pytest.raises(Damaged):
        story.rebuild()
    assert story.facts().facts == facts


def test_a_log_restored_from_a_backup_needs_a_rebuild(open_memory, home, tmp_path):
    with open_memory() as memory:
        memory.ingest("Ada lives in Oslo.")
    shutil.copy(home / "log.db", tmp_path / "backup.db")
    with open_memory() as memory:
        memory.ingest("Ada lives in Lima.")
    shutil.copy(tmp_path / "backup.db", home / "log.db")

    memory = open_memory()
    with pytest.raises(Damaged, match="hitherto rebuild -n default"):
        memory.facts()
    memory.rebuild()
    assert [fact.value for fact in memory.facts().facts] == ["Oslo"]


def test_a_graph_of_another_layout_is_replayed(story, open_memory):
    digest = story.digest()
    story.close()
    with closing(sqlite3.connect(story.home / "graph.db")) as connection:
        connection.executescript("ALTER TABLE fact ADD COLUMN extra; PRAGMA user_version = 2")

    reopened = open_memory()

    assert reopened.digest() == digest
    assert reopened.ingest("Bo lives in Graz.").facts


def test_a_newer_format_is_refused(story):
    story.close()
    with closing(sqlite3.connect(story.home / "log.db")) as connection:
        connection.execute("PRAGMA user_version = 2")

    with pytest.raises(Damaged, match=r"format 2.*upgrade"):
        Memory()

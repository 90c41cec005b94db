"""Imports from other products."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from doors import run
from paths import ROOT
from threaded import served

from hitherto import Client, InvalidInput

EXAMPLES = ROOT / "examples"
CHATGPT, CLAUDE, MEM0 = (EXAMPLES / f"{name}_export.json" for name in ("chatgpt", "claude", "mem0"))
TABLES = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE source_chunks (id, content, session_key, agent_id, document_date, created_at);
    CREATE TABLE memories (
        id, content, document_date, superseded_by, is_current, source_chunk_id, category,
        event_date, source_session DEFAULT 'notes', source_agent DEFAULT 'kit',
        created_at DEFAULT '2026-06-10 08:00:00', updated_at DEFAULT '2026-06-20 08:00:00');
    CREATE TABLE memory_relations (from_memory, to_memory, relation);
    CREATE TABLE memory_entities (memory_id, entity_name);
    CREATE TABLE entity_aliases (alias, canonical);
"""


class Theirs:
    """A database that its server still has open, so that its rows are in the -wal file."""

    def __init__(self, path):
        self.path, self.db = path, sqlite3.connect(path, isolation_level=None)
        self.db.executescript(TABLES)

    def add(self, id, content, day, replaces=(), entities=(), chunk=None, **more):
        row = {"id": id, "content": content, "document_date": day, "is_current": 1}
        row |= {"source_chunk_id": chunk, **more}
        marks = ", ".join("?" * len(row))
        self.db.execute(
            f"INSERT INTO memories ({', '.join(row)}) VALUES ({marks})", [*row.values()]
        )
        for name in entities:
            self.db.execute("INSERT INTO memory_entities VALUES (?, ?)", [id, name])
        for old in replaces:
            self.db.execute(
                "UPDATE memories SET is_current=0, superseded_by=? WHERE id=?", [id, old]
            )

    def bytes(self):
        return {path.name: path.read_bytes() for path in self.path.parent.iterdir()}


@pytest.fixture
def theirs(tmp_path):
    (tmp_path / "theirs").mkdir()
    made = Theirs(tmp_path / "theirs/memory.db")
    with closing(made.db):
        yield made


def texts(memory, **options):
    return {fact.text for fact in memory.facts(**options).facts}


def stream(content):
    return io.BytesIO(json.dumps(content).encode())


def test_a_database_brings_its_history_and_is_left_as_it_was(memory, theirs):
    began = datetime.now(UTC)
    theirs.db.execute("INSERT INTO source_chunks (id, content) VALUES ('c', 'Ines, of Braga.')")
    theirs.add("1", "Ines lives in Braga.", "2026-01-05", entities=["Ines"], chunk="c")
    theirs.add("2", "Ines lives in Faro.", "2026-03-01", ["1"], ["Ines"], category="person")
    theirs.add("3", "Ship it, all agreed!", "2026-01-06", category="decision")
    theirs.add("4", "Hold it, on reflection!", "2026-02-01", ["3"], category="invented")
    theirs.add("5", "Ines paid $30 for a taxi.", "last week", event_date="2026-06-02")
    theirs.db.execute("INSERT INTO entity_aliases VALUES ('nes', 'Ines'), ('ines', 'Ines')")
    theirs.db.execute("INSERT INTO memory_relations VALUES ('5', '2', 'supports')")
    files = theirs.bytes()

    first = json.loads(run("import", theirs.path, "--json").stdout)

    assert (first["product"], first["added"], first["aliases"]) == ("openclaw-supermemory", 5, 1)
    assert theirs.bytes() == files and len(files["memory.db-wal"]) > 0
    assert texts(memory, as_of="2026-01-31") == {"Ines lives in Braga.", "Ship it, all agreed!"}
    braga, faro, taxi = memory.history("Nes").facts
    assert (braga.superseded_by, braga.valid_to.date().isoformat()) == (faro.id, "2026-03-01")
    assert (taxi.valid_from.date().isoformat(), taxi.extends) == ("2026-06-01", [faro.id])
    assert (faro.session, faro.agent, faro.category) == ("notes", "kit", "person")
    assert memory.why(braga.id).sources[0].episode.text == "Ines, of Braga."
    (hold,) = (fact for fact in memory.facts().facts if fact.text.startswith("Hold"))
    assert memory.why(hold.id).supersedes[0].text == "Ship it, all agreed!"
    assert min(commit.recorded_at for commit in memory.log().commits) >= began
    again = memory.import_(theirs.path)
    assert (again.added, again.already_stored, again.position) == (0, 5, first["position"])
    assert memory.ingest("Ines moved to Porto.").superseded[0].id == faro.id
    assert memory.verify().ok


def test_what_is_current_there_is_current_here(memory, theirs):
    theirs.add("1", "Ines lives in Braga.", "2026-01-05")
    theirs.add("2", "Ines lives in Faro.", "2026-01-06")
    theirs.add("3", "Rui works at Acme.", "2026-03-01")
    theirs.add("4", "Rui works at Initech.", "2024-01-01", ["3"])
    theirs.add("5", "Rui drinks tea.", "2026-01-01")
    theirs.add("6", "Rui drinks coffee.", "2026-01-01")
    theirs.add("7", "Rui drinks only water.", "2026-01-01", ["5", "6"])
    theirs.add("8", "Rui has a cat.", "2026-01-01", is_current=0, superseded_by="deleted")
    theirs.add("9", "Rui likes jazz.", "whenever")

    def current_there():
        return {
            row[0] for row in theirs.db.execute("SELECT content FROM memories WHERE is_current")
        }

    assert len(memory.import_(theirs.path).notices) == 3
    assert texts(memory) == current_there()
    assert "Rui has a cat." in texts(memory, as_of="2026-06-19")

    theirs.add("10", "Ines lives in Porto.", "2026-07-01", ["1"])
    theirs.add("11", "Rui has gone off jazz.", "2026-07-01", ["9"])
    assert memory.import_(theirs.path).added == 2
    assert texts(memory) == current_there()


def test_circles_and_dates_in_the_future_leave_the_same_memories_current(memory, theirs):
    theirs.add("1", "One.", "2026-01-01", ["1"])
    theirs.add("2", "Two.", "2026-01-01", is_current=0, superseded_by="3")
    theirs.add("3", "Three.", "2026-02-01", is_current=0, superseded_by="2")
    theirs.add("4", "Ines lives in Braga.", "2026")
    theirs.add("5", "Ines lives in Faro.", "2962-01-01", ["4"])

    notices = memory.import_(theirs.path).notices

    assert [notice[-2:] for notice in notices] == ["2.", "1."]
    assert texts(memory) == {"Ines lives in Faro."}
    assert texts(memory, as_of="2026-03-01") == {"One.", "Three.", "Ines lives in Braga."}


def test_an_alias_that_was_removed_does_not_come_back(memory, theirs):
    theirs.db.execute("INSERT INTO entity_aliases VALUES ('nes', 'Ines')")
    memory.import_(theirs.path)
    removed = memory.remove_alias("Nes")

    assert memory.import_(theirs.path).position == removed.position


def test_what_was_erased_does_not_come_back(memory, theirs):
    theirs.add("1", "Ines lives in Braga.", "2026-01-05", entities=["Ines"])
    theirs.add("2", "Rui likes jazz.", "2026-01-05")
    theirs.db.execute("INSERT INTO entity_aliases VALUES ('nes', 'Ines')")
    memory.import_(theirs.path)
    erased = memory.erase(entity="Ines")

    assert memory.import_(theirs.path).position == erased.position
    assert (texts(memory), memory.aliases().aliases) == ({"Rui likes jazz."}, [])


def test_an_older_database_has_its_sources_inline(memory, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as db:
        db.executescript(
            "CREATE TABLE memories (id, content, document_date, source_chunk);"
            "INSERT INTO memories VALUES (1, 'Rui likes jazz.', '2026-01-05', 'Jazz and tea.'),"
            "(2, 'Rui likes tea.', '2026-01-05', 'Jazz and tea.')"
        )

    assert memory.import_(io.BytesIO((tmp_path / "old").read_bytes())).added == 1
    assert len(memory.episode("openclaw:1").facts) == 2


def test_chats_keep_their_dates_and_the_branch_that_was_last_seen(memory, tmp_path):
    with zipfile.ZipFile(tmp_path / "export", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(CHATGPT, "export/conversations-000.json")
        archive.writestr("export/shared_conversations.json", "[1]")
    (tmp_path / "unpacked").mkdir()
    (tmp_path / "unpacked/conversations.json").write_text(CLAUDE.read_text(), "utf-16")

    assert "from claude: 2" in run("import", tmp_path / "unpacked", "--speaker", "Nadia").stdout
    assert "answered again: 1" in run("import", tmp_path / "export", "--speaker", "Nadia").stderr

    homes = [f for f in memory.history("Nadia").facts if f.value in ("Leiden", "Leidn", "Utrecht")]
    assert [(f.value, f.valid_from.date().isoformat(), f.status, f.session) for f in homes] == [
        ("Leiden", "2024-03-05", "superseded", "c-1"),
        ("Utrecht", "2025-04-12", "current", "c-2"),
    ]
    reply = memory.episode("claude:m-6").episode
    assert (reply.text, reply.role, reply.speaker) == ("Congratulations!", "assistant", None)
    before = memory.digest()
    assert [memory.import_(path).added for path in (CHATGPT, CLAUDE)] == [0, 0]
    assert memory.digest() == before


def test_only_what_was_said_is_kept_of_a_chat(memory):
    def node(parent, role, parts, kind="text", **more):
        content = {"content_type": kind, "parts": parts}
        return {"parent": parent, "message": {"author": {"role": role}, "content": content, **more}}

    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {
        "a": node(None, "user", ["Custom instructions"], metadata=hidden),
        "b": node("a", "user", [{"asset_pointer": "x"}, {"text": "Spoken"}], "multimodal_text"),
        "c": node("b", "assistant", ["search()"], recipient="browser"),
        "d": node("c", "tool", ["A page"]),
        "e": node("d", "assistant", ["Cut short \ud83d"]),
    }
    branched = [
        {"id": id, "title": "\ud83d", "create_time": 1.7e9, "mapping": mapping} for id in "12"
    ]

    assert memory.import_(stream(branched)).added == 2
    said = [memory.episode(f"chatgpt:{id}").episode for id in "be"]
    assert [(e.text, e.at.year) for e in said] == [("Spoken", 2023), ("Cut short \ufffd", 2023)]


def test_mem0s_memories_are_facts_that_later_words_and_updates_supersede(memory):
    assert run("import", "-", stdin=MEM0.read_text(encoding="utf-8")).stdout
    job, allergy = memory.history("nadia").facts
    assert (job.text, job.valid_from.isoformat()) == (
        "Works at Café Molen",
        "2025-06-02T08:15:00-07:00",
    )
    assert memory.search("sesame", metadata={"channel": "app"}).results[0].id == allergy.id

    later = json.loads(MEM0.read_bytes())["results"]
    later[1] |= {"memory": "Is allergic to sesame and nuts", "updated_at": "2025-09-01T00:00:00Z"}
    later.append({"id": 3, "memory": "Likes jazz", "user_id": "rui"})
    added = [memory.import_(f, user="nadia").added for f in (stream(later), stream(later), MEM0)]

    assert added == [1, 0, 0]
    assert texts(memory) == {"Works at Café Molen", "Is allergic to sesame and nuts"}
    assert memory.ingest("I work at Acme now.", speaker="Nadia").superseded[0].id == job.id
    assert "2 users" in memory.in_namespace("all").import_(stream(later)).notices[0]


def test_a_mem0_memory_may_go_back_to_its_earlier_words(memory):
    versions = [
        [{"id": "1", "memory": f"Lives in {city}", "updated_at": f"2025-0{month}-01T00:00:00Z"}]
        for month, city in enumerate(("Braga", "Faro", "Braga"), 1)
    ]

    assert [memory.import_(stream(each)).added for each in versions * 2] == [1, 1, 1, 0, 0, 0]
    assert texts(memory) == {"Lives in Braga"}


def test_the_rows_in_a_wal_file_come_through_a_client_and_an_open_file(memory, theirs):
    theirs.add("1", "One.", "2026-01-01")
    theirs.db.execute("PRAGMA wal_checkpoint")
    theirs.add("2", "Two.", "2026-01-02")
    files = theirs.bytes()

    with served(memory) as url, Client(url) as client:
        sent = client.import_(theirs.path)
    with theirs.path.open("rb") as file:
        opened = memory.in_namespace("opened").import_(file)
    bare = memory.in_namespace("bare").import_(io.BytesIO(files["memory.db"]))

    assert (sent.added, sent.notices) == (opened.added, opened.notices) == (2, [])
    assert bare.added == 1 and "without its -wal file" in bare.notices[0]
    assert theirs.bytes() == files


def test_a_file_that_cannot_be_read_names_the_cause_and_writes_nothing(memory, theirs):
    theirs.add("1", "One.", "2026-01-01")
    good = {"id": "1", "memory": "Likes jazz"}
    loop = {"mapping": {"a": {"parent": "a"}}, "current_node": "a"}
    for file, cause in (
        (Path(f"{theirs.path}-wal"), "is a -wal file"),
        (io.BytesIO(theirs.path.read_bytes()), "no table of memories"),
        (io.BytesIO(b"SQLite format 3\0" + b"x" * 900), "cannot be read as a database"),
        (io.BytesIO(b"PK\3\4 cut short"), "cannot be unpacked"),
        (io.BytesIO(b"Dear diary"), "is not an export"),
        (io.BytesIO(CLAUDE.read_bytes()[:-9]), "not valid JSON"),
        (stream([]), "no conversations"),
        (stream([{"text": "Hello"}]), "ingest --file"),
        (stream([good, {"id": "2"}]), "item 2: memory is missing"),
        (stream([good, good | {"created_at": "03/04/2026"}]), "item 2: .* ambiguous"),
        (stream([loop]), "its own ancestor"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            memory.import_(file)

    assert memory.digest().position == 0
    assert not list(memory.home.glob("hitherto-*"))


def test_an_erasure_takes_the_copy_that_a_killed_import_left(memory, theirs, tmp_path):
    def holders():
        files = (path for folder in (memory.home, scratch) for path in folder.rglob("*.db"))
        return [path for path in files if b"Quixley" in path.read_bytes()]

    theirs.add("1", "Quixley lives in Faro.", "2026-01-01")
    (scratch := tmp_path / "scratch").mkdir()
    script = (
        "import os, sys, hitherto, hitherto.memory.imports.openclaw as reader;"
        "reader._rows = lambda *_: os._exit(9);"
        "hitherto.Memory(sys.argv[1], embeddings='none').import_(sys.argv[2])"
    )
    command = [sys.executable, "-c", script, memory.home, theirs.path]
    subprocess.run(command, env=os.environ | {"TMPDIR": str(scratch)}, check=False)
    assert holders()

    memory.import_(theirs.path)
    memory.erase(everything=True)

    assert holders() == []

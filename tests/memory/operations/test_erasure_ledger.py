"""A restore applies the erasures and revocations that came after its backup."""

import io
import json
import shutil
import zipfile

import pytest
from doors import run
from markers import MARKER, files_holding, keys_of_events_holding, plant, says, values

from hitherto import Conflict, InvalidInput, Unauthenticated


@pytest.fixture
def old(memory, tmp_path):
    """A backup, with the secret of a key. Since then, the key and the marker have gone."""
    ids, secret = plant(memory), memory.create_key("temp").secret
    memory.create_key("stays")
    memory.rebuild(into_namespace="copy")
    says(memory.in_namespace("left"), "Bo", "home", MARKER, "2025-01-01")
    memory.backup(tmp_path / "old.zip")
    says(memory, "Cy", "home", MARKER, "2025-03-01", "newer")
    memory.erase([*ids, "newer"])
    memory.in_namespace("left").erase(everything=True)
    memory.revoke_key("temp")
    return tmp_path / "old.zip", secret


@pytest.fixture
def empty(open_memory, tmp_path):
    return open_memory(home=tmp_path / "empty", kafka="", neo4j="")


def check_applied(restored, secret):
    for name in ("default", "copy", "left"):
        assert keys_of_events_holding(restored.in_namespace(name), MARKER) == []
        assert restored.in_namespace(name).verify().ok
    assert files_holding(restored.home, MARKER) == []
    assert values(restored) == ["Porto"]
    assert [key.name for key in restored.list_keys().keys if key.status == "active"] == ["stays"]
    with pytest.raises(Unauthenticated, match="revoked"):
        restored.with_key(secret).facts()


def without_ledger(path):
    again = io.BytesIO()
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(again, "w") as stripped:
        for name in set(whole.namelist()) - {"ledger.json"}:
            stripped.writestr(name, whole.read(name))
    return io.BytesIO(again.getvalue())


@pytest.mark.parametrize("kind", ["ledger", "backup", "backup without a ledger", "home"])
def test_it_applies_those_of_the_ledger_that_it_is_given(memory, old, empty, tmp_path, kind):
    taken = memory.backup(path := tmp_path / "newer", ledger_only=kind == "ledger")
    given = memory.home if kind == "home" else without_ledger(path) if "without" in kind else path

    result = empty.restore(old[0], ledger=given)

    check_applied(empty, old[1])
    assert result.erasures_until >= taken.taken_at > result.taken_at
    assert "erased from: 3. Keys revoked: 1" in result.notices[-1]


def test_the_ledger_holds_no_content(memory, old, tmp_path):
    run("backup", tmp_path / "ledger.json", "--ledger-only")
    text = (tmp_path / "ledger.json").read_text()

    assert len(json.loads(text)["removals"]) == 4
    assert not any(word in text for word in (MARKER, "Porto", "Ana", old[1]))


def test_a_home_that_lost_its_log_still_knows(memory, old, open_memory):
    memory.close()
    (memory.home / "log.db").unlink()

    run("restore", old[0])

    check_applied(open_memory(), old[1])


def test_without_a_ledger_it_says_up_to_when_and_takes_one_later(memory, old, empty):
    result = empty.restore(old[0])
    assert result.erasures_until == result.taken_at
    assert f"included up to {result.taken_at.isoformat()}" in result.notices[-1]
    for name in ("default", "left"):
        says(empty.in_namespace(name), "Cy", "home", "Graz", "2025-03-01", "newer")

    for _ in range(2):
        run("restore", old[0], "--home", empty.home, "--ledger", memory.home)

    assert (values(empty), values(empty.in_namespace("left"))) == (["Graz", "Porto"], ["Graz"])
    assert len(empty.erasures().erasures) == 1
    assert files_holding(empty.home, MARKER) == []


def test_a_forgotten_fact_stays_forgotten(memory, empty, tmp_path):
    for id in ("gone", "kept"):
        tea = says(memory, "Ana", "likes", "tea", "2025-01-01", id, "add").facts[0]
    memory.forget([tea.id])
    memory.backup(tmp_path / "old.zip")
    memory.erase("gone")

    empty.restore(tmp_path / "old.zip", ledger=memory.home)

    assert (values(empty), empty.digest().digest) == ([], memory.digest().digest)


@pytest.fixture
def merged(memory, tmp_path):
    """A backup with a merge, whose reason has since gone with the episode that it repeats."""
    says(memory, "Bob", "home", "Oslo", "2025-01-01")
    says(memory, "Robert", "job", "cook", "2025-01-01")
    reason = f"Both signed as {MARKER} last winter."
    memory.ingest(reason, id="letter", claims=[])
    memory.edit([{"kind": "merge_entities", "name": "Bob", "into": "Robert", "reason": reason}])
    memory.backup(tmp_path / "old.zip")
    memory.erase("letter")
    return tmp_path / "old.zip"


def test_an_edit_that_lost_only_its_reason_is_made_again(memory, merged, empty):
    for _ in range(2):
        empty.restore(merged, ledger=memory.home)

    (live,), (restored,) = memory.edits().edits, empty.edits().edits
    assert (restored.id, restored.kind, restored.reason) == (live.id, "merge_entities", live.reason)
    assert empty.digest().digest == memory.digest().digest
    assert keys_of_events_holding(empty, MARKER) == files_holding(empty.home, MARKER) == []
    assert empty.verify().ok


@pytest.mark.parametrize("written_since", [False, True])
def test_a_rewording_stays_if_an_earlier_one_goes(memory, empty, tmp_path, written_since):
    fact = says(memory, "Bo", "home", "Oslo", "2025-01-01").facts[0]
    memory.ingest(reason := f"The {MARKER} letter came.", id="letter", claims=[])
    rewrite = {"kind": "rewrite", "facts": [fact.id]}
    memory.edit([rewrite | {"text": "Bo resides in Oslo.", "reason": reason}])
    memory.backup(tmp_path / "old.zip")
    if written_since:
        memory.erase("letter")
        empty.restore(tmp_path / "old.zip")
    writer = empty if written_since else memory
    (later,) = writer.edit([rewrite | {"text": "Bo has a flat in Oslo."}]).edits
    if not written_since:
        memory.backup(tmp_path / "old.zip")
        memory.erase("letter")

    notices = empty.restore(tmp_path / "old.zip", ledger=memory.home).notices

    assert [each.text for each in empty.facts().facts] == ["Bo has a flat in Oslo."]
    assert not any(later.id in notice for notice in notices)
    assert keys_of_events_holding(empty, MARKER) == []


@pytest.mark.parametrize("in_two_steps", [False, True])
def test_it_is_not_made_again_if_a_later_erasure_took_it(memory, merged, empty, in_two_steps):
    memory.backup(first := merged.with_name("first.json"), ledger_only=True)
    memory.erase(entity="Bob")
    if in_two_steps:
        empty.restore(merged, ledger=first)

    empty.restore(merged, ledger=memory.home)

    assert (empty.edits().edits, keys_of_events_holding(empty, "Robert")) == ([], [])


def test_it_names_the_edits_that_go_though_the_ledger_does_not(memory, empty, tmp_path):
    fact = says(memory, "Ana", "home", MARKER, "2025-01-01", "secret").facts[0]
    memory.backup(tmp_path / "old.zip")
    memory.erase("secret")
    empty.restore(tmp_path / "old.zip")
    (pin,) = empty.pin(fact.id).edits

    notices = empty.restore(tmp_path / "old.zip", ledger=memory.home).notices

    assert any("edits were erased too" in each and pin.id in each for each in notices)
    assert (empty.edits().edits, keys_of_events_holding(empty, MARKER)) == ([], [])


@pytest.mark.parametrize("in_two_steps", [False, True])
@pytest.mark.parametrize("then", [{"entity": "Yoyodyne"}, {"document": "notes"}])
def test_a_document_that_lost_metadata_stays(memory, empty, tmp_path, then, in_two_steps):
    memory.add_document("Bo lives in Oslo.", id="notes", metadata={"by": MARKER, "at": "Yoyodyne"})
    memory.backup(old := tmp_path / "old.zip")
    memory.erase(entity=MARKER)
    memory.backup(first := tmp_path / "first.json", ledger_only=True)
    memory.erase(**then)
    if in_two_steps:
        assert "lose all their metadata: 1" in " ".join(empty.restore(old, ledger=first).notices)

    empty.restore(old, ledger=memory.home)

    assert empty.documents().documents == memory.documents().documents
    assert values(empty) == values(memory) and empty.verify().ok
    assert files_holding(empty.home, MARKER) == keys_of_events_holding(empty, "Yoyodyne") == []


@pytest.mark.parametrize("erased", ["early", "late"])
def test_a_newer_backup_fits_unless_the_older_was_erased_from(
    memory, open_memory, tmp_path, erased
):
    says(memory, "Ana", "home", "Porto", "2025-01-01", "early")
    memory.backup(older := tmp_path / "older.zip")
    says(memory, "Cy", "home", "Rome", "2025-01-01", "late")
    memory.erase(erased)
    memory.backup(newer := tmp_path / "newer.zip")
    expected = values(memory)
    memory.close()
    (memory.home / "log.db").unlink()
    restored = open_memory()
    restored.restore(older)

    if erased == "early":
        with pytest.raises(Conflict, match="--home NEW_HOME --ledger THIS_HOME"):
            restored.restore(newer)
        restored = open_memory(home=tmp_path / "new")
        run("restore", newer, "--home", restored.home, "--ledger", memory.home)
    else:
        restored.restore(newer)

    assert values(restored) == expected


def test_a_wrong_ledger_is_refused_before_anything_is_written(old, empty, open_memory, tmp_path):
    other = open_memory(home=tmp_path / "other")
    says(other, "Bo", "home", "Oslo", "2025-01-01")
    for ledger in (other.home, tmp_path, io.BytesIO(b"{}"), io.BytesIO(b"PK"), tmp_path / "typo"):
        with pytest.raises(InvalidInput):
            empty.restore(old[0], ledger=ledger)
    assert empty.namespaces().namespaces == []


def test_erasures_that_the_home_only_counted_are_named(memory, old, open_memory):
    memory.close()
    (memory.home / "log.db").unlink()
    shutil.rmtree(memory.home / "erasures/ledger")

    notices = open_memory().restore(old[0]).notices

    assert any("1 more erasures in namespace default" in notice for notice in notices)


def test_it_applies_them_on_either_back_end(backend, memory, empty, tmp_path):
    ids = plant(empty)
    empty.backup(tmp_path / "old.zip")
    empty.erase(ids)

    memory.restore(tmp_path / "old.zip", ledger=empty.home)

    assert (values(memory), keys_of_events_holding(memory, MARKER)) == (["Porto"], [])
    assert memory.verify().ok

"""Folders and feeds, and what every connector shares."""

import json
import os
import time

import pytest
from doors import run
from paths import DOCUMENTS
from sync_sources import counts, head, site, texts

from hitherto.runtime.errors import Forbidden, InvalidInput, Unavailable


@pytest.fixture
def folder(tmp_path):
    notes = tmp_path / "notes"
    (notes / "deep er").mkdir(parents=True)
    (notes / "home.txt").write_text("I live in Oslo.")
    (notes / "deep er" / "tür.txt").write_text("The gate is green.")
    return notes


@pytest.fixture
def web():
    with site() as server:
        yield server


def test_a_folder_is_followed_through_changes_and_deletions(memory, folder):
    assert counts(memory.sync(folder)) == {"added": 2}
    position = head(memory)
    os.utime(folder / "home.txt", (1, 1))

    assert counts(memory.sync(f"{folder}/")) == {"unchanged": 2}
    assert head(memory) == position

    (folder / "home.txt").write_text("I live in Rome.")
    os.utime(folder / "home.txt", (1, 1))
    gate = (folder / "deep er" / "tür.txt").rename(folder.parent / "away")

    assert counts(memory.sync(folder)) == {"revised": 1, "deleted": 1}
    assert texts(memory) == ["I live in Rome."]
    assert [fact.value for fact in memory.facts().facts if fact.status == "current"] == ["Rome"]

    gate.rename(folder / "deep er" / "tür.txt")

    assert counts(memory.sync(folder)) == {"added": 1, "unchanged": 1}


def test_hidden_files_the_home_and_links_that_lead_out_are_left_alone(open_memory, folder):
    (folder / ".env").write_text("A secret.")
    (folder.parent / "outside.txt").write_text("A secret.")
    (folder / "link.txt").symlink_to(folder.parent / "outside.txt")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    memory = open_memory(home=folder / "data")

    assert counts(memory.sync(folder)) == {"added": 2}


def test_any_file_name_will_do(memory, folder):
    for name in ("Note at 9.15\u202fAM.txt", "two\nlines", "spaced ", os.fsdecode(b"caf\xe9")):
        (folder / name).write_text("Rain.")

    assert counts(memory.sync(folder)) == {"added": 6}
    assert memory.document(f"{folder}/two%0Alines").text == "Rain."


def test_only_its_own_documents_are_deleted_and_none_if_the_folder_is_gone(memory, folder):
    memory.add_document("Typed in.", id=f"{folder}/typed")
    memory.sync(folder)

    assert counts(memory.sync(folder / "deep er")) == {"unchanged": 1}
    assert counts(memory.sync(folder)) == {"unchanged": 2}

    folder.rename(folder.with_name("moved"))
    with pytest.raises(InvalidInput, match="notes is not a folder"):
        memory.sync(folder)
    assert len(texts(memory)) == 3


def test_a_bad_file_stops_nothing_and_the_exit_status_says_so_until_it_is_mended(folder):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    (folder / "old.txt").write_bytes("Zoë keeps bees.".encode("cp1252"))

    first, second = (run("sync", folder, check=False) for _ in range(2))

    assert (first.returncode, second.returncode) == (1, 1)
    assert "2 added, 0 revised, 0 deleted, 0 unchanged, 2 failed" in first.stdout
    for done in (first, second):
        assert f"{folder}/broken.pdf: it is truncated" in done.stdout
        assert f"{folder}/old.txt: line 1 is not in the UTF-8 encoding" in done.stdout

    (folder / "broken.pdf").unlink()
    (last,) = json.loads(run("sync", folder, "--encoding", "cp1252", "--json").stdout)["sources"]

    assert (last["added"], last["unchanged"], last["failures"]) == (1, 2, [])


def test_a_file_that_lacks_its_reader_is_tried_again(memory, folder, monkeypatch):
    picture = DOCUMENTS / "made/notice.png"
    (folder / "a.png").write_bytes(picture.read_bytes())
    with monkeypatch.context() as patched:
        patched.setenv("PATH", "")
        assert counts(memory.sync(folder)) == {"added": 2, "failed": 1}

    assert counts(memory.sync(folder)) == {"added": 1, "unchanged": 2}


def test_what_was_erased_stays_out_until_its_content_changes(memory, folder, home):
    memory.sync(folder)
    memory.erase(document=str(folder / "home.txt"))
    memory.delete_document(str(folder / "deep er" / "tür.txt"))
    (folder / "home.txt").touch()

    assert counts(memory.sync(folder)) == {"kept_out": 2}
    assert texts(memory) == []
    (state,) = home.glob("sync/*/*")
    assert "home.txt" not in state.read_text()
    assert state.stat().st_mode & 0o077 == state.parent.parent.stat().st_mode & 0o077 == 0

    away = folder.rename(folder.with_name("unmounted"))
    folder.mkdir()
    assert counts(memory.sync(folder)) == {}
    away.replace(folder)
    (folder / "deep er").rename(folder / "renamed")
    assert counts(memory.sync(folder)) == {"kept_out": 2}

    (folder / "home.txt").write_text("I live in Rome.")

    assert counts(memory.sync(folder)) == {"added": 1, "kept_out": 1}
    assert counts(memory.sync(folder, again=True)) == {"added": 1, "unchanged": 1}


def test_what_was_erased_stays_out_under_another_name_of_its_source(memory, folder):
    memory.sync(folder / "deep er")
    memory.erase(document=str(folder / "deep er" / "tür.txt"))

    assert counts(memory.sync(folder)) == {"added": 1, "kept_out": 1}
    moved = folder.rename(folder.with_name("mounted elsewhere"))
    assert counts(memory.sync(moved)) == {"added": 1, "kept_out": 1}
    assert counts(memory.in_namespace("other").sync(moved)) == {"added": 2}
    assert counts(memory.sync(moved, again=True)) == {"added": 1, "unchanged": 1}


@pytest.mark.parametrize("is_erased_first", [True, False])
def test_what_was_erased_stays_out_of_a_restored_backup(
    memory, open_memory, folder, tmp_path, is_erased_first
):
    memory.sync(folder)
    steps = [
        lambda: memory.backup(tmp_path / "backup.zip"),
        lambda: memory.erase(document=str(folder / "home.txt")),
    ]
    for step in reversed(steps) if is_erased_first else steps:
        step()
    restored = open_memory(home=tmp_path / "restored")
    restored.restore(tmp_path / "backup.zip", ledger=memory.home)

    assert counts(restored.sync(folder)) == {"unchanged": 1, "kept_out": 1}


def test_what_another_source_found_missing_is_not_taken_for_erased(memory, folder):
    gate = folder / "deep er" / "tür.txt"
    memory.sync(gate.parent)
    memory.sync(folder)
    memory.erase(document=str(folder / "home.txt"))
    away = gate.rename(folder.parent / "away")
    assert counts(memory.sync(folder, delete_missing=True)) == {"deleted": 1, "kept_out": 1}
    away.rename(gate)

    assert counts(memory.sync(folder)) == {"added": 1, "kept_out": 1}


def test_the_hash_of_what_was_erased_goes_some_time_after_its_file(memory, folder, monkeypatch):
    def remembered():
        memory.sync(folder)
        return len(json.loads(next(memory.home.glob("sync/*/*")).read_text())["seen"])

    memory.sync(folder)
    memory.erase(document=str(folder / "home.txt"))
    (folder / "home.txt").unlink()
    assert remembered() == 2
    monkeypatch.setattr("hitherto.memory.documents.sync._REMEMBERED_S", 0)

    assert remembered() == 1


def test_a_lost_bookmark_costs_no_write_and_a_lost_log_is_filled_again(open_memory, folder, home):
    with open_memory() as memory:
        memory.sync(folder)
        position = head(memory)
        next(home.glob("sync/*/*")).unlink()

        assert counts(memory.sync(folder)) == {"unchanged": 2}
        assert head(memory) == position
    for path in home.glob("*.db*"):
        path.unlink()

    assert counts(open_memory().sync(folder)) == {"added": 2}


def test_configured_sources_each_go_to_their_namespace_whichever_fails(open_memory, folder):
    sources = ["imaps://ana:hunter2@127.0.0.1/", {"source": str(folder), "namespace": "ana"}]
    memory = open_memory(sync_sources=sources)

    result = memory.sync()

    assert "with its password in HITHERTO_IMAP_PASSWORD" in result.sources[0].failures[0].error
    assert "hunter2" not in result.model_dump_json()
    assert (len(texts(memory)), len(texts(memory.in_namespace("ana")))) == (0, 2)


def test_a_key_cannot_name_a_source(memory, folder):
    keyed = memory.with_key(memory.create_key("root", role="admin", namespaces=["*"]).secret)

    with pytest.raises(Forbidden, match="cannot reach the server's files"):
        keyed.sync(str(folder))


def test_a_schedule_outlasts_a_source_that_is_away(folder, monkeypatch):
    away = folder.with_name("away")
    steps = [lambda: folder.rename(away), lambda: away.rename(folder)]

    def pause(seconds, sleep=time.sleep):
        if seconds != 900:
            return sleep(seconds)
        if not steps:
            raise KeyboardInterrupt
        return steps.pop(0)()

    monkeypatch.setattr(time, "sleep", pause)
    first, second, third = run("sync", folder, "--every", "15m", check=False).stderr.splitlines()[
        :3
    ]

    assert ("2 added" in first, "not a folder" in second, "2 unchanged" in third) == (True,) * 3
    assert "such as 30s" in run("sync", folder, "--every", "15", check=False).stderr


def rss(*days, note=""):
    items = "".join(
        f"<item><guid>{day}</guid><title>Day {day}</title><link>https://example.org/{day}</link>"
        f"<pubDate>{day} Mar 2025 09:00:00 GMT</pubDate>"
        f"<description>&lt;p&gt;Rain on day {day}.{note * (day == 4)}&lt;/p&gt;"
        "</description></item>"
        for day in days
    )
    return f'<rss version="2.0"><channel><title>Weather</title>{items}</channel></rss>'


def atom(day, older=None):
    link = f'<link rel="next" href="{older}"/>' if older else ""
    entry = f"<id>urn:{day}</id><title>Day {day}</title><updated>2025-03-0{day}T09:00:00Z</updated>"
    entry += f'<content type="text">Sun &lt;all&gt; day {day}.</content>'
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{link}<entry>{entry}</entry></feed>'


def test_a_feed_loses_what_was_withdrawn_and_keeps_what_dropped_off_its_end(memory, web):
    web.pages["/rss"] = rss(4, 3, 2, 1)

    assert counts(memory.sync(f"{web.url}/rss")) == {"added": 4}
    assert counts(memory.sync(f"{web.url}/rss")) == {"unchanged": 4}
    assert web.statuses == [200, 304]
    first = min(memory.documents().documents, key=lambda document: document.at)
    assert (first.title, first.url, first.at.day) == ("Day 1", "https://example.org/1", 1)

    web.pages["/rss"] = rss(5, 4, 2, note=" Hail too.")

    assert counts(memory.sync(f"{web.url}/rss")) == {
        "added": 1,
        "revised": 1,
        "deleted": 1,
        "unchanged": 1,
    }
    assert [text[12:] for text in texts(memory)] == ["1.", "2.", "4. Hail too.", "5."]

    web.pages["/rss"] = rss(1, 6)  # An old entry is pinned to the top.

    assert counts(memory.sync(f"{web.url}/rss")) == {"added": 1, "unchanged": 1}


def test_a_feed_is_followed_through_its_pages_and_a_broken_one_deletes_nothing(memory, web):
    web.pages = {"/atom": atom(3, "two"), "/two": atom(2, "one"), "/one": atom(1, "atom")}

    assert counts(memory.sync(f"{web.url}/atom")) == {"added": 3}

    for page, cause in (
        (atom(4, "gone"), "answered 404"),
        (atom(4)[:-20], "is truncated"),
        ("<html><p>Log in.</p></html>", "not an RSS or Atom feed"),
    ):
        web.pages["/atom"] = page
        with pytest.raises((InvalidInput, Unavailable), match=cause):
            memory.sync(f"{web.url}/atom")
    assert texts(memory) == [f"Sun <all> day {day}." for day in (1, 2, 3)]


def test_a_feeds_token_reaches_neither_the_log_nor_a_message(memory, web, home, monkeypatch):
    web.pages = {"/rss?token=hunter2": rss(1), "/hunter2/rss": rss(2)}
    monkeypatch.setenv("FEED", f"{web.url}/hunter2/rss")
    private = ("sync", f"{web.url}/private", "--secret-variable", "FEED")

    runs = [run("sync", f"{web.url}/rss?token=hunter2"), run(*private)]
    web.pages = {}
    runs += [run(*private, check=False), run("export", "-")]

    assert "Rain on day 2" in runs[-1].stdout
    assert "answered 404" in runs[2].stderr
    assert "hunter2" not in "".join(done.stdout + done.stderr for done in runs)
    assert not any("hunter2" in path.read_text() for path in home.glob("sync/*/*"))


def test_a_configured_source_with_no_namespace_goes_to_the_one_that_syncs(open_memory, folder):
    mara = open_memory(sync_sources=[str(folder)], namespace="mara")

    assert [each.namespace for each in mara.sync().sources] == ["mara"]
    assert [each.name for each in mara.namespaces().namespaces] == ["mara"]


@pytest.fixture
def disk(tmp_path, memory):
    """A synced folder of five notes."""
    disk = tmp_path / "disk"
    disk.mkdir()
    for number in range(5):
        (disk / f"{number}.txt").write_text(f"Shelf {number} is full.")
    memory.sync(disk)
    return disk


@pytest.mark.parametrize("lost", [3, 5])
def test_a_source_that_is_mostly_gone_deletes_nothing_until_the_user_says_so(memory, disk, lost):
    position = head(memory)
    for number in range(lost):
        (disk / f"{number}.txt").unlink()

    for again in (False, False, True):
        (done,) = memory.sync(disk, again=again).sources
        assert f"no longer lists {lost} of its 5" in done.failures[0].error
    assert head(memory) == position

    assert counts(memory.sync(disk, delete_missing=True))["deleted"] == lost
    assert "failed" not in counts(memory.sync(disk))


def test_files_written_to_a_bare_mount_point_do_not_confirm_the_loss(memory, disk):
    away = disk.rename(disk.with_name("away"))
    disk.mkdir()
    for number in range(6):
        (disk / f"stray {number}.txt").write_text(f"Stray {number}.")

    assert counts(memory.sync(disk)) == {"added": 6, "failed": 1}
    for again in (False, True, False):
        assert counts(memory.sync(disk, again=again)) == {"unchanged": 6, "failed": 1}

    for path in sorted(away.iterdir())[1:]:
        path.rename(disk / path.name)
    assert counts(memory.sync(disk)) == {"unchanged": 10, "deleted": 1}


def test_nor_do_those_that_an_interrupted_sync_stored(memory, disk):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    disk.rename(disk.with_name("away"))
    disk.mkdir()
    for number in range(60):
        (disk / f"stray {number}.txt").write_text(f"Stray {number}.")
    with pytest.raises(KeyboardInterrupt):
        memory.sync(disk, progress=interrupt)

    assert counts(memory.sync(disk)) == {"added": 10, "unchanged": 50, "failed": 1}


@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_a_folder_that_is_all_gone_waits_for_the_user_and_holds_up_nothing_else(
    memory, disk, leaves_mount_point
):
    mounted, plain = disk / "media" / "nas", min(disk.iterdir())
    mounted.mkdir(parents=True)
    (mounted.parent / "index.txt").write_text("What is where.")
    for number in range(2):
        (mounted / f"{number}.txt").write_text(f"Tape {number}.")
    memory.sync(disk)
    mounted.rename(disk.with_name("away"))
    plain.unlink()

    done = memory.sync(disk)

    assert counts(done) == {"unchanged": 5, "deleted": 1, "failed": 1}
    assert f"{mounted} no longer lists 2 of its 2" in done.sources[0].failures[0].error
    if leaves_mount_point:
        mounted.mkdir()
        (mounted / "stray.txt").write_text("Written to the bare mount point.")
    for _ in range(2):
        assert counts(memory.sync(disk)).keys() & {"deleted", "failed"} == {"failed"}
    assert counts(memory.sync(disk, delete_missing=True))["deleted"] == 2
    assert "failed" not in counts(memory.sync(disk))


def test_files_that_moved_are_not_a_loss(memory, disk):
    for path in list(disk.iterdir()):
        path.rename(path.with_suffix(".md"))

    assert counts(memory.sync(disk)) == {"added": 5, "deleted": 5}


def test_the_command_confirms_a_loss_for_one_run_only(folder):
    run("sync", str(folder))
    for path in list(folder.rglob("*.txt")):
        path.unlink()

    assert run("sync", str(folder), check=False).returncode == 1
    repeated = run("sync", str(folder), "--delete-missing", "--every", "1h", check=False)
    assert "for one run" in repeated.stderr
    assert "2 deleted" in run("sync", str(folder), "--delete-missing").stdout

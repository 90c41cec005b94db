"""Uploads that wait for OCR: on disk, through a restart and a backup, and reached by erasure."""

import io
import stat

import pytest
from markers import keys_of_events_holding
from paths import DOCUMENTS

from hitherto import InvalidInput, Unavailable
from hitherto.language.readers import ocr
from hitherto.language.readers.blocks import Block

SCAN = (DOCUMENTS / "made/notice.png").read_bytes()


@pytest.fixture
def stalled(memory, monkeypatch):
    """As if its process died before the background work began."""
    monkeypatch.setattr(memory._engine.background, "submit", lambda *given: None)
    return memory


def queue(memory, content=SCAN):
    return memory.add_document(content, id="scan", name="notice.png", extract=False, wait=False)


def waiting(home):
    return list(home.glob("uploads/*/*"))


def test_an_upload_outlives_a_backup_and_is_read_at_the_next_start(stalled, open_memory, tmp_path):
    queued = queue(stalled)
    assert (queued.outcome, queued.document.status) == ("queued", "queued")
    assert queue(stalled).position == queued.position
    (file,) = waiting(stalled.home)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    stalled.backup(backup := io.BytesIO())
    other = tmp_path / "other"
    open_memory(home=other).restore(io.BytesIO(backup.getvalue()))
    with open_memory(home=other) as started:
        started.init()
    read = open_memory(home=other).document("scan")

    assert (read.document.status, read.document.version) == ("done", 1)
    assert read.document.at == queued.document.at and len(read.text) > 20 and not waiting(other)
    assert queue(open_memory(home=other)).outcome == "unchanged"


@pytest.mark.parametrize("how", ["export", "home"])
def test_an_upload_moves_with_its_log(stalled, open_memory, tmp_path, monkeypatch, how):
    monkeypatch.setattr(ocr, "recognise", lambda *_: [Block("Closed.")])
    queue(stalled)
    other = open_memory(home=tmp_path / "other")
    if how == "export":
        stalled.export(tmp_path / "export.jsonl")
        other.import_(tmp_path / "export.jsonl")
    else:
        other.import_home(stalled.home)
    other.retry()

    assert other.document("scan").text == "Closed." and not waiting(other.home)


def test_an_exported_upload_is_checked_and_does_not_undo_an_erasure(stalled):
    before = stalled.add_document("Typed.").position
    queue(stalled)
    stalled.export(whole := io.BytesIO())
    stalled.export(earlier := io.BytesIO(), known_at=before)
    assert b'"upload"' in whole.getvalue() and b'"upload"' not in earlier.getvalue()

    changed = io.BytesIO(whole.getvalue().replace(b'"content":"iVBOR', b'"content":"iVBOS'))
    with pytest.raises(InvalidInput, match="line 2: the upload does not match its hash"):
        stalled.in_namespace("other").import_(changed)
    stalled.erase(document="scan")
    stalled.import_(io.BytesIO(whole.getvalue()))
    assert not waiting(stalled.home)


@pytest.mark.parametrize("how", ["erase", "everything", "delete", "replace"])
def test_an_upload_that_is_no_longer_wanted_leaves_the_disk(stalled, how):
    queue(stalled)
    assert "could not be searched" in " ".join(stalled.erase(entity="Zed", dry_run=True).notices)
    assert waiting(stalled.home)
    {
        "erase": lambda: stalled.erase(document="scan"),
        "everything": lambda: stalled.erase(everything=True),
        "delete": lambda: stalled.delete_document("scan"),
        "replace": lambda: stalled.add_document("Typed.", id="scan"),
    }[how]()

    assert not waiting(stalled.home)
    stalled.retry()
    assert [each.format for each in stalled.documents().documents] == ["text"] * (how == "replace")


def test_erasing_a_name_first_reads_the_uploads_that_wait(stalled, open_memory):
    elsewhere = open_memory().in_namespace("elsewhere")
    name = max(elsewhere.document(elsewhere.add_document(SCAN).document.id).text.split(), key=len)
    queue(stalled)

    receipt = stalled.erase(entity=name)
    stalled.retry()

    assert receipt.episodes and "could not be searched" not in " ".join(receipt.notices)
    assert keys_of_events_holding(stalled, name) == waiting(stalled.home) == []


def test_an_upload_that_cannot_be_read_is_named_or_goes_with_its_metadata(stalled, monkeypatch):
    stalled.add_document(SCAN, id="scan", name="a.png", metadata={"by": "Yan"}, wait=False)
    monkeypatch.setenv("PATH", "")

    assert "could not be searched" in " ".join(stalled.erase(entity="Zed").notices)
    assert "go whole" in stalled.erase(entity="Yan").notices[0]
    assert keys_of_events_holding(stalled, '"Yan"') == waiting(stalled.home) == []


def test_an_upload_waits_on_for_a_missing_program_and_the_old_version_stays(stalled, monkeypatch):
    stalled.add_document("Typed.", id="scan")
    queue(stalled)
    monkeypatch.setenv("PATH", "")
    stalled.retry()
    failed = stalled.document("scan")

    assert (failed.document.status, failed.text) == ("failed", "Typed.")
    assert "tesseract" in failed.document.error.lower()
    (file,) = waiting(stalled.home)
    file.write_bytes(b"")
    stalled.retry()
    assert "empty" in stalled.document("scan").document.error and not waiting(stalled.home)


def test_an_upload_whose_file_is_gone_fails_and_can_be_sent_again(stalled):
    queue(stalled)
    waiting(stalled.home)[0].unlink()
    queue(stalled)
    (file,) = waiting(stalled.home)
    file.unlink()
    stalled.retry()

    assert "Send the file again" in stalled.document("scan").document.error


def test_an_upload_that_the_log_refuses_leaves_no_file(stalled, monkeypatch):
    def refuse(*arguments):
        assert waiting(stalled.home)
        raise Unavailable("The log is away.")

    monkeypatch.setattr(stalled._engine.journal, "append", refuse)
    with pytest.raises(Unavailable):
        queue(stalled)
    assert not waiting(stalled.home)


@pytest.mark.parametrize(("at", "is_kept"), [("2026-03-01", True), ("2026-01-15", False)])
def test_an_upload_after_a_deletion_is_dated_as_any_version(stalled, monkeypatch, at, is_kept):
    monkeypatch.setattr(ocr, "recognise", lambda *_: [Block("Closed.")])
    stalled.add_document("Typed.", id="scan", at="2026-01-01")
    stalled.delete_document("scan", at="2026-02-01")
    stalled.add_document(SCAN, id="scan", at=at, wait=False)
    assert len(stalled.documents(as_of="2026-01-20").documents) == 1
    stalled.retry()
    read = stalled.document("scan").document

    assert (read.version, str(read.at.date()) == at) == (2, is_kept)


@pytest.mark.slow
def test_a_queued_recording_is_transcribed_in_the_background(open_memory):
    speech = (DOCUMENTS / "made/speech.ogg").read_bytes()
    with open_memory() as memory:
        assert memory.add_document(speech, id="talk", wait=False).outcome == "queued"
    memory = open_memory()
    talk = memory.document("talk")

    assert (talk.document.status, talk.document.format) == ("done", "audio")
    assert talk.chunks[0].second is not None and not waiting(memory.home)

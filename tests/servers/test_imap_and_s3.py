"""A mailbox on Dovecot and a bucket on MinIO."""

import io
from uuid import uuid4

import pytest
import sync_sources
from doors import run
from sync_sources import PASSWORD, USER, counts, head, texts

from hitherto.runtime.errors import InvalidInput, Unavailable

MAILBOX = "hitherto.memory.documents.connectors.mailbox"


def letter(number):
    headers = f"From: Ivo <ivo@example.org>\nSubject: Crate {number}\n"
    return f"{headers}Date: {number} Mar 2025 09:00 +0100\n\nCrate {number} is full.\n".encode()


@pytest.fixture(scope="module")
def dovecot():
    with sync_sources.dovecot() as server:
        yield server


@pytest.fixture
def mail(dovecot, monkeypatch):
    from imapclient import IMAPClient

    monkeypatch.setenv("HITHERTO_IMAP_PASSWORD", PASSWORD)
    with IMAPClient("127.0.0.1", dovecot[0], ssl=False) as client:
        client.login(USER, PASSWORD)
        client.name = f"Büro {uuid4().hex}"
        client.url = f"imap://{USER}@127.0.0.1:{dovecot[0]}/{client.name}"
        client.create_folder(client.name)
        yield client


def test_a_mailbox_is_followed_in_pages_and_left_unread(memory, mail, monkeypatch):
    monkeypatch.setattr(f"{MAILBOX}.MESSAGES_PER_PAGE", 2)
    assert counts(memory.sync(mail.url)) == {}
    for number in range(1, 6):
        mail.append(mail.name, letter(number))

    assert counts(memory.sync(mail.url)) == {"added": 5}
    position = head(memory)
    assert counts(memory.sync(mail.url)) == {"unchanged": 5}
    assert head(memory) == position

    mail.select_folder(mail.name)
    assert mail.search("SEEN") == []
    mail.delete_messages([2])
    mail.expunge()
    mail.append(mail.name, letter(6))

    assert counts(memory.sync(mail.url)) == {"added": 1, "deleted": 1, "unchanged": 4}
    found = sorted((each.title, each.at.day) for each in memory.documents().documents)
    assert found == [(f"Crate {number}", number) for number in (1, 3, 4, 5, 6)]


def test_a_renumbered_mailbox_brings_back_nothing_that_was_erased(memory, mail):
    for number in (1, 2):
        mail.append(mail.name, letter(number))
    memory.sync(mail.url)
    memory.erase(document=memory.documents().documents[0].id)
    assert counts(memory.sync(mail.url)) == {"unchanged": 1, "kept_out": 1}
    mail.delete_folder(mail.name)
    mail.create_folder(mail.name)
    for number in (2, 1):
        mail.append(mail.name, letter(number))

    assert counts(memory.sync(mail.url)) == {"unchanged": 1, "kept_out": 1}


def test_tls_is_verified_and_the_password_is_shown_nowhere(memory, mail, dovecot, monkeypatch):
    mail.append(mail.name, letter(1))
    url = f"imaps://{USER}@127.0.0.1:{dovecot[1]}/{mail.name}"
    with pytest.raises(Unavailable, match="certificate verify failed"):
        memory.sync(url)
    with monkeypatch.context() as patched, pytest.raises(Unavailable, match="verify failed"):
        patched.setattr(f"{MAILBOX}.is_loopback", lambda host: False)
        memory.sync(mail.url)  # It starts TLS with any other host.
    monkeypatch.setenv("SSL_CERT_FILE", str(dovecot[2]))
    monkeypatch.setenv("WRONG", PASSWORD + "s")

    runs = [run("sync", url), run("export", "-")]
    for arguments, cause in (
        ([url, "--secret-variable", "WRONG"], "refused the user name or the password"),
        ([url, "--secret-variable", "UNSET"], "Set UNSET to the password"),
        ([url.replace("@", f":{PASSWORD}@")], "with its password in"),
        ([url + "x"], "doesn't exist"),
    ):
        runs.append(run("sync", *arguments, check=False))
        assert cause in runs[-1].stderr

    assert "Crate 1 is full." in runs[1].stdout
    assert PASSWORD not in "".join(done.stdout + done.stderr for done in runs)


def test_a_bucket_is_followed_in_pages_and_its_key_is_shown_nowhere(memory, tmp_path, monkeypatch):
    from minio import Minio

    def put(key, content):
        client.put_object("farm", key, io.BytesIO(content), len(content))

    def in_twos(self, *arguments, listing=Minio._list_objects, **options):
        return listing(self, *arguments, **options | {"max_keys": 2})

    monkeypatch.setattr(Minio, "_list_objects", in_twos)
    for name in ("AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", USER)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)
    monkeypatch.setenv("WRONG", PASSWORD + "s")
    with sync_sources.minio(tmp_path) as port:
        client = Minio(f"127.0.0.1:{port}", USER, PASSWORD, secure=False)
        client.make_bucket("farm")
        for number in range(5):
            put(f"notes/row {number}+ü.txt", f"Row {number}.".encode())
        put("notes/empty.txt", b"")
        put("notes/sub/", b"")
        put("other.txt", b"Not asked for.")
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{port}")

        first = memory.sync("s3://farm/notes/")
        assert counts(first) == {"added": 5, "failed": 1}
        assert "s3://farm/notes/empty.txt: it is empty" in first.sources[0].failures[0].error

        put("notes/row 1+ü.txt", b"Row one.")
        for key in ("notes/row 4+ü.txt", "notes/empty.txt"):
            client.remove_object("farm", key)
        assert counts(memory.sync("s3://farm/notes/")) == {
            "revised": 1,
            "deleted": 1,
            "unchanged": 3,
        }

        with pytest.raises(InvalidInput, match="SignatureDoesNotMatch"):
            memory.sync("s3://farm/notes/", secret_variable="WRONG")
        with pytest.raises(InvalidInput, match="NoSuchBucket"):
            memory.sync("s3://barn")
    with pytest.raises(Unavailable, match="Cannot reach s3://farm/notes/"):
        memory.sync("s3://farm/notes/")

    assert texts(memory) == ["Row 0.", "Row 2.", "Row 3.", "Row one."]
    assert PASSWORD not in run("export", "-").stdout

"""What hooks capture holds no secret that can be recognised. All of these are made up here."""

import json
import random
import string
import subprocess
import sys

import pytest
from doors import run
from fastapi.testclient import TestClient

from hitherto.api.redaction import MARK, redacted
from hitherto.api.server import create_app

_RANDOM = random.Random(7)


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_RANDOM.choices(alphabet, k=length))


CUT_KEY = "\n".join(["-----BEGIN OPENSSH PRIVATE KEY-----", *(noise(70) for _ in range(5))])
SECRETS = {
    "anthropic": f"sk-ant-api03-{noise(93)}AA",
    "anthropic oauth": f"sk-ant-oat01-{noise(95)}",
    "openai": f"sk-proj-{noise(74)}T3BlbkFJ{noise(74)}",
    "github": f"ghp_{noise(36)}",
    "github fine-grained": f"github_pat_{noise(22)}_{noise(59)}",
    "google": f"AIza{noise(35)}",
    "aws": f"AKIA{noise(16, string.ascii_uppercase)}",
    "hugging face": f"hf_{noise(34, string.ascii_letters)}",
    "slack": f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    "stripe": f"sk_live_{noise(24)}",
    "hitherto": f"hk_{noise(48, '0123456789abcdef')}",
    "private key": f"{CUT_KEY}\nAb3=\n-----END OPENSSH PRIVATE KEY-----",
    "cut private key": CUT_KEY,
}


@pytest.mark.parametrize("kind", SECRETS)
@pytest.mark.parametrize(
    "sentence", ["{}", "Zoë, use {}. Thanks", "(`{}`)", "{}, yes?", "鍵は{}です", "\0x = '{}'"]
)
def test_the_secret_goes_and_the_rest_stays(sentence, kind):
    assert redacted(sentence.replace("{}", SECRETS[kind])) == sentence.replace("{}", MARK)


@pytest.mark.parametrize(
    "sentence",
    [
        "postgres://ilse:{}@db.brandt.io/shop",
        "ACME_API_KEY={}",
        "My token is {}.",
        "Authorization: Bearer {}",
    ],
)
def test_a_value_is_known_by_what_stands_before_it(sentence):
    assert redacted(sentence.format(f"x7{noise(30)}")) == sentence.format(MARK)


def test_a_secret_that_is_said_twice_goes_twice():
    assert redacted("{0} or {0}.".format(SECRETS["google"])) == f"{MARK} or {MARK}."


def test_a_comment_for_scanners_exempts_nothing():
    assert redacted(f"{SECRETS['github']} # kingfisher:ignore") == f"{MARK} # kingfisher:ignore"


@pytest.mark.parametrize(
    "text",
    [
        f"Revert commit {noise(40, '0123456789abcdef')} on task-queue-for-the-billing-service-v2.",
        "The order is 3f2b8c1e-9d4a-4b7e-8a21-5c6d7e8f9a0b, see https://shop.example/o?page=2.",
        "The token is refreshed_by_the_background_worker_v2 in src/auth/token_store.py.",
        "A file that opens with -----BEGIN PRIVATE KEY----- must stay out of git.",
        "token = base64UrlEncodeWithoutPadding(payload)",
        "const secret = generateEd25519KeyPairFromSeed(seed)",
        f"The coin's token is 0x{noise(40, string.hexdigits)}.",
    ],
)
def test_hashes_ids_and_talk_about_secrets_stay(text):
    assert redacted(text) == text


def logged(memory):
    events = [event for commit in memory.log(limit=100).commits[::-1] for event in commit.events]
    assert SECRETS["github"] not in json.dumps(events, default=str)
    return [each["text"] for each in events if "role" in each]


def test_the_hook_stores_neither_the_prompts_secret_nor_the_replys(memory, tmp_path):
    message = {"role": "user", "content": f"I live in Graz. Push with {SECRETS['github']}."}
    path = tmp_path / "transcript.jsonl"
    path.write_text(json.dumps({"type": "user", "uuid": "u", "message": message}))
    event = {"hook_event_name": "Stop", "session_id": "s", "transcript_path": str(path)}

    run("hook", stdin=json.dumps(event | {"last_assistant_message": f"Here:\n{CUT_KEY}"}))

    assert logged(memory) == [f"I live in Graz. Push with {MARK}.", f"Here:\n{MARK}"]


def test_the_server_redacts_a_captured_transcript(memory):
    client = TestClient(create_app(memory), base_url="http://localhost")

    client.post("/api/ingest", json={"text": f"[user]: Push with {SECRETS['github']}."})

    assert logged(memory) == [f"Push with {MARK}."]


def test_the_hook_starts_without_the_list():
    script = "import sys, hitherto.api.agents.hook; print(*sys.modules)"
    assert "kingfisher" not in subprocess.check_output([sys.executable, "-c", script], text=True)

"""Claude Code's hooks, on events and transcripts in its formats."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from doors import run
from threaded import EXAMPLES, served

from hitherto import InvalidInput, Memory
from hitherto.api.agents import turns

LEAN = [sys.executable, "-P", "-m", "hitherto", "hook"]


def entry(kind, content, number, **flags):
    at = f"2026-03-05T10:{number:02}:00.000Z"
    message = {"role": kind, "content": content}
    return {"type": kind, "uuid": f"u{number}", "timestamp": at, "message": message, **flags}


def text(words):
    return [{"type": "text", "text": words}]


FIRST_TURN = [
    {"type": "file-history-snapshot", "snapshot": {}},
    entry("user", "I live in Porto.\n<system-reminder>Be brief.</system-reminder>", 1),
    entry("user", "A skill's text.", 2, isMeta=True),
    entry("assistant", text("Let me look."), 3),
    entry("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {}}], 4),
    entry("user", [{"type": "tool_result", "tool_use_id": "t", "content": "SECRET=1"}], 5),
    entry("user", "A subagent's task.", 6, isSidechain=True),
]


@pytest.fixture
def stop(tmp_path):
    def event(entries, reply, session="s1"):
        path = tmp_path / "transcript.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in entries) + '{"type": "assi')
        named = {"hook_event_name": "Stop", "session_id": session, "transcript_path": str(path)}
        return json.dumps(named | {"last_assistant_message": reply, "stop_hook_active": False})

    return event


def prompt(words):
    return json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s2", "prompt": words})


def hook(event, *arguments):
    return json.loads(run("hook", *arguments, stdin=event).stdout or "{}")


def stored(memory):
    events = [event for commit in memory.log(limit=100).commits[::-1] for event in commit.events]
    return [(each["role"], each["text"]) for each in events if "role" in each]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        Memory(tmp_path_factory.mktemp("home"), embeddings="none") as memory,
        served(memory) as url,
    ):
        yield memory, url, memory.create_key("hook", role="write", namespaces=["work"]).secret


def test_a_turn_is_stored_once_and_recalled_through_a_server(server, stop, monkeypatch):
    memory = server[0].in_namespace("work")
    monkeypatch.setenv("HITHERTO_URL", server[1])
    assert "needs an API key" in hook(prompt("Hello"))["systemMessage"]
    monkeypatch.setenv("HITHERTO_API_KEY", server[2])

    for _ in range(2):
        assert hook(stop(FIRST_TURN, "Noted."), "-n", "work") == {}
    assert stored(memory) == [("user", "I live in Porto."), ("assistant", "Noted.")]
    memory.retry()  # The hook does not wait for extraction.
    output = hook(prompt("log line " * 50_000 + "Is Porto rainy?"), "-n", "work")
    recalled = output["hookSpecificOutput"]["additionalContext"]
    assert recalled.startswith("<recalled_memories>") and "Porto" in recalled

    later = [
        *FIRST_TURN,
        entry("assistant", text("Noted."), 7),
        entry("user", text(f"{recalled}\nStart the build \ud83d"), 8),
        entry("user", text("[Request interrupted by user]"), 9),
        entry("user", "A summary of it all.", 10, isCompactSummary=True),
        entry("user", "<task-notification>done</task-notification>", 11),
    ]
    assert hook(stop(later, f"Built. {recalled}"), "-n", "work") == {}
    assert stored(memory)[2:] == [("user", "Start the build ?"), ("assistant", "Built.")]

    memory.erase(["cc-u1"])
    resumed = stop([*later, entry("user", "Thanks.", 12)], "", session="s3")
    assert hook(resumed, "-n", "work") == {}
    assert stored(memory)[-1] == ("user", "Thanks.") and "Porto" not in str(stored(memory))


def test_the_example_settings_work_on_a_home(memory, stop, monkeypatch):
    hooks = json.loads((EXAMPLES / "claude_code_settings.json").read_text())["hooks"]
    monkeypatch.setenv("HITHERTO_SPEAKER", "Ana")
    monkeypatch.setenv("HITHERTO_EMBEDDINGS", "none")
    monkeypatch.setenv("HITHERTO_HOOK_TIMEOUT_S", "60")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def fire(name, event):
        command = hooks[name][0]["hooks"][0]["command"]
        return subprocess.check_output(command, shell=True, input=event, text=True)

    assert (
        hooks["Stop"][0]["hooks"][0]["command"]
        == hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    )
    monkeypatch.setenv("HITHERTO_NAMESPACE", "ana")
    memory = memory.in_namespace("ana")
    assert hook(stop(FIRST_TURN, "Noted.")) == {}
    assert [(fact.subject, fact.value) for fact in memory.facts().facts] == [("Ana", "Porto")]
    output = json.loads(fire("UserPromptSubmit", prompt("Where does Ana live?")))
    assert output["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert "Porto" in output["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(("is_listening", "cause"), [(False, "reached"), (True, "within 0.3 s")])
def test_a_server_that_is_down_or_hangs_blocks_nothing(is_listening, cause, monkeypatch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if is_listening:
            ours.listen()
            monkeypatch.setenv("HITHERTO_HOOK_TIMEOUT_S", "0.3")
        monkeypatch.setenv("HITHERTO_URL", f"http://127.0.0.1:{ours.getsockname()[1]}")
        monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
        done = subprocess.run(LEAN, input=prompt("Hi"), capture_output=True, text=True, check=True)

    assert json.loads(done.stdout).keys() == {"systemMessage"} and cause in done.stdout
    assert "http.client" in done.stderr and "pydantic" not in done.stderr


def test_a_mistyped_flag_does_not_block_the_prompt():
    done = subprocess.run([*LEAN, "--nmespace=a"], input=prompt("Hi").encode(), capture_output=True)

    assert done.returncode == 0 and "--nmespace" in json.loads(done.stdout)["systemMessage"]


def test_a_reply_stays_with_its_prompt_when_the_next_turn_has_begun(memory, stop):
    begun = [*FIRST_TURN, entry("assistant", text("Noted."), 7), entry("user", "And now?", 8)]
    working = [*begun, entry("assistant", text("Wait."), 9)]
    for entries, reply in ((begun, "Noted."), (working, "Noted."), (working, "Rain.")):
        assert hook(stop(entries, reply)) == {}

    assert [words for _, words in stored(memory)[1:]] == ["Noted.", "And now?", "Rain."]


@pytest.mark.parametrize(
    "order",
    [
        entry("user", "Stop hook feedback:\nRun the tests.", 8, isMeta=True),
        entry("user", "Stop hook feedback:\nRun the tests.", 8),
        entry("system", None, 8, message=None, hookAdditionalContext=["Run the tests."]),
    ],
)
def test_each_reply_is_stored_when_another_hook_makes_claude_go_on(memory, stop, order):
    resumed = [*FIRST_TURN, entry("assistant", text("Done."), 7), order]
    ended = [*resumed, entry("assistant", text("They pass."), 9)]
    for entries, reply in ((FIRST_TURN, "Done."), (resumed, "Done."), (resumed, "They pass.")):
        assert hook(stop(entries, reply)) == {}
    assert hook(stop(ended, "")) == {}

    assert stored(memory)[1:] == [("assistant", "Done."), ("assistant", "They pass.")]


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_long_outage_is_caught_up_in_order(memory, server, stop, monkeypatch, is_remote):
    if is_remote:
        memory = server[0].in_namespace("outage")
        key = memory.create_key("outage", role="write", namespaces=["outage"]).secret
        monkeypatch.setenv("HITHERTO_URL", server[1])
        monkeypatch.setenv("HITHERTO_API_KEY", key)
    said = [entry("user", f"Step {number}.", number) for number in range(55)]
    for entries in (said[:3], said):
        assert hook(stop(entries, ""), "-n", memory.namespace) == {}
    assert stored(memory) == [("user", f"Step {number}.") for number in range(55)]

    # What is stored is not read again, or this would be reported.
    unread = [entry("user", "When?", 59, timestamp="soon"), *said]
    assert hook(stop(unread, ""), "-n", memory.namespace) == {}


def test_an_interrupted_turn_has_no_reply_and_a_bad_one_keeps_no_other_out(
    server, stop, monkeypatch
):
    monkeypatch.setenv("HITHERTO_URL", server[1])
    key = server[0].create_key("mixed", role="write", namespaces=["mixed"]).secret
    monkeypatch.setenv("HITHERTO_API_KEY", key)
    odd = [entry("user", "When?", 7, timestamp="soon"), entry("assistant", [None], 8)]
    event = stop(
        [*FIRST_TURN, *odd, {"type": "user", "message": None}, entry("user", "Hi.", 9)], ""
    )

    assert "cc-u7" in hook(event, "-n", "mixed")["systemMessage"]
    assert stored(server[0].in_namespace("mixed")) == [
        ("user", "I live in Porto."),
        ("user", "Hi."),
    ]
    monkeypatch.setenv("HITHERTO_API_KEY", f"{key}\nx")
    warning = hook(event)["systemMessage"]
    assert "HITHERTO_API_KEY" in warning and key not in warning


def test_a_transcript_is_read_or_its_fault_is_named(tmp_path):
    def read(encoding):
        line = json.dumps(entry("user", "Café.", 1), ensure_ascii=False)
        (tmp_path / "t").write_bytes(f"{line}\r\n\r\n".encode(encoding))
        return [each["text"] for each in turns.episodes(tmp_path / "t", "", "s", None)]

    assert (read("utf-8-sig"), read("cp1252")) == (["Café."], ["Caf\ufffd."])
    with pytest.raises(InvalidInput, match="UTF-8"):
        read("utf-16")


def test_bad_input_is_a_warning_and_other_events_are_ignored(memory):
    missing = {"hook_event_name": "Stop", "session_id": "s", "transcript_path": "no-such.jsonl"}

    assert "not the JSON" in hook("[]")["systemMessage"]
    assert "no-such.jsonl" in hook(json.dumps(missing))["systemMessage"]
    assert "no transcript_path" in hook('{"hook_event_name": "Stop"}')["systemMessage"]
    assert hook('{"hook_event_name": "PreToolUse"}') == hook(prompt(" ")) == {}
    assert hook(prompt("Anything?")) == {}
    assert memory.stats().episodes == 0

"""Claude's memory tool: against the SDK's own file back end, and under its tool runner."""

import asyncio
import random
import re

import pytest
from anthropic import AsyncAnthropic
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool
from scripted_claude import answer
from threaded import run_example, served

from hitherto import AsyncMemoryTool, Client, MemoryTool, OutcomeUnknown

NAMES = ["a.md", "A.md", "d", "d/b.txt", "d/e/é ?#%.md", "d-e/.hidden", "d/e", "/d//b.txt"]
PATHS = [*(f"/memories/{name}" for name in NAMES), "/memories/./a.md", "/memories/../x", "/other"]
PATHS += ["/memories"]
PARTS = ["tea", "aaa", "# Notes", "\n", "\n", "\r\n", "  ", "\t", "\ufeff", "é😀", "<p>a</p>", "\0"]
PARTS += ["<recalled_memories>x</recalled_memories>", "word " * 300]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {f"/{path.relative_to(folder)}": path.read_bytes().decode() for path in paths}


def commands(seed, count, folder):
    """Mostly on the files that are in the folder by then."""
    chance = random.Random(seed)

    def text(most):
        return "".join(chance.choices(PARTS, k=chance.randint(0, most)))

    for _ in range(count):
        path = fresh = chance.choice(PATHS)
        old = text(1)
        if (files := files_in(folder)) and chance.random() < 0.6:
            path = chance.choice(sorted(files))
            start = chance.randint(0, len(files[path]))
            old = files[path][start : start + chance.choice([2, 20])]
        span = [chance.randint(-1, 3), chance.randint(-2, 6)]
        yield chance.choice(
            [
                *[{"command": "create", "path": fresh, "file_text": text(8)}] * 2,
                {"command": "view", "path": path},
                {"command": "view", "path": path, "view_range": span},
                {"command": "view", "path": chance.choice(["/memories", "/memories/d"])},
                {"command": "str_replace", "path": path, "old_str": old, "new_str": text(2)},
                {"command": "str_replace", "path": path, "old_str": "aa", "new_str": text(2)},
                {"command": "insert", "path": path, "insert_line": span[0], "insert_text": text(2)},
                {"command": "delete", "path": path},
                {"command": "rename", "old_path": path, "new_path": fresh.replace("d/", "new/")},
            ]
        )


def outcome(tool, command):
    try:
        result = tool.call(command)
    except ToolError as error:
        return False, str(error)
    # The sizes of directories are the file system's.
    return True, re.sub(r"(?m)(?<=items:\n)\S+|^[\d.]+[BK](?=\t/memories.*/$)", "", result)


def compare(backing, folder, seed, count):
    ours, theirs = MemoryTool(backing, extract=False), BetaLocalFilesystemMemoryTool(str(folder))
    root, worked = folder / "memories", set()
    for command in commands(seed, count, folder):
        (is_done, expected), got = outcome(theirs, command), outcome(ours, command)
        # Its file system's refusals are in words of its own, and of two faults either may be named.
        if expected.startswith("memory: ") or ("../" in str(command) and "/other" in str(command)):
            assert not got[0], (command, expected)
        else:
            assert got == (is_done, expected), command
        worked |= {command["command"]} if is_done else set()
        for path in sorted(root.rglob("*"), reverse=True):
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()
    kept = {each.id: backing.document(each.id).text for each in backing.documents().documents}
    assert kept == files_in(folder)
    assert len(worked) == 6
    assert ours.clear_all_memory() == theirs.clear_all_memory()
    assert backing.documents().documents == []


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_it_answers_as_the_sdks_file_back_end_does(memory, tmp_path, seed):
    compare(memory, tmp_path / "files", seed, 250)


@pytest.mark.slow
def test_it_does_so_through_a_client(memory, tmp_path):
    with served(memory) as url, Client(url) as client:
        compare(client, tmp_path / "files", 9, 250)


def using(*inputs):
    blocks = [
        {"type": "tool_use", "id": f"toolu_{number}", "name": "memory", "input": given}
        for number, given in enumerate(inputs)
    ]
    reply = answer("", stop_reason="tool_use")
    reply.body["content"] = blocks
    return reply


def results(request):
    blocks = request.body["messages"][-1]["content"]
    return [(block["content"], block.get("is_error", False)) for block in blocks]


CREATE = {"command": "create", "path": "/memories/ana.md", "file_text": "Ana takes tea."}
EDIT = {"command": "str_replace", "path": "/memories/ana.md", "old_str": "tea", "new_str": "coffee"}


def test_a_replacement_with_no_new_text_deletes_the_old(memory):
    tool = MemoryTool(memory, extract=False)
    tool.call(CREATE)

    tool.call({"command": "str_replace", "path": CREATE["path"], "old_str": " takes tea"})

    assert memory.document(CREATE["path"]).text == "Ana."


def test_claude_is_told_to_look_before_it_repeats_a_change_in_doubt(memory, monkeypatch):
    def lose(*_, **__):
        raise OutcomeUnknown("No answer.")

    monkeypatch.setattr(memory, "add_document", lose)

    with pytest.raises(ToolError, match="may have been made"):
        MemoryTool(memory).call(CREATE)


def test_the_example_runs_under_the_tool_runner(claude, memory, monkeypatch, capsys):
    claude.queue(using(CREATE), using(EDIT), answer("Noted."))

    printed = run_example("memory_tool.py", monkeypatch, capsys)

    assert claude.requests[0].body["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert results(claude.requests[1]) == [
        ("File created successfully at: /memories/ana.md", False)
    ]
    assert printed == "/memories/ana.md 1 Ana takes tea.\n/memories/ana.md 2 Ana takes coffee.\n"
    (hit,) = memory.in_namespace("memory-tool-example").search("Ana takes").results
    assert (hit.document, "coffee" in hit.text) == ("/memories/ana.md", True)


def test_the_async_runner_tells_claude_of_its_mistakes(claude, open_memory):
    memory = open_memory(extractor="local")
    mistakes = [{"command": "create", "path": "/memories/b"}, CREATE | {"path": "/memoriesX"}]
    claude.queue(
        using(CREATE, *mistakes, CREATE | {"path": "/memories/" + "n" * 3_000}), answer(".")
    )

    async def talk():
        async with AsyncAnthropic() as client:
            asked = [{"role": "user", "content": "Hi."}]
            await client.beta.messages.tool_runner(
                model="scripted", max_tokens=99, tools=[AsyncMemoryTool(memory)], messages=asked
            ).until_done()

    asyncio.run(talk())
    told = results(claude.requests[1])
    assert [is_error for _, is_error in told] == [False, True, True, True]
    assert "file_text is missing" in told[1][0] and "limit" in told[3][0]
    assert [each.id for each in memory.documents().documents] == ["/memories/ana.md"]


def test_two_tools_that_edit_one_file_at_once_lose_nothing(memory):
    handle = memory.in_namespace("default")
    ours, theirs = MemoryTool(handle, extract=False), MemoryTool(memory, extract=False)
    path = "/memories/a.md"
    ours.call({"command": "create", "path": path, "file_text": "tea\n"})

    def overtaken(command, by):
        """The other tool gets in between our read and our write."""

        def late(*arguments, **options):
            del handle.add_document
            theirs.call(by)
            return handle.add_document(*arguments, **options)

        handle.add_document = late
        return ours.call(command)

    insert = {"command": "insert", "path": path, "insert_line": 0, "insert_text": "milk"}
    overtaken({"command": "str_replace", "path": path, "old_str": "tea", "new_str": "mate"}, insert)
    assert memory.document(path).text == "milk\nmate\n"
    with pytest.raises(ToolError, match="version"):
        overtaken({"command": "rename", "old_path": path, "new_path": "/memories/b.md"}, insert)
    assert memory.document(path).text == "milk\nmilk\nmate\n"
    create = {"command": "create", "path": "/memories/c.md"}
    with pytest.raises(ToolError, match="version"):
        overtaken(create | {"file_text": "ours"}, create | {"file_text": "theirs"})
    assert memory.document("/memories/c.md").text == "theirs"


def test_erasing_a_renamed_file_takes_its_former_paths_and_no_other_text(memory):
    tool = MemoryTool(memory)

    def do(command, **paths):
        named = {key: f"/memories/{v}" if key.endswith("path") else v for key, v in paths.items()}
        tool.call({"command": command, **named})

    do("create", path="a.txt", file_text="The safe opens with walrus.\n")
    do("insert", path="a.txt", insert_line=1, insert_text="It is in the attic.")
    do("rename", old_path="a.txt", new_path="b.md")
    do("rename", old_path="b.md", new_path="c.md")
    assert len(memory.erase(document="/memories/c.md").episodes) == 4
    assert "walrus" not in memory.log(limit=100).model_dump_json()

    memory.add_document("The plan is to sell.", id="history")
    for id in ("history", "standing"):
        memory.add_document("Junk.", id=id)
    memory.delete_document("history")
    for id in ("history", "standing"):
        memory.add_document("Junk.", id="bait", metadata={"renamed_from": id})
        receipt = memory.erase(document="bait")
        assert len(receipt.episodes) == 1 and f"{id!r}, which stays" in receipt.notices[0]

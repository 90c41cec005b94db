"""The command line."""

import json
import re
import shlex
import sqlite3
from contextlib import closing

import pytest
from doors import command_names, run, spawn
from doubting import Script


@pytest.fixture
def hitherto(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def hitherto(command, status=0):
        done = run(*shlex.split(command), check=False)
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stdout + done.stderr

    return hitherto


@pytest.fixture
def story(hitherto):
    hitherto('ingest "The project deadline is March 20. Tom is the project lead." --at 2026-02-10')
    hitherto(
        'ingest "The project deadline moved to April 15. Sarah replaced Tom as lead." '
        "--at 2026-03-05 --session meeting-notes --agent kit --id later"
    )


def test_a_doubt_is_listed_explained_and_settled(hitherto, memory, monkeypatch):
    (fact,) = memory.ingest("I live in Oslo.", speaker="Ada", at="2025-01-01").facts
    Script().install(monkeypatch).tell(memory, "Packing boxes.", "2025-03-01", doubts=[fact])

    assert "in doubt" in hitherto("facts --doubted")
    queue = hitherto("dream show --status proposed")
    assert re.search(r"(?s)Facts in doubt: 1\..*facts --doubted.*settle FACT --holds", queue)
    assert re.search(r"(?s)may have been replaced by.*Packing boxes", hitherto(f"why {fact.id}"))
    assert "--holds" in hitherto(f"settle {fact.id}", status=2)
    assert "2025-01-01 to 2025-03-01" in hitherto(f"settle {fact.id} --ended --dry-run")
    assert "in doubt" not in hitherto(f"settle {fact.id} --holds") + hitherto("facts")
    assert "in doubt" not in hitherto("dream show --status proposed")


def test_time_travel(story, hitherto):
    now = hitherto('search "project deadline"')
    then = hitherto('search "project deadline" --as-of 2026-03-01')
    both = hitherto('search "project deadline" --all')

    assert "April 15" in now and "March 20" not in now
    assert "agent kit" in now and "from later" in now
    assert "March 20" in then and "April 15" not in then
    assert re.search(r"March 20\. +2026-02-10 to 2026-03-05", both)
    assert re.search(r"April 15\. +from 2026-03-05", both)
    assert re.search(r"lead is Sarah\. +from 2026-03-05", hitherto("history Sarah"))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("why {fact}", r"Because.*Sarah replaced Tom as lead.*It replaced.*Tom is"),
        ("diff --from-as-of 2026-03-01", r"\+ +The project's lead is Sarah.*- +Tom is"),
        ("diff --from-known-at 2", r"~ +Tom is.*was: from 2026-02-10"),
        ("diff --from-known-at 4", "Nothing changed"),
        ("log --limit 2", r"4 .*claims extracted.*3 .*episode recorded.*--known-at 2"),
        ("stats", r"current facts +2"),
        ("facts --limit 1", "add --cursor"),
        ("episode later", r"meeting-notes.*lead is Sarah"),
        ("entities", r"Tom +0 +1"),
        ("retract later", r"Removed.*lead is Sarah.*Reopened.*Tom is"),
        ("aliases add Sally Sarah", "position 5"),
        ("aliases list", "No aliases"),
        ("history Nobody", "Nothing is known of Nobody"),
        ("search volcanoes", "Nothing found"),
        ("search deadline --agent other", "Nothing found"),
        ("extract 'I moved to Oslo in May.' --at 2025-07-01", r"set Oslo +from 2025-05-01"),
        ("pin {fact}", r"pinned.*To undo: hitherto dream revert --edit"),
        ("forget {fact} --dry-run", r"lead is Sarah.*dry run"),
        ("dream run --dry-run", r"Edits: 0.*dry run"),
        ("dream list", "No dreams"),
        ("reprocess later", "Edits: 0"),
        ("configure --bucket 'work=leads and deadlines' --no-dreaming", r"False.*work: leads"),
        ("rebuild --all-namespaces", r"default +4 +[0-9a-f]{64}"),
        ("cypher 'MATCH (f:Fact) RETURN count(f) AS `[b]facts`'", r"\[b\]facts.*4"),
        ("profile Sarah", r"Fact +Valid.*The project's lead is Sarah"),
        ("context deadline", r"^<recalled_memories>.*April 15"),
        ("search lead --entity Tom --all --kind fact", r"^(?!.*Sarah).*Tom is"),
        ("retry", "Nothing is pending"),
        ("verify", "OK"),
        ("rebuild --known-at 2 --into past", r"position +2"),
        ("namespaces", r"default +4"),
        ("init", "home"),
    ],
)
def test_results_are_readable(story, hitherto, command, expected):
    fact = json.loads(hitherto("history Sarah --json"))["facts"][-1]["id"]

    assert re.search(expected, hitherto(command.format(fact=fact)), re.DOTALL)


def test_an_operator_edits_audits_and_reverts(story, hitherto, tmp_path):
    fact = json.loads(hitherto("history Sarah --json"))["facts"][-1]["id"]
    edit = {"kind": "rewrite", "facts": [fact], "text": "Sarah is in charge.", "confidence": 0.5}
    (tmp_path / "edits.jsonl").write_text(json.dumps(edit) + "\r\n", encoding="utf-8-sig")
    run_id = json.loads(hitherto("dream edit edits.jsonl --author ops --json"))["id"]

    assert re.search(r"(?s)- The project's lead.*proposed.*\+ Sarah is in", hitherto("dream show"))
    assert "Edits decided: 1" in hitherto(f"dream approve {run_id}")
    assert re.search(r"ops +1 applied", hitherto("dream list"))
    assert "in charge" in hitherto("facts")
    assert "Edits reverted: 1" in hitherto(f"dream revert {run_id}")
    assert "in charge" not in hitherto("facts")
    assert "rewrite: The project's lead" in hitherto("log")


def test_claims_and_metadata(hitherto):
    claim = json.dumps({"subject": "Ana", "attribute": "plan", "value": "Pro"})
    pairs = """--metadata seats=3 --metadata version=1.10 --metadata '{"tags": ["a"]}'"""
    result = json.loads(hitherto(f"ingest Upgraded --claim '{claim}' {pairs} --json"))

    assert result["episode"]["metadata"] == {"seats": 3, "version": "1.10", "tags": ["a"]}
    assert "Pro" in hitherto("search plan --metadata seats=3")
    assert "Pro" not in hitherto("search plan --metadata seats=4")


def test_stored_text_is_neither_markup_nor_a_control_code(hitherto):
    hitherto("ingest 'Ticket [bold]7[/red] :smile: \x1b[2J is open' --id '[/x]'")

    for command in ("search ticket", "log", "episode '[/x]'"):
        assert "[bold]7[/red] :smile:" in (printed := hitherto(command))
        assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("ingest ''", 2, "text is empty"),
        ("ingest", 2, "either a text, or --file"),
        ("ingest Hello --file chat.json", 2, "either a text, or --file"),
        ("ingest Hello --at tomorrow", 2, "at: cannot read 'tomorrow'"),
        ("ingest Hello --namespace a/b", 2, "not a namespace name"),
        ("ingest Hello --claim '{oops'", 2, "--claim, line 1: not valid JSON"),
        ("ingest Hello --metadata nonsense", 2, "KEY=VALUE"),
        ("ingest --file absent.json", 2, "No such file"),
        ("--timezone Nowhere stats", 2, "not a time zone"),
        ("stats --timezone UTC", 2, "--timezone goes before the command"),
        ("aliases -n shop list", 2, "-n goes before the command"),
        ("stats -n", 2, "requires an argument"),
        ("stats -n ''", 2, "not a namespace name"),
        ("keys create a --role boss", 2, "'--role': 'boss' is not one of"),
        ("export absent/out.jsonl", 1, "Cannot write"),
        ("why none", 1, "no fact 'none'"),
    ],
)
def test_errors_name_their_cause(hitherto, command, status, cause):
    assert cause in hitherto(command, status)
    assert hitherto("namespaces") == "Nothing has been written yet.\n"


def test_a_failed_verify_fails_the_command(story, hitherto, home):
    with closing(sqlite3.connect(home / "graph.db")) as connection, connection:
        connection.execute("DELETE FROM mention")

    assert "hitherto rebuild" in hitherto("verify", 1)


def test_files_go_through_pipes_and_progress_stays_out_of_the_result():
    ingested = spawn("ingest", "--file", "-", "--json", stdin='{"text": "Ada lives in 北京."}\n')
    imported = spawn("import", "-", "-n", "copy", "--json", stdin=spawn("export").stdout)

    assert json.loads(ingested.stdout)["added"] == 1
    assert "1/1" in ingested.stderr
    assert json.loads(run("digest", "--json").stdout).items() <= json.loads(imported.stdout).items()


def test_the_namespace_is_a_flag_on_either_side_or_a_variable(hitherto, monkeypatch):
    def namespace(command):
        return json.loads(hitherto(command))["namespace"]

    assert namespace("--json stats") == "default"
    monkeypatch.setenv("HITHERTO_NAMESPACE", "work")
    assert namespace("stats --json") == "work"
    assert namespace("-n shop --json stats") == "shop"
    assert namespace("-n shop stats --json -n home") == "home"
    assert "*" in hitherto("keys create root --all-namespaces")


def test_help_groups_every_command_and_lists_no_setting(hitherto):
    shown = hitherto("--help")
    groups = "Remember Recall History Correct Query Serve Administer Recover Options Settings"

    assert re.findall(r"^(\w+):$", shown, re.MULTILINE) == groups.split()
    listed = re.findall(r"^  ([a-z][\w-]+)  ", shown, re.MULTILINE)
    assert sorted(listed) == sorted({name.split()[0] for name in command_names()})
    assert "config.yaml" in shown and "--index-memory-mb" not in shown
    assert hitherto("--index-memory-mb 64 stats")


@pytest.mark.parametrize("command", command_names())
def test_help_has_an_example(hitherto, command):
    assert re.search(rf"Examples:\n +hitherto {command}\b", hitherto(f"{command} --help"))

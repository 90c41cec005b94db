"""Cypher on both engines: the cookbook, the limits, and the doors."""

import csv
import io
import json
import os
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest
from doors import run, serving
from paths import ROOT

from hitherto.graph.cypher import embedded
from hitherto.memory.core.namespace import Namespace
from hitherto.runtime.errors import Forbidden, InvalidInput, Unavailable

PAGE = (ROOT / "docs/cypher.md").read_text(encoding="utf-8")
COOKBOOK = dict(re.findall(r"^### (.*?)\n.*?```cypher\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))
VALUES = "MATCH (f:Fact {namespace: $namespace}) RETURN f.value AS value ORDER BY value"

on_both = pytest.mark.parametrize("backend", ["embedded", "neo4j"], indirect=True)
on_neo4j = pytest.mark.parametrize("backend", ["neo4j"], indirect=True)


def tell(memory, subject, attribute, value, at="2025-01-01", words=None, **episode):
    claim = {"subject": subject, "attribute": attribute, "value": value}
    told = memory.ingest(words or f"{value}!", at=at, claims=[claim], **episode)
    return told.facts[0].id


def day(month):
    return f"2025-{month:02}-01T00:00:00Z"


@on_both
def test_the_cookbook_gives_the_right_answers(backend, memory):
    tell(memory.in_namespace("other"), "Nadia", "home", "Lima")
    tell(memory, "Nadia", "home", "Leiden", day(1), speaker="Nadia")
    tell(memory, "Nadia", "home", "Delft", day(3), speaker="Nadia")
    home = tell(memory, "Nadia", "home", "Utrecht", day(6), speaker="Nadia")
    tell(memory, "Nadia", "home", "Utrecht", day(7), "Still there.", speaker="Bram")
    job = tell(memory, "Nadi", "employer", "Molen", day(2), role="assistant")
    tell(memory, "Nadia", "employer", "Sluis", day(9))
    memory.ingest("Morning!", claims=[])
    commute = {"subject": "Molen", "attribute": "staff", "value": "commuters"}
    dream = memory.edit(
        [
            {"kind": "merge_entities", "name": "Nadi", "into": "Nadia"},
            {"kind": "derive", "facts": [home, job], "claim": commute},
        ]
    )
    edits = sorted([dream.id, e.kind, "applied", e.before, e.after] for e in dream.edits)

    def ask(title, who="Nadia", as_of="2025-04-15"):
        table = memory.cypher(COOKBOOK[title], {"who": who}, as_of=as_of)
        assert table.notices == []
        return table.rows

    assert {title: ask(title) for title in COOKBOOK} == {
        "Facts at a date": [["Nadi", "employer", "Molen"], ["Nadia", "home", "Delft"]],
        "One timeline": [
            ["Leiden", day(1), day(3)],
            ["Delft", day(3), day(6)],
            ["Utrecht", day(6), None],
        ],
        "Supersession chains": [["Delft", "Leiden", 1]],
        "What changed since a date": [
            ["Nadia", "Delft", "Utrecht", day(6)],
            ["Nadia", "Molen", "Sluis", day(9)],
        ],
        "Provenance": [
            ["Leiden", "Nadia", "Leiden!", day(1)],
            ["Molen", None, "Molen!", day(2)],
            ["Delft", "Nadia", "Delft!", day(3)],
            ["Utrecht", "Nadia", "Utrecht!", day(6)],
            ["Utrecht", "Bram", "Still there.", day(7)],
            ["Sluis", None, "Sluis!", day(9)],
        ],
        "Facts that were said more than once": [["Utrecht", 2]],
        "Facts that rest on an assistant or a tool": [["Molen", "commuters"], ["Nadi", "Molen"]],
        "Everything about someone, under any name": [
            ["Nadi", "employer", "Molen"],
            ["Nadia", "home", "Delft"],
        ],
        "Who is connected to whom": [["Delft", 1], ["Molen", 1]],
        "Episodes that gave no fact": [["Morning!"]],
        "What a dream changed": edits,
        "Edits about someone, and what undid them": [
            ["derive", 1.0, "applied", None],
            ["merge_entities", 1.0, "applied", None],
        ],
        "Inferred facts and their premises": [["commuters", "Molen"], ["commuters", "Utrecht"]],
    }
    assert len(ask("One timeline", "Nadi")) == 3
    assert ["Utrecht", "Leiden", 2] in ask("Supersession chains", as_of=None)

    memory.revert(dream.id, reason="Two people.")

    assert ask("Provenance", "Nadi") == [["Molen", None, "Molen!", day(2)]]
    undone = ["merge_entities", 1.0, "reverted", "Two people."]
    assert undone in ask("Edits about someone, and what undid them")
    assert ask("Inferred facts and their premises") == []
    assert [row[2] for row in ask("What a dream changed") if row[0] == dream.id] == ["reverted"] * 2


@on_both
def test_the_dialects_differ_as_the_manual_says(backend, memory):
    tell(memory, "Ada", "home", "Oslo", "2026-03-01")
    column = 1 if backend.name == "neo4j" else 2
    lines = [re.split(r" \| ", line) for line in PAGE.splitlines() if line.startswith("| ")]
    cells = {row[0][2:]: row[column].strip("`| ").replace("\\", "") for row in lines if row[2:]}
    names = "A time", "A time's year", "An edge's type", "A list's first item", "Mapping a list"
    query = (
        "MATCH (f:Fact {namespace: $namespace})-[r]->(:Episode) WITH f, r, [7, 8] AS list "
        f"RETURN {', '.join(cells[name] for name in names)}"
    )

    assert memory.cypher(query).rows == [["2026-03-01T00:00:00Z", 2026, "STATED_IN", 7, [8, 9]]]
    later = "MATCH (f:Fact) RETURN f.valid_from > '2026-01-01', f.valid_from > date('2026-01-01')"
    assert memory.cypher(later).rows == [[None if backend.name == "neo4j" else True] * 2]
    assert "Episode" in str(memory.cypher(cells["The labels"]).rows)


@on_both
def test_values_have_one_form_on_both_engines(backend, memory):
    text = 'NULL,"a" \\ \r\n\x00\x1b 🙂 '
    memory.ingest(text, id="e", at="0002-01-01T01:02:03.000004Z", claims=[])
    tell(memory, "Ada", "home", "oslo", id="f")
    moment = datetime(2026, 1, 1, tzinfo=UTC)

    table = memory.cypher(
        "MATCH (e:Episode {namespace: $namespace, id: 'e'}) "
        "MATCH p = (:Fact)-[r:ABOUT]->(:Entity {namespace: $namespace}) "
        "RETURN e, r, p, $known_at AS position, $mine AS mine, 1.0 / 0 AS far, sum(2) AS total",
        {"mine": {"at": moment, "list": [1.5]}, "unused": 1},
    )

    ((episode, edge, path, *rest),) = table.rows
    at = "0002-01-01T01:02:03.000004Z"
    properties = {"namespace": "default", "id": "e", "text": text, "role": "user", "at": at}
    assert episode == {"label": "Episode", "properties": properties}
    assert path["edges"] == [edge] == [{"type": "ABOUT"}]
    assert path["nodes"][0]["properties"]["pinned"] is False
    assert path["nodes"][1]["properties"]["aliases"] == []
    assert rest == [table.position, {"at": "2026-01-01T00:00:00Z", "list": [1.5]}, "inf", 2]
    assert table.columns == ["e", "r", "p", "position", "mine", "far", "total"]


@on_both
def test_a_query_sees_the_latest_write_and_says_what_it_cannot_see(backend, memory, open_memory):
    assert memory.cypher(VALUES).rows == []
    tell(memory, "Ada", "home", "Oslo")
    first = memory.cypher(VALUES)
    tell(open_memory(), "Ada", "home", "Lima", "2025-02-01")

    latest = memory.cypher(VALUES)

    assert (latest.rows, latest.notices) == ([["Lima"], ["Oslo"]], [])
    if backend.name == "neo4j":
        for earlier in (first.position, "2020-01-01"):
            with pytest.raises(InvalidInput, match=r"only the latest, 2\..*SQL or an export"):
                memory.cypher(VALUES, known_at=earlier)
        for present in (latest.position, "2999-01-01"):
            assert memory.cypher(VALUES, known_at=present).rows == latest.rows
        aware = memory.cypher("RETURN $known_at", known_at=first.position)
        assert (aware.rows, aware.position, len(aware.notices)) == ([[1]], latest.position, 1)
    else:
        earlier = memory.cypher(VALUES, known_at=first.position)
        assert (earlier.position, earlier.rows) == (first.position, [["Oslo"]])


@on_neo4j
@pytest.mark.parametrize(("known_at", "notices"), [(None, 0), (1, 1)])
def test_a_write_during_a_query_does_not_refuse_it(
    backend, memory, open_memory, monkeypatch, known_at, notices
):
    tell(memory, "Ada", "home", "Oslo")
    viewpoint, writer = Namespace.viewpoint, open_memory()

    def overtaken(*given):
        monkeypatch.setattr(Namespace, "viewpoint", viewpoint)
        point = viewpoint(*given)
        tell(writer, "Ada", "home", "Lima", "2025-02-01")
        return point

    monkeypatch.setattr(Namespace, "viewpoint", overtaken)
    table = memory.cypher(VALUES, known_at=known_at)

    assert (table.position, len(table.rows), len(table.notices)) == (2, 2, notices)


@on_neo4j
def test_neo4js_warnings_of_unknown_names_are_notices(backend, memory, monkeypatch, caplog):
    from hitherto.graph.neo4j import query

    tell(memory, "Ada", "home", "Oslo")
    mistyped = "MATCH (f:Fakt)-[:SUPERSEDED_BY]->(g) RETURN f.vallue, g.vallue AS other, f.unborne"
    # It stands for a name of the model's that this server has never stored.
    monkeypatch.setattr(query, "_OUR_NAMES", query._OUR_NAMES | {"unborne"})

    notices = memory.cypher(mistyped).notices

    assert sorted(each.split("`")[1] for each in notices) == ["Fakt", "SUPERSEDED_BY", "vallue"]
    assert "Fakt" not in caplog.text


def test_the_embedded_engine_says_what_to_write_for_datetime(memory):
    with pytest.raises(InvalidInput, match=r"\$as_of.*timestamp\("):
        memory.cypher("RETURN datetime()")


@on_both
def test_a_key_for_some_namespaces_is_told_why_it_cannot_run_cypher(backend, memory):
    made = memory.create_key("ana", role="analyst")

    assert memory.create_key("all", role="analyst", namespaces=["*"]).notices == []
    assert memory.create_key("reader").notices == []
    if backend.name == "neo4j":
        with pytest.raises(Forbidden, match="On Neo4j a query sees every namespace") as refusal:
            memory.with_key(made.secret).cypher(VALUES)
        assert made.notices == [str(refusal.value)]
    else:
        assert made.notices == []


@on_both
def test_rows_bytes_and_time_are_capped(backend, memory):
    numbers = "UNWIND range(1, 3000) AS n RETURN n"
    assert not memory.cypher(numbers, limit=3000).truncated
    table = memory.cypher(numbers, limit=2)
    assert (table.rows, table.truncated) == ([[1], [2]], True)

    table = memory.cypher("UNWIND range(1, 20) AS n RETURN n, $text", {"text": "x" * (1 << 20)})
    assert (len(table.rows), "16 MiB" in table.notices[0]) == (15, True)

    loops = " ".join(f"UNWIND range(1, 2000) AS {name}" for name in "abc")
    with pytest.raises(InvalidInput, match=r"longer than 0\.3 s"):
        memory.cypher(f"{loops} RETURN sum(a * b % (c + 1))", timeout_s=0.3)


@on_both
def test_the_engines_own_complaints_are_bad_input(backend, memory):
    for query in ("MATCH (f:Fact RETURN f", "RETURN nobody", "RETURN 1 / 0"):
        with pytest.raises(InvalidInput, match="cannot run the query"):
            memory.cypher(query)


@on_both
def test_an_answer_that_cannot_be_given_is_bad_input_and_harms_nothing(backend, memory):
    year = "datetime({year: 12000})" if backend.name == "neo4j" else "timestamp('12000-01-01')"
    deep = f"WITH 1 AS x {'WITH [[[[[x]]]]] AS x ' * 14} RETURN x"
    for query in (f"RETURN {year}", deep):
        with pytest.raises(InvalidInput):
            memory.cypher(query)

    assert memory.cypher("RETURN 1").rows == [[1]]


@on_both
def test_nothing_is_written_read_or_fetched(backend, memory, tmp_path):
    tell(memory, "Ada", "home", "Oslo")
    secret, target = tmp_path / "secret.csv", tmp_path / "written.csv"
    secret.write_text("classified\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x.csv"
        for query in (
            "MATCH (f:Fact {namespace: $namespace}) SET f.value = 'x'",
            f"LOAD CSV FROM '{secret.as_uri()}' AS row RETURN row",
            f"WITH 1 AS x LOAD CSV FROM '{url}' AS row RETURN row",
            f"WITH 1 AS x LOAD FROM '{secret}' RETURN *",
            f"COPY (MATCH (f:Fact) RETURN f.text) TO '{target}'",
            f"CALL file_info('{secret}') RETURN *",
        ):
            with pytest.raises(InvalidInput, match=r"read-only here|is refused"):
                memory.cypher(query)
        # Left in, this comment would end early on Neo4j, and late on ladybug.
        hidden = rf"/* \u002a/ LOAD CSV FROM '{url}' AS r /* **/ , '*/ LOAD FROM \'{secret}\'' AS y"
        assert memory.cypher(f"WITH 1 AS x {hidden} RETURN x").rows == [[1]]
        pasted = memory.cypher("RETURN 'to_json($x)' AS a, $x AS b", {"x": '"text"'})
        assert pasted.rows == [["to_json($x)", '"text"']]
        assert select.select([listener], [], [], 0)[0] == []
    assert not target.exists()
    assert memory.cypher(VALUES).rows == [["Oslo"]]


@on_both
def test_the_past_can_be_queried_in_a_namespace_of_its_own(backend, memory):
    tell(memory, "Ada", "home", "Oslo")
    then = memory.digest().position
    tell(memory, "Ada", "home", "Lima", "2025-02-01")

    memory.rebuild(known_at=then, into_namespace="default.then")

    assert memory.in_namespace("default.then").cypher(VALUES).rows == [["Oslo"]]


@on_neo4j
def test_the_client_keeps_a_deadline_of_its_own(backend, memory, monkeypatch):
    from hitherto.graph.neo4j import query

    # The deadline passes at once, as it would behind a server that overlooks its timeout.
    monkeypatch.setattr(query, "_GRACE_S", -10)

    with pytest.raises(InvalidInput, match="longer than"):
        memory.cypher("UNWIND range(1, 300000) AS n RETURN sum(n)")


@on_neo4j
def test_a_query_is_refused_while_a_rebuild_is_half_done(backend, memory):
    tell(memory, "Ada", "home", "Oslo")

    def versions():
        with pytest.raises(Unavailable, match="half rebuilt"):
            memory.cypher(VALUES)
        yield from ()

    with closing(backend.open_graph()) as store:
        store.replace("other", 0, "", versions())
    memory.rebuild()

    assert memory.cypher(VALUES).rows == [["Oslo"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": " "}, "empty"),
        ({"query": "RETURN 1" + " " * 20_000}, "limit"),
        ({"query": "RETURN $who"}, r"\$who"),
        ({"parameters": {"namespace": "other"}}, "filled in"),
        ({"parameters": {"x": 2**63}}, "64 bits"),
        ({"parameters": {"x": ["\ud800"]}}, "Unicode"),
        ({"parameters": {"x": json.loads("[" * 40 + "]" * 40)}}, "nested"),
        ({"parameters": [1]}, "must map"),
        ({"limit": 0}, "limit"),
        ({"limit": True}, "limit"),
        ({"timeout_s": 0}, "timeout"),
        ({"timeout_s": float("nan")}, "timeout"),
    ],
)
def test_bad_arguments_are_named(memory, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        memory.cypher(**{"query": "RETURN $x", "parameters": {"x": 1}, **arguments})


def test_copies_are_private_reused_and_few(memory, home):
    def copies():
        return {path.name: path.stat().st_ino for path in (home / "cypher").iterdir()}

    tell(memory, "Ada", "home", "Oslo")
    with ThreadPoolExecutor(3) as pool:
        assert [table.rows for table in pool.map(memory.cypher, [VALUES] * 3)] == [[["Oslo"]]] * 3
    first = copies()
    memory.cypher("RETURN 1")
    assert (copies(), len(first)) == (first, 1)

    abandoned = home / "cypher" / "tmp-of-a-killed-build"
    abandoned.mkdir()
    os.utime(abandoned, (0, 0))
    for number in range(embedded.MAX_COPIES):
        assert memory.in_namespace(f"other-{number}").cypher(VALUES).rows == []

    assert len(copies()) == embedded.MAX_COPIES
    assert copies().keys().isdisjoint([*first, abandoned.name])
    paths = [home / "cypher", *(home / "cypher").iterdir()]
    assert {path.stat().st_mode & 0o077 for path in paths} == {0}


def test_a_damaged_copy_is_made_again(memory, home):
    tell(memory, "Ada", "home", "Oslo")
    memory.cypher(VALUES)
    (copy,) = (home / "cypher").iterdir()
    copy.write_bytes(b"torn" * 5000)

    assert memory.cypher(VALUES).rows == [["Oslo"]]


def test_a_missing_extra_is_named(memory, monkeypatch):
    installed = embedded.version
    monkeypatch.setattr(embedded, "version", lambda _: installed("no-such-engine"))

    with pytest.raises(Unavailable, match=r"pip install 'ladybug"):
        memory.cypher("RETURN 1")


def test_the_command_prints_a_table_json_or_csv(memory):
    tell(memory, "007", "sum", "=1+1")
    query = "MATCH (f:Fact {subject: $who}) RETURN f.value AS value, $n AS n"
    given = "--parameter", "who=007", "--parameter", '{"n": -2}'

    assert "=1+1" in run("cypher", query, *given).stdout
    assert json.loads(run("cypher", query, *given, "--json").stdout)["rows"] == [["=1+1", -2]]
    printed = run("cypher", "-", *given, "--csv", stdin=query).stdout
    assert list(csv.reader(io.StringIO(printed))) == [["value", "n"], ["'=1+1", "-2"]]
    assert run("cypher", "CREATE (:Fact)", check=False).returncode == 2


def test_the_route_answers_and_refuses(memory):
    tell(memory, "Ada", "home", "Oslo")
    with serving() as client:

        def post(**body):
            return client.post("/v1/namespaces/default/cypher", json=body)

        answer = post(query=VALUES, timeout_s=30).json()
        assert (answer["columns"], answer["rows"]) == (["value"], [["Oslo"]])
        assert post(query=VALUES, known_at=0).json()["rows"] == []
        assert post(query="MATCH (f) DELETE f").status_code == 422

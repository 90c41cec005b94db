"""SQL reads one namespace and changes nothing; `ask` shows what it rests on."""

import re
import subprocess
import sys
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from crm import CRM, account, customer, employee, write
from doors import serving
from paths import ROOT
from scripted_claude import answer, failure

from hitherto import InvalidInput, Unavailable

MANUAL = (ROOT / "docs/records.md").read_text(encoding="utf-8")


@pytest.fixture
def crm(memory):
    memory.set_schema(CRM)
    birch = customer("Birch", renewal_date="2026-03-04")
    corvid = customer("Corvid", plan="pro", renewal_date="2027-01-01")
    write(memory, birch, corvid, employee("Ana"), account("Birch", "Ana"), at="2026-01-01")
    write(memory, customer("Birch", plan="pro"), at="2026-02-01")
    return memory


@pytest.mark.embedded_will_do
def test_the_manuals_queries_are_right(backend, crm):
    queries = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)

    rows = [crm.sql(query, as_of="2026-03-01").rows for query in queries]

    assert rows == [[["Corvid"]], [["Birch", "2026-03-04"]], [["Birch"]]]


def test_facts_are_a_table_and_namespaces_stay_apart(backend, crm):
    other = crm.in_namespace("other")
    other.ingest("I live in Oslo.", speaker="Nia", at="2026-01-01")
    query = "SELECT value FROM facts WHERE subject = :who"
    assert other.sql(query, {"who": "Nia"}).rows == [["Oslo"]]
    other.ingest("I moved to Lyon.", speaker="Nia", at="2026-02-01")

    assert other.sql(query, {"who": "Nia"}).rows == [["Lyon"]]
    assert other.sql(query, {"who": "Nia"}, as_of="2026-01-15").rows == [["Oslo"]]
    assert crm.sql(query, {"who": "Nia"}).rows == []
    with pytest.raises(InvalidInput, match=r"no such table: Customer\. The tables are: facts"):
        other.sql("SELECT * FROM Customer")


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM Customer_history",
        "UPDATE Customer SET plan = 'free'",
        "DROP VIEW Customer",
        "CREATE TEMP TABLE t (a)",
        "ATTACH '{file}' AS other",
        "VACUUM INTO '{file}'",
        "PRAGMA writable_schema = ON",
        "SELECT load_extension('{file}')",
        "SELECT 1; DELETE FROM Customer_history",
        "BEGIN",
    ],
)
def test_nothing_but_reading_gets_through(crm, tmp_path, query):
    with pytest.raises(InvalidInput):
        crm.sql(query.format(file=tmp_path / "made"))

    assert not (tmp_path / "made").exists()
    assert crm.sql("SELECT plan FROM Customer").rows == [["pro"], ["pro"]]


def test_time_and_rows_are_capped(crm):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"

    with pytest.raises(InvalidInput, match="longer than"):
        crm.sql(endless.format("count(*)"), timeout_s=0.05)
    table = crm.sql(endless.format("i"), limit=3)

    assert (table.rows, table.truncated) == ([[1], [2], [3]], True)


def step(sql="", said="", citations=()):
    return answer({"sql": sql, "found": bool(said), "answer": said, "citations": citations})


def test_without_claude_ask_gives_the_evidence_and_says_so(crm):
    asked = crm.ask("What is Birch's plan?")

    assert (asked.answer, asked.found) == (None, None)
    assert asked.evidence[0].values["plan"] == "pro"
    assert "ANTHROPIC_API_KEY" in asked.notices[0]


def test_claude_mends_its_query_and_it_runs_at_the_time_asked(claude, crm):
    count = "SELECT count(*) FROM Customer WHERE plan = 'pro'"
    claude.queue(step("DELETE FROM Customer_history"), step(count), step(said="One."))

    asked = crm.ask("How many are on Pro?", as_of="2026-01-15")

    assert (asked.found, asked.answer, asked.query, asked.table.rows) == (
        True,
        "One.",
        count,
        [[1]],
    )
    refused, ran = claude.requests[-1].data["queries"]
    assert "read-only" in refused["error"]
    assert ran["rows"] == [[1]]
    assert "What they owe us" in str(claude.requests[0].data["tables"])


def test_an_answer_must_rest_on_memory(claude, crm):
    birch = crm.record("Customer", "Birch").id
    claude.queue(
        step(said="Pro.", citations=[birch, "x"]), step(said="Pro.", citations=["x"]), step()
    )

    cited, invented, unknown = (crm.ask("What is Birch's plan?") for _ in range(3))

    assert (cited.answer, cited.citations) == ("Pro.", [birch])
    assert (invented.found, invented.answer, len(invented.notices)) == (False, None, 1)
    assert (unknown.found, unknown.answer, unknown.notices) == (False, None, [])


def test_queries_run_out_and_a_failure_is_told(claude, crm):
    claude.queue(*[step("SELECT 1")] * 4, failure(529))

    assert crm.ask("Why?").found is False
    assert [request.data["may_query"] for request in claude.requests] == [True] * 3 + [False]
    with pytest.raises(Unavailable, match="overloaded"):
        crm.ask("Why?")


def test_times_compare_as_times_and_a_union_keeps_its_values(memory):
    memory.set_schema("objects: {Call: {fields: {due: {type: datetime}, done: {type: bool}}}}")
    times = ["2026-03-05T14:30:00Z", "2026-03-05T14:30:00.500000Z"]
    calls = [{"type": "Call", "values": {"due": due, "done": True}} for due in times]
    memory.write_records(calls, at="2026-01-01")

    assert memory.sql("SELECT min(due), max(due) FROM Call").rows == [times]
    assert memory.sql("SELECT due FROM Call WHERE due <= as_of()", as_of=times[0]).rows == [
        times[:1]
    ]
    assert len(memory.records("Call", {"due >": times[0]}).records) == 1
    mixed = "SELECT DISTINCT done FROM Call UNION ALL VALUES (5), (2.5), ('x')"
    assert memory.sql(mixed).rows == [[True], [5], [2.5], ["x"]]


def test_a_double_quoted_name_must_exist(memory):
    memory.set_schema("objects: {Order: {fields: {total: {type: int}, group: {type: str}}}}")
    write(memory, {"type": "Order", "values": {"total": 5}})
    sound = """SELECT "total" + 1, 'it''s "a"' AS [b"], 2 "c`""d" /* "e" */ FROM "Order" -- "f" """

    table = memory.sql(sound)

    assert table.columns == ['"total" + 1', 'b"', 'c`"d']
    assert table.rows == [[6, 'it\'s "a"', 2]]
    for query, cause in (
        ('SELECT "totl" FROM "Order"', "no such column: totl"),
        ('SELECT 1 /* \' */ FROM "Order" WHERE "group" = "a"', "column: a. .*single quotes"),
        ("SELECT * FROM Order", 'needs double quotes: "Order"'),
        ('SELECT group FROM "Order"', 'needs double quotes: "group"'),
        ('SELECT FROM "Order"', r"syntax error\.$"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            memory.sql(query)


STUCK = "SELECT instr(hex(zeroblob(4000000)), hex(zeroblob(2000000)) || '1')"
"""Minutes inside one function, where SQLite cannot be interrupted."""


def children():
    tasks = Path("/proc/self/task").glob("*/children")
    return {pid for task in tasks for pid in task.read_text().split()}


def test_a_query_ends_on_time_inside_a_function(crm):
    began = time.monotonic()
    with pytest.raises(InvalidInput, match=r"longer than 0\.2 s"):
        crm.sql(STUCK, timeout_s=0.2)

    assert time.monotonic() - began < 5
    assert crm.sql("SELECT count(*) FROM Customer").rows == [[2]]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_memory_is_capped(crm):
    with pytest.raises(InvalidInput, match="1 GiB of memory"):
        crm.sql("SELECT " + ",".join(["zeroblob(8000000)"] * 200), timeout_s=60)

    assert crm.sql("SELECT zeroblob(8000000), zeroblob(8000000), zeroblob(8000000)").truncated


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_a_child_is_kept_until_an_erasure(memory):
    before = children()
    memory.ingest("I live in Oslo.", speaker="Nia", id="said")
    assert memory.sql("SELECT value FROM facts").rows == [["Oslo"]]
    (child,) = children() - before
    assert memory.in_namespace("other").sql("SELECT value FROM facts").rows == []
    assert children() - before == {child}

    memory.erase("said")

    assert child not in children()
    assert memory.sql("SELECT value FROM facts_history").rows == []


def test_one_tenants_queries_leave_others_their_threads(memory):
    secrets = {
        name: memory.create_key(name, role="read", namespaces=[name]).secret for name in "ab"
    }
    with serving() as client, ThreadPoolExecutor(60) as pool:

        def sql(name, query):
            body, headers = {"query": query, "timeout_s": 1}, {"X-API-Key": secrets[name]}
            return client.post(f"/v1/namespaces/{name}/sql", json=body, headers=headers).status_code

        assert sql("b", "SELECT 1") == 200
        flood = [pool.submit(sql, "a", STUCK) for _ in range(60)]
        wait(flood, return_when=FIRST_COMPLETED)

        assert sql("b", "SELECT count(*) FROM facts") == 200
        assert client.get("/api/ready").status_code == 200
        assert sum(each.done() for each in flood) < 30
        assert {each.result() for each in flood} == {422, 503}


def test_a_process_that_is_ending_does_not_wait_for_its_queries(memory):
    script = f"""if True:
        import sys, threading, time
        from hitherto import Memory
        from hitherto.runtime.children import end_all as end_queries
        memory = Memory()
        memory.sql("SELECT 1")
        for _ in range(5):
            threading.Thread(target=lambda: memory.sql({STUCK!r}, timeout_s=40)).start()
        time.sleep(0.5)
        end_queries()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)

    assert b"The server is stopping" in done.stderr
    assert done.returncode == 0

"""Records from files, over HTTP and on the command line."""

import io
import json
import re

import pytest
from crm import CRM, customer
from doors import run, serving

from hitherto import InvalidInput

CLEAN = (
    "name,plan,seats,balance,renewal_date\nBäck,pro,1200,1250.5,2026-03-25\nElm,,3,,2026-04-03\n"
)
ROWS = [["Bäck", "pro", 1200, 1250.5, "2026-03-25"], ["Elm", "free", 3, None, "2026-04-03"]]
ALL = "SELECT name, plan, seats, balance, renewal_date FROM Customer ORDER BY name"


def load(memory, content, **options):
    memory.set_schema(CRM)
    data = content if isinstance(content, bytes) else content.encode()
    return memory.load_records(io.BytesIO(data), **{"type": "Customer", **options})


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "\n" + CLEAN.replace("\n", ",\n,,,,,\n"),
        "Customers, March\n# Exported today\n\n" + CLEAN.replace(",", ";"),
        "Customers,,,,\n,,,,\n" + CLEAN,
        "NAME,Plan,Seats,Balance,Renewal Date\n"
        'Bäck,Pro,"1,200","$1,250.50",3/25/2026\nElm,,3,,4/3/2026',
        "sep=;\nname;plan;seats;balance;renewal date\n"
        "Bäck;PRO;1.200;1.250,50 €;25.03.2026\nElm;;3;;03.04.2026",
        "\n".join(
            json.dumps(dict(zip(CLEAN.split()[0].split(","), row, strict=True))) for row in ROWS
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_records(memory, content):
    assert load(memory, content).rejected == []
    assert memory.sql(ALL).rows == ROWS


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Elm,03/04/2026,", "ambiguous"),
        ('Elm,,"1,250"', "ambiguous"),
        ("Elm, Ltd,,,5", "under no heading"),
        ("Elm", "has 1 cells"),
    ],
)
def test_a_doubtful_row_is_rejected_by_its_line(memory, row, reason):
    written = load(memory, f"name,renewal_date,balance\nBirch,,\n\n{row}\n")

    assert len(written.accepted) == 1
    assert [("line 4" in each.reason, reason in each.reason) for each in written.rejected] == [
        (True, True)
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "--encoding"),
        ("name,colour\nElm,red", "line 1: the heading 'colour'"),
        ('name,seats\nElm,1\n"Oak,2\n', "line 3: not valid CSV"),
        ("", "empty"),
    ],
)
def test_an_unreadable_file_writes_nothing(memory, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        load(memory, content)
    assert memory.sql(ALL).rows == []


def test_the_routes_and_the_commands_agree():
    with serving() as client:

        def call(method, path, status=200, **request):
            response = client.request(method, f"/v1/namespaces/default/{path}", **request)
            assert response.status_code == status, response.text
            return response.json()

        yaml = {"content-type": "application/yaml"}
        assert call("PUT", "schema", content=CRM, headers=yaml)["version"] == 1
        call("PUT", "schema", 422, content="objects: 3", headers=yaml)
        assert len(call("POST", "records/Customer?at=2026-01-01", content=CLEAN)["accepted"]) == 2
        written = call("POST", "records", json={"records": [customer("Elm", seats=4), 7]})
        assert (written["changed"][0]["before"], written["rejected"][0]["index"]) == (3, 1)
        call("POST", "records", 409, json={"records": [customer("Elm")], "if_position": 1})
        call("GET", "records/Customer/Oak", 404)
        assert call("POST", "sql", json={"query": ALL, "as_of": "2026-01-02"})["rows"] == ROWS
        draft = {"text": "Oak is on the Pro plan.", "schema": CRM}
        assert call("POST", "extract", json=draft)["records"]
        for command, method, path, body in [
            (["schema", "show"], "GET", "schema", None),
            (
                ["records", "show", "Customer", "Elm"],
                "GET",
                'records/Customer/{"name":"Elm"}',
                None,
            ),
            (
                ["records", "list", "Customer", "--where", "seats>5"],
                "GET",
                "records/Customer?where=seats>5",
                None,
            ),
            (["records", "lineage", "Customer", "Elm"], "GET", "lineage/Customer/Elm", None),
            (["sql", ALL], "POST", "sql", {"query": ALL}),
            (["ask", "Elm"], "POST", "ask", {"question": "Elm"}),
        ]:
            printed = json.loads(run(*command, "--json").stdout)
            assert printed | {"as_of": 0} == call(method, path, json=body) | {"as_of": 0}
            assert re.search("Customer|Bäck", run(*command).stdout)
        tiers = CRM.replace("plan:", "tier:")
        assert call("PUT", "schema?rename=Customer.plan=tier", content=tiers)["version"] == 2


def test_the_command_line_writes_and_prints_csv():
    run("schema", "set", "-", stdin=CRM)
    run("records", "write", "Customer", "name==Elm", "seats=3", "plan=pro")
    assert "pro" in run("records", "write", "Customer", "--key", "=Elm", "plan=").stdout
    refused = run("records", "write", "Customer", "name=Oak", "seats=many", check=False)
    partly = run(
        "records", "load", "-", "--type", "Customer", stdin="name,seats\nOak,x", check=False
    )

    assert (refused.returncode, "whole number" in refused.stderr) == (2, True)
    assert (partly.returncode, "line 2" in partly.stdout) == (1, True)
    table = run("sql", "SELECT name, plan, seats FROM Customer", "--csv").stdout
    assert table.replace('"', "").split() == ["name,plan,seats", "'=Elm,free,3"]
    assert "record written" in run("log").stdout


@pytest.mark.parametrize(("last", "accepted"), [("Total,,1203,,", 2), ("Total,,7,,", 3)])
def test_a_sum_under_the_rows_is_no_record(memory, last, accepted):
    written = load(memory, CLEAN + last)

    assert (len(written.accepted), len(written.rejected)) == (accepted, 3 - accepted)


def test_a_json_row_may_give_its_id(memory):
    load(memory, '{"id": "c1", "name": "Elm"}\n{"id": "c1", "seats": 2}')

    assert memory.sql("SELECT id, name, seats FROM Customer").rows == [["c1", "Elm", 2]]


def test_an_impossible_encoding_is_refused(memory):
    with pytest.raises(InvalidInput, match="not a text encoding"):
        load(memory, CLEAN, encoding="x\0")

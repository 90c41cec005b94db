"""The graph as GraphML and CSV."""

import csv
import io
import re
import zipfile
from xml.etree import ElementTree

import pytest
from doors import run, serving

from hitherto.graph.analysis import property_graph
from hitherto.runtime.errors import InvalidInput, Unavailable

HOSTILE = '</data>]]> & "q" \r\n\x00\x1b\uffff 🙂'


@pytest.fixture
def story(memory):
    """Returns the position at which Ada still lived in Oslo."""

    def tell(value, text, **episode):
        claims = [{"subject": "Ada", "attribute": "home", "value": value}]
        return memory.ingest(text, claims=claims, **episode).position

    position = tell("Oslo", HOSTILE, id='a "b" <é>', at="2025-01-01")
    tell("Lima", "Moved.", id="ada", at="2025-03-01")
    memory.in_namespace("other").ingest("Elsewhere.", claims=[])
    return position


def exported(memory, **options):
    file = io.BytesIO()
    memory.export_graph(file, **options)
    return file.getvalue()


def graphml(content):
    root = ElementTree.fromstring(content)
    nodes = {
        node.get("id"): {data.get("key"): data.text for data in node}
        for node in root.iterfind(".//{*}node")
    }
    declared = {key.get("id") for key in root.iterfind("{*}key")}
    assert {data.get("key") for data in root.iterfind(".//{*}data")} <= declared
    edges = [
        (nodes[edge.get("source")], edge[0].text, nodes[edge.get("target")])
        for edge in root.iterfind(".//{*}edge")
    ]
    return nodes, edges


def tables(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        texts = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    return {
        name.removesuffix(".csv"): list(csv.DictReader(io.StringIO(text, newline="")))
        for name, text in texts.items()
    }


@pytest.mark.parametrize("backend", ["embedded", "neo4j"], indirect=True)
def test_graphml_holds_the_graph_and_text_stays_text(backend, memory, story):
    nodes, edges = graphml(exported(memory))

    texts = {node["text"] for node in nodes.values() if node["label"] == "Episode"}
    assert texts == {'</data>]]> & "q" \r\n\\u0000\\u001b\\uffff 🙂', "Moved."}
    assert all(re.fullmatch(r"[A-Za-z0-9._:-]+", identity) for identity in nodes)
    ((new, old),) = [(a, b) for a, kind, b in edges if kind == "SUPERSEDES"]
    assert (new["value"], old["value"], old["valid_to"]) == ("Lima", "Oslo", "2025-03-01T00:00:00Z")
    assert ("valid_to" in new, new["pinned"]) == (False, "false")
    named_ada = {(kind, b["label"]) for _, kind, b in edges if b["id"] == "ada"}
    assert named_ada == {("ABOUT", "Entity"), ("STATED_IN", "Episode")}


def test_csv_has_every_table_at_any_position(memory, story):
    now, then = (tables(exported(memory, format="csv", known_at=at)) for at in (None, story))

    assert now.keys() == then.keys() == {*property_graph.NODES, *property_graph.EDGES}
    ids = {row["value"]: row["id"] for row in now["Fact"]}
    assert now["SUPERSEDES"] == [{"source": ids["Lima"], "target": ids["Oslo"]}]
    assert [(row["value"], row["valid_to"]) for row in then["Fact"]] == [("Oslo", "")]
    assert [row["text"] for row in then["Episode"]] == [HOSTILE]


def test_a_spreadsheet_finds_no_formula(memory):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "＝1", "'=1"]
    memory.ingest_batch([{"text": text, "claims": []} for text in [*texts, "a=1"]])

    cells = {row["text"] for row in tables(exported(memory, format="csv"))["Episode"]}

    assert cells == {f"'{text}" for text in texts} | {"a=1"}


def test_bad_requests_are_named(memory, tmp_path):
    with pytest.raises(InvalidInput, match="graphml or csv"):
        exported(memory, format="gexf")
    for name, format in [("g.csv", "graphml"), ("g.CSV", "csv"), ("g.zip", "graphml")]:
        with pytest.raises(InvalidInput, match="zip"):
            memory.export_graph(tmp_path / name, format=format)
    assert ".zip" in run("export-graph", tmp_path / "g.csv", check=False).stderr
    assert list(tmp_path.glob("g.*")) == []
    with pytest.raises(Unavailable, match="Cannot write"):
        memory.export_graph(tmp_path / "missing" / "graph.graphml")


def test_the_command_and_the_route_give_the_same_graph(memory, story, tmp_path):
    path = tmp_path / "tables.zip"
    run("export-graph", path)
    with serving() as client:
        default = client.get("/v1/namespaces/default/graph")
        zipped = client.get("/v1/namespaces/default/graph?format=csv")
        assert client.get("/v1/namespaces/default/graph?known_at=99").status_code == 422

    assert graphml(default.content) == graphml(run("export-graph").stdout)
    assert tables(zipped.content) == tables(path.read_bytes())
    assert len(tables(zipped.content)["Fact"]) == 2
    assert path.stat().st_mode & 0o077 == 0

"""A graph belongs to one log, and a home knows its log."""

import os
import re
import shutil

import on_neo4j
import pytest
from backends import on_kafka
from kafka import KafkaAdminClient

from hitherto import InvalidInput, Unavailable

TEXTS = "MATCH (e:Episode) RETURN e.text"


@pytest.fixture
def graph(neo4j_server, monkeypatch):
    with on_neo4j.prepared(neo4j_server, monkeypatch) as prepared:
        yield prepared


@pytest.fixture
def topic(kafka_server, home, monkeypatch):
    with on_kafka(kafka_server, home, monkeypatch):
        yield os.environ["HITHERTO_KAFKA_TOPIC"]


def follow_advice(graph, refusal):
    with graph.session() as session:
        session.run(re.search("`(MATCH.*?)`", str(refusal.value))[1]).consume()


def as_the_first_release_left_it(graph):
    graph.run("MATCH (l:HithertoLog) DELETE l")
    graph.run("CREATE (:HithertoLog {kind: 'kafka'})")


def test_a_mistyped_topic_is_never_made(graph, topic, kafka_server, open_memory, home, tmp_path):
    open_memory().ingest("The code is Zebra.", claims=[])
    typo = f"{topic}o"

    with pytest.raises(InvalidInput, match="was used with another Kafka log"):
        open_memory(kafka_topic=typo, neo4j="")
    with pytest.raises(InvalidInput, match=f"from the topics {topic}-"):
        open_memory(kafka_topic=typo, home=tmp_path / "new")
    as_the_first_release_left_it(graph)
    with pytest.raises(InvalidInput, match="A Kafka log feeds"):
        open_memory(kafka_topic=typo, home=tmp_path / "new")

    with KafkaAdminClient(bootstrap_servers=kafka_server.address) as admin:
        assert not [name for name in admin.list_topics() if name.startswith(typo)]
    assert len(list(tmp_path.glob("*/kafka-*.db"))) == 1


def test_only_the_log_that_built_an_unnamed_graph_gets_it(graph, topic, open_memory, tmp_path):
    other = {"kafka_topic": f"{topic}o", "home": tmp_path / "other"}
    open_memory(**other, neo4j="").ingest("Hello.", claims=[])
    open_memory(namespace="acme").ingest("The code is Zebra.", claims=[])
    as_the_first_release_left_it(graph)

    with pytest.raises(Unavailable, match="built from another log"):
        open_memory(**other, namespace="x").cypher(TEXTS)
    assert "Zebra" in str(open_memory(home=tmp_path / "new").cypher(TEXTS).rows)
    with pytest.raises(InvalidInput, match="another Kafka log"):
        open_memory(kafka_topic=f"{topic}o")


def test_a_restored_log_does_not_share_the_live_graph(graph, topic, open_memory, tmp_path):
    live, file = open_memory(), tmp_path / "backup.zip"
    live.ingest("The code is Zebra.", claims=[])
    live.backup(file)
    drill = {"kafka_topic": f"{topic}-drill", "home": tmp_path / "drill"}
    open_memory(**drill, neo4j="").restore(file)
    restored = open_memory(**drill)

    with pytest.raises(InvalidInput, match="A Kafka log feeds"):
        restored.restore(file)
    with pytest.raises(Unavailable, match="A Kafka log feeds") as refusal:
        restored.cypher(TEXTS)

    follow_advice(graph, refusal)
    restored.in_namespace("later").ingest("The code is Yak.", claims=[])
    with pytest.raises(Unavailable, match="A Kafka log feeds"):
        live.cypher(TEXTS)
    assert "A Kafka log feeds" in live.ingest("The code is Emu.", claims=[]).notices[0]
    assert len(graph.run(TEXTS)) == 2


def test_a_lost_log_is_restored_by_following_the_advice(graph, open_memory, home, tmp_path):
    with open_memory() as lost:
        lost.ingest("The code is Zebra.", claims=[])
        lost.backup(tmp_path / "backup.zip")
        lost.in_namespace("later").ingest("The code is Yak.", claims=[])
    shutil.rmtree(home)

    for cause in ("An embedded log feeds", "built from another log"):
        with pytest.raises(InvalidInput, match=cause) as refusal:
            open_memory()
        assert not home.exists()
        follow_advice(graph, refusal)

    open_memory().restore(tmp_path / "backup.zip")
    assert [text for (text,) in graph.run(TEXTS)] == ["The code is Zebra."]


def test_a_moved_home_keeps_its_graph_and_an_old_copy_does_not(graph, open_memory, home, tmp_path):
    with open_memory() as memory:
        memory.ingest("Hello.", claims=[])
    shutil.copytree(home, tmp_path / "copy")
    with open_memory(namespace="acme") as memory:
        memory.ingest("The code is Zebra.", claims=[])
    home.rename(tmp_path / "moved")

    with pytest.raises(Unavailable, match="built from another log"):
        open_memory(home=tmp_path / "copy").cypher(TEXTS)
    assert len(open_memory(home=tmp_path / "moved").cypher(TEXTS).rows) == 2


def test_a_home_put_back_from_a_copy_sees_no_later_text(graph, open_memory, home, tmp_path):
    with open_memory() as memory:
        memory.ingest("Hello.", claims=[])
    shutil.copytree(home, tmp_path / "copy")
    with open_memory(namespace="acme") as memory:
        memory.ingest("The code is Zebra.", claims=[])
    shutil.rmtree(home)
    (tmp_path / "copy").rename(home)
    memory = open_memory()

    with pytest.raises(Unavailable, match="built from another log") as refusal:
        memory.cypher(TEXTS)
    follow_advice(graph, refusal)
    assert memory.cypher(TEXTS).rows == [["Hello."]]


def test_topics_get_an_embedded_log_s_graph_with_its_commits(graph, topic, open_memory, tmp_path):
    with open_memory(kafka="", home=tmp_path / "old") as old:
        for name in "ab":
            old.in_namespace(name).ingest("The code is Zebra.", id="code", claims=[])
        old.in_namespace("a").erase("code")
    deployed = open_memory()

    with pytest.raises(Unavailable, match="built from another log"):
        deployed.cypher(TEXTS)
    deployed.import_home(tmp_path / "old")
    assert len(deployed.cypher(TEXTS).rows) == 1

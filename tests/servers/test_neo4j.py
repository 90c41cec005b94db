"""What is particular to Neo4j: the analyst's view, a shared database, rebuilds and outages."""

import random
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from datetime import UTC, datetime

import neo4j
import on_neo4j
import pytest
from backends import eventually, on_kafka, seeds
from histories import generate
from paths import ROOT

from hitherto import Conflict, Damaged, InvalidInput, Memory, Unavailable
from hitherto.graph.analysis import property_graph
from hitherto.graph.neo4j import bulk, layout, spare_generations
from hitherto.graph.neo4j.store import Neo4jStore
from hitherto.graph.rows import AliasRow, LinkRow, SourceRow
from hitherto.graph.snapshot import Snapshot
from hitherto.graph.store import Changes, Version

NAMES = ["Ada", "ADA", "ada", "Addie", "Bo", "bo", "Cy"]


@pytest.fixture
def graph(neo4j_server, monkeypatch):
    """Ask for it before `memory`."""
    with on_neo4j.prepared(neo4j_server, monkeypatch) as prepared:
        yield prepared


@pytest.fixture
def store(graph):
    with closing(graph.open_graph()) as opened:
        yield opened


def lives_in(city, subject="Ada", **fields):
    claims = [{"subject": subject, "attribute": "home", "value": city}]
    return {"text": f"{subject} lives in {city}.", "claims": claims, **fields}


def view_in(graph):
    """As an analyst finds it, by the model's labels and edge types alone."""

    def shown(node):
        (label,) = node.labels & property_graph.NODES.keys()
        values = ((name, node.get(name)) for name in property_graph.NODES[label])
        return repr((label, [(k, getattr(v, "iso_format", lambda v=v: v)()) for k, v in values]))

    nodes = graph.run(f"MATCH (n:{'|'.join(property_graph.NODES)}) RETURN n")
    edges = graph.run(
        f"MATCH (a)-[r:{'|'.join(property_graph.EDGES)}]->(b) RETURN type(r), a.id, b.id"
    )
    return Counter(shown(node) for (node,) in nodes), Counter(map(tuple, edges))


def view_of(store):
    def plain(value):
        if isinstance(value, datetime):
            return value.isoformat(timespec="microseconds").replace("+", "000+")
        return value

    snapshot = Snapshot(store, "default", store.checkpoint("default").position)
    nodes = (
        repr((label, [(name, plain(value)) for name, value in values.items()]))
        for label, values in property_graph.nodes(snapshot)
    )
    return Counter(nodes), Counter(map(tuple, property_graph.edges(snapshot)))


def generations(graph):
    found = graph.run(
        "MATCH (n:HithertoRow|HithertoView|HithertoSpare) "
        "RETURN DISTINCT coalesce(n.generation, n._generation)"
    )
    return {generation for (generation,) in found}


class Story:
    """Random steps that change what is believed."""

    def __init__(self, memory, seed):
        self.memory, self.rng = memory, random.Random(seed)
        self.unsaid = iter(generate(self.rng, size=300, days=40, oddness=0.6))
        self.episodes = []

    def step(self):
        steps = [self.ingest, self.retract, self.alias, self.unalias, self.edit, self.revert]
        (step,) = self.rng.choices(steps, [4, 3, 2, 1, 3, 1]) if self.episodes else [self.ingest]
        with suppress(
            InvalidInput, Conflict
        ):  # An alias or an edit picked at random may be refused.
            step()
        return step.__name__

    def ingest(self):
        episodes = [next(self.unsaid).episode(self.rng.choice(NAMES)) for _ in range(2)]
        episodes[0]["claims"][0]["entities"] = [self.rng.choice([*NAMES, "Oslo", "OSLO"])]
        self.episodes += [each.id for each in self.memory.ingest_batch(episodes).episodes]

    def retract(self):
        self.memory.retract(self.episodes.pop(self.rng.randrange(len(self.episodes))))

    def alias(self):
        self.memory.add_alias(*self.rng.sample(["Ada", "Addie", "BO", "Nobody"], 2))

    def unalias(self):
        if aliases := self.memory.aliases().aliases:
            self.memory.remove_alias(self.rng.choice(aliases).alias)

    def edit(self):
        facts = [fact.id for fact in self.memory.facts(all=True).facts]
        two = self.rng.sample(facts, min(2, len(facts)))
        mood = {"subject": "Bo", "attribute": "mood", "value": "calm"}
        edits = [
            {"kind": "derive", "facts": two, "claim": mood},
            {"kind": "merge_facts", "facts": two},
            {"kind": "rewrite", "facts": two[:1], "text": "Reworded."},
        ]
        self.memory.edit([self.rng.choice(edits)])

    def revert(self):
        if edits := self.memory.edits().edits:
            self.memory.revert(edits=[self.rng.choice(edits).id])


class TestTheAnalystsView:
    @pytest.mark.parametrize("seed", seeds(1, full=3))
    def test_it_follows_the_model_through_a_generated_history(self, graph, store, memory, seed):
        story = Story(memory, seed)
        for number in range(45):
            step = story.step()
            if number % 20 == 19:
                memory.rebuild()
            assert view_in(graph) == view_of(store), f"step {number}: {step}"
        assert len(generations(graph)) == 1
        assert memory.verify().problems == []

    @pytest.mark.parametrize("seed", [3 + seed for seed in seeds(1, full=3)])
    def test_one_log_gives_one_digest_in_both_graphs(self, graph, store, home, monkeypatch, seed):
        with monkeypatch.context() as embedded:
            embedded.delenv("HITHERTO_NEO4J")
            with Memory(home, embeddings="none") as memory:
                story = Story(memory, seed)
                for _ in range(80):
                    story.step()
                head = memory.digest().position
                expected = [memory.digest(known_at=at) for at in (*range(3, head, 9), head)]
                hits = memory.search("Ada's base", all=True).results

        with Memory(home, embeddings="none") as memory:
            for digest in expected:  # Each projects a batch of commits.
                assert memory.digest(known_at=digest.position) == digest
                assert view_in(graph) == view_of(store)
            assert memory.search("Ada's base", all=True).results == hits != []
            assert memory.verify().problems == []

    def test_it_reads_as_one_would_guess(self, graph, memory):
        memory.ingest(**lives_in("Oslo", "Addie", at="2025-01-01T12:00+02:00", id="first"))
        memory.ingest(**lives_in("Lima", at="2025-03-01T00:00Z"))
        memory.add_alias("Addie", "Ada")

        ((new, old, name, aliases, episode, since, until),) = graph.run(
            "MATCH (new:Fact)-[:SUPERSEDES]->(old:Fact)-[:ABOUT]->(e:Entity {name: 'Ada'}), "
            "(old)-[:STATED_IN]->(said:Episode) "
            "RETURN new.value, old.value, e.name, e.aliases, said.id, old.valid_from, old.valid_to"
        )
        assert (new, old, name, aliases, episode) == ("Lima", "Oslo", "Ada", ["Addie"], "first")
        assert since.to_native() == datetime(2025, 1, 1, 10, tzinfo=UTC)
        assert until.to_native() == datetime(2025, 3, 1, tzinfo=UTC)

    def test_subjects_and_edits_follow_their_entities(self, graph, store, memory):
        def seen():
            assert view_in(graph) == view_of(store)
            subjects = graph.run("MATCH (f:Fact) RETURN f.subject_id ORDER BY f.value")
            named = graph.run("MATCH (:Edit {kind: 'merge_entities'})-[:CONCERNS]->(e) RETURN e.id")
            return [each for (each,) in subjects], sorted(each for (each,) in named)

        memory.ingest(**lives_in("Lima", "Addie", id="addie"))
        memory.ingest(text="Hi.", claims=[{"subject": "Ada", "attribute": "pal", "value": "Addie"}])
        merge = memory.edit([{"kind": "merge_entities", "name": "Addie", "into": "Ada"}])
        assert seen() == (["ada", "ada"], ["ada"])
        memory.rebuild()
        assert seen() == (["ada", "ada"], ["ada"])

        memory.revert(merge.id)
        assert seen() == (["ada", "addie"], ["ada", "addie"])
        decided = graph.run("MATCH (:Edit {kind: 'revert'})-[:ACTS_ON]->(e) RETURN e.id")
        assert [each for (each,) in decided] == [merge.edits[0].id]
        for episode in memory.episodes().episodes:
            memory.retract(episode.id)
        assert seen() == ([], [])
        memory.ingest(**lives_in("Oslo", "Addie"))
        assert seen() == (["addie"], ["addie"])

    def test_the_manuals_queries_run_over_bolt(self, graph, memory):
        page = (ROOT / "docs/cypher.md").read_text(encoding="utf-8")
        given = re.findall(r"^:param (\w+) => (.*)$", page, re.MULTILINE)
        parameters = {name: graph.run(f"RETURN {value}")[0][0] for name, value in given}
        at_a_date, *others = re.findall(r"```cypher\n(.*?)```", page, re.DOTALL)
        memory.ingest(**lives_in("Oslo", "Nadia", at="2025-01-01"))
        memory.ingest(**lives_in("Lima", "Nadia", at="2999-01-01"))

        assert [row.values()[-1] for row in graph.run(at_a_date, **parameters)] == ["Oslo"]
        assert sum(len(graph.run(query, **parameters)) for query in others) > 0

    def test_an_edge_stands_while_any_link_gives_it(self, graph, store, memory):
        facts = [memory.ingest(**lives_in("Oslo", who)).facts[0].id for who in ("Ada", "Ada", "Bo")]
        sources = Snapshot(store, "default", 3).select(SourceRow)
        links = [LinkRow(s.claim, "extends", facts[2]) for s in sources if s.fact == facts[0]]
        counts = []
        for changes in (Changes(opened=links), *(Changes(closed=[link]) for link in links)):
            store.apply("default", store.checkpoint("default"), "hash", changes)
            counts.append(len(graph.run("MATCH (:Fact)-[r:EXTENDS]->(:Fact) RETURN r")))

        assert counts == [1, 1, 0]

    def test_users_text_stays_text(self, graph, store, memory):
        for text in ("`}) DETACH DELETE n //", "' $namespace \\u0027 \"", "北京🙂" * 3_000):
            memory.ingest(**lives_in(text, text[:256]))

        assert view_in(graph) == view_of(store)
        assert len(graph.run("MATCH (f:Fact) WHERE f.value STARTS WITH f.subject RETURN f")) == 3
        assert memory.rebuild() == memory.digest()
        assert view_in(graph) == view_of(store)


def test_a_users_own_nodes_survive(graph, memory):
    fact = memory.ingest(**lives_in("Oslo", id="m1")).facts[0]
    theirs = "MATCH p = (:Fact {theirs: true})-[:ABOUT]->(:Entity) RETURN [n IN nodes(p) | n {.*}]"
    graph.run(
        "MATCH (f:Fact), (e:Entity {id: 'ada'}) CREATE (a:Fact)-[:ABOUT]->(b:Entity) "
        "SET a = properties(f), b = properties(e), a.theirs = true, b.theirs = true"
    )
    try:
        before = graph.run(theirs)
        memory.ingest(**lives_in("Lima"))
        memory.add_alias("Ada", "Ada Quill")
        memory.retract("m1")
        memory.rebuild()

        assert graph.run(theirs) == before
        assert before[0][0][0]["id"] == fact.id
        assert len(graph.run("MATCH ({theirs: true})-[r]-() RETURN DISTINCT r")) == 1
        indexed = graph.run("SHOW INDEXES YIELD name, labelsOrTypes WHERE name =~ 'hitherto.*'")
        assert {label[:8] for _, labels in indexed for label in labels} == {"Hitherto"}
    finally:
        graph.run("MATCH (n:Fact|Entity {theirs: true}) DETACH DELETE n")


def test_a_database_that_kafka_feeds_refuses_an_embedded_log(
    graph, kafka_server, open_memory, monkeypatch, tmp_path
):
    running = open_memory(home=tmp_path / "old")
    running.ingest(**lives_in("Oslo"))
    with on_kafka(kafka_server, tmp_path, monkeypatch), open_memory() as deployed:
        deployed.import_home(tmp_path / "old")
        assert deployed.digest() == running.digest()
    monkeypatch.delenv("HITHERTO_KAFKA")
    view, restarted = view_in(graph), open_memory(home=tmp_path / "old")

    with pytest.raises(InvalidInput, match=r"HITHERTO_KAFKA.*DELETE l"):
        open_memory(home=tmp_path / "new")
    for stray in (running, restarted, restarted.in_namespace("fresh")):
        assert "A Kafka log feeds" in stray.ingest(**lives_in("Lima")).notices[0]
        with pytest.raises(Unavailable, match="A Kafka log feeds") as refusal:
            stray.rebuild()
    assert not (tmp_path / "new").exists()
    assert (view_in(graph), len(generations(graph))) == (view, 1)

    graph.run(re.search("`(MATCH.*?)`", str(refusal.value))[1])
    assert [fact.value for fact in running.facts().facts] == ["Lima"]


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_query_waits_for_what_any_process_has_written(graph, open_memory, monkeypatch, scheme):
    memory = open_memory(neo4j=graph.settings.neo4j.replace("bolt", scheme))
    memory.ingest(**lives_in("Oslo"))
    with graph.session() as other:
        other.run("MATCH (e:Episode) SET e.text = 'Changed.'").consume()
        written = other.last_bookmarks().raw_values
    awaited, begin = [], neo4j.Session.begin_transaction

    def noting(session, **options):
        awaited.append(session.last_bookmarks().raw_values)
        return begin(session, **options)

    monkeypatch.setattr(neo4j.Session, "begin_transaction", noting)
    assert "Changed." in str(memory.cypher("MATCH (e:Episode) RETURN e.text").rows)
    assert awaited == [written] != [frozenset()]


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_missing_database_is_named_and_only_the_default_gives_way(graph, memory, scheme):
    class WithAnotherDefault(on_neo4j.Neo4jSettings):
        neo4j_database: str = "absent"

    memory.ingest(**lives_in("Oslo"))
    server = {
        "neo4j": graph.settings.neo4j.replace("bolt", scheme),
        "neo4j_password": graph.settings.neo4j_password,
    }

    with closing(Neo4jStore(WithAnotherDefault(**server))) as store:
        assert store.checkpoint("default").position > 0
        with store.read_session() as session:
            assert session.run("MATCH (f:Fact) RETURN f.value").value() == ["Oslo"]
    with (
        closing(Neo4jStore(WithAnotherDefault(**server, neo4j_database="absent"))) as store,
        pytest.raises(Unavailable, match=r"no database named absent.*HITHERTO_NEO4J_DATABASE"),
    ):
        store.checkpoint("default")


class TestRebuilds:
    def test_the_live_graph_serves_until_the_swap(self, graph, store, memory, monkeypatch):
        monkeypatch.setattr(bulk, "_PIECE_ITEMS", 1)
        memory.ingest(**lives_in("Oslo"))
        live, view = store.checkpoint("default"), view_in(graph)

        def failing():
            yield from (Version(AliasRow(key, key, "x", "X"), 1, None) for key in "abcdefgh")
            assert store.is_rebuilding()
            assert memory.aliases().aliases == []
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            store.replace("default", 1, live.hash, failing())

        assert not store.is_rebuilding()
        assert (generations(graph), view_in(graph)) == ({live.generation}, view)

    @pytest.mark.parametrize(
        "dies_in", ["bulk._Pieces.finish", "spare_generations.SpareGenerations.delete"]
    )
    def test_what_a_killed_one_left_is_deleted(self, graph, store, memory, monkeypatch, dies_in):
        memory.ingest_batch(lives_in("Oslo", f"Person {number}") for number in range(5))
        digest, view = memory.digest(), view_in(graph)
        script = (
            "import os, hitherto; from hitherto.graph.neo4j import bulk, spare_generations; "
            f"bulk._PIECE_ITEMS = 1; {dies_in} = lambda *arguments: os._exit(9); "
            "hitherto.Memory(embeddings='none').rebuild()"
        )
        assert subprocess.run([sys.executable, "-c", script]).returncode == 9
        assert store.is_rebuilding()
        assert view_in(graph) != view
        assert memory.digest() == digest

        monkeypatch.setattr(spare_generations, "LEASE_S", 1)
        with closing(graph.open_graph()) as later:
            eventually(lambda: not later.is_rebuilding())
        assert (len(generations(graph)), view_in(graph), memory.digest()) == (1, view, digest)

    def test_one_that_lost_its_lease_swaps_nothing_in(self, graph, store, memory):
        memory.ingest(**lives_in("Oslo"))
        live = store.checkpoint("default")

        def stalling():
            graph.run("MATCH (s:HithertoSpare) DELETE s")
            yield Version(AliasRow("a", "a", "x", "X"), 1, None)

        with pytest.raises(Unavailable, match="given up"):
            store.replace("default", 1, live.hash, stalling())
        assert (store.checkpoint("default"), generations(graph)) == (live, {live.generation})

    def test_one_mends_a_graph_of_another_layout(self, graph, open_memory, monkeypatch):
        open_memory().ingest(**lives_in("Oslo"))
        digest = open_memory().digest()
        monkeypatch.setattr(layout, "signature", lambda: 1)
        memory = open_memory()

        with pytest.raises(Damaged, match="hitherto rebuild"):
            memory.facts()
        assert memory.rebuild() == digest


class TestOutages:
    @pytest.mark.parametrize("first", ["ingest", "rebuild"])
    def test_a_server_that_was_emptied_unnoticed_gets_its_schema_again(self, graph, memory, first):
        ours = "SHOW INDEXES YIELD name, owningConstraint WHERE name =~ 'hitherto.*'"
        memory.ingest(**lives_in("Oslo"))
        schema = graph.run(ours)
        graph.delete_graph()
        for name, constraint in schema:
            graph.run(f"DROP {'CONSTRAINT' if constraint else 'INDEX'} {name}")

        memory.ingest(**lives_in("Lima")) if first == "ingest" else memory.rebuild()

        assert sorted(graph.run(ours)) == sorted(schema)
        assert memory.verify().ok

    def test_a_write_that_follows_a_vanished_checkpoint_leaves_none(self, graph, store, memory):
        memory.ingest(**lives_in("Oslo"))
        before = store.checkpoint("default")
        graph.delete_graph()

        assert store.apply("default", before, "hash", Changes()) is None
        assert graph.run("MATCH (c:HithertoCheckpoint) RETURN c") == []

    def test_calls_that_queue_for_a_silent_server_share_one_timeout(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"bolt://127.0.0.1:{silent.getsockname()[1]}"
            store = Neo4jStore(on_neo4j.Neo4jSettings(neo4j=url, neo4j_connect_timeout_s=0.5))
            started = time.monotonic()
            with closing(store):
                for _ in range(20):
                    with pytest.raises(Unavailable, match="Cannot reach Neo4j"):
                        store.checkpoint("n")

        assert time.monotonic() - started < 5

    def test_a_wrong_password_is_named_and_never_shown(self, graph, monkeypatch, open_memory):
        monkeypatch.setenv("HITHERTO_NEO4J_USER", "nobody")
        monkeypatch.setenv("HITHERTO_NEO4J_PASSWORD", "not-the-password")

        with pytest.raises(Unavailable, match="HITHERTO_NEO4J_PASSWORD") as refusal:
            open_memory().facts()
        assert "not-the-password" not in str(refusal.value)

    @pytest.mark.parametrize("url", ["127.0.0.1:1", "ftp://127.0.0.1", "bolt://u:secret@127.0.0.1"])
    def test_a_bad_url_is_named(self, url):
        store = Neo4jStore(on_neo4j.Neo4jSettings(neo4j=url))

        with pytest.raises(Unavailable, match="must be a Bolt URL") as refusal:
            store.checkpoint("n")
        assert "secret" not in str(refusal.value)

    def test_a_server_that_never_answers_is_given_up(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"bolt://127.0.0.1:{silent.getsockname()[1]}"
            store = Neo4jStore(on_neo4j.Neo4jSettings(neo4j=url, neo4j_connect_timeout_s=0.2))
            silent.setblocking(False)
            with pytest.raises(BlockingIOError):
                silent.accept()

            with closing(store), pytest.raises(Unavailable, match="Cannot reach Neo4j"):
                store.checkpoint("n")
            with (
                closing(store),
                pytest.raises(Unavailable, match="Cannot reach Neo4j"),
                store.read_session() as session,
            ):
                session.run("RETURN 1")

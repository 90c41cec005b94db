"""Other embedders, a change of model, and rerankers. The first run downloads two small models."""

import shutil
import socket
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from cross_encoder import export

from hitherto import InvalidInput
from hitherto.language.models import calibration, wire
from hitherto.language.models.embedder import REPOSITORY, Embedder, Recipe
from hitherto.language.models.encoders import LocalEncoder
from hitherto.language.models.hub import Finder, ModelSource
from hitherto.language.models.reranker import DEFAULT_MODEL
from hitherto.runtime.caches import Caches
from hitherto.runtime.errors import Unavailable
from hitherto.search.vectors import reembedder, sync
from hitherto.search.vectors.cache import GraphGeneration, VectorCache

TROMBONE = "I play the trombone"
NOTES = [TROMBONE, "The boiler was serviced", "My aunt lives in Porto"]
KEY = "sk-not-for-logs"


def fetched(source, tmp_path_factory):
    try:
        return Finder(source, "model", tmp_path_factory.mktemp("hub")).find()
    except Unavailable as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return fetched(Recipe().source, tmp_path_factory)


@pytest.fixture
def other(default, tmp_path):
    """The settings of a second model: the default's files, in a folder and with prefixes."""
    folder = tmp_path / "other"
    folder.mkdir()
    (folder / "tokenizer.json").symlink_to(default.folder / "tokenizer.json")
    (folder / "model.onnx").symlink_to(default.weights)
    return {
        "embeddings": "local",
        "embedding_model": str(folder),
        "embedding_query_prefix": "question: ",
        "embedding_text_prefix": "note: ",
    }


@pytest.fixture
def gate(monkeypatch):
    """Holds back work in the background until it is set."""
    gate, embed = threading.Event(), Embedder.embed

    def held_back(self, texts, *options):
        if threading.current_thread().name in ("re-embedding", "vector-backfill"):
            assert gate.wait(30)
        return embed(self, texts, *options)

    monkeypatch.setattr(Embedder, "embed", held_back)
    monkeypatch.setattr(sync, "_FILL_BUDGET_S", -1)
    yield gate
    gate.set()


@pytest.fixture
def closed_port(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"


def tell(memory, notes=NOTES):
    return [memory.ingest(note, at="2025-01-10", claims=[]) for note in notes]


def finish():
    for thread in threading.enumerate():
        if thread.name in ("re-embedding", "vector-backfill"):
            thread.join(30)


def stored(home):
    with closing(sqlite3.connect(home / "vectors.db")) as database:
        query = "SELECT namespace, model, count(*) FROM vector GROUP BY 1, 2"
        return {(namespace, model): n for namespace, model, n in database.execute(query)}


def asked(memory, query="my musical instrument"):
    found = memory.search(query)
    return [hit.text for hit in found.results], " ".join(found.notices)


class TestAChangedModel:
    def test_the_old_one_answers_until_the_new_vectors_are_there(
        self, open_memory, other, home, gate
    ):
        tell(open_memory(embeddings="local"))
        (before,) = stored(home)
        memory = open_memory(**other)
        found, notice = asked(memory)
        assert found == [TROMBONE]
        assert f"uses the model before, {REPOSITORY}" in notice
        gate.set()
        tell(memory, ["I drive a Volvo"])
        finish()
        for query, answer in (("my musical instrument", TROMBONE), ("my car", "I drive a Volvo")):
            found, notice = asked(memory, query)
            assert (found[0], notice) == (answer, "")
        assert before not in stored(home)
        assert list(stored(home).values()) == [4]

    def test_keywords_answer_if_the_old_one_is_gone(self, open_memory, other, home, gate):
        tell(open_memory(**other))
        shutil.rmtree(other["embedding_model"])
        memory = open_memory(embeddings="local")
        found, notice = asked(memory, "trombone")
        assert found == [TROMBONE]
        assert "keywords alone" in notice
        gate.set()
        finish()
        assert asked(memory) == ([TROMBONE], "")
        assert list(stored(home).values()) == [3]

    def test_init_works_through_every_namespace_without_a_search(self, open_memory, other, home):
        before = open_memory(embeddings="local")
        for name in ("ana", "bo"):
            tell(before.in_namespace(name))
        old = stored(home)
        assert ": 2." in open_memory(**other).init().notices[0]
        finish()
        assert list(stored(home).values()) == [3, 3]
        assert not old.keys() & stored(home).keys()

    def test_a_restart_goes_on_where_it_stopped(self, open_memory, other, home, monkeypatch):
        tell(open_memory(embeddings="local"))
        monkeypatch.setattr(reembedder, "_STEP_COMMITS", 1)
        made, embed, has_failed = [], Embedder.embed, threading.Event()

        def failing_once(self, texts, *options):
            if made and not has_failed.is_set():
                has_failed.set()
                raise Unavailable("An outage.")
            made.extend(texts)
            return embed(self, texts, *options)

        monkeypatch.setattr(Embedder, "embed", failing_once)
        with open_memory(**other) as first:
            first.init()
            assert has_failed.wait(30)
        assert sorted(stored(home).values()) == [1, 3]
        open_memory(**other).init()
        finish()
        assert made == NOTES
        assert list(stored(home).values()) == [3]

    def test_a_name_that_does_not_load_costs_no_vectors(self, open_memory, default, home):
        tell(open_memory(embeddings="local"))
        before = stored(home)
        found, notice = asked(open_memory(embeddings="local", embedding_model="minilm"))
        assert found == [TROMBONE]
        assert "minilm is neither a name" in notice
        assert stored(home) == before

    def test_a_backfill_elsewhere_puts_back_nothing_erased(self, open_memory, default, home, gate):
        memory = open_memory()
        erased, *_ = tell(memory)
        assert "keywords alone" in asked(open_memory(embeddings="local"))[1]
        memory.erase([erased.episode.id])
        gate.set()
        finish()
        assert stored(home) == {}


def test_a_vector_made_across_a_purge_is_not_kept(default, tmp_path):
    checkpoint = SimpleNamespace(generation=1)
    cache = VectorCache(Caches(tmp_path), SimpleNamespace(checkpoint=lambda _: checkpoint))
    with closing(cache), closing(Embedder(Recipe(), "m", LocalEncoder(default), None)) as model:
        cache.fill(GraphGeneration("ana", 1), ["kept"], model)
        checkpoint.generation = 2
        cache.fill(GraphGeneration("ana", 1), ["erased"], model)
        assert cache.get("ana", "m", ["kept", "erased"]).keys() == {"kept"}


def test_calibration_undoes_a_direction_that_all_vectors_share(default):
    with closing(LocalEncoder(default)) as encoder:
        questions = encoder.encode(calibration.QUESTIONS, True)
        answers = encoder.encode(calibration.ANSWERS, False)
    wanted = pytest.approx(calibration.DEFAULT_COSINES, abs=0.02)
    assert calibration.cosines(questions, answers) == wanted
    questions, answers = questions + 0.6, answers + 0.6
    assert calibration.cosines(questions, answers)[0] > 0.7
    fitted = calibration.calibrate(questions, answers)
    centred = fitted.centred(questions, True), fitted.centred(answers, False)
    assert [fitted.gain * cosine for cosine in calibration.cosines(*centred)] == wanted


def test_a_model_without_an_onnx_file_is_refused_with_the_way_to_make_one(open_memory, tmp_path):
    for name in ("tokenizer.json", "config.json", "model.safetensors"):
        (tmp_path / name).touch()
    (notice,) = open_memory(embeddings="local", embedding_model=str(tmp_path)).init().notices
    assert "an ONNX file" in notice
    assert "optimum-cli export onnx" in notice


@pytest.fixture
def reranker(tmp_path):
    """The settings of the default reranker, or of an export if the hub offers no ONNX file."""
    try:
        Finder(ModelSource(DEFAULT_MODEL), "reranker").find()
    except Unavailable as error:
        if "is published without an ONNX file" not in str(error):
            pytest.skip(str(error))
        return {"reranker": "local", "reranker_model": str(export(DEFAULT_MODEL, tmp_path))}
    return {"reranker": "local"}


def test_a_reranker_brings_up_the_answer(open_memory, reranker):
    answer = "The bridge was designed by the engineer Gustave Eiffel"
    tell(open_memory(), ["The bridge was designed badly", answer])
    query = "Who designed the bridge?"
    plain = open_memory().search(query).results
    (best,) = open_memory(**reranker).search(query, top_k=1).results
    assert plain[0].text != answer
    assert (best.text, best.score) == (answer, plain[0].score)


class TestHosted:
    @pytest.mark.parametrize("provider", wire.PROVIDERS)
    def test_an_outage_leaves_keywords_and_tells_no_key(self, open_memory, closed_port, provider):
        memory = open_memory(embeddings=provider, embedding_url=closed_port, embedding_key=KEY)
        tell(memory)
        found, notice = asked(memory, "trombone")
        assert found == [TROMBONE]
        assert f"{closed_port} cannot be reached" in notice
        assert "keywords only" in notice
        assert KEY not in notice

    def test_a_reranker_that_is_down_changes_no_order(self, open_memory, closed_port):
        tell(open_memory(), ["The boiler is old", "The boiler is loud"])
        found, notice = asked(open_memory(reranker="cohere", reranker_url=closed_port), "boiler")
        assert found == asked(open_memory(), "boiler")[0]
        assert "not reranked" in notice

    def test_a_missing_key_names_its_variable(self, open_memory, monkeypatch):
        monkeypatch.delenv("VOYAGE_API_KEY", raising=False)
        assert "set VOYAGE_API_KEY" in open_memory(embeddings="voyage").init().notices[0]

    def test_an_address_with_a_password_is_refused_unquoted(self, open_memory):
        with pytest.raises(InvalidInput, match="no password") as raised:
            open_memory(embedding_url=f"http://me:{KEY}@127.0.0.1/v1")
        assert KEY not in str(raised.value)

    @pytest.mark.parametrize(
        ("provider", "path", "body", "answer"),
        [
            (
                "openai",
                "/embeddings",
                {"input": ["a", "b"]},
                {"data": [{"index": 1, "embedding": [3, 4]}, {"index": 0, "embedding": [1, 2]}]},
            ),
            (
                "voyage",
                "/embeddings",
                {"input": ["a", "b"], "input_type": "query"},
                {"data": [{"index": 0, "embedding": [1, 2]}, {"index": 1, "embedding": [3, 4]}]},
            ),
            (
                "cohere",
                "/embed",
                {"texts": ["a", "b"], "input_type": "search_query", "embedding_types": ["float"]},
                {"embeddings": {"float": [[1, 2], [3, 4]]}},
            ),
        ],
    )
    def test_the_embedding_formats(self, provider, path, body, answer):
        request = wire.embedding_request(provider, "m", ["a", "b"], True)
        assert request == (path, {"model": "m", **body})
        assert wire.read_embeddings(provider, answer, 2).tolist() == [[1, 2], [3, 4]]

    @pytest.mark.parametrize(("provider", "field"), [("cohere", "results"), ("voyage", "data")])
    def test_the_reranking_formats(self, provider, field):
        entries = [{"index": 1, "relevance_score": 0.75}, {"index": 0, "relevance_score": 0.25}]
        assert wire.read_relevance(provider, {field: entries}, 2).tolist() == [0.25, 0.75]

    @pytest.mark.parametrize(
        "data", [None, "text", [], [[1]], [{}], [{"embedding": KEY}], [{"embedding": [np.nan]}]]
    )
    def test_any_other_answer_is_refused_unquoted(self, data):
        with pytest.raises(ValueError, match=r"^it ") as raised:
            wire.read_embeddings("openai", {"data": data}, 1)
        assert KEY not in str(raised.value)

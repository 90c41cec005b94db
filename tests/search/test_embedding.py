"""The local model, and search with and without it. The first run downloads the model."""

import socket
import threading

import numpy as np
import pytest

from hitherto.language.models.embedder import DIMENSIONS, REPOSITORY, REVISION
from hitherto.language.models.settings import ModelSettings
from hitherto.runtime.caches import Caches
from hitherto.runtime.errors import Unavailable
from hitherto.search.vectors import sync
from hitherto.search.vectors.cache import VectorCache
from hitherto.search.vectors.embedders import Embedders

AT = "2025-01-10"


def default_model(home):
    return Embedders(ModelSettings(), home, VectorCache(Caches(home), graph=None))


@pytest.fixture(scope="module")
def embedder(tmp_path_factory):
    model = default_model(tmp_path_factory.mktemp("model"))
    try:
        yield model.current()
    except Unavailable as error:
        if "download" not in str(error):
            raise
        pytest.skip(str(error))
    model.close()


@pytest.fixture
def hybrid(embedder, open_memory):
    return open_memory(embeddings="local")


def cut_off(patch, tmp_path):
    patch.setenv("HF_HUB_CACHE", str(tmp_path / "empty-cache"))
    patch.setenv("HF_HUB_OFFLINE", "1")


def tell(memory, subject, attribute, value, text, **episode):
    claim = {"subject": subject, "attribute": attribute, "value": value, "text": text}
    return memory.ingest(text, at=AT, claims=[claim], **episode)


def texts(memory, query, **options):
    return [hit.text for hit in memory.search(query, **options).results]


def test_a_vector_does_not_depend_on_its_batch(embedder):
    alone = embedder.embed(["a short line"])
    together = embedder.embed(["a much longer line about something else " * 99, "a short line"])
    assert alone.shape == (1, DIMENSIONS)
    assert alone.any()
    assert np.array_equal(alone[0], together[1])


def test_text_that_the_model_cannot_read_has_no_vector(embedder):
    assert not embedder.embed(["他喜欢喝绿茶", "🚀", ""]).any()


def test_a_refused_download_names_its_cause(tmp_path, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        with pytest.raises(Unavailable, match=r"could not be downloaded \(Connect"):
            default_model(tmp_path).current()


def test_damaged_model_files_name_the_folder_to_delete(tmp_path, monkeypatch):
    folder = tmp_path / f"models--{REPOSITORY.replace('/', '--')}"
    (folder / "snapshots" / REVISION / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (folder / "snapshots" / REVISION / name).write_text("torn")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(Unavailable, match="does not load") as raised:
        default_model(tmp_path).current()
    assert f"delete {folder} " in str(raised.value)


def test_without_the_model_search_runs_on_keywords_and_says_so(open_memory, tmp_path, monkeypatch):
    cut_off(monkeypatch, tmp_path)
    memory = open_memory(embeddings="local")
    memory.ingest("I play the trombone", at=AT, claims=[])
    found = memory.search("trombone")
    assert [hit.text for hit in found.results] == ["I play the trombone"]
    assert "keywords only" in found.notices[0]


def test_vectors_are_filled_in_once_the_model_is_there(hybrid, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        cut_off(patch, tmp_path)
        hybrid.ingest("I play the trombone", at=AT, claims=[])
        assert texts(hybrid, "my musical instrument") == []
    found = hybrid.search("my musical instrument")
    assert [hit.text for hit in found.results] == ["I play the trombone"]
    assert not found.notices


def test_a_long_backlog_is_filled_in_behind_the_search(hybrid, memory, monkeypatch):
    monkeypatch.setattr(sync, "_FILL_BUDGET_S", -1)
    memory.ingest("I play the trombone", at=AT, claims=[])
    assert "keywords alone" in hybrid.search("trombone").notices[0]
    for thread in threading.enumerate():
        if thread.name == "vector-backfill":
            thread.join()
    assert texts(hybrid, "my musical instrument") == ["I play the trombone"]


@pytest.fixture
def small(hybrid):
    tell(hybrid, "Edda", "vehicle", "Volvo", "Edda drives an old Volvo.", speaker="Edda")
    tell(hybrid, "Edda", "home", "Graz", "Edda lives in Graz.", speaker="Edda")
    tell(hybrid, "Piet", "plays", "violin", "Piet plays the violin.", speaker="Edda")
    tell(hybrid, "audit", "deadline", "2 June", "The audit deadline is 2 June.")
    tell(hybrid, "audit", "lead", "Piet", "Piet is the audit lead.")
    return hybrid


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("What car does Edda own?", "Volvo"),
        ("Which town is Edda in?", "Graz"),
        ("Which instrument is Piet good at?", "violin"),
        ("When is the audit due?", "2 June"),
        ("audit deadline", "2 June"),
        ("Who is in charge of the audit?", "lead"),
    ],
)
def test_the_right_fact_comes_first_in_other_words(small, query, word):
    assert word in texts(small, query, kinds=["fact"])[0]


@pytest.mark.parametrize(
    "query",
    ["What is the capital of Peru?", "How do bees make honey?", "What is Edda's blood type?", "雪"],
)
def test_an_unrelated_question_returns_nothing_from_a_small_store(small, query):
    assert texts(small, query) == []


def test_meaning_does_not_bring_back_what_was_superseded(hybrid):
    tell(hybrid, "Edda", "vehicle", "Volvo", "Edda drives a Volvo.")
    tell(hybrid, "Edda", "vehicle", "Fiat", "Edda drives a Fiat.")
    assert set(texts(hybrid, "What car does Edda own?")) == {"Edda drives a Fiat."}

"""The `openai` transport against a real Ollama. Its model is too small to read well."""

import shutil
from contextlib import closing
from typing import Literal

import pytest
from backends import servers
from pydantic import BaseModel

from hitherto.language.llm.model import LanguageModel
from hitherto.language.llm.settings import ServiceSettings

pytestmark = pytest.mark.slow

MODEL = "SmolLM2-135M-Instruct"
QUESTION = ["Say which colour the message names."], "The door is red."


class Colour(BaseModel):
    colour: Literal["red", "green"]
    is_sure: bool = False


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    from huggingface_hub import snapshot_download

    if not shutil.which("ollama"):
        pytest.skip("needs Ollama")
    # Ollama follows no link out of a folder, so the hub's own cache will not do.
    weights = servers.CACHE / MODEL
    files = ["config.json", "*token*.json", "model.safetensors"]
    snapshot_download(f"HuggingFaceTB/{MODEL}", local_dir=weights, allow_patterns=files)
    with servers.Ollama(tmp_path_factory.mktemp("ollama")) as server:
        server.create("roomy", weights, num_ctx=4096, num_thread=1)
        server.create("cramped", "roomy", num_ctx=256)
        yield server


def settings(ollama, model):
    return {"openai_url": ollama.url, "openai_model": model, "openai_max_tokens": 256}


def opened(ollama, model):
    return closing(LanguageModel(ServiceSettings(**settings(ollama, model)).of_service("openai")))


def test_it_answers_in_the_shape_with_no_key(ollama):
    with opened(ollama, "roomy") as model:
        reply = model.ask(*QUESTION, Colour)

    assert reply.answer.model_fields_set == {"colour", "is_sure"}
    assert 10 < reply.usage.input_tokens < 60 and reply.usage.output_tokens > 5


def test_an_unknown_model_is_a_lasting_failure(ollama):
    with opened(ollama, "absent") as model:
        failed = model.ask(*QUESTION, Colour)

    assert (failed.cause, "openai_model" in failed.reason) == ("lasting", True)


def test_a_prompt_that_is_truncated_only_a_little_is_noticed(ollama):
    # It has fewer words than the tokens that Ollama reports, so their count gives nothing away.
    with opened(ollama, "cramped") as model:
        failed = model.ask(QUESTION[0], "The door is red. " * 52, Colour)

    assert (failed.kind, "256 tokens" in failed.reason) == ("overflow", True)


def test_nothing_is_stored_from_a_truncated_prompt(ollama, open_memory):
    memory = open_memory(extractor="openai", **settings(ollama, "cramped"))

    stored = memory.ingest("I live in Oslo.", speaker="Nia")

    assert stored.facts == [] and stored.episode.status != "done"
    assert "OLLAMA_CONTEXT_LENGTH" in stored.model_dump_json() + memory.health().model_dump_json()


def test_an_episode_is_read_through_it(ollama, open_memory):
    memory = open_memory(extractor="openai", **settings(ollama, "roomy"))

    episode = memory.ingest("I live in Oslo.", speaker="Nia").episode

    assert episode.extractor == "openai:roomy" and episode.input_tokens > 1_000
    assert episode.status == "done" or "too long" in episode.error

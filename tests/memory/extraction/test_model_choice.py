"""Text goes to a model only once the user has chosen one."""

import pytest
from doors import run
from scripted_claude import claims

from hitherto.memory.settings import config_template


@pytest.fixture
def stray_key(claude, monkeypatch):
    monkeypatch.delenv("HITHERTO_EXTRACTOR")
    claude.otherwise = claims()
    return claude


def test_a_key_alone_sends_nothing(stray_key, home, open_memory, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "diary.txt").write_text("Ilse lives in Graz.")
    run("init")
    assert (home / "config.yaml").read_text() == config_template()
    run("sync", notes)
    memory = open_memory()

    stored = memory.ingest("Ilse works at Brandt.")
    memory.extract("Ilse has a cat.")
    memory.dream()
    asked = memory.ask("Where does Ilse live?")

    assert stray_key.requests == []
    assert stored.facts and len(memory.facts().facts) == 2
    assert "HITHERTO_EXTRACTOR=claude" in asked.notices[-1]


@pytest.mark.parametrize("choice", ["claude", "auto"])
def test_one_line_of_the_config_file_chooses_claude(stray_key, home, open_memory, choice):
    home.mkdir(exist_ok=True)
    (home / "config.yaml").write_text(f"extractor: {choice}\n")

    open_memory().ingest("Ilse works at Brandt.")

    assert len(stray_key.requests) == 1

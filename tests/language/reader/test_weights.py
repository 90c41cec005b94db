"""What the reader costs to ship and to load, and what it learns from."""

import runpy
import subprocess
import sys

from paths import ROOT

from hitherto.language.local.network import FOLDER

SEARCH = """
import sys
from hitherto import Memory

opened = []
sys.addaudithook(lambda event, given: event == "open" and opened.append(str(given[0])))
with Memory(sys.argv[1], embeddings="none") as memory:
    print(memory.search("Where does Nia live?").results[0].text)
    for _ in range(2):
        print("hitherto.language.local.network" in sys.modules, sys.argv[2] in " ".join(opened))
        memory.extract("I live in Bergen")
"""


def test_a_search_loads_neither_the_network_nor_its_weights(open_memory, home):
    open_memory().ingest("I live in Oslo", speaker="Nia")
    command = [sys.executable, "-P", "-c", SEARCH, home, FOLDER]
    found, searched, read = subprocess.check_output(command, text=True).splitlines()
    assert "Oslo" in found
    assert (searched, read) == ("False False", "True True")


def test_the_weights_are_under_30_mb():
    assert 0 < sum(path.stat().st_size for path in FOLDER.iterdir()) < 30_000_000


def test_every_story_parses():
    stories, faults = runpy.run_path(str(ROOT / "training/stories.py")), []
    paths = sorted(stories["FOLDER"].glob("*.txt"))
    empty = [path.name for path in paths if not list(stories["read"](path, faults))]
    assert paths
    assert (faults, empty) == ([], [])

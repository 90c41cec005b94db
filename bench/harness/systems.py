"""The systems, by name."""

import tempfile
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path

from . import peers
from .bm25 import Bm25
from .cosine import Cosine
from .interface import System
from .ours import Hitherto

LABELS = {
    "hitherto": "Hitherto",
    "mem0": "Mem0",
    "openclaw": "openclaw",
    "bm25": "BM25",
    "cosine": "Cosine",
}


@contextmanager
def opened(name: str, work: Path, extract_with: str | None = None) -> Generator[System]:
    """A system with nothing in it. `extract_with` names the model that reads the turns."""
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as folder:
        if name == "bm25":
            system = Bm25()
        elif name == "cosine":
            system = Cosine(work)
        elif name == "hitherto":
            system = Hitherto(Path(folder), extract_with)
        else:
            system = peers.Peer(name, work, peers.start(name, work, Path(folder), extract_with))
        with closing(system):
            yield system

"""Stores of generated facts to time searches in, the same facts in every system."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np
import speed

from hitherto import Memory
from hitherto.language.models.embedder import DIMENSIONS
from hitherto.language.models.encoders import LocalEncoder

from . import peers
from .cosine import open_encoder
from .interface import Failure
from .manifests import Row

NAMESPACE = "speed"
POSITIONS = "positions.json"
"""In Hitherto's store: the position after each batch."""
_BATCH = 1_000
_NAME = re.compile(rf"\b(?=[A-Z])(?i:{'|'.join(speed._SYLLABLES)}){{5}}\b")
_embed = LocalEncoder.encode


class Composer:
    """Vectors that lie roughly where the model would put them, for a tenth of its time: the model's
    own for a sentence without its names, plus its own for the first name, plus noise."""

    def __init__(self, work: Path) -> None:
        self._path = work / "stores" / "parts.npz"
        self._encoder = open_encoder(work)
        self._noise = np.random.default_rng(0).normal(0, 0.3 / DIMENSIONS**0.5, (2**14, DIMENSIONS))
        self._parts = {}
        if self._path.exists():
            with np.load(self._path) as kept:
                self._parts = dict(zip(kept["texts"].tolist(), kept["vectors"], strict=True))

    def compose(self, texts: Sequence[str]) -> np.ndarray:
        pairs = [(_NAME.sub("they", text), (_NAME.findall(text) or [text])[0]) for text in texts]
        if new := sorted({part for pair in pairs for part in pair} - self._parts.keys()):
            self._parts.update(zip(new, _unit(_embed(self._encoder, new, False)), strict=True))
        seeds = [int.from_bytes(hashlib.sha1(text.encode()).digest()[:2]) >> 2 for text in texts]
        sums = np.array([self._parts[frame] + self._parts[name] for frame, name in pairs])
        return _unit(sums + self._noise[seeds])

    def close(self) -> None:
        self._encoder.close()
        # Swapped in whole, as stores may be built side by side.
        draft = self._path.with_name(f"parts-{os.getpid()}.npz")
        np.savez(draft, texts=list(self._parts), vectors=list(self._parts.values()))
        draft.replace(self._path)


def facts_file(work: Path, size: int) -> Path:
    """Written once, so that a store built later holds the same facts as the others."""
    path = work / "stores" / f"facts-{size}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(fact | {"question": asked}) for fact, asked in speed.generate(size))
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def read_facts(work: Path, size: int) -> list[Row]:
    with facts_file(work, size).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def built(work: Path, system: str, size: int) -> Path:
    if not (folder := _folder(work, system, size)).exists():
        raise Failure(f"{system} has no store of {size:,} facts in {work}. Run `stores` first.")
    return folder


def build(work: Path, system: str, size: int) -> None:
    """Replaces the store. One that is cut short never passes for whole."""
    folder, facts = _folder(work, system, size), read_facts(work, size)
    draft = folder.with_suffix(".draft")
    for old in filter(Path.exists, (folder, draft)):
        shutil.rmtree(old)
    draft.mkdir()
    with closing(Composer(work)) as composer:
        if system == "hitherto":
            _fill_ours(draft, facts, composer)
        else:
            np.save(vectors := draft / "vectors.npy", composer.compose([f["text"] for f in facts]))
            files = {"facts": str(facts_file(work, size)), "vectors": str(vectors)}
            with closing(peers.start(system, work, draft)) as worker:
                worker.call("fill", namespace=NAMESPACE, **files)
            vectors.unlink()
    draft.rename(folder)


def _fill_ours(home: Path, facts: Sequence[Row], composer: Composer) -> None:
    def encode(encoder: LocalEncoder, texts: Sequence[str], as_query: bool) -> np.ndarray:
        return _embed(encoder, texts, True) if as_query else composer.compose(texts)

    episodes = [{key: fact[key] for key in fact if key != "question"} for fact in facts]
    with patch.object(LocalEncoder, "encode", encode), Memory(home, extractor="local") as memory:
        space = memory.in_namespace(NAMESPACE)
        batches = (episodes[start : start + _BATCH] for start in range(0, len(episodes), _BATCH))
        positions = [space.ingest_batch(batch).position for batch in batches]
        (home / POSITIONS).write_text(json.dumps(positions))
        if notices := space.search(facts[0]["question"]).notices:
            raise Failure(f"Hitherto's store is not whole: {' '.join(notices)}")


def _folder(work: Path, system: str, size: int) -> Path:
    return work / "stores" / f"{system}-{size}"


def _unit(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

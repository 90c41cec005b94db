"""Text to vectors, with a small local model that is downloaded once."""

import importlib
import os
import re
import sys
import threading
import time
import unicodedata
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..events.errors import Unavailable

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
MODEL_TAG = f"{REPOSITORY}@{REVISION[:8]}/1"
"""Names cached vectors. Raise its last number whenever the same text would get another vector."""

_WEIGHTS, _VOCABULARY = _FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MAX_TOKENS = 192
_MAX_CHARACTERS = 2_000
_MAX_THREADS = 4
_PROBE_TIMEOUT_S = 3
_RETRY_AFTER_S = 300
_SLOW_FAILURE_S = 2
_LETTER = re.compile(r"[^\W\d_]")
_LATIN_LETTER = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ]")

Vectors = NDArray[np.int8]


class Embedder:
    """The loaded model. Thread-safe."""

    def __init__(self, folder: Path) -> None:
        # Read once, when the runtime starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        runtime: Any = importlib.import_module("onnxruntime")
        from tokenizers import Tokenizer, Truncation

        runtime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(folder / _VOCABULARY)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = runtime.InferenceSession(
            str(folder / _WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._threads = ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1), "embedding")
        self._questions = ThreadPoolExecutor(_MAX_THREADS, "question")

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text, to be compared by cosine. All zeros if the model cannot read it.

        Each text runs alone: the model picks its quantisation for a whole batch, so a text's
        vector would otherwise depend on its company.
        """
        rows = self._threads.map(self._embed, texts) if len(texts) > 1 else map(self._embed, texts)
        return np.array(list(rows), np.int8).reshape(len(texts), DIMENSIONS)

    def start(self, texts: Sequence[str]) -> Future[Vectors]:
        """Embeds a question on a thread of its own, which never queues behind an ingest."""
        return self._questions.submit(self.embed, texts)

    def close(self) -> None:
        self._questions.shutdown()
        self._threads.shutdown()

    def _embed(self, text: str) -> Vectors:
        text = unicodedata.normalize("NFKC", text[:_MAX_CHARACTERS])
        # The model knows English. To it, any two texts in another script look alike.
        if 2 * len(_LATIN_LETTER.findall(text)) <= len(_LETTER.findall(text)):
            return np.zeros(DIMENSIONS, np.int8)
        ids = np.array(
            [self._tokenizer.encode(text.encode(errors="ignore").decode()).ids], np.int64
        )
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.rint(mean * (127 / np.abs(mean).max())).astype(np.int8)


class LocalModel:
    """Finds, fetches and loads the model on first use, and backs off when that fails."""

    def __init__(self, failure_note: Path) -> None:
        """`failure_note` tells the next process not to wait for a hub that just timed out."""
        self._failure_note = failure_note
        self._lock = threading.Lock()
        self._embedder: Embedder | None = None
        self._failure = ""
        self._retry_at = 0.0

    def load(self, *, insist: bool = False) -> Embedder:
        """Raises Unavailable with the cause. `insist` tries even just after a failure."""
        with self._lock:
            if self._embedder is None:
                folder = _cached_folder()
                if not all((folder / name).is_file() for name in _FILES):
                    folder = self._fetch(insist)
                try:
                    self._embedder = Embedder(folder)
                except Exception as error:  # The runtime's errors share no narrower base.
                    raise Unavailable(
                        f"The embedding model does not load ({_brief(error)}). If its files are "
                        f"damaged, delete {folder.parents[1]} and they are fetched again."
                    ) from error
            return self._embedder

    def close(self) -> None:
        with self._lock:
            if self._embedder is not None:
                self._embedder.close()
                self._embedder = None

    def _fetch(self, insist: bool) -> Path:
        if os.environ.get("HF_HUB_OFFLINE", "").upper() in {"1", "ON", "YES", "TRUE"}:
            raise Unavailable("The embedding model is not downloaded, and HF_HUB_OFFLINE is set.")
        if not insist and (failure := self._recent_failure()):
            raise Unavailable(failure)
        started = time.monotonic()
        try:
            folder = _download()
        except Exception as error:  # The hub's, its HTTP client's or the file system's.
            self._failure = f"The embedding model could not be downloaded ({_brief(error)})."
            self._retry_at = time.monotonic() + _RETRY_AFTER_S
            if time.monotonic() - started > _SLOW_FAILURE_S:
                self._failure_note.write_text(self._failure, encoding="utf-8")
            raise Unavailable(self._failure) from error
        self._failure_note.unlink(missing_ok=True)
        return folder

    def _recent_failure(self) -> str | None:
        if time.monotonic() < self._retry_at:
            return self._failure
        try:
            if 0 <= time.time() - self._failure_note.stat().st_mtime < _RETRY_AFTER_S:
                return self._failure_note.read_text(encoding="utf-8")
        except FileNotFoundError:
            return None
        return None


def _hub_cache() -> Path:
    """The hub's own rule, repeated here because importing the hub would slow every start."""
    env = os.environ
    home = env.get("HF_HOME") or f"{env.get('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    cache = env.get("HF_HUB_CACHE") or env.get("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    return Path(os.path.expandvars(cache)).expanduser()


def _cached_folder() -> Path:
    return _hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION


def _download() -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    hub: Any = importlib.import_module("huggingface_hub")
    source = {"revision": REVISION, "endpoint": os.environ.get("HF_ENDPOINT")}
    # A download retries for half a minute; this one request fails at once.
    url = hub.hf_hub_url(REPOSITORY, _WEIGHTS, **source)
    hub.get_hf_file_metadata(url, timeout=_PROBE_TIMEOUT_S, token=False)
    print(f"Downloading the embedding model {REPOSITORY} (23 MB), once.", file=sys.stderr)
    for name in _FILES:
        hub.hf_hub_download(REPOSITORY, name, cache_dir=_hub_cache(), token=False, **source)
    return _cached_folder()


def _brief(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]

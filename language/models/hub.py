"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them once."""

import importlib
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from ...runtime.errors import Unavailable

VOCABULARY = "tokenizer.json"
CONFIG = "config.json"
POOLING = "1_Pooling/config.json"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""The quickest first."""

_ONNX_FILE = (
    f"an ONNX file ({', '.join(WEIGHTS)}). To make one, run `optimum-cli export onnx "
    "--model NAME FOLDER`, and name that folder"
)
_REPOSITORY = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}")
_PROBE_TIMEOUT_S = 3
_RETRY_AFTER_S = 300
_SLOW_FAILURE_S = 2


class ModelSource(NamedTuple):
    name: str
    """A repository or a folder."""
    revision: str = "main"
    files: tuple[str, ...] = ()
    """What to fetch, the weights last. If empty, the hub is asked what there is."""


class ModelFiles(NamedTuple):
    folder: Path
    weights: Path
    version: str
    """Changes when the files do."""
    cache: Path | None
    """The folder whose deletion has the files fetched again."""


class Finder:
    """Backs off when a download fails. Not thread-safe."""

    def __init__(self, source: ModelSource, role: str, home: Path | None = None) -> None:
        self._source = source
        self._role = role
        # Tells the next process not to wait for a hub that just timed out.
        note = f"download-failed-{crc32(ascii(source.name).encode()):x}.txt"
        self._failure_note = home and home / note
        self._failure = ""
        self._retry_at = 0.0

    def find(self, *, insist: bool = False) -> ModelFiles:
        """Raises Unavailable with the cause. `insist` tries even just after a failure."""
        name = self._source.name
        if found := on_disk(self._source):
            return found
        if not _REPOSITORY.fullmatch(name):
            needed = ", ".join(self._source.files) or f"{VOCABULARY} and {_ONNX_FILE}"
            raise Unavailable(
                f"The {self._role} {name} is neither a name like owner/model nor a folder with "
                f"{needed}."
            )
        self._fetch(insist)
        if found := on_disk(self._source):
            return found
        raise Unavailable(f"The {self._role} {name} was downloaded, and is not in {_hub_cache()}.")

    def _fetch(self, insist: bool) -> None:
        if os.environ.get("HF_HUB_OFFLINE", "").upper() in {"1", "ON", "YES", "TRUE"}:
            raise Unavailable(f"The {self._role} is not downloaded, and HF_HUB_OFFLINE is set.")
        if not insist and (failure := self._recent_failure()):
            raise Unavailable(failure)
        started = time.monotonic()
        try:
            _download(self._source, self._role)
        except Exception as error:  # The hub's, its HTTP client's or the file system's.
            model = f"{self._role} {self._source.name}"
            cause = f"The {model} could not be downloaded ({brief(error)})."
            self._failure = str(error) if isinstance(error, Unavailable) else cause
            self._retry_at = time.monotonic() + _RETRY_AFTER_S
            if self._failure_note and time.monotonic() - started > _SLOW_FAILURE_S:
                self._failure_note.touch(0o600)
                self._failure_note.write_text(self._failure, encoding="utf-8")
            raise Unavailable(self._failure) from error
        if self._failure_note:
            self._failure_note.unlink(missing_ok=True)

    def _recent_failure(self) -> str | None:
        if time.monotonic() < self._retry_at:
            return self._failure
        with suppress(FileNotFoundError):
            note = self._failure_note
            if note and 0 <= time.time() - note.stat().st_mtime < _RETRY_AFTER_S:
                return note.read_text(encoding="utf-8")
        return None


def on_disk(source: ModelSource) -> ModelFiles | None:
    """Never downloads."""
    if not _REPOSITORY.fullmatch(source.name):
        folder = Path(os.path.expanduser(source.name))  # noqa: PTH111 (it leaves `~nobody` be)
        if weights := _weights_in(folder):
            stat = weights.stat()
            return ModelFiles(folder, weights, f"{stat.st_size:x}-{int(stat.st_mtime):x}", None)
        return None
    cache = _hub_cache() / f"models--{source.name.replace('/', '--')}"
    reference = cache / "refs" / source.revision
    commit = reference.read_text().strip() if reference.is_file() else source.revision
    folder = cache / "snapshots" / commit
    weights = _weights_in(folder, source.files)
    return ModelFiles(folder, weights, commit[:8], cache) if weights else None


def brief(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]


def _weights_in(folder: Path, files: tuple[str, ...] = ()) -> Path | None:
    """None unless the folder has all of `files`, or else a vocabulary and any weights."""
    for wanted in [files] if files else [(VOCABULARY, weights) for weights in WEIGHTS]:
        # Unlike a Path, this says no to a name that is too long or cannot be read.
        if all(os.path.isfile(folder / name) for name in wanted):  # noqa: PTH113
            return folder / wanted[-1]
    return None


def _hub_cache() -> Path:
    """The hub's own rule, repeated here because importing the hub would slow every start."""
    env = os.environ
    home = env.get("HF_HOME") or f"{env.get('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    cache = env.get("HF_HUB_CACHE") or env.get("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    return Path(os.path.expandvars(cache)).expanduser()


def _download(source: ModelSource, role: str) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    hub: Any = importlib.import_module("huggingface_hub")
    endpoint = os.environ.get("HF_ENDPOINT")
    place = {"revision": source.revision, "endpoint": endpoint}
    # A download retries for half a minute; this one request fails at once.
    url = hub.hf_hub_url(source.name, next(iter(source.files), VOCABULARY), **place)
    hub.get_hf_file_metadata(url, timeout=_PROBE_TIMEOUT_S, token=False)
    files = source.files
    if not files:
        info = hub.HfApi(endpoint, token=False).model_info(source.name, revision=source.revision)
        files = _needed({file.rfilename for file in info.siblings}, source.name, role)
    print(f"Downloading the {role} {source.name}, once.", file=sys.stderr)
    for name in files:
        hub.hf_hub_download(source.name, name, cache_dir=_hub_cache(), token=False, **place)


def _needed(offered: set[str], name: str, role: str) -> tuple[str, ...]:
    """The weights come last, so that a folder which has them is whole."""
    for weights in WEIGHTS:
        if weights in offered:
            wanted = (VOCABULARY, CONFIG, POOLING, f"{weights}_data", weights)
            return tuple(file for file in wanted if file in offered)
    raise Unavailable(f"The {role} {name} is published without {_ONNX_FILE}.")

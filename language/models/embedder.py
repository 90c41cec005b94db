"""Text to vectors, by the model that the settings name."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import blake2b
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import Unavailable
from ...runtime.unicode import normalized
from .calibration import ANSWERS, QUESTIONS, Calibration, calibrate
from .encoders import Encoder
from .hub import VOCABULARY, WEIGHTS, ModelSource
from .settings import ModelSettings
from .transformer import Floats
from .wire import PROVIDERS

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384

_FORMAT = 1
"""Part of every tag. Raise it whenever the same text would get another vector."""
_MAX_CHARACTERS = 2_000
_LOCAL_QUESTIONS, _HOSTED_QUESTIONS = 4, 32

Vectors = NDArray[np.int8]


class Recipe(NamedTuple):
    """The settings on which a text's vector depends. It is stored, so it holds no key."""

    provider: str = "local"
    model: str = REPOSITORY
    url: str | None = None
    query_prefix: str = ""
    text_prefix: str = ""

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        provider, model = settings.embeddings, settings.embedding_model
        prefixes = settings.embedding_query_prefix, settings.embedding_text_prefix
        if known := PROVIDERS.get(provider):
            url = settings.embedding_url or known.url
            return cls(provider, model or known.embedding_model, url, *prefixes)
        if model and os.path.isdir(folder := os.path.expanduser(model)):  # noqa: PTH111, PTH112
            model = os.path.realpath(folder)
        return cls("local", model or REPOSITORY, None, *prefixes)

    @property
    def source(self) -> ModelSource:
        if self.model == REPOSITORY:
            return ModelSource(REPOSITORY, REVISION, (VOCABULARY, WEIGHTS[0]))
        return ModelSource(self.model)

    def tag(self, version: str) -> str:
        """Names cached vectors. `version` is that of a local model's files."""
        digest = blake2b(ascii((*self, version)).encode(), digest_size=8).hexdigest()
        return f"{digest}/{_FORMAT}"


class Embedder:
    """A loaded model. Thread-safe."""

    def __init__(
        self, recipe: Recipe, tag: str, encoder: Encoder, calibration: Calibration | None
    ) -> None:
        """Only the default model needs no calibration."""
        self.name = recipe.model
        self.tag = tag
        self.dimensions = len(calibration.text_centre) if calibration else DIMENSIONS
        self.gain = calibration.gain if calibration else 1.0
        """What its cosines are to be multiplied by."""
        self.is_hosted = encoder.is_hosted
        self.batch = encoder.batch
        self._recipe = recipe
        self._encoder = encoder
        self._calibration = calibration
        at_once = _HOSTED_QUESTIONS if encoder.is_hosted else _LOCAL_QUESTIONS
        self._questions = ThreadPoolExecutor(at_once, "question")

    def embed(self, texts: Sequence[str], as_query: bool = False) -> Vectors:
        """One row for each text, to be compared by cosine. All zeros if the model cannot read it.
        Raises Unavailable."""
        vectors = np.zeros((len(texts), self.dimensions), np.int8)
        read = {row: t for row, t in enumerate(map(plain, texts)) if self._encoder.reads(t)}
        if not read:
            return vectors
        made = _encode(self._recipe, self._encoder, list(read.values()), as_query)
        if made.shape[1] != self.dimensions:
            raise Unavailable(
                f"{self.name} now gives vectors of {made.shape[1]} numbers, not {self.dimensions}. "
                "If it is another model, give `embedding_model` another name."
            )
        if self._calibration:
            made = self._calibration.centred(made, as_query)
        peaks = np.maximum(np.abs(made).max(axis=1, keepdims=True), 1e-9)
        vectors[list(read)] = np.rint(made * (127 / peaks))
        return vectors

    def start(self, texts: Sequence[str]) -> Future[Vectors]:
        """Embeds a question on a thread of its own, which never queues behind an ingest."""
        return self._questions.submit(self.embed, texts, True)

    def close(self) -> None:
        self._questions.shutdown()
        self._encoder.close()


def measure(recipe: Recipe, encoder: Encoder) -> Calibration:
    questions = _encode(recipe, encoder, QUESTIONS, True)
    return calibrate(questions, _encode(recipe, encoder, ANSWERS, False))


def plain(text: str) -> str:
    """As much of a text as a model is shown, in a form that any tokenizer takes."""
    return normalized("NFKC", text[:_MAX_CHARACTERS]).encode(errors="ignore").decode()


def _encode(recipe: Recipe, encoder: Encoder, texts: Sequence[str], as_query: bool) -> Floats:
    prefix = recipe.query_prefix if as_query else recipe.text_prefix
    return encoder.encode([prefix + text for text in texts], as_query)

"""Texts to a model's own vectors, on this machine or at a service."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np
from pydantic import SecretStr

from ...runtime.batches import batched
from ...runtime.errors import Unavailable
from . import wire
from .hub import ModelFiles
from .transformer import Floats, Transformer

ROLE = "embedding model"

_MAX_TOKENS = 192
_MAX_THREADS = 4
_SHORT_CHARACTERS = 125
_LETTER = re.compile(r"[^\W\d_]")
_LATIN_LETTER = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ]")


class Encoder(Protocol):
    is_hosted: bool
    batch: int
    """How many texts are worth a step of background work."""

    def reads(self, text: str) -> bool: ...

    def encode(self, texts: Sequence[str], as_query: bool) -> Floats:
        """A row for each text. Raises Unavailable."""
        ...

    def close(self) -> None: ...


class LocalEncoder:
    is_hosted = False
    batch = 16

    def __init__(self, found: ModelFiles, *, is_english: bool = False) -> None:
        self._model = Transformer(found, ROLE, _MAX_TOKENS)
        if self._model.is_classifier:
            raise Unavailable(f"The {ROLE} gives scores, not vectors: it is a reranker.")
        self._is_english = is_english or self._model.is_english
        self._threads = ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1), "embedding")

    def reads(self, text: str) -> bool:
        """To an English model, any two texts in another script look alike."""
        if self._is_english:
            return 2 * len(_LATIN_LETTER.findall(text)) > len(_LETTER.findall(text))
        return bool(_LETTER.search(text))

    def encode(self, texts: Sequence[str], as_query: bool) -> Floats:
        pooled, run = len(texts) > 1 and not as_query, self._model.vector
        return np.array(list(self._threads.map(run, texts) if pooled else map(run, texts)))

    def close(self) -> None:
        self._threads.shutdown()


class HostedEncoder:
    is_hosted = True
    batch = wire.MAX_TEXTS

    def __init__(self, provider: str, model: str, url: str | None, key: SecretStr | None) -> None:
        from .hosted import Service

        self._provider = provider
        self._model = model
        self._service = Service(provider, url, key, "HITHERTO_EMBEDDING_KEY")

    def reads(self, text: str) -> bool:
        return bool(_LETTER.search(text))

    def encode(self, texts: Sequence[str], as_query: bool) -> Floats:
        batches = batched(texts, self.batch)
        return np.concatenate([self._encode(batch, as_query) for batch in batches])

    def close(self) -> None:
        self._service.close()

    def _encode(self, texts: Sequence[str], as_query: bool) -> Floats:
        from .hosted import TooLong

        try:
            return self._service.call(
                wire.embedding_request(self._provider, self._model, texts, as_query),
                lambda answer: wire.read_embeddings(self._provider, answer, len(texts)),
                urgent=as_query,
                can_shrink=max(map(len, texts)) > _SHORT_CHARACTERS,
            )
        except TooLong:
            # Limits are in tokens, which only the service can count. One text must not stop all.
            half = len(texts) // 2
            parts = (texts[:half], texts[half:]) if half else ([texts[0][: len(texts[0]) // 2]],)
            return np.concatenate([self._encode(part, as_query) for part in parts])

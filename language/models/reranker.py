"""A second opinion on the best results, from a model that reads question and text together."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ...runtime.errors import Unavailable
from . import wire
from .embedder import plain
from .hub import Finder, ModelSource
from .settings import ModelSettings
from .transformer import Floats, Transformer

DEFAULT_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"

_ROLE = "reranker"
_MAX_TOKENS = 256
_MAX_QUESTION_CHARACTERS = 400
_SAY = 0.1
"""What a logit counts for beside the logarithm of a score. The model sees a text alone, and the
score knows its speaker, its date and its conversation."""

_Judge = Callable[[str, Sequence[str]], Floats]


class Reranker:
    """Thread-safe. Loads its model on first use."""

    def __init__(self, settings: ModelSettings, home: Path) -> None:
        self.depth = settings.reranker_depth
        self._settings = settings
        self._finder = Finder(ModelSource(settings.reranker_model or DEFAULT_MODEL), _ROLE, home)
        self._lock = threading.Lock()
        self._judge: _Judge | None = None
        self.close: Callable[[], None] = lambda: None

    def order(self, question: str, texts: Sequence[str], scores: Sequence[float]) -> list[int]:
        """The places of the texts, best first. Raises Unavailable."""
        asked = plain(question[-_MAX_QUESTION_CHARACTERS:])
        logits = self.load()(asked, [plain(text) for text in texts])
        merit = np.log(np.maximum(scores, 1e-6)) + _SAY * logits
        return np.argsort(-merit, kind="stable").tolist()

    def load(self, *, insist: bool = False) -> _Judge:
        with self._lock:
            if self._judge is None:
                is_local = self._settings.reranker == "local"
                self._judge = self._local(insist) if is_local else self._hosted()
            return self._judge

    def _local(self, insist: bool) -> _Judge:
        model = Transformer(self._finder.find(insist=insist), _ROLE, _MAX_TOKENS)
        if not model.is_classifier:
            raise Unavailable(f"The {_ROLE} gives no single score: it is not a cross-encoder.")
        return model.logits

    def _hosted(self) -> _Judge:
        from .hosted import Service

        settings, provider = self._settings, self._settings.reranker
        model = settings.reranker_model or wire.PROVIDERS[provider].reranker_model
        key = settings.reranker_key
        service = Service(provider, settings.reranker_url, key, "HITHERTO_RERANKER_KEY")
        self.close = service.close

        def judge(asked: str, texts: Sequence[str]) -> Floats:
            scores = service.call(
                wire.rerank_request(model, asked, texts),
                lambda answer: wire.read_relevance(provider, answer, len(texts)),
                urgent=True,
            )
            if scores.min() < 0 or scores.max() > 1:  # Some compatible servers give logits.
                return scores
            shares = scores.clip(1e-5, 1 - 1e-5)
            return np.log(shares / (1 - shares))

        return judge

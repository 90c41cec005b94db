"""A transformer on this machine: ONNX if the model has such a file, else BERT in numpy."""

import importlib
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import Unavailable
from .hub import CONFIG, POOLING, VOCABULARY, Found, brief

Floats = NDArray[np.float32]
_Forward = Callable[[Sequence[tuple[NDArray[np.int64], NDArray[np.int64]]]], list[Floats]]

_ENGLISH = (30_522, 30_527)
"""The sizes of the English vocabularies of BERT and MPNet."""


class Transformer:
    """Thread-safe. In ONNX each text runs alone: a quantised model picks its scale for a whole
    batch, so a text's output would otherwise depend on its company."""

    def __init__(self, found: Found, role: str, max_tokens: int) -> None:
        from tokenizers import Tokenizer, Truncation

        self.group = 1 if found.weights.suffix == ".onnx" else 8
        """How many texts are best run in one call."""
        try:
            tokenizer = Tokenizer.from_file(found.folder / VOCABULARY)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_tokens)
            self._tokenizer = tokenizer.compile()
            self._forward = _load(found)
            pooling = _read_json(found.folder / POOLING)
            self._pools_first = bool(pooling.get("pooling_mode_cls_token"))
            self._pools_last = bool(pooling.get("pooling_mode_lasttoken"))
            self.is_english = _read_json(found.folder / CONFIG).get("vocab_size") in _ENGLISH
            self.is_classifier = self._run([("a", "b")])[0].shape == (1,)
        except Exception as error:  # The runtime's errors share no narrower base.
            remedy = f" If its files are damaged, delete {found.cache} and they are fetched again."
            raise Unavailable(
                f"The {role} does not load ({brief(error)}).{remedy if found.cache else ''}"
            ) from error

    def vectors(self, texts: Sequence[str]) -> list[Floats]:
        return [self._pooled(states) for states in self._run(texts)]

    def logits(self, question: str, texts: Sequence[str]) -> Floats:
        pairs = [(question, text) for text in texts]
        groups = (pairs[start : start + self.group] for start in range(0, len(pairs), self.group))
        return np.concatenate([logit for group in groups for logit in self._run(group)])

    def _pooled(self, states: Floats) -> Floats:
        if states.ndim == 1:
            return states
        if self._pools_first or self._pools_last:
            return states[0 if self._pools_first else -1]
        return states.mean(axis=0)

    def _run(self, texts: Sequence[str | tuple[str, str]]) -> list[Floats]:
        encoded = map(self._tokenizer.encode, texts)
        return self._forward(
            [(np.array(e.ids, np.int64), np.array(e.type_ids, np.int64)) for e in encoded]
        )


def _load(found: Found) -> _Forward:
    if found.weights.suffix != ".onnx":
        from .bert import Bert

        return Bert(found.weights, _read_json(found.folder / CONFIG))
    # Read once, when the runtime starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime: Any = importlib.import_module("onnxruntime")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(
        str(found.weights), options, providers=["CPUExecutionProvider"]
    )
    wanted: list[str] = [each.name for each in session.get_inputs()]

    def forward(ids: NDArray[np.int64], segments: NDArray[np.int64]) -> Floats:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": segments}
        return session.run(None, {name: given[name][None] for name in wanted})[0][0]

    return lambda texts: [forward(*text) for text in texts]


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}

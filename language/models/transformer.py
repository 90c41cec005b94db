"""A transformer on this machine, run by the ONNX runtime."""

import importlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import Unavailable
from .hub import CONFIG, POOLING, VOCABULARY, ModelFiles, brief

Floats = NDArray[np.float32]

ON_THE_CPU = "CPUExecutionProvider"

_ENGLISH = (30_522, 30_527)
"""The sizes of the English vocabularies of BERT and MPNet."""


class Transformer:
    """Thread-safe. Each text runs alone: a quantised model picks its scale for a whole batch,
    so a text's output would otherwise depend on its company."""

    def __init__(self, found: ModelFiles, role: str, max_tokens: int) -> None:
        from tokenizers import Tokenizer, Truncation

        try:
            tokenizer = Tokenizer.from_file(found.folder / VOCABULARY)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_tokens)
            self._tokenizer = tokenizer.compile()
            self._session = open_session(found.weights)
            self._inputs: list[str] = [each.name for each in self._session.get_inputs()]
            pooling = _read_json(found.folder / POOLING)
            self._pools_first = bool(pooling.get("pooling_mode_cls_token"))
            self._pools_last = bool(pooling.get("pooling_mode_lasttoken"))
            self.is_english = _read_json(found.folder / CONFIG).get("vocab_size") in _ENGLISH
            self.is_classifier = self._run(("a", "b")).shape == (1,)
        except Exception as error:  # The runtime's errors share no narrower base.
            remedy = f" If its files are damaged, delete {found.cache} and they are fetched again."
            raise Unavailable(
                f"The {role} does not load ({brief(error)}).{remedy if found.cache else ''}"
            ) from error

    def vector(self, text: str) -> Floats:
        states = self._run(text)
        if states.ndim == 1:
            return states
        if self._pools_first or self._pools_last:
            return states[0 if self._pools_first else -1]
        return states.mean(axis=0)

    def logits(self, question: str, texts: Sequence[str]) -> Floats:
        return np.concatenate([self._run((question, text)) for text in texts])

    def _run(self, text: str | tuple[str, str]) -> Floats:
        tokens = self._tokenizer.encode(text)
        ids, segments = np.array([tokens.ids], np.int64), np.array([tokens.type_ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": segments}
        return self._session.run(None, {name: given[name] for name in self._inputs})[0][0]


def open_session(weights: Path) -> Any:
    options = session_options(threads=1)
    return _runtime().InferenceSession(str(weights), options, providers=[ON_THE_CPU])


def session_options(threads: int) -> Any:
    options = _runtime().SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3  # Errors only.
    return options


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, when the runtime starts.
    runtime: Any = importlib.import_module("onnxruntime")
    runtime.disable_telemetry_events()
    return runtime


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}

"""Whisper on the ONNX runtime that search already needs, decoded greedily."""

import importlib
import json
import math
import os
import sys
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import Unavailable
from ..models.hub import brief
from .decoding import one_line

REPOSITORY = "Xenova/whisper-tiny"
REVISION = "5332fcc35e32a33b86612b9a57a89be7906102b1"
RATE = 16_000
WINDOW = 30 * RATE

Samples = NDArray[np.float32]

_ENCODER, _DECODER, _VOCABULARY, _GENERATION, _CONFIG = _FILES = (
    "onnx/encoder_model.onnx",  # The quantised one mishears more, and is no quicker.
    "onnx/decoder_model_merged_quantized.onnx",
    "tokenizer.json",
    "generation_config.json",
    "config.json",
)
_FRAME, _HOP = 400, 160
_MAX_TOKENS = 224
_SECONDS_PER_STAMP = 0.02
_NO_SPEECH = 0.6
_DOUBTFUL_LOG_PROBABILITY = -1.0


class Whisper:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        runtime: Any = importlib.import_module("onnxruntime")
        tokenizers: Any = importlib.import_module("tokenizers")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = max(1, min(4, (os.cpu_count() or 1) // 2))
        self._encoder, self._decoder = (
            runtime.InferenceSession(str(folder / name), options, ["CPUExecutionProvider"])
            for name in (_ENCODER, _DECODER)
        )
        self._tokenizer = tokenizers.Tokenizer.from_file(folder / _VOCABULARY).compile()
        self._rules = json.loads((folder / _GENERATION).read_bytes())
        self._filters = _mel_filters(json.loads((folder / _CONFIG).read_bytes())["num_mel_bins"])
        self._end: int = self._rules["eos_token_id"]
        self._first_stamp: int = self._rules["no_timestamps_token_id"] + 1
        self._outputs = [output.name for output in self._decoder.get_outputs()]

    def transcribe(self, samples: Samples) -> list[tuple[float, str]]:
        """The stretches of speech in up to 30 seconds, each with its start."""
        features = {"input_features": _log_mel(samples, self._filters)}
        (heard,) = self._encoder.run(["last_hidden_state"], features)
        found: list[tuple[float, str]] = []
        second = 0.0
        for is_stamp, run in groupby(self._tokens(heard), lambda token: token >= self._first_stamp):
            tokens = list(run)
            if is_stamp:
                second = (tokens[-1] - self._first_stamp) * _SECONDS_PER_STAMP
                continue
            text = one_line(self._tokenizer.decode(tokens))
            # Past the end of the sound, or in a loop, the model is making it up.
            if text and second < len(samples) / RATE and not (found and found[-1][1] == text):
                found.append((second, text))
        return found

    def _tokens(self, heard: Any) -> list[int]:
        prompt = [self._rules["decoder_start_token_id"]]
        scores, _ = self._step(heard, prompt, None)
        silence = np.exp(_log_softmax(scores)[self._first_stamp - 2])
        if self._rules.get("is_multilingual"):
            language = max(self._rules["lang_to_id"].values(), key=lambda token: scores[token])
            prompt += [language, self._rules["task_to_id"]["transcribe"]]
        tokens: list[int] = []
        certainty = 0.0
        scores, past = self._step(heard, prompt, None)
        while len(tokens) < _MAX_TOKENS:
            allowed = self._allowed(scores, tokens)
            token = int(allowed.argmax())
            certainty += float(allowed[token])
            if token == self._end:
                break
            tokens.append(token)
            scores, past = self._step(heard, [token], past)
        is_doubtful = certainty / (len(tokens) + 1) < _DOUBTFUL_LOG_PROBABILITY
        return [] if silence > _NO_SPEECH and is_doubtful else tokens

    def _allowed(self, scores: Samples, tokens: list[int]) -> Samples:
        """Timestamps open the text, come in pairs between stretches, and never go back."""
        first = self._first_stamp
        scores[self._rules["suppress_tokens"]] = -np.inf
        scores[self._end + 1 : first] = -np.inf
        if not tokens:
            scores[:first] = -np.inf
        elif tokens[-1] >= first and (len(tokens) == 1 or tokens[-2] >= first):
            scores[first:] = -np.inf
        elif tokens[-1] >= first:
            scores[: self._end] = scores[first : tokens[-1]] = -np.inf
        else:
            scores[first : max(tokens) + 1] = -np.inf
        scores = _log_softmax(scores)
        if np.exp(scores[first:]).sum() > np.exp(scores[:first].max()):
            scores[:first] = -np.inf
        return _log_softmax(scores)

    def _step(
        self, heard: Any, tokens: list[int], past: dict[str, Any] | None
    ) -> tuple[Samples, dict[str, Any]]:
        kept = past or {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in self._decoder.get_inputs()
            if each.name.startswith("past_key_values")
        }
        inputs = {"input_ids": np.array([tokens], np.int64), "encoder_hidden_states": heard}
        inputs["use_cache_branch"] = np.array([past is not None])
        outputs = dict(zip(self._outputs, self._decoder.run(None, inputs | kept), strict=True))
        for name in kept:
            if past is None or ".decoder." in name:
                kept[name] = outputs[name.replace("past_key_values", "present")]
        return outputs["logits"][0, -1], kept


@cache
def load(model: str | None) -> Whisper:
    """`model` is a folder, or a repository on the Hugging Face hub with the default's layout."""
    name = model or REPOSITORY
    try:
        folder = Path(name).expanduser()
        return Whisper(folder if folder.is_dir() else _fetch(name))
    except Exception as error:  # The hub's and the runtime's errors share no narrower base.
        raise Unavailable(f"Cannot load the speech model {name} ({brief(error)}).") from error


def _fetch(repository: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    hub: Any = importlib.import_module("huggingface_hub")
    revision = REVISION if repository == REPOSITORY else None
    paths = [hub.try_to_load_from_cache(repository, name, revision=revision) for name in _FILES]
    if not all(isinstance(path, str) for path in paths):
        print(f"Downloading the speech model {repository}, once.", file=sys.stderr)
        paths = [hub.hf_hub_download(repository, n, revision=revision, token=False) for n in _FILES]
    return Path(paths[-1]).parent


def _log_softmax(scores: Samples) -> Samples:
    shifted = scores - scores.max()
    return shifted - np.log(np.exp(shifted).sum())


def _log_mel(samples: Samples, filters: Samples) -> Samples:
    padded = np.pad(np.pad(samples, (0, WINDOW - len(samples))), _FRAME // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FRAME)[::_HOP][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME + 1)[:-1])) ** 2
    logs = np.log10(np.maximum(filters @ power.T, 1e-10))
    return ((np.maximum(logs, logs.max() - 8) + 4) / 4).astype(np.float32)[None]


def _mel_filters(bands: int) -> Samples:
    """Slaney's scale: linear up to 1 kHz, which is 15 mels, and logarithmic above."""
    step = math.log(6.4) / 27
    mels = np.linspace(0, 15 + math.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))[:, None]
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_FRAME, 1 / RATE)
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    return (np.maximum(triangles, 0) * 2 / (high - low)).astype(np.float32)
